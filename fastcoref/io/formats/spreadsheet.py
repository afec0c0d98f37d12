"""Reads CSV and TSV: a header that names the column of texts, then a record in each row."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from fastcoref.core.document import Document, Source
from fastcoref.core.errors import InputError
from fastcoref.io.formats import records
from fastcoref.io.formats.base import Head
from fastcoref.io.formats.fields import are_clusters
from fastcoref.io.formats.rows import (
    NO_SEPARATOR,
    SEPARATORS,
    Rows,
    allow_long_cells,
    as_typed,
    cells_of,
    cells_of_line,
    is_padded,
)
from fastcoref.io.places import error_at, quoted, shown, warn_at

_PLAIN_NAME = re.compile(r'\w*|"\w*"')
_LINES_TO_HEADER = 50
_LONGEST_HEADER = 1_000_000


def recognise(head: Head) -> bool:
    """Without its suffix, only a plain header shows a table."""
    names = re.split("[,;\t]", head.text.strip().partition("\n")[0].strip().lower())
    is_plain = len(names) > 1 and all(map(_PLAIN_NAME.fullmatch, names))
    return len(head.rows) > 1 and is_plain and ("text" in names or '"text"' in names)


def split(lines: Iterable[str], path: str, first_line: int, text_field: str = "text") -> Iterator[Source]:
    """A source's fields are the ``header`` and the row's ``cells``, or else the ``problem`` with its quotes."""
    allow_long_cells()
    lines = iter(lines)
    above, top, separator = _find_header(lines, path, first_line, text_field)
    if any(line.strip(SEPARATORS + ' "\r\n') and not line.startswith("sep=") for line in above):
        warn_at(path, first_line + len(above), "this is the header, and the lines above are passed over")
    rows = Rows(chain(top, lines), separator, path, first_line + len(above), is_padded(top[0], separator))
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
        if separator and _is_below_header(seen, separator, names):
            break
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


def _is_below_header(lines: list[str], separator: str, cells: list[str]) -> bool:
    """True of "2,text,Ann left." below "id,type,body". A title is one cell, or prose, or has an empty row below it."""
    is_apart = not any(cell.strip().isdigit() for cell in cells) and len(cells) > 1
    for line in reversed(lines[:-1]):
        if is_apart and not line.strip(f'{separator} "\r\n'):
            return False
        for sign in SEPARATORS if separator == NO_SEPARATOR else separator:
            is_prose = is_padded(line, sign) and not is_padded(lines[-1], sign)
            filled = sum(bool(cell.strip()) for cell in cells_of_line(line[:_LONGEST_HEADER], sign))
            if not is_prose and filled >= max(len(cells) - 1, 2):
                return True
    return False


def _as_header(line: str, text_field: str) -> tuple[str | None, list[str]]:
    """The separator with which the line names the column, if there is one, and its cells that are not empty."""
    readings = {separator: cells_of_line(line[:_LONGEST_HEADER], separator) for separator in SEPARATORS}
    fitting = [key for key, cells in readings.items() if records.folded(text_field) in map(records.folded, cells)]
    separator = max(fitting or readings, key=lambda separator: len(readings[separator]))
    names = [cell for cell in readings[separator] if cell.strip()]
    if not fitting:
        return None, names
    return separator if len(readings[separator]) > 1 else NO_SEPARATOR, names


def _distinct(names: Sequence[str]) -> list[str]:
    """Columns may share a name or have none, and a record's keys may not."""
    found: dict[str, None] = {}
    for place, name in enumerate(map(as_typed, names), 1):
        while name in found:
            name = f"{name or 'column'}_{place}"
        found[name] = None
    return list(found)


def parse(source: Source, text_field: str) -> Document:
    cells, header = cells_of(source), source.fields["header"]
    if any(map(str.strip, cells[len(header) :])) or records.key_like(text_field, header) in header[len(cells) :]:
        remedy = "put quotation marks around a cell that holds the separator or a line break"
        raise error_at(source, 0, f"the row has {len(cells)} cells and the header {len(header)}; {remedy}")
    record = _record(source)
    if "clusters" in record and records.key_like(text_field, header) != "clusters":
        with suppress(ValueError, RecursionError):  # whoever needs them says what they should be
            clusters = json.loads(record["clusters"].strip() or "null")
            record["clusters"] = clusters if clusters is None or are_clusters(clusters) else record["clusters"]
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
