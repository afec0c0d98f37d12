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
from fastcoref.io.blocks import whole_text
from fastcoref.io.formats import records
from fastcoref.io.formats.base import Head
from fastcoref.io.places import error_at, quoted, shown

_START = re.compile(
    r"""\s*(\[\s*)?\{\s*("[^"\n]*"\s*:|'\w+'\s*:|"[^"\n]*"?\s*$|\}\s*$)|\s*\[\s*("[^"\n]*"\s*(,\s*"|\]\s*$)|\]\s*$)"""
)
_RECORD = re.compile(r'\s*\{\s*"[^"]*"\s*:.*\}\s*$')
_NOT_ONE_A_LINE = re.compile(r"\s*(\[\s*(\{|\]|$)|\{\s*$)")
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")
_UNSAFE = re.compile("[\x85\u2028\u2029\ud800-\udfff]")  # other programs end a line here, or UTF-8 cannot hold it
_DECODER = json.JSONDecoder(strict=False)  # a tab in a string means a tab


def is_record(line: str) -> bool:
    return _RECORD.match(line) is not None


def recognise(head: Head) -> bool:
    """The first line may be damaged, if a record follows it."""
    return bool(_START.match(head.text)) or (0 < len(head.lines) <= 2 and is_record(head.lines[-1]))


def split(lines: Iterable[str], path: str, first_line: int) -> Iterator[Source]:
    """One record a line; but a file may also be a JSON array, or hold objects that are spread over lines."""
    lines, at_top = iter(lines), first_line == 1
    for number, line in enumerate(lines, first_line):
        line = line.lstrip("\ufeff")
        if not line.strip():
            continue
        if at_top and _NOT_ONE_A_LINE.match(line):
            yield from _split_values(
                whole_text(chain([line], lines), path, limits.MAX_ANNOTATED_CHARACTERS), path, number
            )
            return
        at_top = False
        yield Source("jsonl", path, number, [line])


def _split_values(text: str, path: str, first_line: int) -> Iterator[Source]:
    whole = Source("jsonl", path, first_line, [text])
    line, start, end = first_line, 0, 0
    while (gap := _BETWEEN_RECORDS.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start, end = gap.end(), _decode(whole, gap.end())[1]
        yield Source("jsonl", path, line, [text[start:end]])
    if text.lstrip().startswith("[") and "]" not in text[end:]:
        raise InputError.at(shown(path), line, "the JSON array is never closed; is the file cut short?")


def _decode(source: Source, start: int) -> tuple[Any, int]:
    """The value that starts here, and where it ends."""
    try:
        return _DECODER.raw_decode(source.lines[0], start)
    except json.JSONDecodeError as error:
        text = source.lines[0].rstrip()
        before, after = text[: error.pos], text[error.pos : error.pos + 20]
        column = len(before) - before.rfind("\n")
        problem = (
            f"{error.msg.removesuffix(' at').lower()} at column {column} ({quoted(after) if after else 'the end'})"
        )
        raise error_at(source, before.count("\n"), f"not valid JSON: {problem}") from error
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
        raise error_at(source, 0, f'expected a JSON object such as {{"id": 1, "{text_field}": "..."}}')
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
        fields = json.loads(source.lines[0]) if source.lines else source.fields
        return fields.get("id", fields.get("doc_key"))
    except (ValueError, AttributeError, RecursionError):
        return None


def render(document: Document, clustering: Clustering | None) -> str:
    return line_of(records.to_record(document, clustering))


def line_of(record: dict[str, Any]) -> str:
    line = json.dumps(record, ensure_ascii=False)
    return (line if line.isascii() else _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", line)) + "\n"
