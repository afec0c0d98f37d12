"""CorefUD's ``Entity`` attribute: bracket labels with fields, empty nodes and discontinuous mentions."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from urllib.parse import unquote

from fastcoref.clustering import NONE, IrregularMention, Node
from fastcoref.document import Document, Source
from fastcoref.heads import tree_ranks
from fastcoref.io import brackets
from fastcoref.io.annotation import entity_numbers, with_gold
from fastcoref.io.places import error_at, quoted

STANDARD_FIELDS = "eid-etype-head-other"
_PART = re.compile(r"(.+)\[([0-9]{1,6})/([0-9]{1,6})\]")


@dataclass
class _Mention:
    parts: list[tuple[int, int]]  # first and last row
    entity: str
    type: str
    head: str  # counted from 1 over the rows of all parts; "" where the file gives none


def id_field(names: Sequence[str]) -> int:
    return next((index for index, name in enumerate(names) if name in ("eid", "GRP")), 0)


def all_nodes(word_count: int, empty_nodes: Iterable[Node]) -> list[Node]:
    """Brackets and heads count rows: the words and the empty nodes, in the order of the file."""
    return sorted([*((word, 0) for word in range(word_count)), *empty_nodes])


def with_entities(
    document: Document,
    source: Source,
    word_cells: list[brackets.Cell],
    empty_nodes: dict[Node, int],
    empty_cells: dict[Node, str],
) -> Document:
    names = (source.entity_fields or STANDARD_FIELDS).split("-")
    nodes = all_nodes(len(document.words), empty_nodes)
    cells = word_cells
    if empty_nodes:
        row_of = {node: row for row, node in enumerate(nodes)}
        cells = [(row_of[word, 0], line, cell) for word, line, cell in word_cells]
        cells = sorted(cells + [(row_of[node], empty_nodes[node], cell) for node, cell in empty_cells.items()])
    lines = {row: line for row, line, _ in cells}
    mentions = _join_parts(brackets.parse(cells, source, id_field(names)), names, source, lines)

    starts, ends, heads, entities, types, irregular = [], [], [], [], [], []
    ranks = None
    for mention, entity in zip(mentions, entity_numbers([mention.entity for mention in mentions]), strict=True):
        head = nodes[_head_row(mention, source, lines)] if mention.head else None
        first, last = nodes[mention.parts[0][0]], nodes[mention.parts[0][1]]
        start, end = first[0], last[0] + 1
        if len(mention.parts) > 1 or first[1] or last[1] or (head and head[1]):
            parts = tuple((nodes[first], nodes[last]) for first, last in _merged(mention.parts))
            odd = IrregularMention(parts, head, entity, mention.type)
            spans = odd.word_spans()
            if head is None and spans and document.parents is not None:
                ranks = tree_ranks(document) if ranks is None else ranks
                head = (min((start + int(ranks[start:end].argmin()) for start, end in spans), key=ranks.__getitem__), 0)
            # Models get the words of the part that holds the head, unless that is an empty node.
            holding = [span for span in spans if head is None or (not head[1] and span[0] <= head[0] < span[1])]
            if not (holding and odd.is_span):
                irregular.append(replace(odd, head=head, stand_in=len(starts) if holding else NONE))
            if not holding:
                continue
            start, end = holding[0]
        starts.append(start)
        ends.append(end)
        heads.append(head[0] if head else NONE)
        entities.append(entity)
        types.append(mention.type)
    return with_gold(document, starts, ends, entities, heads, types, irregular)


def _join_parts(
    spans: Sequence[brackets.Bracketed], names: Sequence[str], source: Source, lines: dict[int, int]
) -> list[_Mention]:
    """Mentions from brackets, of which a discontinuous mention has several: ``e7[1/2]`` and ``e7[2/2]``."""
    mentions = []
    waiting: dict[tuple[str, int, int], list[_Mention]] = {}  # by entity, next part and number of parts
    id_name = names[id_field(names)]
    for first, last, label in spans:
        fields = dict(zip(names, label.split("-"), strict=False))
        mention = _Mention([], fields.get(id_name, ""), unquote(fields.get("etype", "")), fields.get("head", ""))
        if part := _PART.fullmatch(mention.entity):
            mention.entity, number, total = part[1], int(part[2]), int(part[3])
            if number != 1:
                if not waiting.get((part[1], number, total)):
                    raise error_at(source, lines[first], f"{quoted(part[0])} does not follow the part before it")
                mention = waiting[part[1], number, total].pop()
            if number < total:
                waiting.setdefault((part[1], number + 1, total), []).append(mention)
        if not mention.parts:
            mentions.append(mention)
        mention.parts.append((first, last))
    for (entity, number, total), unfinished in waiting.items():
        if unfinished:
            problem = f"this mention of {quoted(entity)} lacks its part {number} of {total}"
            raise error_at(source, lines[unfinished[0].parts[0][0]], problem)
    return mentions


def _merged(parts: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """Parts with no row between them are one."""
    merged = [parts[0]]
    for first, last in parts[1:]:
        if first <= merged[-1][1] + 1:
            merged[-1] = (merged[-1][0], max(last, merged[-1][1]))
        else:
            merged.append((first, last))
    return merged


def _head_row(mention: _Mention, source: Source, lines: dict[int, int]) -> int:
    position = int(mention.head) if mention.head.isdecimal() and len(mention.head) < 9 else 0
    for first, last in mention.parts:
        if 0 < position <= last - first + 1:
            return first + position - 1
        position -= last - first + 1
    problem = f"the head {quoted(mention.head)} of {quoted(mention.entity)} is not the number of one of its words"
    raise error_at(source, lines[mention.parts[0][0]], problem + "; check the order of fields in `# global.Entity`")
