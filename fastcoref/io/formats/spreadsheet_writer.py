"""Writes CSV and TSV. The header names every record's fields, so it can be written only once all are there."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from tempfile import SpooledTemporaryFile
from typing import Any

from fastcoref.core.clustering import Clustering
from fastcoref.core.document import Document
from fastcoref.io.formats import jsonl
from fastcoref.io.formats.json_values import DECODER, dumps
from fastcoref.io.formats.rows import FORMULA, allow_long_cells, as_typed

_IN_MEMORY = 1 << 24


def render(document: Document, clustering: Clustering | None) -> str:
    """A line of JSON, which ``table`` makes a row. Tokens become a text, since a cell holds no lists of them."""
    return jsonl.render(document if document.came_as_text else replace(document.with_text(), source=None), clustering)


def table(records: Iterable[str], separator: str, first_columns: Iterable[str] = ()) -> Iterator[str]:
    """The header, and then the rows of each piece of JSON Lines."""
    columns = dict.fromkeys(first_columns)
    is_ascii = True
    with SpooledTemporaryFile(_IN_MEMORY, "w+", encoding="ascii") as spool:
        for piece in records:
            rows = [
                {key: _cell(value) for key, value in DECODER.decode(line).items()} for line in piece.split("\n") if line
            ]
            for row in rows:
                columns |= dict.fromkeys(row)
                is_ascii = is_ascii and all(map(str.isascii, (*row, *row.values())))
            spool.write(json.dumps(rows) + "\n")
        spool.seek(0)
        # Without the mark, Excel reads UTF-8 as the system's code page.
        yield "\ufeff" * (not is_ascii) + (_line(map(_cell, columns), separator) if columns else "")
        for line in spool:
            yield "".join(_line((row.get(key, "") for key in columns), separator) for row in json.loads(line))


def untable(header: str, rows: str, separator: str) -> str:
    """The piece of JSON Lines that ``table`` would make these rows of."""
    allow_long_cells()
    keys, *cells = csv.reader(io.StringIO(header.removeprefix("\ufeff") + rows, newline=""), delimiter=separator)
    return "".join(json.dumps(dict(zip(map(as_typed, keys), map(as_typed, row), strict=True))) + "\n" for row in cells)


def _cell(value: Any) -> str:
    text = value if isinstance(value, str) else "" if value is None else dumps(value)
    return f"'{text}" if FORMULA.match(text) else text


def _line(cells: Iterable[str], separator: str) -> str:
    line = io.StringIO(newline="")
    csv.writer(line, delimiter=separator).writerow(cells)
    return line.getvalue()
