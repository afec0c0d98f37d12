"""Cutting CSV and TSV into rows of cells, for tables of documents and of names alike."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from fastcoref.core import limits
from fastcoref.core.document import Source
from fastcoref.core.errors import LimitError
from fastcoref.io.places import error_at, shown

SEPARATORS = ",;\t|"
NO_SEPARATOR = "\x1f"  # for a table of one column, whose texts may hold any of the others

# A spreadsheet would run such a cell, unless an apostrophe stands before it. A signed number is harmless.
FORMULA = re.compile(r"'*(?![-+][\d.,]+(?:[eE][-+]?\d+)?\Z)(?:\s*[-=+@]|[\t\r])")
_QUOTED = re.compile(r'"[^"]*"')
_RUN = re.compile(r"(\d+)|([^\W\d]+)")
_UNMATCHED = (
    "the row's quotation marks do not match ({}); "
    'put a cell that holds quotation marks inside them, and double its own: "Say ""no"""'
)
_ONE_ROW_OR_SEVERAL = (
    "this may be one row with a quoted cell of several lines, or several rows whose texts hold quotation marks; "
    "save the table as CSV or JSON Lines"
)


def allow_long_cells() -> None:
    """The module's limit is the whole process's, so it is only ever raised."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_CHARACTERS))


def cells_of_line(line: str, separator: str) -> list[str]:
    """For a first look, which nothing may fail."""
    return next(csv.reader([line.rstrip("\r\n")], delimiter=separator, skipinitialspace=True), [])


def is_padded(line: str, separator: str) -> bool:
    """As "id, text" is."""
    bare = _QUOTED.sub("x", line).rstrip(f"{separator} \r\n")
    return 0 < bare.count(separator) == bare.count(f"{separator} ")


def as_typed(cell: str) -> str:
    """Without the apostrophe that kept it from being a formula."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell


def cells_of(row: Source) -> list[str]:
    if "problem" in row.fields:
        raise error_at(row, 0, row.fields["problem"])
    return row.fields["cells"]


class Rows(Iterator[Source]):
    """Each has its ``cells`` as a field, or else the ``problem``; then reading goes on at its second line."""

    def __init__(self, lines: Iterator[str], separator: str, path: str, first_line: int, padded: bool) -> None:
        allow_long_cells()
        self._lines, self._separator, self._path, self._line = lines, separator, path, first_line
        self._padded = padded
        self._again: deque[str] = deque()
        self._quotes_cells: bool | None = None  # whether the file's writer does, once that has shown
        self.width = 0  # set it where all rows have one

    def __next__(self) -> Source:
        taken: list[str] = []
        fields: dict[str, Any]
        try:
            lines = self._feed(taken)
            lines = chain([next(lines)], lines)
            reader = csv.reader(lines, delimiter=self._separator, skipinitialspace=self._padded, strict=True)
            fields = {"cells": next(reader)}
        except csv.Error as error:
            fields = {"problem": _UNMATCHED.format(error)}
        if self._separator in ("\t", NO_SEPARATOR) and '"' in taken[0]:
            fields = self._without_quoting(taken, fields.get("cells")) or fields
        if "cells" not in fields or fields.pop("is_one_line", False):
            self._again.extendleft(reversed(taken[1:]))
            del taken[1:]
        self._line += len(taken)
        return Source("csv", self._path, self._line - len(taken), taken, fields, separator=self._separator)

    def _without_quoting(self, lines: Sequence[str], cells: list[str] | None) -> dict[str, Any] | None:
        """Programs write TSV with no quoting, so that a quotation mark may start a cell and mean nothing."""
        rows = [line.rstrip("\r\n").split(self._separator) for line in lines]
        plain = {"cells": rows[0], "is_one_line": True}
        if cells is None:
            if self.width and len(rows[0]) != self.width:
                return None
            self._quotes_cells = False
            return plain
        if len(lines) == 1 or self.width < 2 or any(len(row) != self.width for row in rows):
            if len(lines) > 1 or '""' in lines[0]:
                self._quotes_cells = True
            elif cells == rows[0]:
                self._quotes_cells = False
            return None
        if self._quotes_cells is not None:
            return None if self._quotes_cells else plain
        others = [column for column, cell in enumerate(rows[0]) if not cell.startswith('"')]
        are_alike = bool(others) and len({tuple(_shape(row[column]) for column in others) for row in rows}) == 1
        return {"problem": _ONE_ROW_OR_SEVERAL} if are_alike else plain if len(cells) != self.width else None

    def _feed(self, taken: list[str]) -> Iterator[str]:
        size = quotes = 0
        while (line := self._again.popleft() if self._again else next(self._lines, None)) is not None:
            taken.append(line)
            if (size := size + len(line)) > limits.MAX_LINE_CHARACTERS or len(taken) > limits.MAX_DOCUMENT_LINES:
                problem = f"the row has more than {limits.MAX_LINE_CHARACTERS:,} characters; is a quote left open?"
                raise LimitError.at(shown(self._path), self._line, problem)
            quotes += line.count('"')
            bare = line.rstrip(" \r\n")
            yield bare if quotes % 2 == 0 and bare.endswith('"') else line  # blanks may follow the last cell


def _shape(cell: str) -> str:
    """The same for "d7" and "d12", but not for "d7" and "She ran"."""
    return _RUN.sub(lambda run: "0" if run[1] else "A" if run[2][0].isupper() else "a", cell[:100])
