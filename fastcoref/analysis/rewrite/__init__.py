"""Resolved text: pronouns replaced by the names of their entities.

It reads the model's tokens, tags and roles. Where it cannot make a grammatical sentence, the pronoun stays.

- What is replaced: ``targets``, with ``descriptions`` for "the company".
- Which name: ``phrases`` shortens a mention, ``names`` ranks the forms, and ``wording`` writes one out.
- Whether to trust it, for a model's clusters: ``candidates``, with ``chains`` and ``agreement``, and then ``risk``.
- How to put it in: ``grammar`` and ``verbs``; ``speakers`` for "I", "you" and "we".

``editor`` puts these together. In ``other_languages`` than English, the name only follows the pronoun.
"""
