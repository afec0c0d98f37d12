"""Reads CoNLL-U. Its entities are in ``corefud`` and ``conllu_dialects``, and ``conllu_writer`` writes it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fastcoref._ext.io.conllu_rows import Rows
from fastcoref.core.clustering import IntArray, Node, int_array
from fastcoref.core.document import Document, Source
from fastcoref.io.blocks import check_row_lengths, cut_before, is_row
from fastcoref.io.formats import conllu_dialects, corefud
from fastcoref.io.formats.layers import layer, read_parents
from fastcoref.io.places import error_at, fallback_name, quoted

COLUMNS = 10
NEWDOC = re.compile(r"[\s\ufeff]*#\s*newdoc\b(?:\s+id\s*=(.*))?")
GLOBAL_ENTITY = re.compile(r"\s*#\s*global\.Entity\s*=\s*(\S+)")
_SENTENCE_COMMENT = re.compile(r"#\s*(?:(speaker|addressee)\s*=(.*)|newpar\b)")
RANGE = re.compile(r"([0-9]{1,8})-([0-9]{1,8})")
_EMPTY_NODE = re.compile(r"([0-9]{1,8})\.(0*[1-9][0-9]{0,7})")
_MARK = re.compile(f"Entity=|{conllu_dialects.MENTION_FIELD}")
_GAPS = np.array(["", " ", "\n\n"], dtype=object)  # by length


class Multiword(NamedTuple):
    start: int
    end: int
    form: str
    space_after: bool


def split(lines: Iterable[str], path: str, first_line: int) -> Iterator[Source]:
    entity_fields = None
    for line, block in cut_before(NEWDOC, "newdoc", lines, path, first_line):
        for text in block:
            if declared := GLOBAL_ENTITY.match(text):
                entity_fields = declared[1]
            elif is_row(text):
                break
        yield Source("conllu", path, line, block, entity_fields=entity_fields)


def word_lines(source: Source) -> list[int]:
    """Multiword tokens and empty nodes have rows too, but are no words."""
    return [index for index, line in enumerate(source.lines) if is_row(line) and line.split()[0].isdecimal()]


def tidy(source: Source, index: int) -> str:
    """A line as it should have been saved: no blanks around it, and a row's ten columns between tabs."""
    line = source.lines[index].lstrip("\ufeff").strip()
    if not line or line.startswith("#"):
        return line
    cells = line.split("\t")
    if len(cells) == COLUMNS:
        return line
    if len(cells) == COLUMNS - 1 and source.lines[index].rstrip("\r\n").endswith("\t"):
        return line + "\t_"
    # Tabs that became spaces. Only MISC may then hold a space of its own, and HEAD shows that nothing has shifted.
    spaced = re.split(r"[ \t\xa0]+", line, maxsplit=COLUMNS - 1)
    if len(spaced) == COLUMNS and (" " not in spaced[-1] or "=" in spaced[-1].split()[0]) and "\t" not in spaced[-1]:
        return "\t".join(spaced)
    found = len(cells) if len(cells) > 1 else len(line.split())
    raise error_at(source, index, f"expected the {COLUMNS} tab-separated columns of CoNLL-U, found {found}")


def parse(source: Source, text_field: str) -> Document:
    check_row_lengths(source)
    rows = Rows(list(source.lines), lambda index: tidy(source, index), ("newdoc", "newpar", "speaker", "addressee"))
    sentence_starts = _sentence_starts(rows, source)
    multiwords, empty_nodes, empty_items = other_rows(rows, source)
    name, notes = _name(rows), _sentence_comments(rows)
    text, offsets = _text(rows, multiwords, notes["newpar"])
    speakers, addressees = (
        layer([notes[key].get(start, "") for start in sentence_starts[:-1].tolist()])
        for key in ("speaker", "addressee")
    )
    document = Document(
        name or fallback_name(source.path, source.line),
        rows.words,
        sentence_starts,
        text,
        offsets,
        speakers=speakers,
        addressees=addressees,
        lemmas=layer(rows.lemmas),
        upos=layer(rows.upos),
        xpos=layer(rows.xpos),
        feats=layer(rows.feats),
        deprels=layer(rows.deprels),
        parents=None if _has_dummy_heads(rows) else read_parents(rows.heads, sentence_starts, rows.lines, source),
        source=replace(source, named=bool(name)),
    )
    has_entities = bool(rows.entities) or any(item.startswith("Entity=") for *_, item in empty_items)
    if has_entities or source.entity_fields:
        document = corefud.with_entities(document, source, rows.entities, empty_nodes, empty_items)
    items = [((word, 0), line, item) for word, line, item in rows.dialect] + empty_items
    return conllu_dialects.with_mentions(document, items, empty_nodes, has_entities) if items else document


def _has_dummy_heads(rows: Rows) -> bool:
    """Where no parser has run, Stanza gives each word the one before it for a head."""
    return not any(rows.deprels) and np.array_equal(rows.heads, rows.ids - 1)


def _name(rows: Rows) -> str:
    newdoc = next(filter(None, (NEWDOC.match(line) for _, line in rows.comments)), None)
    return (newdoc[1] or "").strip() if newdoc else ""


def _sentence_starts(rows: Rows, source: Source) -> IntArray:
    """IDs mark the sentences, so that a missing or an extra empty line changes nothing."""
    expected = np.concatenate([[1], rows.ids[:-1] + 1])
    wrong = (rows.ids != expected) & (rows.ids != 1)
    if wrong.any():
        word = wrong.argmax()
        raise error_at(source, rows.lines[word], f"expected ID {expected[word]}, found {rows.ids[word]}")
    return int_array(np.append(np.flatnonzero(rows.ids == 1), len(rows.ids)))


def other_rows(rows: Rows, source: Source) -> tuple[list[Multiword], dict[Node, int], list[corefud.Item]]:
    """Multiword tokens; the empty nodes with the index of their lines; and what marks mentions on those."""
    multiwords, empty_nodes, items = [], {}, []
    for word, index, line in rows.others:
        row_id, form, *_, misc = line.rstrip("\r\n").split("\t")
        marks = list(filter(_MARK.match, misc.split("|"))) if misc != "_" else []
        if span := RANGE.fullmatch(row_id):
            end = word + int(span[2]) - int(span[1]) + 1
            if not word < end <= len(rows.ids) or rows.ids[end - 1] != int(span[2]):
                raise error_at(source, index, f"the multiword token {row_id} is not followed by its words")
            if marks:
                problem = f"the multiword token {row_id} has {quoted(marks[0])}, but only words can be in a mention"
                raise error_at(source, index, f"{problem}; move it to the token's words")
            multiwords.append(Multiword(word, end, form, "SpaceAfter=No" not in misc.split("|")))
        elif empty := _EMPTY_NODE.fullmatch(row_id):
            after, rank = int(empty[1]), int(empty[2])
            node = corefud.node_at(word - after, after, rank)
            if not 0 <= node[0] < len(rows.ids) or rows.ids[node[0]] != max(after, 1) or node in empty_nodes:
                raise error_at(source, index, f"the empty node {row_id} is out of place")
            empty_nodes[node] = index
            items += [(node, index, item) for item in marks]
        else:
            raise error_at(source, index, f"{quoted(row_id)} is not an ID such as 1, 1-2 or 1.1")
    return multiwords, empty_nodes, items


def _sentence_comments(rows: Rows) -> dict[str, dict[int, str]]:
    """The values of the comments that matter, by the word that follows them."""
    notes: dict[str, dict[int, str]] = {"speaker": {}, "addressee": {}, "newpar": {}}
    for word, line in rows.comments:
        if found := _SENTENCE_COMMENT.match(line):
            notes[found[1] or "newpar"][word] = (found[2] or "").strip()
    return notes


def _text(rows: Rows, multiwords: Sequence[Multiword], paragraph_starts: Iterable[int]) -> tuple[str, IntArray]:
    """The text and its words' offsets. A contraction that its words do not spell (del = de el) is written out."""
    gaps = rows.spaces.copy()
    for start, end, form, space_after in multiwords:
        gaps[start : end - 1] = "".join(rows.words[start:end]) != form
        gaps[end - 1] &= space_after
    gaps[[start - 1 for start in paragraph_starts if start]] = len("\n\n")
    gaps[-1:] = 0
    lengths = np.fromiter(map(len, rows.words), dtype=np.int32, count=len(gaps))
    ends = np.cumsum(lengths + gaps) - gaps
    pieces = [""] * (2 * len(gaps))
    pieces[::2], pieces[1::2] = rows.words, _GAPS[gaps].tolist()
    return "".join(pieces), int_array(np.stack([ends - lengths, ends], axis=1))
