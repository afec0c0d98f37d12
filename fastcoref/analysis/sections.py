"""The text that chunks are cut from, and the headings, pages and times in it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from html import unescape
from itertools import pairwise

import numpy as np

from fastcoref.analysis.rewrite.editor import Edit
from fastcoref.core.clustering import IntArray, int_array
from fastcoref.core.document import Document
from fastcoref.core.outline import Heading, Outline
from fastcoref.text.extract import Extract, heading
from fastcoref.text.layout import html
from fastcoref.text.visible import read_html

_HEADING = re.compile(
    r"^ {0,3}(?P<signs>#{1,6})[ \t].*|(?:\A|(?<=\n\n)|(?<=\n\r\n))\S.{0,200}\n(?P<rule>={3,}|-{3,})[ \r]*$"
    r"|<[hH](?P<level>[1-6])\b.{0,500}?</[hH](?P=level)>",
    re.MULTILINE,
)


class View:
    """A text as it is. ``shown`` is the same with its markup blanked."""

    def __init__(self, text: str, shown: str, outline: Outline) -> None:
        self.text, self.shown, self.outline = text, shown, outline
        self._heading_starts = [start for start, *_ in outline.headings]
        self._above: list[list[Heading]] = [[]]
        for each in outline.headings:
            self._above.append([*(outer for outer in self._above[-1] if outer[2] < each[2]), each])
        # One that follows another directly opens no section of its own.
        self.section_starts = self._heading_starts[:1] + [
            later[0] for earlier, later in pairwise(outline.headings) if text[earlier[1] : later[0]].strip()
        ]

    def inward(self, spans: IntArray) -> IntArray:
        """From the document's offsets to this text's. A span that is not in it becomes empty."""
        return spans

    def outward(self, start: int, end: int) -> tuple[int, int]:
        return start, end

    def edits(self, edits: Sequence[Edit]) -> Sequence[Edit]:
        return edits

    def headings(self, end: int) -> list[str]:
        """The title, and those above the words that end here."""
        above = self._above[bisect_right(self._heading_starts, end - 1)]
        return list(dict.fromkeys(filter(None, [self.outline.title, *(words for *_, words in above)])))

    def is_in_heading(self, place: int) -> bool:
        row = bisect_right(self._heading_starts, place)
        return row > 0 and place < self.outline.headings[row - 1][1]


class _Page(View):
    """What a reader sees of HTML."""

    def __init__(self, source: str) -> None:
        extract = Extract()
        self._anchors = int_array(read_html(source, extract) or [(0, 0, 0, 0)])
        page = extract.document()
        super().__init__(page.text or "", page.text or "", page.outline or Outline())

    def inward(self, spans: IntArray) -> IntArray:
        return _moved(spans, self._anchors[:, 2:], self._anchors[:, :2])

    def outward(self, start: int, end: int) -> tuple[int, int]:
        first, last = _moved(int_array([(start, end)]), self._anchors[:, :2], self._anchors[:, 2:])[0].tolist()
        return first, last

    def edits(self, edits: Sequence[Edit]) -> Sequence[Edit]:
        spans, seen, growth = self.inward(int_array([(each.start, each.end) for each in edits]).reshape(-1, 2)), [], 0
        for (start, end), new in zip(spans.tolist(), (unescape(each.new) for each in edits), strict=True):
            if start < end:
                seen.append(Edit(start, end, start + growth, start + growth + len(new), self.text[start:end], new))
                growth += len(new) - (end - start)
        return seen


def _moved(spans: IntArray, old: IntArray, new: IntArray) -> IntArray:
    """``old`` and ``new`` are the same runs of words in two texts. A span shrinks to the runs that it touches."""
    rows = range(len(old))
    firsts = int_array([min(bisect_right(rows, at, key=lambda row: old.item(row, 1)), rows[-1]) for at in spans[:, 0]])
    lasts = int_array([max(bisect_right(rows, at - 1, key=lambda row: old.item(row, 0)) - 1, 0) for at in spans[:, 1]])
    starts = np.clip(new[firsts, 0] + spans[:, 0] - old[firsts, 0], new[firsts, 0], new[firsts, 1])
    ends = np.clip(new[lasts, 1] + spans[:, 1] - old[lasts, 1], new[lasts, 0], new[lasts, 1])
    return int_array(np.stack([np.minimum(starts, ends), ends], axis=1))


def view_of(document: Document, text: str, shown: str) -> View:
    if document.outline is not None:
        return View(text, shown, document.outline)
    if html.is_page(text):
        return _Page(text)
    feeds = [0, *(each.end() for each in re.finditer("\f", text))] if "\f" in text else []
    pages = [(start, number) for number, start in enumerate(feeds, 1)]
    return View(text, shown, Outline(headings=list(_marked_headings(document, text, shown)), pages=pages))


def _marked_headings(document: Document, text: str, shown: str) -> Iterator[Heading]:
    """Those of Markdown. One in a block of code is blank, and a chatbot's export has its speakers as headings."""
    if document.layout is not None:
        speakers = set(document.layout.labels.values())
        for found in _HEADING.finditer(text):
            level = len(found["signs"] or "") or int(found["level"] or 0) or 1 + found["rule"].startswith("-")
            if (each := heading(*found.span(), level, shown))[3] and each[3] not in speakers:
                yield each
