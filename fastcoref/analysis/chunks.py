"""Cutting a resolved document into pieces that can be read alone."""

import re
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fastcoref.analysis.entities import Cluster, Mention, MentionTable
from fastcoref.analysis.rewrite.editor import Edit, apply_edits
from fastcoref.core.clustering import IntArray
from fastcoref.core.numbers import check_whole
from fastcoref.stored import Stored

MAX_CHARACTERS = 1000

_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|\f|\u2029")
_CLOSING_MARKUP = re.compile(r"(?:</[^<>]{1,40}>|[^\s<]){0,300}")
_HEADING_START = re.compile(r" {0,3}#{1,6} ")
_HEADING_END = re.compile(r"</[hH][1-6]>|\n(?:===|---)")
_BLANKS = (re.compile(r"\n\s*\n"), re.compile(r"\n"), re.compile(r"\s"))  # for code, and for a long sentence
_VISIBLE = re.compile(r"\S")


@dataclass(frozen=True)
class Chunk(Stored):
    """``result.text[start:end]``, which is ``text``; that text resolved; and the names of the entities in it."""

    start: int
    end: int
    text: str
    resolved_text: str
    entities: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "entities": list(self.entities)}


@dataclass(frozen=True)
class Piece:
    """What a chunk is made from. The offsets of its edits count from its start."""

    start: int
    text: str
    edits: list[Edit]
    mentions: dict[Cluster, list[Mention]]
    types: dict[Cluster, str | None]  # of the whole document's clusters, since each takes a vote of all its mentions

    def chunk(self) -> Chunk:
        names = list(dict.fromkeys(cluster.name for cluster in self.mentions))
        return Chunk(self.start, self.start + len(self.text), self.text, apply_edits(self.text, self.edits), names)

    def details(self) -> dict[str, Any]:
        """Its entities in full, and its edits. All offsets count from its start."""
        entities = [
            {"name": cluster.name, "type": self.types[cluster], "mentions": list(map(self._moved, mentions))}
            for cluster, mentions in self.mentions.items()
        ]
        return {"entities": entities, "edits": list(map(vars, self.edits))}

    def _moved(self, mention: Mention) -> dict[str, Any]:
        """Cut short, if it runs on into the next chunk."""
        start, end = mention.start - self.start, min(mention.end - self.start, len(self.text))
        return mention.to_dict() | {"start": start, "end": end, "text": self.text[start:end]}


def check_size(max_characters: object) -> None:
    check_whole("max_characters", max_characters)


def cut(
    table: MentionTable, sentence_starts: IntArray, clusters: Sequence[Cluster], edits: Sequence[Edit], limit: int
) -> Iterator[Piece]:
    cutter = _Cutter(table, sentence_starts, edits, limit)
    named = [(mention, cluster) for cluster in clusters if cluster._phrase() for mention in cluster]
    named.sort(key=lambda pair: pair[0].start)
    starts = [mention.start for mention, _ in named]
    types = {cluster: cluster.type for cluster in clusters}
    for start, end in cutter.spans():
        mentions: dict[Cluster, list[Mention]] = {}
        for mention, cluster in named[bisect_left(starts, start) : bisect_left(starts, end)]:
            mentions.setdefault(cluster, []).append(mention)
        yield Piece(start, table.text[start:end], cutter.edits_within(start, end), mentions, types)


class _Cutter:
    """Takes as much as fits, before and after resolving, up to the last break of the best kind in it."""

    def __init__(self, table: MentionTable, sentence_starts: IntArray, edits: Sequence[Edit], limit: int) -> None:
        self._text, self._edits, self._limit = table.text, edits, min(limit, sys.maxsize // 2)
        self._starts = [edit.start for edit in edits]
        self._breaks = _breaks(table, sentence_starts)

    def spans(self) -> Iterator[tuple[int, int]]:
        end = 0
        while visible := _VISIBLE.search(self._text, end):
            start = visible.start()
            end = self._end(start, self._reach(start))
            yield start, start + len(self._text[start:end].rstrip())

    def edits_within(self, start: int, end: int) -> list[Edit]:
        edits = self._edits[bisect_left(self._starts, start) : bisect_left(self._starts, end)]
        origin = start + (edits[0].new_start - edits[0].start if edits else 0)
        return [
            replace(
                edit,
                start=edit.start - start,
                end=edit.end - start,
                new_start=edit.new_start - origin,
                new_end=edit.new_end - origin,
            )
            for edit in edits
        ]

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
        if not _VISIBLE.search(self._text, reach):
            return len(self._text)
        for places in self._breaks:
            if (row := bisect_right(places, reach)) and places[row - 1] > start:
                return places[row - 1]
        for blank in _BLANKS:
            for match in reversed(list(blank.finditer(self._text, start, reach + 1))):
                row = bisect_left(self._starts, match.start())
                if not row or self._edits[row - 1].end <= match.start():
                    return match.start()
        return reach


def _breaks(table: MentionTable, sentence_starts: IntArray) -> tuple[list[int], ...]:
    """Places between sentences, by kind, best first. Markup stays with the words that it marks."""
    text, shown = table.text, table.entities.passage.text
    kinds: tuple[list[int], ...] = ([], [], [], [])
    paragraphs, lines, sentences, after_headings = kinds
    firsts = sentence_starts[(sentence_starts > 0) & (sentence_starts < len(table.offsets))]
    line = 0
    for end, start in zip(table.offsets[firsts - 1, 1].tolist(), table.offsets[firsts, 0].tolist(), strict=True):
        if shown.startswith(":", end):
            continue  # a speaker's label
        closing = _CLOSING_MARKUP.match(text, end, start)
        places = [closing.end() if closing else end]
        is_heading = _HEADING_START.match(text, line) or _HEADING_END.search(text, end, min(start, end + 20))
        if (last_break := text.rfind("\n", places[0], start)) >= 0:
            places.append(last_break)  # a block of code may lie between the two
            line = last_break + 1
        if is_heading:
            after_headings += places
        elif _PARAGRAPH_BREAK.search(shown, end, start):
            paragraphs += places
        else:
            (lines if last_break >= 0 else sentences).extend(places)
    return kinds
