"""Decompressing a stream that starts as gzip, Zstandard, bzip2 or xz do, within the limit on expansion."""

import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any, BinaryIO

from fastcoref.core import limits
from fastcoref.core.errors import InputError, LimitError, require
from fastcoref.io.places import shown
from fastcoref.io.streams import Counted, peek, pulled_from

_MAGIC_BYTES = 8


def check_expansion(size: int, packed_size: int, path: str) -> None:
    if size > max(limits.EXPANSION_GRACE_BYTES, limits.MAX_EXPANSION * packed_size):
        problem = f"expands more than {limits.MAX_EXPANSION:,} times; if that is right, decompress it first"
        raise LimitError.at(shown(path), None, problem)


def _standard_pieces(module: str, packed: BinaryIO) -> Iterator[bytes]:
    """Python can be built without bz2 and lzma, so each is imported when a file needs it."""
    library = import_module(module)
    try:
        with library.open(packed) as stream:
            yield from iter(partial(stream.read1, 1 << 18), b"")
    except (zlib.error, gzip.BadGzipFile, getattr(library, "LZMAError", OSError)) as error:
        raise EOFError(error) from error


def _zstd_pieces(packed: BinaryIO) -> Iterator[bytes]:
    """zstandard's own reader takes a file that is cut short for a whole one, so frames are followed here."""
    zstandard = require("zstandard", "Reading a .zst file")
    decompressor = zstandard.ZstdDecompressor()
    frame: Any = None
    data = b""
    while data := data or packed.read(256):  # so few bytes expand to 8 MB at most
        frame = frame or decompressor.decompressobj()
        try:
            yield frame.decompress(data)
        except zstandard.ZstdError as error:
            raise EOFError(error) from error
        data, frame = (frame.unused_data, None) if frame.eof else (b"", frame)
    if frame:
        raise EOFError("it ends inside a frame")


_KINDS: dict[bytes, Callable[[BinaryIO], Iterator[bytes]]] = {
    rb"\x1f\x8b": partial(_standard_pieces, "gzip"),
    rb"BZh[1-9](1AY&|\x17rE8)": partial(_standard_pieces, "bz2"),
    rb"\xfd7zXZ\x00": partial(_standard_pieces, "lzma"),
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": _zstd_pieces,  # the second is a frame to skip
}


class _Decompressed:
    def __init__(self, pieces: Iterator[bytes], packed: Counted, path: str) -> None:
        self._pieces, self._packed, self._path = pieces, packed, path
        self._piece = memoryview(b"")
        self._size = 0

    def read(self, count: int) -> bytes:
        try:
            self._piece = self._piece or memoryview(next(filter(None, self._pieces), b""))
        except EOFError as error:
            problem = f"is damaged or cut short ({error}); fetch it again"
            raise InputError.at(shown(self._path), None, problem) from error
        data, self._piece = bytes(self._piece[:count]), self._piece[count:]
        self._size += len(data)
        check_expansion(self._size, self._packed.position(), self._path)
        return data


def decompressed(stored: Counted, path: str) -> BinaryIO:
    """The stream as it is, unless it is compressed."""
    start, stream = peek(stored.stream, _MAGIC_BYTES)
    pieces = next((pieces for magic, pieces in _KINDS.items() if re.match(magic, start)), None)
    return pulled_from(_Decompressed(pieces(stream), stored, path).read) if pieces else stream
