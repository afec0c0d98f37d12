"""Resolved text: English pronouns replaced by the names of their entities.

It reads the model's tokens, tags and roles. Where it cannot make a grammatical sentence, the pronoun stays.

- Which name: ``phrases`` shortens a mention, and ``names`` ranks them.
- Whether to trust it, for a model's clusters: ``candidates``, with ``chains`` and ``agreement``.
- How to put it in: ``grammar``; ``descriptions`` and ``speakers`` for "the company" and for "I".

``editor`` puts these together.
"""
