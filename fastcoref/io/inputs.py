"""Finding inputs and opening them: files, folders, globs, standard input and URLs, plain or compressed."""

import glob
import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO

from fastcoref.core import limits
from fastcoref.core.errors import InputError, LimitError, MissingDependencyError, require
from fastcoref.core.files import PathLike
from fastcoref.io.places import STDIN, quoted, shown

Inputs = PathLike | Iterable[PathLike]

_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+(://|::)")
_GZIP, _ZSTD, _ZSTD_SKIPPABLE = b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\x2a\x4d\x18"
# What lies in a corpus's folder without being part of it. A leading underscore marks a job's own records.
_NOT_DATA = re.compile(
    r"[._].*|.*~|.*\.dtd|Thumbs\.db|desktop\.ini|(README|LICEN[CS]E|COPYING|NOTICE)(\.(txt|md|rst))?", re.IGNORECASE
)


def is_url(path: str) -> bool:
    return _URL.match(path) is not None and not os.path.exists(path)


def expand(inputs: Inputs) -> list[str]:
    """The files that some inputs name, in a stable order. Folders are searched to any depth."""
    paths = []
    for item in inputs if isinstance(inputs, Iterable) and not isinstance(inputs, (str, bytes)) else [inputs]:
        if not isinstance(item, (str, os.PathLike)):
            raise InputError(f"expected the path of a file or folder, not {quoted(item)}")
        name = os.fspath(item)
        paths += [name] if name == STDIN else _remote_files(name) if is_url(name) else _local_files(name)
    # An ACE document is read through its annotation, so the files beside that are no inputs of their own.
    stems = [path.removesuffix(".apf.xml") for path in paths if path.endswith(".apf.xml")]
    companions = {stem + suffix for stem in stems for suffix in (".sgm", ".ag.xml", ".tab", ".apf.xml.score")}
    return [path for path in paths if path not in companions]


def _local_files(name: str) -> list[str]:
    if "\0" in name or (not os.path.exists(name) and "\n" in name):
        raise InputError(f"{quoted(name)} is not the path of a file")
    found = [name] if os.path.exists(name) else sorted(glob.glob(os.path.expanduser(name), recursive=True))
    if not found:
        raise InputError.at(name, None, "matches no file" if glob.has_magic(name) else "no such file or folder")
    files: list[str] = []
    for path in found:
        files += _data_files(path) if os.path.isdir(path) else [path]
    if not files:
        raise InputError.at(name, None, "holds no files to read")
    return list(dict.fromkeys(files))


def _data_files(folder: str) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise InputError.at(error.filename, None, f"cannot be read ({error.strerror})") from error

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not _NOT_DATA.fullmatch(name))
        yield from (os.path.join(parent, name) for name in sorted(names) if not _NOT_DATA.fullmatch(name))


@contextmanager
def _remote_errors(url: str) -> Iterator[None]:
    """Each of fsspec's back ends raises errors of its own."""
    try:
        yield
    except MissingDependencyError:
        raise
    except ImportError as error:
        raise MissingDependencyError(f"{url}: {error}") from error
    except FileNotFoundError as error:
        raise InputError.at(url, None, "no such file or folder") from error
    except Exception as error:
        raise InputError.at(url, None, f"cannot be read ({error})") from error


def _remote_files(url: str) -> list[str]:
    if url.startswith(("http://", "https://")):  # fsspec would take a page's links for a folder's files
        return [url]
    with _remote_errors(url):
        system, root = require("fsspec", "Reading a URL").core.url_to_fs(url)
        if system.isfile(root):
            return [url]
        if system.isdir(root):
            below = {path: path.removeprefix(root).split("/") for path in system.find(root)}
            found = [path for path, names in below.items() if not any(map(_NOT_DATA.fullmatch, names))]
        else:
            found = [path for path in system.glob(root) if system.isfile(path)]
        if not found:
            raise FileNotFoundError(url)
        # The URL's own start and end may hold a host, or the archive that the files are in.
        first, chained, rest = url.partition("::")
        fixed = re.split(r"[*?\[]", root)[0]
        prefix = first[: first.rindex(fixed)] if fixed and fixed in first else None
        names = [system.unstrip_protocol(path) if prefix is None else prefix + path for path in sorted(found)]
        return [name + chained + rest for name in names]


class _Replay(io.RawIOBase):
    """A stream that cannot seek, with the bytes that were already taken from it. Counts what it delivers."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self._head, self._rest = head, rest
        self.delivered = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head[: len(buffer)] or getattr(self._rest, "read1", self._rest.read)(len(buffer))
        self._head = self._head[len(data) :]
        buffer[: len(data)] = data
        self.delivered += len(data)
        return len(data)


class _Decompressed(io.RawIOBase):
    """Reports damage as bad input, and refuses a file that expands beyond all reason."""

    def __init__(self, pieces: Iterator[bytes], packed: _Replay, path: str) -> None:
        self._pieces, self.packed, self._path = pieces, packed, shown(path)
        self._piece = memoryview(b"")
        self._size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            self._piece = self._piece or memoryview(next(filter(None, self._pieces), b""))
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError.at(self._path, None, f"is damaged or cut short ({error}); fetch it again") from error
        count = min(len(buffer), len(self._piece))
        buffer[:count], self._piece = self._piece[:count], self._piece[count:]
        self._size += count
        if self._size > max(limits.EXPANSION_GRACE_BYTES, limits.MAX_EXPANSION * self.packed.delivered):
            problem = f"expands more than {limits.MAX_EXPANSION:,} times; if that is right, decompress it first"
            raise LimitError.at(self._path, None, problem)
        return count


def _gzip_pieces(packed: Any) -> Iterator[bytes]:
    with gzip.GzipFile(fileobj=packed) as stream:
        yield from iter(lambda: stream.read1(1 << 18), b"")


def _zstd_pieces(packed: Any) -> Iterator[bytes]:
    """zstandard's own reader takes a file that is cut short for a whole one, so frames are followed here."""
    zstandard = require("zstandard", "Reading a .zst file")
    decompressor, frame = zstandard.ZstdDecompressor(), None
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


@contextmanager
def open_binary(path: PathLike) -> Iterator[BinaryIO]:
    """The bytes of one input, decompressed if they start as gzip or Zstandard do. Only a plain file can seek."""
    name = os.fspath(path)
    with ExitStack() as stack:
        stream = sys.stdin.buffer if name == STDIN else _open(name, stack)
        head, stream = peek(stream, 4)
        if head.startswith(_GZIP) or head == _ZSTD or head[1:] == _ZSTD_SKIPPABLE:
            packed = _Replay(b"", stream)
            pieces = (_gzip_pieces if head.startswith(_GZIP) else _zstd_pieces)(io.BufferedReader(packed))
            stream = io.BufferedReader(_Decompressed(pieces, packed, name), 1 << 18)
        yield stream


def stored_bytes_read(stream: Any) -> int:
    """How far a stream from ``open_binary`` has got in its file as that is stored, compressed or not."""
    if stream.seekable():
        return stream.tell()
    return (stream.raw.packed if isinstance(stream.raw, _Decompressed) else stream.raw).delivered


def peek(stream: BinaryIO, count: int) -> tuple[bytes, BinaryIO]:
    """The next bytes, and a stream that still starts with them."""
    head = stream.read(count)
    if not stream.seekable():
        return head, io.BufferedReader(_Replay(head, stream))
    stream.seek(stream.tell() - len(head))
    return head, stream


def _open(name: str, stack: ExitStack) -> BinaryIO:
    if is_url(name):
        with _remote_errors(name):
            system, path = require("fsspec", "Reading a URL").core.url_to_fs(name)
            stack.callback(id, system)  # holds on to it: an archive's file system closes its files when it is freed
            # Not every web server can send part of a file; a block size of 0 streams it.
            options = {"block_size": 0} if name.startswith(("http://", "https://")) else {}
            return stack.enter_context(system.open(path, "rb", **options))
    try:
        return stack.enter_context(open(name, "rb"))
    except OSError as error:
        raise InputError.at(name, None, f"cannot be read ({error.strerror})") from error
