"""Resolved text for clusters from anywhere, given as character offsets. The default model's tagger reads them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from fastcoref.analysis.entity_table import Entities
from fastcoref.analysis.rewrite.editor import Edit, Editor, apply_edits
from fastcoref.core.clustering import NONE, Clustering, Mentions, int_array, mention_order, number_by_appearance
from fastcoref.core.document import FILLER, Document
from fastcoref.core.errors import InputError, LimitError
from fastcoref.core.known import listed, read_groups
from fastcoref.core.limits import MAX_DOCUMENT_CHARACTERS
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
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise LimitError(f"the text has more than {MAX_DOCUMENT_CHARACTERS:,} characters; split it")
    groups = read_groups(listed(clusters, "clusters", "lists of (start, end) pairs"), "clusters", len(text))
    given = [(span, entity) for entity, group in enumerate(groups) for span in group]
    document = load_model("default").tokenise(Document.from_text(text, mentions=[span for span, _ in given]))
    assert document.offsets is not None
    spans = int_array([span for span, _ in given]).reshape(-1, 2)
    starts = np.searchsorted(document.offsets[:, 1], spans[:, 0], "right")
    ends = np.searchsorted(document.offsets[:, 0], spans[:, 1])
    # A span in a block of code or in markup has no tokens, and a pronoun in code inside a sentence is none: the
    # model reads such code as one word.
    is_kept = starts < ends
    if layout := document.layout:
        is_inert = np.isin(starts, layout.inert)
        for row, ((start, end), _) in enumerate(given):
            if text[start:end].strip().lower() in english.PRONOUNS:
                is_kept[row] &= not (is_inert[row] or layout.reading[start - 1 : start] in ("X", FILLER))
    order = mention_order(starts, ends)
    order = order[is_kept[order]]
    mentions = Mentions(int_array(starts[order]), int_array(ends[order]), np.full(len(order), NONE, np.int32))
    clustering = Clustering(mentions, number_by_appearance([given[row][1] for row in order.tolist()]))
    return Editor(Entities(document, clustering, text, document.offsets), ["pronouns"], None).edits(keep_pronouns)
