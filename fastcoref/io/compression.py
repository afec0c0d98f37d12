"""Decompressing a stream that starts as gzip, Zstandard, bzip2 or xz do, within the limit on expansion."""

import re
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, BinaryIO, NamedTuple

from fastcoref.core import limits
from fastcoref.core.errors import InputError, LimitError, OutOfMemoryError, require
from fastcoref.io.places import shown
from fastcoref.io.streams import Counted, peek, pulled_from, read_some

_MAGIC_BYTES = 8
_BITE, _PIECE = 1 << 16, 1 << 18  # bytes into and out of a decoder that limits its output


def check_expansion(size: int, packed_size: int, path: str) -> None:
    if size > max(limits.EXPANSION_GRACE_BYTES, limits.MAX_EXPANSION * packed_size):
        problem = f"expands more than {limits.MAX_EXPANSION:,} times; if that is right, decompress it first"
        raise LimitError.at(shown(path), None, problem)


class _Codec(NamedTuple):
    decoder: Callable[[], Any]  # for one stream
    error: type[Exception]
    bite: int | None = None  # so many bytes expand to about 8 MB at most. None: the decoder limits its own output


def _gzip() -> _Codec:
    return _Codec(partial(zlib.decompressobj, 16 + zlib.MAX_WBITS), zlib.error, 1 << 13)


def _bzip2() -> _Codec:
    import bz2  # Python can be built without this, and without lzma

    return _Codec(bz2.BZ2Decompressor, OSError)


def _xz() -> _Codec:
    import lzma

    return _Codec(partial(lzma.LZMADecompressor, lzma.FORMAT_XZ), lzma.LZMAError)


def _zstd() -> _Codec:
    zstandard = require("zstandard", "Reading a .zst file")
    # As `zstd --long=31` needs. A window takes memory only as it fills, and the limit on expansion holds for that.
    decompressor = zstandard.ZstdDecompressor(max_window_size=1 << zstandard.WINDOWLOG_MAX)
    return _Codec(decompressor.decompressobj, zstandard.ZstdError, 256)


_CODECS = {
    rb"\x1f\x8b": _gzip,
    rb"BZh[1-9](1AY&|\x17rE8)": _bzip2,
    rb"\xfd7zXZ\x00": _xz,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": _zstd,  # the second is a frame to skip
}


def _pieces(codec: _Codec, packed: BinaryIO, path: str) -> Iterator[bytes]:
    """A file is one or more streams, each of which zeros may follow. Anything else may be a damaged stream.

    The libraries' own readers stop without a word at some such damage, at padding, or at an early end.
    """
    decoder: Any = None
    data, taken, start = b"", 0, 0

    def damaged(cause: object) -> InputError:
        place = f"in what follows its first {start:,} bytes: " if start else ""
        return InputError.at(shown(path), None, f"is damaged or cut short ({place}{cause}); fetch it again")

    def decode(*arguments: Any) -> bytes:
        try:
            return decoder.decompress(*arguments)
        except (codec.error, MemoryError) as error:
            if isinstance(error, MemoryError) or "not enough memory" in str(error):  # zstandard has one error for all
                problem = "takes more memory to decompress than is free; free some, or decompress it elsewhere"
                raise OutOfMemoryError.at(shown(path), None, problem) from error
            raise damaged(error) from error

    while True:
        if not data:
            if not (data := read_some(packed, codec.bite or _BITE)):
                break
            taken += len(data)
        if decoder is None:
            if not (data := data.lstrip(b"\0")):
                continue
            decoder, start = codec.decoder(), taken - len(data)
        if codec.bite:
            yield decode(data)
        else:
            yield decode(data, _PIECE)
            while not (decoder.eof or decoder.needs_input):
                yield decode(b"", _PIECE)
        data, decoder = (decoder.unused_data, None) if decoder.eof else (b"", decoder)
    if decoder is not None:
        raise damaged("it ends inside a stream")


class _Decompressed:
    def __init__(self, pieces: Iterator[bytes], packed: Counted, path: str) -> None:
        self._pieces, self._packed, self._path = pieces, packed, path
        self._piece = memoryview(b"")
        self._size = 0

    def read(self, count: int) -> bytes:
        self._piece = self._piece or memoryview(next(filter(None, self._pieces), b""))
        data, self._piece = bytes(self._piece[:count]), self._piece[count:]
        self._size += len(data)
        check_expansion(self._size, self._packed.position(), self._path)
        return data


def decompressed(stored: Counted, path: str) -> BinaryIO:
    """The stream as it is, unless it is compressed."""
    start, stream = peek(stored.stream, _MAGIC_BYTES)
    codec = next((codec for magic, codec in _CODECS.items() if re.match(magic, start)), None)
    return pulled_from(_Decompressed(_pieces(codec(), stream, path), stored, path).read) if codec else stream
