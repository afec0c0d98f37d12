"""Zip and tar archives as folders. Nothing is unpacked: a member is a path such as ``corpus.zip/a.txt``."""

import os
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, BinaryIO

from fastcoref.core import limits
from fastcoref.core.errors import InputError, LimitError
from fastcoref.core.urls import is_url
from fastcoref.io.compression import check_expansion
from fastcoref.io.folders import Sieve
from fastcoref.io.places import file_name, shown
from fastcoref.io.streams import pulled_from, read_some, seekable

Opener = Callable[[str], AbstractContextManager[BinaryIO]]
_Entry = tuple[str, Any, str | None]  # a member's name, where it lies, and any reason to leave it out

_TAR = (".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tzst")
_MOST_REWINDS = 3  # a batch run that goes through a tar in order needs two


def is_archive(path: str) -> bool:
    """By its name, since Office documents are zip archives too."""
    return file_name(path).lower().endswith((".zip", *_TAR))


class Member(str):
    archive: "_Archive"
    inside: str

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)

    def open(self) -> BinaryIO:
        """Good until another member is opened."""
        return self.archive.open(self.inside)

    def beside(self, name: str) -> "Member":
        return self.archive.member("".join(self.inside.rpartition("/")[:2]) + name)


class Archives:
    """Those of one list of inputs. The last one used stays open, since a compressed tar can only be read forwards."""

    def __init__(self, opener: Opener) -> None:
        self.opener = opener
        self.held = ExitStack()
        self.holder: str | None = None
        self.file: Any = None  # the holder's. Kept here, since members outlive their turn and a decoder is large
        weakref.finalize(self, self.held.close)

    def members(self, path: str) -> list[str]:
        archive = (_Tar if file_name(path).lower().endswith(_TAR) else _Zip)(path, self)
        sieve, faults = Sieve(path), {}
        with archive.errors():
            for count, (name, place, fault) in enumerate(archive.entries()):
                if count == limits.MAX_ARCHIVE_MEMBERS:
                    raise LimitError.at(shown(path), None, f"holds more than {count:,} files; split it")
                name = name.replace("\\", "/").removeprefix("./").lstrip("/")
                archive.places[name] = place  # of two with one name the later counts, as in unpacking
                faults[name] = fault or ("an archive" if is_archive(name) else None)
        names = [name for name, fault in faults.items() if sieve.passes(name, fault)]
        sieve.report("unpack the archive and name a file itself to have it read")
        return [archive.member(name) for name in sorted(names, key=archive.order)]


class _Archive:
    def __init__(self, path: str, shared: Archives) -> None:
        self.path, self._shared = path, shared
        self.places: dict[str, Any] = {}
        self._key = os.urandom(8).hex()  # stands for it in ``shared``, which must not keep it alive

    def entries(self) -> Iterator[_Entry]:
        raise NotImplementedError

    def order(self, name: str) -> Any:
        raise NotImplementedError

    def _reader(self, place: Any) -> Callable[[int], bytes]:
        raise NotImplementedError

    def member(self, name: str) -> Member:
        is_remote = is_url(self.path)  # then these signs would start a query, which is never shown
        member = Member(f"{shown(self.path)}/{name.replace('?', '%3F').replace('#', '%23') if is_remote else name}")
        member.archive, member.inside = self, name
        return member

    def open(self, name: str) -> BinaryIO:
        if name not in self.places:
            raise InputError.at(self.member(name), None, "is not in the archive")
        with self.errors():
            read = self._reader(self.places[name])

        def checked(count: int) -> bytes:
            with self.errors():
                return read(count)

        return pulled_from(checked)

    def _is_open(self) -> bool:
        return self._shared.holder == self._key

    def _reopen(self) -> BinaryIO:
        self._shared.holder = self._shared.file = None
        self._shared.held.close()
        stream = self._shared.held.enter_context(self._shared.opener(self.path))
        self._shared.holder = self._key
        return stream

    @contextmanager
    def errors(self) -> Iterator[None]:
        from tarfile import TarError  # these two take longer to import than a short text to resolve
        from zipfile import BadZipFile

        try:
            yield
        except InputError:
            self._shared.holder = None
            raise
        except (TarError, BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError) as error:
            self._shared.holder = None
            raise InputError.at(shown(self.path), None, f"is damaged or cut short ({error}); fetch it again") from error


def checked_members(zip_file: Any, size: int, path: str) -> list[Any]:
    """Those of a ZipFile of this size, if it can be unpacked within the limits."""
    from zipfile import ZIP_DEFLATED, ZIP_STORED

    members = zip_file.infolist()
    check_expansion(sum(member.file_size for member in members), size, path)
    # zipfile expands the other methods with no bound on its memory.
    if any(member.flag_bits & 1 or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise InputError.at(shown(path), None, "has a password or a rare compression; unpack it first")
    return members


class _Zip(_Archive):
    def entries(self) -> Iterator[_Entry]:
        file = self._file()
        for member in checked_members(file, self._size, self.path):
            if not member.filename.endswith("/"):
                yield member.filename, member, "a link" if member.external_attr >> 28 == 0o12 else None

    def order(self, name: str) -> Any:
        """That of the unpacked folder."""
        *folders, last = name.split("/")
        return folders, last

    def _reader(self, place: Any) -> Callable[[int], bytes]:
        return self._file().open(place).read

    def _file(self) -> Any:
        from zipfile import ZipFile

        if not self._is_open():
            stream = self._reopen()
            stream = self._shared.held.enter_context(seekable(stream))
            self._size = stream.seek(0, os.SEEK_END)
            self._shared.file = self._shared.held.enter_context(ZipFile(stream))
        return self._shared.file


class _Tar(_Archive):
    _rewinds = _position = 0

    def entries(self) -> Iterator[_Entry]:
        import tarfile

        files: dict[str, tuple[int, int]] = {}
        with self._shared.opener(self.path) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            for member in tar:
                place = member.offset_data, member.size
                if member.islnk() and member.linkname in files:  # tar stores a file with two names once
                    yield member.name, files[member.linkname], None
                elif member.isfile() and not member.issparse():
                    files[member.name] = place
                    yield member.name, place, None
                elif not member.isdir():
                    yield member.name, place, "a link or device"
            # tarfile stops without a word at a damaged header, and before the checksum of the compression.
            rest = iter(lambda: tar.fileobj.read(1 << 16), b"")
            if {bool(piece.strip(b"\0")) for piece in rest} != {False}:
                raise EOFError("it does not end as a tar archive does")

    def order(self, name: str) -> Any:
        return self.places[name]

    def _reader(self, place: Any) -> Callable[[int], bytes]:
        at, end = place[0], sum(place)

        def read(count: int) -> bytes:
            nonlocal at
            if at == end:
                return b""
            self._go_to(at)  # another member may have been read since
            data = self._read(min(count, end - at))
            at += len(data)
            return data

        return read

    def _go_to(self, start: int) -> None:
        shared = self._shared
        if not self._is_open() or (start < self._position and not shared.file.seekable()):
            self._rewinds += self._is_open()
            shared.file, self._position = self._reopen(), 0
            if self._rewinds > _MOST_REWINDS:  # read out of order, it would be decompressed anew for each member
                shared.file = shared.held.enter_context(seekable(shared.file))
        if shared.file.seekable():
            self._position = shared.file.seek(start)
        while self._position < start:
            self._read(min(start - self._position, 1 << 16))

    def _read(self, count: int) -> bytes:
        data = read_some(self._shared.file, count) if count else b""
        if count and not data:
            raise EOFError("it ends inside a file")
        self._position += len(data)
        return data
