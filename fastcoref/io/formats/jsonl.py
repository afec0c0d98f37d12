"""JSON Lines: finding, decoding and writing the records. ``records`` says what they mean."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from fastcoref.core import limits
from fastcoref.core.clustering import Clustering
from fastcoref.core.document import Document, Source
from fastcoref.core.errors import InputError, LimitError
from fastcoref.io.formats import records
from fastcoref.io.formats.base import Head
from fastcoref.io.formats.json_values import DECODER, dumps
from fastcoref.io.places import error_at, quoted, shown

_START = re.compile(
    r"""\s*(\[\s*)?\{\s*("[^"\n]*"\s*:|'\w+'\s*:|"[^"\n]*"?\s*$|\}\s*$)|\s*\[\s*("[^"\n]*"\s*(,\s*"|\]\s*$)|\]\s*$)"""
)
_RECORD = re.compile(r'\s*\{\s*"[^"]*"\s*:.*\}\s*$')
_KEY_FIRST = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_LIKE_JSON = re.compile(r"""[\s\ufeff]*(\{\s*("|\}|$)|\[\s*(\{|"|$)|")""")
_DOCUMENT_KEY = re.compile(r'"(text|sentences|tokens|messages)"\s*:', re.IGNORECASE)
_NOT_ONE_A_LINE = re.compile(r"\s*(\[\s*(\{|\]|$)|\{\s*$)")
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")
_WINDOW = 1 << 16
_LONGEST_TOKEN = 16  # but for a string: an error this near the end of the window may be of the window's making


def is_record(line: str) -> bool:
    return _RECORD.match(line) is not None


def recognise(head: Head) -> bool:
    """Prose may quote a record. So below other lines there must be documents, and more of them than of sentences."""
    if _prose_follows(head):
        return False
    first = _first_record(head)
    documents = sum(is_record(line) and bool(_DOCUMENT_KEY.search(line)) for line in head.lines[first:])
    sentences = sum(line.rstrip().endswith(tuple(".?!:")) for line in head.lines[:first])
    is_below_damage = first == 1 < len(head.lines) and head.text.startswith("{")
    return bool(_START.match(head.text)) or is_below_damage or documents > 1 + min(sentences, 3)


def is_sure(head: Head) -> bool:
    first = next(filter(str.strip, head.lines), "")
    return is_record(first) or bool(_KEY_FIRST.match(head.text) and _NOT_ONE_A_LINE.match(first))


def _first_record(head: Head) -> int:
    return next((index for index, line in enumerate(head.lines) if is_record(line)), len(head.lines))


def _prose_follows(head: Head) -> bool:
    """Whether, from the first whole record on, other lines are as many as those of JSON."""
    kinds = [
        line.lstrip("\ufeff \t")[0] in "{[" for line in head.lines[_first_record(head) :] if line.strip("\ufeff \t\r\n")
    ]
    return one_a_line(head) and bool(kinds) and 2 * sum(kinds) <= len(kinds)


def preamble(head: Head) -> int:
    """A log or a title above the first record. What starts as JSON does is a damaged record, and is reported as one."""
    first = next((index for index, line in enumerate(head.lines) if _LIKE_JSON.match(line)), 0)
    return first if any(map(str.strip, head.lines[:first])) and _first_record(head) < len(head.lines) else 0


def one_a_line(head: Head) -> bool:
    first = next(filter(str.strip, (line.lstrip("\ufeff") for line in head.lines)), "")
    return _NOT_ONE_A_LINE.match(first) is None


def split(lines: Iterable[str], path: str, first_line: int) -> Iterator[Source]:
    """One record a line; but a file may also be a JSON array, or hold objects that are spread over lines."""
    lines, at_top = iter(lines), first_line == 1
    for number, line in enumerate(lines, first_line):
        line = line.lstrip("\ufeff")
        if not line.strip():
            continue
        if at_top and _NOT_ONE_A_LINE.match(line):
            yield from _Values(chain([line], lines), path, number)
            return
        at_top = False
        yield Source("jsonl", path, number, [line])


class _Values:
    """The values of a text whose lines do not divide them. Only a window of it is held."""

    def __init__(self, pieces: Iterator[str], path: str, first_line: int) -> None:
        self._pieces, self._path = pieces, path
        self._text, self._at = "", 0
        self._line, self._column = first_line, 0  # of ``_at``

    def __iter__(self) -> Iterator[Source]:
        self._read_more()
        is_array, is_closed, line = self._text.lstrip().startswith("["), False, self._line
        while True:
            gap = _BETWEEN_RECORDS.match(self._text, self._at)
            assert gap
            is_closed |= "]" in self._take(gap.end())
            if self._at < len(self._text):
                end = self._end_of_value()
                line, is_closed = self._line, False
                yield Source("jsonl", self._path, line, [self._take(end)])
            elif not self._read_more():
                break
        if is_array and not is_closed:
            raise InputError.at(shown(self._path), line, "the JSON array is never closed; is the file cut short?")

    def _take(self, end: int) -> str:
        taken, self._at = self._text[self._at : end], end
        breaks = taken.count("\n")
        self._line += breaks
        self._column = len(taken) - taken.rfind("\n") - 1 if breaks else self._column + len(taken)
        return taken

    def _read_more(self) -> bool:
        """At least as much as is held, so that a long value is decoded only a few times."""
        pieces, room = [self._text[self._at :]], max(len(self._text) - self._at, _WINDOW)
        for piece in self._pieces:
            pieces.append(piece)
            if (room := room - len(piece)) < 0:
                break
        self._text, self._at = "".join(pieces), 0
        return len(pieces) > 1

    def _end_of_value(self) -> int:
        while True:
            try:
                return DECODER.raw_decode(self._text, self._at)[1]
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(self._text) - _LONGEST_TOKEN
            except (RecursionError, ValueError):
                is_cut = False
            if is_cut and len(self._text) - self._at > limits.MAX_LINE_CHARACTERS:
                problem = f"the record has more than {limits.MAX_LINE_CHARACTERS:,} characters; split it"
                raise LimitError.at(shown(self._path), self._line, problem)
            if not (is_cut and self._read_more()):  # it fails again, in our words
                return _decode(Source("jsonl", self._path, self._line, [self._text[self._at :]]), 0, self._column)[1]


def _decode(source: Source, start: int, first_column: int = 0) -> tuple[Any, int]:
    """The value that starts here, and where it ends."""
    try:
        return DECODER.raw_decode(source.lines[0], start)
    except json.JSONDecodeError as error:
        text = source.lines[0].rstrip()
        before, after = text[: error.pos], text[error.pos : error.pos + 20]
        column = len(before) - before.rfind("\n") + (0 if "\n" in before else first_column)
        problem = (
            f"{error.msg.removesuffix(' at').lower()} at column {column} ({quoted(after) if after else 'the end'})"
        )
        remedy = "" if _LIKE_JSON.match(text) else "; remove the line, or read the file as prose with --from text"
        raise error_at(source, before.count("\n"), f"not valid JSON: {problem}{remedy}") from error
    except RecursionError as error:
        raise _too_deep(source) from error
    except ValueError as error:
        raise error_at(source, 0, "a number has too many digits") from error


def _too_deep(source: Source) -> InputError:
    return error_at(source, 0, f"the record nests more than {limits.MAX_RECORD_DEPTH} deep", LimitError)


def parse(source: Source, text_field: str) -> Document:
    if not source.lines:  # a row of Parquet comes decoded
        return records.parse(source, text_field)
    line = source.lines[0]
    record, end = _decode(source, len(line) - len(line.lstrip()))
    if line[end:].strip() not in ("", ","):
        raise error_at(source, 0, f"more follows the record at column {end + 1}; give each record a line of its own")
    if not isinstance(record, dict):
        problem = f'expected a JSON object such as {{"id": 1, "{text_field}": "..."}}'
        raise error_at(source, 0, problem + (", not just a text in each row" if isinstance(record, str) else ""))
    level: list[Any] = [record]
    for _ in range(limits.MAX_RECORD_DEPTH):
        members = chain.from_iterable(value.values() if isinstance(value, dict) else value for value in level)
        level = [member for member in members if isinstance(member, (dict, list))]
        if not level:
            return records.parse(Source("jsonl", source.path, source.line, fields=record), text_field)
    raise _too_deep(source)


def record_id(source: Source) -> Any:
    """None if it cannot be had."""
    try:
        fields = DECODER.decode(source.lines[0]) if source.lines else source.fields
        return fields.get("id", fields.get("doc_key"))
    except (ValueError, AttributeError, RecursionError):
        return None


def render(document: Document, clustering: Clustering | None) -> str:
    return line_of(records.to_record(document, clustering))


def line_of(record: dict[str, Any]) -> str:
    return dumps(record) + "\n"
