"""Cutting a resolved document into pieces that can be read alone."""

import re
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import starmap
from operator import itemgetter
from typing import Any

import numpy as np

from fastcoref.analysis.entities import Cluster, Mention, MentionTable
from fastcoref.analysis.rewrite.editor import Edit, apply_edits, moved
from fastcoref.analysis.sections import View, view_of
from fastcoref.core.clustering import IntArray, int_array
from fastcoref.core.document import Document
from fastcoref.core.numbers import check_whole
from fastcoref.core.outline import in_force
from fastcoref.stored import Stored

MAX_CHARACTERS = 1000

_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|\f|\u2029")
_CLOSING_MARKUP = re.compile(r"(?:</[^<>]{1,40}>|[^\s<]){0,300}")
_BLANKS = (re.compile(r"\n\s*\n"), re.compile(r"\n"), re.compile(r"\s"))  # for code, and for a long sentence
_VISIBLE = re.compile(r"\S")
_START = itemgetter(0)


@dataclass(frozen=True)
class Chunk(Stored):
    """``result.text[start:end]``, which is ``text``; that text resolved; and the names of the entities in it.

    Of HTML, both texts are what a reader sees there. ``headings`` are the title and those above it. ``page``, from 1,
    and ``time``, in seconds, are those at its start.
    """

    start: int
    end: int
    text: str
    resolved_text: str
    entities: list[str]
    headings: list[str] = field(default_factory=list)
    page: int | None = None
    time: float | None = None

    def to_dict(self) -> dict[str, Any]:
        """Without a page or time that it does not have."""
        known = {name: value for name, value in vars(self).items() if value is not None}
        return known | {"entities": list(self.entities), "headings": list(self.headings)}


Placed = tuple[int, int, Mention]


@dataclass(frozen=True)
class Piece:
    """What a chunk is made from. The offsets of its edits and mentions count in its text."""

    view: View
    start: int  # in the view
    text: str
    edits: list[Edit]
    mentions: dict[Cluster, list[Placed]]
    types: dict[Cluster, str | None]  # of the whole document's clusters, since each takes a vote of all its mentions

    def chunk(self) -> Chunk:
        view, end = self.view, self.start + len(self.text)
        return Chunk(
            *view.outward(self.start, end),
            self.text,
            apply_edits(self.text, self.edits),
            list(dict.fromkeys(cluster.name for cluster in self.mentions)),
            view.headings(end),
            in_force(view.outline.pages, self.start),
            in_force(view.outline.times, self.start),
        )

    def details(self) -> dict[str, Any]:
        """Its entities in full, and its edits."""
        entities = [
            {"name": cluster.name, "type": self.types[cluster], "mentions": list(starmap(self._mention, mentions))}
            for cluster, mentions in self.mentions.items()
        ]
        return {"entities": entities, "edits": list(map(vars, self.edits))}

    def _mention(self, start: int, end: int, mention: Mention) -> dict[str, Any]:
        return mention.to_dict() | {"start": start, "end": end, "text": self.text[start:end]}


def check_size(max_characters: object) -> None:
    check_whole("max_characters", max_characters)


def cut(
    document: Document, table: MentionTable, clusters: Sequence[Cluster], edits: Sequence[Edit], limit: int
) -> Iterator[Piece]:
    view = view_of(document, table.text, table.entities.passage.text)
    firsts = document.sentence_starts[(document.sentence_starts > 0) & (document.sentence_starts < len(table.offsets))]
    between = np.stack([view.inward(table.offsets[firsts - 1])[:, 1], view.inward(table.offsets[firsts])[:, 0]], axis=1)
    cutter = _Cutter(view, between, view.edits(edits), limit)
    named = [(mention, cluster) for cluster in clusters if cluster._phrase() for mention in cluster]
    named.sort(key=lambda pair: pair[0].start)
    spans = view.inward(int_array([(mention.start, mention.end) for mention, _ in named]).reshape(-1, 2)).tolist()
    placed = [(first, last, *pair) for (first, last), pair in zip(spans, named, strict=True) if first < last]
    types = {cluster: cluster.type for cluster in clusters}
    for start, end in cutter.spans():
        mentions: dict[Cluster, list[Placed]] = {}
        rows = slice(bisect_left(placed, start, key=_START), bisect_left(placed, end, key=_START))
        for first, last, mention, cluster in placed[rows]:  # cut short, if it runs on into the next chunk
            mentions.setdefault(cluster, []).append((first - start, min(last, end) - start, mention))
        yield Piece(view, start, view.text[start:end], cutter.edits_within(start, end), mentions, types)


class _Cutter:
    """Takes as much as fits, before and after resolving, up to the last break of the best kind in it.

    A section starts a chunk, and so does a page's first sentence, so that headings and page hold for all of one.
    """

    def __init__(self, view: View, between_sentences: IntArray, edits: Sequence[Edit], limit: int) -> None:
        self._text, self._edits, self._limit = view.text, edits, min(limit, sys.maxsize // 2)
        self._starts = [edit.start for edit in edits]
        self._breaks = _breaks(view, between_sentences)
        rows = np.searchsorted(between_sentences[:, 1], [start for start, _ in view.outline.pages[1:]])
        turns = between_sentences[rows[rows < len(between_sentences)]].tolist()
        self._stops = sorted(view.section_starts + [_closed(view.text, end, start) for end, start in turns])

    def spans(self) -> Iterator[tuple[int, int]]:
        end = 0
        while visible := _VISIBLE.search(self._text, end):
            start = visible.start()
            end = self._end(start, self._reach(start))
            yield start, start + len(self._text[start:end].rstrip())

    def edits_within(self, start: int, end: int) -> list[Edit]:
        return moved(self._edits[bisect_left(self._starts, start) : bisect_left(self._starts, end)], start)

    def _reach(self, start: int) -> int:
        """The furthest end that fits. An edit that is longer than the limit makes a chunk of its own."""
        reach, growth = start + self._limit, 0
        for index in range(bisect_left(self._starts, start), len(self._edits)):
            edit = self._edits[index]
            if edit.start >= reach:
                break
            growth += max(len(edit.new) - len(edit.old), 0)
            reach = start + self._limit - growth
            if edit.end > reach:
                return edit.start if edit.start > start else edit.end
        return reach

    def _end(self, start: int, reach: int) -> int:
        row = bisect_right(self._stops, start)
        stop = self._stops[row] if row < len(self._stops) else len(self._text)
        if not _VISIBLE.search(self._text, reach, stop):
            return stop
        for places in self._breaks:
            if (row := bisect_right(places, reach)) and places[row - 1] > start:
                return places[row - 1]
        for blank in _BLANKS:
            for match in reversed(list(blank.finditer(self._text, start, reach + 1))):
                row = bisect_left(self._starts, match.start())
                if not row or self._edits[row - 1].end <= match.start():
                    return match.start()
        return reach


def _closed(text: str, end: int, limit: int) -> int:
    """Markup stays with the words that it marks."""
    closing = _CLOSING_MARKUP.match(text, end, limit)
    return closing.end() if closing else end


def _breaks(view: View, between_sentences: IntArray) -> tuple[list[int], ...]:
    """Places between sentences, by kind, best first."""
    kinds: tuple[list[int], ...] = ([], [], [], [])
    paragraphs, lines, sentences, after_headings = kinds
    for end, start in between_sentences.tolist():
        if view.shown.startswith(":", end):
            continue  # a speaker's label
        places = [_closed(view.text, end, start)]
        if (last_break := view.text.rfind("\n", places[0], start)) >= 0:
            places.append(last_break)  # a block of code may lie between the two
        if view.is_in_heading(end - 1):
            after_headings += places
        elif _PARAGRAPH_BREAK.search(view.shown, end, start):
            paragraphs += places
        else:
            (lines if last_break >= 0 else sentences).extend(places)
    return kinds
