"""Byte streams that cannot seek: looking ahead in one, and making one from a function."""

import io
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, cast


class _Pulled(io.RawIOBase):
    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def pulled_from(read: Callable[[int], bytes]) -> BinaryIO:
    """A stream of what a function gives: at most the bytes asked for, and none only at the end."""
    return io.BufferedReader(_Pulled(read), 1 << 16)


def read_some(stream: BinaryIO, count: int) -> bytes:
    """Without waiting for more than there is, so that a pipe's lines are passed on as they come."""
    return getattr(stream, "read1", stream.read)(count)


def peek(stream: BinaryIO, count: int) -> tuple[bytes, BinaryIO]:
    """The next bytes, and a stream that still starts with them."""
    head = stream.read(count)
    if stream.seekable():
        stream.seek(stream.tell() - len(head))
        return head, stream
    again = io.BytesIO(head)
    return head, pulled_from(lambda count: again.read(count) or read_some(stream, count))


@contextmanager
def seekable(stream: BinaryIO) -> Iterator[BinaryIO]:
    """For formats that keep their index at the end: the stream, or else a temporary copy of it."""
    if stream.seekable():
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield cast(BinaryIO, copy)


class Counted:
    """Tells how far a stream has been read, also if it cannot say so itself. Read it through ``stream``."""

    def __init__(self, stream: BinaryIO) -> None:
        self._inner, self._count = stream, 0
        self.stream = stream if stream.seekable() else pulled_from(self._read)

    def _read(self, count: int) -> bytes:
        data = read_some(self._inner, count)
        self._count += len(data)
        return data

    def position(self) -> int:
        return self._inner.tell() if self.stream is self._inner else self._count
