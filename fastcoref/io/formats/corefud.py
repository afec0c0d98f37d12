"""CorefUD's ``Entity`` attribute: bracket labels with fields, empty nodes and discontinuous mentions."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress
from operator import itemgetter
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.io.brackets import fields
from fastcoref.core.clustering import (
    NONE,
    SENTENCE_INITIAL,
    IntArray,
    IrregularMention,
    Mentions,
    Node,
    Split,
    int_array,
)
from fastcoref.core.document import Document, Source
from fastcoref.core.errors import InputError
from fastcoref.io.formats import brackets
from fastcoref.io.formats.annotation import entity_numbers, with_gold
from fastcoref.io.places import error_at, quoted
from fastcoref.text.heads import tree_ranks

Item = tuple[Node, int, str]  # of the MISC column: its node, the index of its line, and `name=value`

STANDARD_FIELDS = "eid-etype-head-other"
_DEPS = 8
_ID_FIELDS = ("eid", "grp", "id", "cluster", "clusterid")
_TYPE_FIELDS = ("etype", "entity", "type")  # "entity" is GUM's older name
_OTHER_FIELDS = (*_TYPE_FIELDS, "head", "other", "infstat", "salience", "centering", "minspan", "link", "identity")
_SPLIT = re.compile(r"[\t|]Split(?:Ante)?=([^|\s]+)")
_PART = re.compile(r"(.+)\[([0-9]{1,6})/([0-9]{1,6})\]")


def _id_field(names: Sequence[str], source: Source) -> int:
    """The field with a name that corpora give the id, or else the only one, or the first, that could be it."""
    known = [names.index(name) for name in _ID_FIELDS if name in names]
    unknown = [index for index, name in enumerate(names) if name not in _OTHER_FIELDS]
    if known or unknown[:1] == [0] or len(unknown) == 1:
        return (known or unknown)[0]
    problem = (
        f"`# global.Entity = {source.entity_fields}` does not say which field is the entity's id; call that one eid"
    )
    raise error_at(source, next((at for at, line in enumerate(source.lines) if "global.Entity" in line), 0), problem)


def node_at(sentence_start: int, word: int, rank: int) -> Node:
    """The node with the ID ``word.rank``."""
    return (sentence_start + word - 1, rank) if word else (sentence_start, SENTENCE_INITIAL + rank)


class RowNumbering:
    """Brackets and heads count rows: the words and the empty nodes, in the order of the file."""

    def __init__(self, empty_nodes: Iterable[Node]) -> None:
        self._empty = sorted(empty_nodes)
        self.empty_rows = list(map(self.row, self._empty))

    def row(self, node: Node) -> int:
        return node[0] + (node[1] > 0) + bisect_left(self._empty, node)

    def node(self, row: int) -> Node:
        before = bisect_left(self.empty_rows, row)
        is_empty = before < len(self._empty) and self.empty_rows[before] == row
        return self._empty[before] if is_empty else (row - before, 0)

    def rows_of_words(self, count: int) -> IntArray:
        return int_array(np.delete(np.arange(count + len(self._empty)), self.empty_rows))

    def words(self, rows: IntArray) -> IntArray:
        """The index of the word on each of these rows, or NONE on an empty node's."""
        before = np.searchsorted(self.empty_rows, rows)
        return int_array(np.where(before == np.searchsorted(self.empty_rows, rows, "right"), rows - before, NONE))


class Spans(NamedTuple):
    """A document's runs of rows, as columns. A discontinuous mention has several, and its first speaks for it."""

    firsts: IntArray
    lasts: IntArray
    heads: IntArray  # NONE where the file gives none
    entities: list[str]
    types: list[str]
    parts: dict[int, list[int]]  # by a discontinuous mention's first run, all of them

    def rows_of(self, span: int) -> list[tuple[int, int]]:
        """The first and last row of each part of a mention. Parts with no row between them are one."""
        merged: list[tuple[int, int]] = []
        for part in self.parts.get(span, [span]):
            first, last = int(self.firsts[part]), int(self.lasts[part])
            if merged and first <= merged[-1][1] + 1:
                first, last = merged[-1][0], max(last, merged.pop()[1])
            merged.append((first, last))
        return merged


def _starts_mention(count: int, parts: dict[int, list[int]]) -> NDArray[np.bool_]:
    starts = np.ones(count, dtype=bool)
    starts[[part for spans in parts.values() for part in spans[1:]]] = False
    return starts


class _Brackets:
    """A document's brackets as columns. A discontinuous mention has several: ``e7[1/2]`` and ``e7[2/2]``."""

    def __init__(self, cells: list[brackets.Cell], source: Source) -> None:
        self._cells, self._source = cells, source
        names = (source.entity_fields or STANDARD_FIELDS).lower().split("-")
        id_field = _id_field(names, source)
        firsts, lasts, labels = brackets.parse(cells, source, id_field)
        self.firsts, self.lasts = int_array(firsts), int_array(lasts)
        places = {name: index for index, name in enumerate(names)}
        self.entities = fields(labels, id_field)
        types = fields(labels, next((places[name] for name in _TYPE_FIELDS if name in places), None))
        self.types = list(map(unquote, types)) if "%" in "".join(types) else types
        self.heads = fields(labels, places.get("head"))
        self.parts: dict[int, list[int]] = {}  # by a discontinuous mention's first bracket, all of them
        if source.entity_fields is None and (vague := next(filter(str.isalpha, self.entities), None)):
            problem = f"is {quoted(vague)} an entity's id? Declare the fields, as in `# global.Entity = etype-GRP`"
            raise self.error(self.entities.index(vague), problem)
        self._join_parts()

    def error(self, bracket: int, problem: str) -> InputError:
        return error_at(
            self._source, next(line for row, line, _ in self._cells if row == self.firsts[bracket]), problem
        )

    def head_rows(self) -> IntArray:
        """For each bracket that starts a mention, the row of its head, or NONE where the file gives none."""
        if not any(self.heads):
            return np.full_like(self.firsts, NONE)
        rows = [NONE] * len(self.heads)
        firsts, lasts = self.firsts.tolist(), self.lasts.tolist()
        for bracket in np.flatnonzero(_starts_mention(len(rows), self.parts)).tolist():
            if not (head := self.heads[bracket]):
                continue
            position = int(head) if head.isdecimal() and len(head) < 9 else 0  # from 1, over all parts
            for part in self.parts.get(bracket, (bracket,)):
                if 0 < position <= lasts[part] - firsts[part] + 1:
                    rows[bracket] = firsts[part] + position - 1
                    break
                position -= lasts[part] - firsts[part] + 1
            else:
                problem = (
                    f"the head {quoted(head)} of {quoted(self.entities[bracket])} is not the number of a word in it"
                )
                raise self.error(bracket, f"{problem}; check the order of fields in `# global.Entity`")
        return int_array(rows)

    def _join_parts(self) -> None:
        waiting: dict[tuple[str, int, int], list[int]] = {}  # by entity, next part and number of parts
        for bracket, label in enumerate(self.entities if "]" in "".join(self.entities) else ()):
            if not (part := _PART.fullmatch(label)):
                continue
            entity, number, total = part[1], int(part[2]), int(part[3])
            if number != 1 and not waiting.get((entity, number, total)):
                raise self.error(bracket, f"{quoted(label)} does not follow the part before it")
            first = bracket if number == 1 else waiting[entity, number, total].pop()
            self.entities[bracket] = entity
            self.parts.setdefault(first, []).append(bracket)
            if number < total:
                waiting.setdefault((entity, number + 1, total), []).append(first)
        for (entity, number, total), unfinished in waiting.items():
            if unfinished:
                raise self.error(unfinished[0], f"this mention of {quoted(entity)} lacks its part {number} of {total}")


def with_entities(
    document: Document, source: Source, word_cells: list[brackets.Cell], empty_nodes: dict[Node, int], items: list[Item]
) -> Document:
    """The document with the mentions in its Entity cells. Those of empty nodes are among ``items``."""
    numbering, cells = RowNumbering(empty_nodes), word_cells
    if empty_nodes:
        rows = numbering.rows_of_words(len(document.words)).tolist()
        cells = [(rows[word], line, cell) for word, line, cell in word_cells]
        cells += [
            (numbering.row(node), line, item.removeprefix("Entity="))
            for node, line, item in items
            if item.startswith("Entity=")
        ]
        cells.sort(key=itemgetter(0))
    found = _Brackets(cells, source)
    spans = Spans(found.firsts, found.lasts, found.head_rows(), found.entities, found.types, found.parts)
    document = with_spans(document, source, spans, empty_nodes)
    lines = (source.lines[line] for _, line, _ in cells)
    stated = [split[1] for line in lines if "Split" in line and (split := _SPLIT.search(line))]
    return _with_splits(document, spans, numbering, stated) if stated else document


def _with_splits(document: Document, spans: Spans, numbering: RowNumbering, stated: Iterable[str]) -> Document:
    """Each value of SplitAnte lists pairs of a member and its plural: ``e1<e3,e2<e3``."""
    assert document.gold is not None
    starts, lasts = numbering.words(spans.firsts), numbering.words(spans.lasts)
    rows = document.gold.mentions.index(Mentions(starts, lasts + 1, starts)).tolist()
    first = {entity: row for entity, row in zip(spans.entities[::-1], rows[::-1], strict=True) if row != NONE}
    members: dict[str, list[str]] = {}
    for member, _, plural in (pair.partition("<") for value in stated for pair in value.split(",")):
        members.setdefault(plural, []).append(member)
    splits = (
        Split(first[plural], tuple(dict.fromkeys(map(first.__getitem__, own))))
        for plural, own in members.items()
        if first.keys() >= {plural, *own}
    )
    return replace(document, gold=replace(document.gold, splits=tuple(splits)))


def with_spans(document: Document, source: Source, found: Spans, empty_nodes: dict[Node, int]) -> Document:
    """The document with these mentions as its gold. ``empty_nodes`` has the index of each one's line."""
    numbering, head_rows = RowNumbering(empty_nodes), found.heads
    entities = int_array(entity_numbers(found.entities))
    kept = _starts_mention(len(entities), found.parts)
    starts, lasts, heads = map(numbering.words, (found.firsts, found.lasts, head_rows))
    ends = lasts + 1

    is_odd = (starts == NONE) | (lasts == NONE) | ((heads == NONE) & (head_rows != NONE))
    is_odd[list(found.parts)] = True
    odd_brackets = np.flatnonzero(is_odd & kept).tolist()
    ranks = tree_ranks(document) if odd_brackets and document.parents is not None else None
    irregular = []
    for bracket in odd_brackets:
        parts = tuple((numbering.node(first), numbering.node(last)) for first, last in found.rows_of(bracket))
        head = None if head_rows[bracket] == NONE else numbering.node(int(head_rows[bracket]))
        mention, stand_in = _with_stand_in(
            IrregularMention(parts, head, int(entities[bracket]), found.types[bracket]), ranks
        )
        if (node := mention.head or parts[0][0])[1]:
            mention = replace(mention, dependencies=_dependencies(source.lines[empty_nodes[node]]))
        kept[bracket] = stand_in is not None
        if stand_in:
            starts[bracket], ends[bracket] = stand_in
            heads[bracket] = mention.head[0] if mention.head else NONE
        if not (stand_in and mention.is_span):
            irregular.append((mention, bracket))
    new_index = np.where(kept, np.cumsum(kept) - 1, NONE)
    return with_gold(
        document,
        starts[kept],
        ends[kept],
        entities[kept],
        heads[kept],
        list(compress(found.types, kept.tolist())),
        [replace(mention, stand_in=int(new_index[bracket])) for mention, bracket in irregular],
    )


def _dependencies(line: str) -> tuple[tuple[str, str], ...]:
    """The parents and relations in the DEPS column."""
    cells = line.strip().split("\t")
    deps = (cells if len(cells) > _DEPS else line.split())[_DEPS]
    return tuple(
        (parent, relation) for parent, _, relation in (dep.partition(":") for dep in deps.split("|")) if relation
    )


def _with_stand_in(
    mention: IrregularMention, ranks: IntArray | None
) -> tuple[IrregularMention, tuple[int, int] | None]:
    """The mention with a head, if the tree must give it, and the span that models get: the part that holds the head."""
    spans = mention.word_spans()
    if mention.head is None and spans and ranks is not None:
        word = min((start + int(ranks[start:end].argmin()) for start, end in spans), key=ranks.__getitem__)
        mention = replace(mention, head=(word, 0))
    head = mention.head
    holding = (span for span in spans if head is None or (not head[1] and span[0] <= head[0] < span[1]))
    return mention, next(holding, None)
