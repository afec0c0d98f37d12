"""Resolved text: English pronouns replaced by the names of their entities.

It reads a model's tags where there are any, and needs only a text and character offsets, so that it serves clusters
from anywhere. Where it cannot make a grammatical sentence, the pronoun stays.

- Which name: ``phrases`` shortens a mention, with ``modifiers`` and, failing tags, ``clauses``; ``names`` ranks them.
- Whether to trust it, for a model's clusters: ``offers``, with ``chains``, ``agreement`` and ``expletives``.
- How to put it in: ``grammar`` and ``her``; ``descriptions`` and ``speakers`` for "the company" and for "I".

``editor`` puts these together.
"""

import operator
from bisect import bisect_right
from collections.abc import Iterable
from typing import Any

from fastcoref.analysis.rewrite.editor import Edit, Editor, apply_edits
from fastcoref.analysis.rewrite.passage import Passage
from fastcoref.analysis.rewrite.phrases import Span
from fastcoref.core.document import Document
from fastcoref.core.errors import InputError
from fastcoref.core.numbers import brief
from fastcoref.text import english
from fastcoref.text.layout import read_layout

__all__ = ["Edit", "pronoun_edits", "replace_pronouns"]


def replace_pronouns(text: str, clusters: Iterable[Iterable[Any]], *, keep_pronouns: bool = False) -> str:
    """The text with each third-person pronoun in a cluster replaced by that cluster's best short name.

    A mention is a ``(start, end)`` pair of character offsets, end exclusive, or a ``Mention``.
    With ``keep_pronouns``, the pronoun stays and the name follows it in brackets.
    """
    return apply_edits(text, pronoun_edits(text, clusters, keep_pronouns=keep_pronouns))


def pronoun_edits(text: str, clusters: Iterable[Iterable[Any]], *, keep_pronouns: bool = False) -> list[Edit]:
    """The changes that ``replace_pronouns`` makes, in order, with their offsets in the old text and in the new."""
    if not isinstance(text, str):
        raise InputError(f"the text must be a str, not {type(text).__name__}")
    try:
        listed = [list(cluster) for cluster in clusters]
    except TypeError as error:
        raise InputError("clusters must be a list of clusters, each a list of (start, end) pairs") from error
    entities = [
        sorted({_span(mention, index, len(text)) for mention in cluster}) for index, cluster in enumerate(listed)
    ]
    draft = read_layout(Document.from_text(text))
    if draft.is_plain:
        return Editor(Passage(text), entities).edits(keep_pronouns)
    shown, code = draft.shown(), draft.code()

    def is_code(span: Span) -> bool:
        row = bisect_right(code, (span.start, len(text))) - 1
        return (
            row >= 0 and span.end <= code[row][1] and shown[span.start : span.end].strip().lower() in english.PRONOUNS
        )

    entities = [[span for span in mentions if not is_code(span)] for mentions in entities]
    return Editor(Passage(text, shown), entities).edits(keep_pronouns)


def _span(mention: Any, cluster: int, length: int) -> Span:
    try:
        start, end = map(operator.index, (mention.start, mention.end) if hasattr(mention, "probability") else mention)
    except (TypeError, ValueError) as error:
        raise InputError(f"cluster {cluster}: {brief(mention)} is not a (start, end) pair of whole numbers") from error
    if not 0 <= start < end <= length:
        raise InputError(
            f"cluster {cluster}: {brief((start, end))} is no span of this text of {length} characters; "
            "give character offsets, end exclusive"
        )
    return Span(start, end)
