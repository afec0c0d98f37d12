"""Many documents at once, from a format that has one a line. Whoever only hands them on need not look at each."""

import zlib
from collections.abc import Iterator
from typing import NamedTuple

from fastcoref._ext.io.lines import split
from fastcoref.core.document import Source
from fastcoref.io.formats.base import LineReader
from fastcoref.io.formats.table import FORMATS


class Block(NamedTuple):
    """Neighbouring lines, each of them a document with no damage."""

    format: str
    path: str
    line: int
    lines: list[str]
    offset: int | None = None  # in the file, where that holds these very lines as UTF-8

    def sources(self) -> Iterator[Source]:
        reader = FORMATS[self.format].reader
        assert isinstance(reader, LineReader)
        return reader.split(self.lines, self.path, self.line)

    def cut(self, count: int) -> tuple["Block", "Block"]:
        head = self._replace(lines=self.lines[:count])
        offset = None if self.offset is None else self.offset + len(utf_8(head.lines))
        return head, self._replace(line=self.line + count, lines=self.lines[count:], offset=offset)

    def as_range(self, location: str) -> "Block | Range":
        """Without its lines, if the file at this absolute path has them."""
        if self.offset is None:
            return self
        data = utf_8(self.lines)
        return Range(self._replace(lines=[]), location, len(data), zlib.crc32(data))


class Range(NamedTuple):
    """A block that another process can read for itself."""

    block: Block
    location: str
    size: int
    checksum: int

    def read(self) -> Block | None:
        """None where that path leads nowhere or to other bytes, as it may on another machine."""
        try:
            with open(self.location, "rb") as file:
                file.seek(self.block.offset or 0)
                data = file.read(self.size)
        except OSError:
            return None
        is_same = (len(data), zlib.crc32(data)) == (self.size, self.checksum)
        return self.block._replace(lines=split(data.decode())) if is_same else None


def utf_8(lines: list[str]) -> bytes:
    return "".join(lines).encode(errors="surrogatepass")
