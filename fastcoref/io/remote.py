"""Listing and opening URLs, through fsspec."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from fastcoref.core.errors import FastcorefError, InputError, MissingDependencyError, require
from fastcoref.io.folders import Sieve
from fastcoref.io.places import shown, without_secrets
from fastcoref.io.streams import pulled_from

_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+(://|::)")
_WEB = ("http://", "https://")
_SILENT_SECONDS = 120  # after which a server counts as gone
_CHECKSUMS = ("ETag", "etag", "md5Hash", "crc32c")  # as S3, Azure, Google and web servers give them


def is_url(path: str) -> bool:
    return _URL.match(path) is not None and not os.path.exists(path)


@contextmanager
def _errors(url: str) -> Iterator[None]:
    """Each of fsspec's back ends raises errors of its own. They quote the whole URL, so none is kept as the cause."""
    try:
        yield
    except FastcorefError:
        raise
    except ImportError as error:
        raise MissingDependencyError(f"{shown(url)}: {error}") from error
    except Exception as error:
        raise InputError.at(shown(url), None, _problem(error, url)) from None


def _problem(error: BaseException, url: str) -> str:
    if isinstance(error, FileNotFoundError):
        if not (error.__cause__ and any(scheme in url for scheme in _WEB)):
            return "no such file or folder"
        error = error.__cause__  # fsspec calls a page missing, whatever went wrong
    status = getattr(error, "status", None)
    if not isinstance(status, int) or status < 400:
        return f"cannot be read ({without_secrets(str(error)) or type(error).__name__})"
    if status in (404, 410):
        return f"no such file or folder (the server answers {status})"
    remedy = "try again later" if status >= 500 or status == 429 else "check the URL, and that it has not expired"
    return f"the server answers {status} {getattr(error, 'message', '')}; {remedy}"


def _locate(url: str) -> tuple[Any, str]:
    fsspec = require("fsspec", "Reading a URL")
    if not url.startswith(_WEB):
        return fsspec.core.url_to_fs(url)
    # aiohttp would end any download after five minutes, and respell the escapes that a signature covers.
    patience = require("aiohttp", "Reading from the web").ClientTimeout(
        sock_connect=_SILENT_SECONDS, sock_read=_SILENT_SECONDS
    )
    return fsspec.filesystem("http", timeout=patience, encoded=url.isascii() and " " not in url), url


def files_at(url: str) -> list[str]:
    if url.startswith(_WEB):  # fsspec would take a page's links for a folder's files
        return [url]
    with _errors(url):
        system, root = _locate(url)
        if system.isfile(root) and (system.size(root) or not system.isdir(root)):
            return [url]
        if system.isdir(root):
            sieve = Sieve(url)
            found = [path for path in _files(system.find(root, detail=True)) if sieve.passes(path.removeprefix(root))]
            sieve.report()
        else:
            found = _files(system.glob(root, detail=True))
        if not found:
            raise FileNotFoundError
        # The URL's own start and end may hold a host, or the archive that the files are in.
        first, chained, rest = url.partition("::")
        fixed = re.split(r"[*?\[]", root)[0]
        prefix = first[: first.rindex(fixed)] if fixed and fixed in first else None
        names = [system.unstrip_protocol(path) if prefix is None else prefix + path for path in found]
        return [name + chained + rest for name in names]


def _files(listing: dict[str, dict[str, Any]]) -> list[str]:
    """Stores have no folders, so tools put an empty key where one would be."""
    folders = {path[: slash.start()] for path in listing for slash in re.finditer("/", path)}
    return sorted(
        path
        for path, facts in listing.items()
        if facts.get("type") != "directory"
        and (facts.get("size") != 0 or not (path in folders or path.endswith(("/", "_$folder$"))))
    )


@contextmanager
def open_url(url: str) -> Iterator[BinaryIO]:
    is_web = url.startswith(_WEB)
    with _errors(url):
        system, path = _locate(url)  # held, since an archive's file system closes its files when it is freed
        # Not every web server can send part of a file; a block size of 0 streams it.
        file = system.open(path, "rb", **({"block_size": 0} if is_web else {}))

    def read(count: int) -> bytes:
        with _errors(url):
            return file.read(count)

    with file:
        yield pulled_from(read) if is_web else file  # fsspec's stream claims that it can seek


def stored_checksum(url: str) -> tuple[int, str] | None:
    """A file's size and the store's own checksum of it, if it gives both."""
    with _errors(url):
        system, path = _locate(url)
        facts = system.info(path)
    checksum = next(filter(None, map(facts.get, _CHECKSUMS)), None)
    return (facts["size"], checksum) if checksum and facts.get("size") else None
