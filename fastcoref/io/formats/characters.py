"""Tokens for a text whose mentions are given in characters: ACE, and text records with clusters.

A model's tokeniser knows nothing of those mentions, and may cut across them. These tokens never do.
"""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from fastcoref.core.clustering import NONE, IntArray, int_array
from fastcoref.core.document import Document
from fastcoref.io.formats.annotation import with_gold
from fastcoref.text.tokeniser import file_tokens

CharacterSpan = tuple[int, int]

_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n")
_STOPS, _CLOSERS = frozenset(".?!"), frozenset(["”", "’", "''", ")", "]"])


def guess_sentences(words: Sequence[str], starts: ArrayLike, ends: ArrayLike, breaks: Iterable[int] = ()) -> IntArray:
    """Sentence starts: at ``breaks`` and after full stops, but never inside one of the spans."""
    candidates = set(breaks)
    for index, word in enumerate(words):
        if word in _STOPS or (word in _CLOSERS and index in candidates):
            candidates.discard(index)
            candidates.add(index + 1)
    size = len(words) + 2
    inside = np.cumsum(
        np.bincount(int_array(starts) + 1, minlength=size) - np.bincount(int_array(ends), minlength=size)
    )
    return int_array(sorted({0, len(words), *(start for start in candidates if not inside[start])}))


def tokenise(document: Document, spans: Sequence[CharacterSpan]) -> Document:
    """The document's text alone, with tokens that start and end wherever a span does. No span may be blank."""
    text = document.text or ""
    offsets = file_tokens(text, (edge for span in spans for edge in span))
    words = [text[start:end] for start, end in offsets.tolist()]
    breaks = np.searchsorted(offsets[:, 0], [gap.end() for gap in _PARAGRAPH_BREAK.finditer(text)]).tolist()
    sentence_starts = guess_sentences(words, *_token_spans(offsets, spans), breaks)
    return Document(document.name, words, sentence_starts, text, offsets, source=document.source, known=document.known)


def with_mentions(
    document: Document,
    spans: Sequence[CharacterSpan],
    entities: Sequence[int],
    heads: Sequence[CharacterSpan] | None = None,
    types: Sequence[str] | None = None,
) -> Document:
    """A document from ``tokenise``, with these mentions as its gold. Of a head's words the last counts."""
    assert document.offsets is not None
    starts, ends = _token_spans(document.offsets, spans)
    head_words = None
    if heads is not None:
        head_words = _token_spans(document.offsets, heads)[1] - 1
        head_words[(head_words < starts) | (head_words >= ends)] = NONE
    return with_gold(document, starts, ends, entities, head_words, types)


def _token_spans(offsets: IntArray, spans: Sequence[CharacterSpan]) -> tuple[IntArray, IntArray]:
    starts, ends = int_array(spans).reshape(-1, 2).T
    return int_array(np.searchsorted(offsets[:, 1], starts, "right")), int_array(np.searchsorted(offsets[:, 0], ends))
