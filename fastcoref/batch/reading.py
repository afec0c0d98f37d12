"""Cutting input files into documents, which stay unparsed: parsing is the workers' share."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from io import TextIOWrapper
from itertools import chain, islice
from typing import BinaryIO, NamedTuple

from fastcoref import io
from fastcoref.batch.coverage import Position
from fastcoref.batch.job import Failed
from fastcoref.batch.survey import InputFile
from fastcoref.core import limits
from fastcoref.core.document import Source
from fastcoref.core.errors import InputError, MissingDependencyError, require
from fastcoref.io import detection
from fastcoref.io.decoding import declared_encoding, decode_lines
from fastcoref.io.formats import parquet
from fastcoref.io.inputs import open_binary, peek, stored_bytes_read
from fastcoref.io.places import error_at, shown

_TOO_LONG = "\udc00"  # stands in for a line; bytes that are not UTF-8 become the surrogates from \udc80 on
_DAMAGE = re.compile("[\0\udc00\udc80-\udcff]")
_WHOLE_FILE_FORMATS = ("text", "ace")


class Item(NamedTuple):
    """A document to resolve, or one that has failed already."""

    start: Position
    end: Position
    source: Source
    failure: Failed | None
    share: int  # of its file's bytes, for the progress line


_Found = tuple[Source, Failed | None, int]  # and how many of the file's bytes are read by then


def read_items(file: InputFile, number: int, format: str | None, text_id: str | None) -> Iterator[Item]:
    """Items whose stretches fill the file's. If reading cannot go on, the last one stands for all the rest."""
    with closing(_documents(file, format)) as documents:
        source, failure, reached = next(documents)
        if text_id and source.format == "text":
            source = replace(source, fields={"id": text_id})
        index = counted = 0
        for following in documents:  # one ahead, to know the last
            file.check_unchanged()
            yield Item((number, index), (number, index + 1), source, failure, reached - counted)
            index, counted = index + 1, reached
            source, failure, reached = following
    file.check_unchanged()
    yield Item((number, index), (number + 1, 0), source, failure, max(file.size - counted, 0))


def _documents(file: InputFile, format: str | None) -> Generator[_Found, None, None]:
    line = 0
    try:
        if file.fingerprint is None:
            raise InputError(file.problem)
        with open_binary(file.location) as opened:
            start, stream = peek(opened, len(parquet.MAGIC) + 1)
            is_parquet = start[:-1] == parquet.MAGIC and start[-1] < ord(" ")
            if format is not None and is_parquet != (format == "parquet"):
                raise InputError.at(shown(file.path), None, f"is not {format}; leave out --from")
            for found in _rows(file, stream) if is_parquet else _sources(_Lines(file, stream, opened), format):
                line = found[0].line
                yield found
        if not line:
            raise InputError.at(shown(file.path), None, "holds no documents")
    except MissingDependencyError:
        raise
    except Exception as error:  # when a connection drops, each of fsspec's back ends has errors of its own
        reason = error if isinstance(error, InputError) else f"{shown(file.path)}: cannot be read ({error!r})"
        rest = f"; nothing after the document at line {line} was read" if line else ""
        yield Source("text", file.path, line + 1), Failed("input", f"{reason}{rest}"), file.size


def _rows(file: InputFile, stream: BinaryIO) -> Iterator[_Found]:
    rows = 0
    for source in parquet.split(stream, file.path):
        if not rows:  # columns are read side by side, so the place in the file says nothing
            with open_binary(file.location) as again:
                rows = require("pyarrow.parquet", "Reading Parquet").read_metadata(again).num_rows
        yield source, None, file.size * source.line // rows


def _sources(lines: "_Lines", format: str | None) -> Iterator[_Found]:
    remaining = iter(lines)
    head = detection.first_lines(remaining)
    if not head:
        return
    if format is None:
        detection.refuse_rows_of_texts(lines.file.path, head)
        format = detection.detect(head)
    for source in io.split(chain(head, remaining), lines.file.path, format):
        if lines.error and format in _WHOLE_FILE_FORMATS:
            raise lines.error
        yield source, _damage(source) if lines.error else None, lines.bytes_read()


class _Lines:
    """A file's lines. Past a damaged one, where ``resolve`` stops, they go on as UTF-8 with the damage left in."""

    def __init__(self, file: InputFile, stream: BinaryIO, opened: BinaryIO) -> None:
        self.file = file
        self.error: InputError | None = None
        self._stream, self._opened = stream, opened

    def __iter__(self) -> Iterator[str]:
        count = 0
        try:
            for line in decode_lines(self._stream, self.file.path):
                yield line
                count += 1
        except InputError as error:
            self.error = error
            with open_binary(self.file.location) as self._opened:
                start, stream = peek(self._opened, 400)
                if declared_encoding(start) not in (None, "utf-8-sig"):
                    raise
                yield from islice(_salvaged_lines(stream), count, None)

    def bytes_read(self) -> int:
        """Of the file as it is stored, since nothing tells how large a compressed one will turn out."""
        return self.file.size if self._opened.closed else stored_bytes_read(self._opened)


def _salvaged_lines(stream: BinaryIO) -> Iterator[str]:
    limit = limits.MAX_LINE_CHARACTERS
    with TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline="") as text:
        while line := text.readline(limit + 1):
            if len(line) <= limit:
                yield line
                continue
            yield f"{line[:100]}{_TOO_LONG}\n"
            while line and not line.endswith(("\n", "\r")):
                line = text.readline(limit)


def _damage(source: Source) -> Failed | None:
    for index, line in enumerate(source.lines):
        if found := _DAMAGE.search(line):
            problem = {
                "\0": "holds a zero byte",
                _TOO_LONG: f"has more than {limits.MAX_LINE_CHARACTERS:,} characters",
            }.get(found[0], "is not valid UTF-8")
            return Failed("input", str(error_at(source, index, f"the line {problem}")))
    return None
