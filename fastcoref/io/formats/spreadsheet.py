"""Reads CSV and TSV: a header that names the column of texts, then a record in each row."""

import csv
import json
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from fastcoref.core import limits
from fastcoref.core.document import Document, Source
from fastcoref.core.errors import InputError, LimitError
from fastcoref.io.formats import records
from fastcoref.io.formats.base import Head
from fastcoref.io.places import error_at, quoted, shown, warn_at

# A spreadsheet would run such a cell, unless an apostrophe stands before it. A signed number is harmless.
FORMULA = re.compile(r"'*(?![-+][\d.,]+(?:[eE][-+]?\d+)?\Z)(?:\s*[-=+@]|[\t\r])")
_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # for a table of one column, whose texts may hold any of the others
_HEADER = re.compile(r'(?:"?\w*"?[,;\t])+"?\w*"?')
_LINES_TO_HEADER = 50
_LONGEST_HEADER = 1_000_000


def recognise(head: Head) -> bool:
    """Without its suffix, only a plain header shows a table."""
    first = head.text.strip().partition("\n")[0].strip()
    return len(head.rows) > 1 and bool(_HEADER.fullmatch(first)) and "text" in re.findall(r"\w+", first.lower())


def allow_long_cells() -> None:
    """The module's limit is the whole process's, so it is only ever raised."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_CHARACTERS))


def split(lines: Iterable[str], path: str, first_line: int, text_field: str = "text") -> Iterator[Source]:
    """A source's fields are the ``header`` and the row's ``cells``, or else the ``problem`` with its quotes."""
    allow_long_cells()
    lines = iter(lines)
    above, top, separator = _find_header(lines, path, first_line, text_field)
    if any(line.strip(_SEPARATORS + ' "\r\n') and not line.startswith("sep=") for line in above):
        warn_at(path, first_line + len(above), "this is the header, and the lines above are passed over")
    rows = _Rows(chain(top, lines), separator, path, first_line + len(above))
    names = _bare(next(rows).fields.get("cells", []))
    alike = [name for name in names if records.folded(name) == records.folded(text_field)]
    if len(alike) != 1 and alike.count(text_field) != 1:
        problem = f"the header must name the column {quoted(text_field)} once, and close its quotes"
        raise InputError.at(shown(path), first_line + len(above), problem)
    header, rows.width = _distinct(names), len(names)
    for row in rows:
        cells = row.fields.get("cells")
        if cells is None or (any(map(str.strip, cells)) and _bare(cells) != names):  # joined files repeat the header
            row.fields["header"] = header
            yield row


def _bare(cells: Sequence[str]) -> list[str]:
    return [cell.lstrip("\ufeff").strip() for cell in cells]


def _find_header(lines: Iterator[str], path: str, first_line: int, text_field: str) -> tuple[list[str], list[str], str]:
    """The lines above it, those that were read from it on, and the separator."""
    seen: list[str] = []
    lone: tuple[int, str] | None = None  # a row with nothing but the column's name: a header, or a title above one
    for line in islice(lines, _LINES_TO_HEADER):
        seen.append(line)
        separator, names = _as_header(line, text_field)
        if separator and len(names) > 1 and not (lone and f"{separator} " in line):  # that would be prose
            return seen[:-1], [line], separator
        if (lone and names) or len(line) > _LONGEST_HEADER:
            break
        if separator:
            lone = len(seen) - 1, separator
    if lone:
        return seen[: lone[0]], seen[lone[0] :], lone[1]
    rows = [_as_header(line, text_field)[1] for line in seen] or [[]]
    index = max(range(len(rows)), key=lambda index: min(len(rows[index]), 2))
    problem = (
        f"no header names a column {quoted(text_field)}; "
        f"this row has {', '.join(map(quoted, rows[index][:8])) or 'none'}. "
        "Name the column of texts with --text-field, add a header, or read the file as one text with --from text"
    )
    raise InputError.at(shown(path), first_line + index, problem)


def _as_header(line: str, text_field: str) -> tuple[str | None, list[str]]:
    """The separator with which the line names the column, if there is one, and its cells that are not empty."""
    readings = {separator: _cells(line[:_LONGEST_HEADER], separator) for separator in _SEPARATORS}
    fitting = [key for key, cells in readings.items() if records.folded(text_field) in map(records.folded, cells)]
    separator = max(fitting or readings, key=lambda separator: len(readings[separator]))
    names = [cell for cell in readings[separator] if cell.strip()]
    if not fitting:
        return None, names
    return separator if len(readings[separator]) > 1 else _NO_SEPARATOR, names


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.rstrip("\r\n")], delimiter=separator, skipinitialspace=True), [])


def _distinct(names: Sequence[str]) -> list[str]:
    """Columns may share a name or have none, and a record's keys may not."""
    found: dict[str, None] = {}
    for place, name in enumerate(map(as_typed, names), 1):
        while name in found:
            name = f"{name or 'column'}_{place}"
        found[name] = None
    return list(found)


class _Rows(Iterator[Source]):
    """Rows with their lines. After one whose quotes do not match, reading goes on at its second line."""

    def __init__(self, lines: Iterator[str], separator: str, path: str, first_line: int) -> None:
        self._lines, self._separator, self._path, self._line = lines, separator, path, first_line
        self._again: deque[str] = deque()
        self._is_padded: bool | None = None  # as in "id, text", which the header shows
        self.width = 0

    def __next__(self) -> Source:
        taken: list[str] = []
        fields: dict[str, Any]
        try:
            lines = self._feed(taken)
            first = next(lines)
            if self._is_padded is None:
                self._is_padded = f"{self._separator} " in first
            reader = csv.reader(
                chain([first], lines), delimiter=self._separator, skipinitialspace=self._is_padded, strict=True
            )
            fields = {"cells": next(reader)}
        except csv.Error as error:
            fields = {"problem": str(error)}
        if self._has_plain_quotes(taken, "problem" in fields):
            fields = {"cells": taken[0].rstrip("\r\n").split(self._separator)}
        elif "cells" in fields:
            return self._source(taken, fields)
        self._again.extendleft(reversed(taken[1:]))
        return self._source(taken[:1], fields)

    def _has_plain_quotes(self, lines: Sequence[str], failed: bool) -> bool:
        """Programs write TSV with no quoting, so that a quotation mark may start a cell and mean nothing."""
        if self._separator not in ("\t", _NO_SEPARATOR):
            return False
        are_rows = [line.count(self._separator) + 1 == self.width for line in lines]
        return are_rows[0] if failed else len(lines) > 1 and self.width > 1 and all(are_rows)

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

    def _source(self, lines: list[str], fields: dict[str, Any]) -> Source:
        self._line += len(lines)
        return Source("csv", self._path, self._line - len(lines), lines, fields, separator=self._separator)


def as_typed(cell: str) -> str:
    """Without the apostrophe that kept it from being a formula."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell


def parse(source: Source, text_field: str) -> Document:
    if "problem" in source.fields:
        remedy = 'put a cell that holds quotation marks inside them, and double its own: "Say ""no"""'
        raise error_at(source, 0, f"the row's quotation marks do not match ({source.fields['problem']}); {remedy}")
    header, cells = source.fields["header"], source.fields["cells"]
    if any(map(str.strip, cells[len(header) :])) or records.key_like(text_field, header) in header[len(cells) :]:
        remedy = "put quotation marks around a cell that holds the separator or a line break"
        raise error_at(source, 0, f"the row has {len(cells)} cells and the header {len(header)}; {remedy}")
    record = _record(source)
    if "clusters" in record and not record["clusters"].strip():
        record["clusters"] = None
    elif "clusters" in record:
        with suppress(ValueError, RecursionError):  # whoever needs them says what they should be
            record["clusters"] = json.loads(record["clusters"])
    return records.parse(replace(source, lines=(), fields=record), text_field)


def _record(source: Source) -> dict[str, Any]:
    header = source.fields["header"]
    record = dict.fromkeys(header, "") | dict(zip(header, map(as_typed, source.fields.get("cells", ())), strict=False))
    if header[-1] == "" == record[""].strip():  # a separator at the end of each line
        del record[""]
    return record


def record_id(source: Source) -> Any:
    record = _record(source)
    return record.get(records.key_like("id", record))
