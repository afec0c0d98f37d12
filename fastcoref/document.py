"""A document: its tokens, the annotation layers that its file had, and where it came from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, overload

import numpy as np

from fastcoref.clustering import Clustering, IntArray, int_array

LabelledSpan = tuple[int, int, str]  # first token, end token (exclusive), label


class TextWords(Sequence[str]):
    """The words of a text, cut out on demand, so that resolving makes no string per token."""

    def __init__(self, text: str, offsets: IntArray) -> None:
        self._text = text
        self._offsets = offsets

    def __len__(self) -> int:
        return len(self._offsets)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [self._text[start:end] for start, end in self._offsets[index].tolist()]
        start, end = self._offsets[index].tolist()
        return self._text[start:end]

    def __iter__(self) -> Iterator[str]:
        return iter(self[:])


@dataclass(frozen=True, eq=False)
class Source:
    """Where a document was read, with what its writer needs to change nothing but the coreference."""

    format: str
    path: str
    line: int = 1
    lines: Sequence[str] = ()
    fields: dict[str, Any] = field(default_factory=dict)  # a JSON record's keys, which pass through
    text_field: str | None = None  # the key among them that held raw text
    entity_fields: str | None = None  # CoNLL-U: the ``global.Entity`` in force, which an earlier document may have set


@dataclass(frozen=True, eq=False, repr=False)
class Document:
    """One text. ``name``, ``words`` and ``text`` are public; get one from ``fastcoref.read`` or ``from_tokens``.

    Raw text has no words until a model tokenises it. Every layer is optional, and None where the file lacks it.
    """

    name: str
    words: Sequence[str] = ()
    sentence_starts: IntArray = field(default_factory=lambda: int_array([0]))  # and len(words) at the end
    text: str | None = None
    offsets: IntArray | None = None  # (tokens, 2): each word's characters in text, end exclusive
    # One per sentence, "" where unknown:
    speakers: Sequence[str] | None = None
    addressees: Sequence[str] | None = None
    # One per token, "" where unknown:
    lemmas: Sequence[str] | None = None
    upos: Sequence[str] | None = None
    xpos: Sequence[str] | None = None
    feats: Sequence[str] | None = None
    deprels: Sequence[str] | None = None
    parents: IntArray | None = None  # index in the document, NONE for a root
    # Spans:
    constituents: Sequence[LabelledSpan] | None = None
    named_entities: Sequence[LabelledSpan] | None = None
    gold: Clustering | None = None
    source: Source | None = None

    def __repr__(self) -> str:
        size = f"{len(self.text or '')} characters" if self.is_raw else f"{len(self.words)} tokens"
        return f"<Document {self.name!r}, {size}>"

    @property
    def is_raw(self) -> bool:
        return self.text is not None and self.offsets is None

    def sentence_of_tokens(self) -> IntArray:
        lengths = np.diff(self.sentence_starts)
        return np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)

    def with_text(self) -> "Document":
        """This document with text and offsets. Where it has none: its words, joined by spaces."""
        if self.text is not None:
            return self
        lengths = np.fromiter(map(len, self.words), dtype=np.int32, count=len(self.words))
        ends = np.cumsum(lengths + 1) - 1
        return replace(self, text=" ".join(self.words), offsets=int_array(np.stack([ends - lengths, ends], axis=1)))
