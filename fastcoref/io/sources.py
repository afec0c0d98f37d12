"""Opening one input and cutting it into documents. ``read``, and so every command, and ``batch`` go through here."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import BinaryIO

from fastcoref.core.document import Source
from fastcoref.core.errors import InputError
from fastcoref.io import detection
from fastcoref.io.formats.base import MAGIC_BYTES, ByteReader, Format, LineReader
from fastcoref.io.formats.table import PLAIN_TEXT, format_named
from fastcoref.io.inputs import open_binary, peek, stored_bytes_read
from fastcoref.io.places import shown
from fastcoref.io.salvage import Lines, find_damage


@contextmanager
def open_sources(
    path: str, format: str | None = None, *, name: str | None = None, location: str | None = None, salvage: bool = False
) -> Iterator["Sources"]:
    """The documents of one file, not yet parsed.

    Args:
        path: the file as the user knows it.
        format: None tells it from the content.
        name: for a document that is named after its file, where another file has that name too.
        location: where the bytes are, if not at ``path``: the copy of a pipe.
        salvage: read on past a damaged line, which opens the file again. Ask ``damage`` about each source.
    """
    asked = None if format is None else format_named(format)
    location = location or path
    with open_binary(location) as opened:
        start, stream = peek(opened, MAGIC_BYTES)
        binary = detection.binary_format(start)
        if asked and asked is not binary and (binary or isinstance(asked.reader, ByteReader)):
            raise InputError.at(shown(path), None, f"is not {asked.name}; leave out --from")
        if binary:
            yield _BinarySources(binary, stream, path, location)
        else:
            yield _LineSources(asked, Lines(stream, opened, path, location, salvage), path, name)


class Sources:
    """An open file. Iterate over it once."""

    looks_like: Format  # by its content, whichever format was asked for
    is_blank = False

    def __iter__(self) -> Iterator[Source]:
        raise NotImplementedError

    def bytes_read(self, latest: Source, size: int) -> int:
        """Of the file's ``size`` as it is stored, since nothing tells how large a compressed one will turn out."""
        raise NotImplementedError

    def damage(self, source: Source) -> InputError | None:
        """What is wrong with a source that was salvaged."""
        return None


class _LineSources(Sources):
    def __init__(self, asked: Format | None, lines: Lines, path: str, name: str | None) -> None:
        self._lines, self._path, self._name = lines, path, name
        rest = iter(lines)
        head = detection.take_head(rest)
        self._all_lines = chain(head.lines, rest)
        self.is_blank = detection.is_blank(head)
        self.looks_like = detection.format_of_lines(head)
        self._format = asked or self.looks_like
        if asked is None and self.looks_like is PLAIN_TEXT and not self.is_blank:
            detection.refuse_rows_of_texts(path, head)

    def __iter__(self) -> Iterator[Source]:
        if self.is_blank:
            return
        format = self._format
        assert isinstance(format.reader, LineReader)
        for source in format.reader.split(self._all_lines, self._path, 1):
            if self._lines.error and format.whole_file:
                raise self._lines.error
            yield replace(source, fields={"id": self._name}) if self._name and format.named_after_file else source

    def bytes_read(self, latest: Source, size: int) -> int:
        return size if self._lines.opened.closed else stored_bytes_read(self._lines.opened)

    def damage(self, source: Source) -> InputError | None:
        return find_damage(source) if self._lines.error else None


class _BinarySources(Sources):
    def __init__(self, format: Format, stream: BinaryIO, path: str, location: str) -> None:
        assert isinstance(format.reader, ByteReader)
        self.looks_like, self._reader = format, format.reader
        self._stream, self._path, self._location = stream, path, location

    def __iter__(self) -> Iterator[Source]:
        return self._reader.split(self._stream, self._path)

    def bytes_read(self, latest: Source, size: int) -> int:
        return size * latest.line // self._count

    @cached_property
    def _count(self) -> int:
        with open_binary(self._location) as again:
            return self._reader.count(again)
