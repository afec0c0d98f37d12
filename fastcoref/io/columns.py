"""What CoNLL-2012 and SemEval-2010 share: ``#begin document``, a row for each word, and coreference last."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from fastcoref.clustering import IntArray, int_array
from fastcoref.document import Document, Source
from fastcoref.io import brackets
from fastcoref.io.annotation import entity_numbers, with_gold
from fastcoref.io.blocks import cut_before
from fastcoref.io.places import error_at, file_stem

BEGIN = re.compile(r"\s*#\s*begin\s+document\b(.*)", re.IGNORECASE)
END = re.compile(r"\s*#\s*end\s+document\b", re.IGNORECASE)
EMPTY = frozenset(["", "_", "-"])
_TITLE = re.compile(r"\((.*)\)(?:;\s*(?:part\s+([0-9]{1,9}))?)?")
_TYPED = re.compile(r"(.+)-[0-9]+")
_SPACES = re.compile(r"[ \t]+")


@dataclass(frozen=True)
class Table:
    name: str
    rows: list[list[str]]
    lines: list[int]  # the index in the source of each row
    paragraph_starts: set[int]  # rows that follow an empty line

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]

    def layer(self, index: int) -> list[str] | None:
        values = ["" if row[index] in EMPTY else row[index] for row in self.rows]
        return values if any(values) else None

    def cells(self, index: int) -> list[brackets.Cell]:
        """The cells of a column that are not empty."""
        located = enumerate(zip(self.lines, self.rows, strict=True))
        return [(word, line, row[index]) for word, (line, row) in located if row[index] not in EMPTY]

    def sentence_starts(self, id_column: int | None) -> IntArray:
        """A sentence starts where the words' numbers start again, and after an empty line.

        Empty lines are passed over in a file that has them inside its sentences as well.
        """
        starts = set(self.paragraph_starts)
        ids = [] if id_column is None else self.column(id_column)
        if all(value.isdecimal() and len(value) < 10 for value in ids):
            restarts = {row for row in range(1, len(ids)) if int(ids[row]) <= int(ids[row - 1])}
            if restarts and len({ids[row] for row in restarts}) == 1:
                starts = restarts
        return int_array(sorted(starts | {0, len(self.rows)}))


def split(format: str, lines: Iterable[str], path: str, first_line: int) -> Iterator[Source]:
    for line, block in cut_before(BEGIN, lines, path, first_line):
        yield Source(format, path, line, block)


def split_row(line: str) -> list[str]:
    """Between tabs a cell may hold spaces. Without them, or where they pad the columns, any blanks divide."""
    line = line.strip(" \t\r\n")
    cells = line.split("\t")
    return cells if len(cells) > 1 and " " not in line and all(cells) else _split_untidy_row(line, cells)


def _split_untidy_row(line: str, cells: Sequence[str]) -> list[str]:
    spaced = _SPACES.split(line)
    cells = [cell.strip(" ") for cell in cells if cell.strip(" ")]
    return cells if 2 * len(cells) > len(spaced) else spaced


def read_table(source: Source) -> Table:
    title, begin, end = "", None, None
    rows, lines, paragraph_starts = [], [], set()
    for index, line in enumerate(source.lines):
        first = line.lstrip()[:1]
        if not first:
            paragraph_starts.add(len(rows))
        elif first != "#":
            if end is not None:
                raise error_at(source, index, "this row is outside any document; put `#begin document` before it")
            rows.append(split_row(line))
            lines.append(index)
        elif found := BEGIN.match(line):
            title, begin = found[1].strip(), index
        elif END.match(line):
            end = index
    if begin is not None and end is None:
        raise error_at(source, begin, "the document has no `#end document`; is the file cut short?")
    return Table(_name(title, source), rows, lines, paragraph_starts)


def _name(title: str, source: Source) -> str:
    """``(name); part 002`` is called ``name_2``, as in JSON Lines. Part 0 is just ``name``."""
    if parts := _TITLE.fullmatch(title):
        title = f"{parts[1]}_{int(parts[2])}" if parts[1] and int(parts[2] or 0) else parts[1]
    return title or file_stem(source.path) + ("" if source.line == 1 else f":{source.line}")


def check_widths(table: Table, sentence_starts: IntArray, source: Source, least: int) -> None:
    """The number of argument columns varies between sentences, but not within one."""
    bounds = sentence_starts.tolist()
    for start, end in zip(bounds, bounds[1:], strict=False):
        widths = [len(row) for row in table.rows[start:end]]
        usual = max(least, max(dict.fromkeys(widths), key=widths.count))
        for row, width in enumerate(widths, start):
            if width != usual:
                raise error_at(source, table.lines[row], f"expected {usual} columns, as in the rows around, found {width}")


def with_coreference(document: Document, table: Table, source: Source) -> Document:
    spans = brackets.parse(table.cells(-1), source)
    labels = [label.lstrip("0") if label.isdecimal() else label for _, _, label in spans]
    typed = map(_TYPED.fullmatch, labels)
    return with_gold(
        document,
        [first for first, _, _ in spans],
        [last + 1 for _, last, _ in spans],
        entity_numbers(labels),
        types=[found[1] if found else "" for found in typed],
    )
