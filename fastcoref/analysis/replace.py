"""Resolved text for clusters from anywhere, given as character offsets. The default model's tagger reads them."""

import operator
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from fastcoref.analysis.entity_table import Entities
from fastcoref.analysis.rewrite.editor import Edit, Editor, apply_edits
from fastcoref.analysis.rewrite.phrases import Span
from fastcoref.core.clustering import NONE, Clustering, Mentions, int_array
from fastcoref.core.document import Document
from fastcoref.core.errors import InputError, LimitError
from fastcoref.core.limits import MAX_DOCUMENT_CHARACTERS
from fastcoref.core.numbers import brief
from fastcoref.models.registry import load_model
from fastcoref.text import english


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
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise LimitError(f"the text has more than {MAX_DOCUMENT_CHARACTERS:,} characters; split it")
    given = [sorted({_span(mention, index, len(text)) for mention in cluster}) for index, cluster in enumerate(listed)]
    document = load_model("default").tokenise(Document.from_text(text))
    tokens = _token_spans(document, list(chain.from_iterable(given)))
    rows = {span: row for row, span in enumerate(sorted(set(tokens.values()), key=lambda span: (span[0], -span[1])))}
    starts, ends = map(int_array, int_array(list(rows)).reshape(-1, 2).T)
    clustering = Clustering(Mentions(starts, ends, np.full_like(starts, NONE)), np.arange(len(rows), dtype=np.int32))
    assert document.offsets is not None
    table = Entities(document, clustering, text, document.offsets)

    def described(start: int, end: int) -> Span:
        span = table.spans[rows[tokens[start, end]]]._replace(start=start, end=end)
        return span if start <= span.name_start and span.name_end <= end else span._replace(name_end=0)

    entities = [[described(*span) for span in spans if span in tokens] for spans in given]
    return Editor(table.passage, entities).edits(keep_pronouns)


def _token_spans(document: Document, spans: list[tuple[int, int]]) -> dict[tuple[int, int], tuple[int, int]]:
    """The tokens that each span touches. One that lies in a block of code or in markup has none, and nor has a
    pronoun in code inside a sentence."""
    assert document.offsets is not None
    starts, ends = int_array(spans).reshape(-1, 2).T
    firsts = np.searchsorted(document.offsets[:, 1], starts, "right").tolist()
    lasts = np.searchsorted(document.offsets[:, 0], ends).tolist()
    layout = document.layout
    inert = set(layout.inert.tolist()) if layout else ()
    return {
        span: (first, last)
        for span, first, last in zip(spans, firsts, lasts, strict=True)
        if first < last
        if not (layout and first in inert and layout.shown[slice(*span)].strip().lower() in english.PRONOUNS)
    }


def _span(mention: Any, cluster: int, length: int) -> tuple[int, int]:
    try:
        start, end = map(operator.index, (mention.start, mention.end) if hasattr(mention, "probability") else mention)
    except (TypeError, ValueError) as error:
        raise InputError(f"cluster {cluster}: {brief(mention)} is not a (start, end) pair of whole numbers") from error
    if not 0 <= start < end <= length:
        raise InputError(
            f"cluster {cluster}: {brief((start, end))} is no span of this text of {length} characters; "
            "give character offsets, end exclusive"
        )
    return start, end
