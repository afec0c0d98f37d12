"""Telling a file's format from its name and its start, by asking the rows of the table."""

from collections.abc import Iterator

from fastcoref.core.errors import InputError
from fastcoref.io.blocks import is_row
from fastcoref.io.formats import jsonl
from fastcoref.io.formats.base import ByteReader, Format, Head, LineReader
from fastcoref.io.formats.table import FORMATS, PLAIN_TEXT
from fastcoref.io.places import file_name, shown

_ROWS_TO_SEE = 5
_LINES_TO_SEE = 1000
_CHARACTERS_TO_SEE = 1_000_000
_BYTE_READERS = {row.name: row.reader for row in FORMATS.values() if isinstance(row.reader, ByteReader)}
_READERS = sorted(
    ((row.reader, row) for row in FORMATS.values() if isinstance(row.reader, LineReader)),
    key=lambda pair: pair[0].guesses,
)


def binary_format(start: bytes, path: str, asked: Format | None) -> Format | None:
    """None for a file of lines. The content decides, unless it could be either or is damaged."""
    found = next((FORMATS[name] for name, reader in _BYTE_READERS.items() if reader.recognise(start)), None)
    if found and not _BYTE_READERS[found.name].is_legible:
        if asked not in (None, found):
            raise InputError.at(shown(path), None, f"is {found.name}, and not {asked and asked.name}; leave out --from")
        return found
    name = file_name(path).lower()
    named = next((row for row in FORMATS.values() if name.endswith(row.suffixes)), None)
    chosen = asked or (found if named is None or named.name in _BYTE_READERS else None) or named
    return chosen if start and chosen and chosen.name in _BYTE_READERS else None


def take_head(lines: Iterator[str], is_live: bool = False) -> Head:
    """Take enough lines to tell the format. A pipe that opens with a record is not kept waiting for its next."""
    head: list[str] = []
    rows = size = records = 0
    for line in lines:
        head.append(line)
        rows += is_row(line)
        size += len(line)
        records += jsonl.is_record(line)
        if len(head) == _LINES_TO_SEE or size > _CHARACTERS_TO_SEE:
            break
        if records == (1 if is_live and rows == 1 else _ROWS_TO_SEE):
            break
        if rows == _ROWS_TO_SEE and is_row(line) and not records and _by_content(Head(head)):  # else a log may go on
            break
    return Head(head)


def is_blank(head: Head) -> bool:
    """Whether the whole file is."""
    return not any(map(str.strip, head.lines)) and len(head.lines) < _LINES_TO_SEE


def format_of_lines(head: Head, path: str) -> Format:
    """The suffix decides, unless the file cannot be what that says: SemEval's files, for one, end in .txt."""
    name = file_name(path).lower()
    named = next((row for _, row in _READERS if name.endswith(row.suffixes)), None)
    found = _by_content(head)
    if named is None or found is None:
        return named or found or PLAIN_TEXT
    assert isinstance(found.reader, LineReader) and isinstance(named.reader, LineReader)
    if named.reader.recognise and named.reader.recognise(head):
        return named
    are_alike = found.reader.guesses and named.reader.guesses  # .conll is used for all column formats
    return found if are_alike or found.reader.is_sure is None or found.reader.is_sure(head) else named


def _by_content(head: Head) -> Format | None:
    return next((row for reader, row in _READERS if reader.recognise and reader.recognise(head)), None)
