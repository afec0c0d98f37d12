"""Opening one input and cutting it into documents. ``read``, and so every command, and ``batch`` go through here."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from io import BufferedReader
from itertools import chain
from typing import Any, BinaryIO

from fastcoref._ext.io.lines import take_until
from fastcoref.core import limits
from fastcoref.core.document import Source
from fastcoref.core.errors import InputError
from fastcoref.core.urls import without_secrets
from fastcoref.io import detection
from fastcoref.io.blocks import whole_text
from fastcoref.io.compression import decompressed
from fastcoref.io.decoding import declared_encoding
from fastcoref.io.formats.base import MAGIC_BYTES, MAGIC_BYTES_OF_PIPE, ByteReader, Format, LineReader
from fastcoref.io.formats.table import PLAIN_TEXT, format_named
from fastcoref.io.inputs import beside, is_pipe, open_binary, open_stored
from fastcoref.io.lines import Lines
from fastcoref.io.places import shown, warn_at
from fastcoref.io.ranges import Block, utf_8
from fastcoref.io.streams import Counted, peek, seekable

_BLOCK_CHARACTERS = 1 << 16


@contextmanager
def open_sources(
    path: str,
    format: str | None = None,
    *,
    text_field: str = "text",
    encoding: str | None = None,
    name: str | None = None,
    location: str | None = None,
    salvage: bool = False,
    in_place: bool = False,
) -> Iterator["Sources"]:
    """The documents of one file, not yet parsed.

    Args:
        path: the file as the user knows it.
        format: None tells it from the name and the content.
        text_field: the column that holds the texts of a table.
        encoding: of a file that has no byte order mark. None is UTF-8, or else a guess.
        name: for a document that is named after its file, where another file has that name too.
        location: where the bytes are, if not at ``path``: the copy of a pipe.
        salvage: read on past a damaged line. Ask ``damage`` about each source.
        in_place: read a format that is markup around a text as plain text, so that it can be written back resolved.
    """
    asked = None if format is None else format_named(format)
    options = {"text_field": text_field, "encoding": encoding, "read_beside": partial(_read_beside, path, encoding)}
    with open_stored(location or path) as file:
        stored, path = Counted(file), without_secrets(path)  # documents keep their path, and users keep documents
        is_live = is_pipe(location or path)
        start, stream = peek(decompressed(stored, path), MAGIC_BYTES_OF_PIPE if is_live else MAGIC_BYTES)
        if is_live and start.startswith((b"PK", b"From ")):  # no record starts so, and these take more to tell
            start, stream = peek(stream, MAGIC_BYTES)
        encoding = encoding or declared_encoding(getattr(file, "charset", None))
        if binary := detection.binary_format(start, path, asked):
            with seekable(stream) as whole:
                yield _BinarySources(binary, whole, path, name, options)
        else:
            lines = Lines(stream, path, encoding, salvage, is_live=is_live)
            sources = _LineSources(asked, lines, stored, path, name, options, in_place)
            sources.is_plain_file = stream is file and isinstance(file, BufferedReader)
            yield sources


def _read_beside(path: str, encoding: str | None, name: str) -> tuple[str, str]:
    """The path and text of another file in the same folder."""
    other = beside(path, name)
    with open_binary(other) as stream:
        return shown(other), whole_text(Lines(stream, other, encoding), other, limits.MAX_DOCUMENT_CHARACTERS)


class Sources:
    """An open file. Iterate over it once."""

    looks_like: Format  # by its name and content, whichever format was asked for
    is_blank = False
    is_plain_file = False  # on this machine, and not compressed
    passed_over = 0  # lines above the first record that are not empty

    def __iter__(self) -> Iterator[Source]:
        raise NotImplementedError

    def in_blocks(self) -> Iterator[Source | Block]:
        """The same documents, many at a time where the format allows."""
        return iter(self)

    def bytes_read(self, latest: Source, size: int) -> int:
        """Of the file's ``size`` as it is stored, since nothing tells how large a compressed one will turn out."""
        raise NotImplementedError

    def damage(self, source: Source) -> InputError | None:
        """What is wrong with a source that was salvaged."""
        return None


class _LineSources(Sources):
    def __init__(
        self,
        asked: Format | None,
        lines: Lines,
        stored: Counted,
        path: str,
        name: str | None,
        options: dict[str, Any],
        in_place: bool,
    ) -> None:
        self._lines, self._stored, self._path, self._name, self._options = lines, stored, path, name, options
        self._rest = iter(lines)
        self._head = detection.take_head(self._rest, lines.is_live)
        self.is_blank = detection.is_blank(self._head)
        self.looks_like = detection.format_of_lines(self._head, path)
        self._format = asked or (PLAIN_TEXT if in_place and self.looks_like.is_markup else self.looks_like)
        assert isinstance(self._format.reader, LineReader)
        self._reader = self._format.reader

    def __iter__(self) -> Iterator[Source]:
        if self.is_blank:
            return
        format, reader, head, first = self._format, self._reader, self._head.lines, self._pass_preamble()
        options = {name: self._options[name] for name in reader.takes}
        for source in reader.split(chain(head[first:], self._rest), self._path, first + 1, **options):
            if self._lines.error and format.whole_file:
                raise self._lines.error
            yield _named(source, format, self._name)

    def in_blocks(self) -> Iterator[Source | Block]:
        if self.is_blank or not (self._reader.one_a_line and self._reader.one_a_line(self._head)):
            yield from self
            return
        head, first = self._head.lines, self._pass_preamble()
        line, passed = first + 1, len(utf_8(list(head[:first])))
        for lines in _groups(chain(head[first:], self._rest)):
            data, start = utf_8(lines), self._lines.start_as_utf_8() if self.is_plain_file else None
            if self._lines.are_sound(lines) and BOM_UTF8 not in data and not any(map(str.isspace, lines)):
                yield Block(self._format.name, self._path, line, lines, None if start is None else start + passed)
            else:
                yield from self._reader.split(lines, self._path, line)
            line, passed = line + len(lines), passed + len(data)

    def _pass_preamble(self) -> int:
        first = self._reader.preamble(self._head) if self._reader.preamble else 0
        if first:
            self.passed_over = sum(bool(line.strip()) for line in self._head.lines[:first])
            warn_at(self._path, first + 1, "the records start here, and the lines above are passed over")
        return first

    def bytes_read(self, latest: Source, size: int) -> int:
        return self._stored.position()

    def damage(self, source: Source) -> InputError | None:
        return self._lines.damage(source)


def _named(source: Source, format: Format, name: str | None) -> Source:
    return replace(source, fields={"id": name}) if name and format.named_after_file else source


def _groups(lines: Iterator[str]) -> Iterator[list[str]]:
    """Where reading fails, the lines before the failure come first."""
    while True:
        group: list[str] = []
        try:
            damaged, _ = take_until(lines, group, "\0", _BLOCK_CHARACTERS, _BLOCK_CHARACTERS)
        except Exception:
            yield from filter(None, [group])
            raise
        if not (group or damaged):
            return
        yield from filter(None, [group, [damaged] if damaged else []])


class _BinarySources(Sources):
    def __init__(self, format: Format, stream: BinaryIO, path: str, name: str | None, options: dict[str, Any]) -> None:
        assert isinstance(format.reader, ByteReader)
        self.looks_like, self._name = format, name
        self._count, self._sources = format.reader.split(
            stream, path, **{name: options[name] for name in format.reader.takes}
        )

    def __iter__(self) -> Iterator[Source]:
        return (_named(source, self.looks_like, self._name) for source in self._sources)

    def bytes_read(self, latest: Source, size: int) -> int:
        return size * latest.line // max(self._count, latest.line)
