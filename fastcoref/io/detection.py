"""Telling a file's format from its start, by asking the rows of the table."""

from collections.abc import Iterator

from fastcoref.core.errors import InputError
from fastcoref.io.blocks import is_row
from fastcoref.io.formats import jsonl
from fastcoref.io.formats.base import ByteReader, Format, Head, LineReader
from fastcoref.io.formats.table import FORMATS, PLAIN_TEXT

_ROWS_TO_SEE = 5
_LINES_TO_SEE = 1000
_CHARACTERS_TO_SEE = 1_000_000


def binary_format(start: bytes) -> Format | None:
    return next(
        (row for row in FORMATS.values() if isinstance(row.reader, ByteReader) and row.reader.recognise(start)), None
    )


def take_head(lines: Iterator[str]) -> Head:
    """Take enough lines to tell the format. One record is enough, since a pipe's next may be slow to come."""
    head: list[str] = []
    rows = size = 0
    for line in lines:
        head.append(line)
        rows += is_row(line)
        size += len(line)
        if rows == _ROWS_TO_SEE or len(head) == _LINES_TO_SEE or size > _CHARACTERS_TO_SEE or jsonl.is_record(line):
            break
    return Head(head)


def is_blank(head: Head) -> bool:
    """Whether the whole file is."""
    return not any(map(str.strip, head.lines)) and len(head.lines) < _LINES_TO_SEE


def format_of_lines(head: Head) -> Format:
    readers = [(row.reader, row) for row in FORMATS.values() if isinstance(row.reader, LineReader)]
    for reader, row in sorted(readers, key=lambda pair: pair[0].guesses):
        if reader.recognise and reader.recognise(head):
            return row
    return PLAIN_TEXT


def refuse_rows_of_texts(path: str, head: Head) -> None:
    """A table of texts looks like one text but for its name, and reading it so would link its rows together."""
    name = path.lower().removesuffix(".gz").removesuffix(".zst")
    is_table = name.endswith((".csv", ".tsv")) or (name.endswith(".jsonl") and head.text.startswith('"'))
    if is_table and len(head.lines) > 1:
        raise InputError.at(
            path,
            None,
            'seems to hold a text in each row; save it as Parquet, or as JSON Lines of {"text": ...} objects. '
            "`--from text` reads it as one document",
        )
