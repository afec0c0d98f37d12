"""Listing and opening URLs: those of the web through ``web``, and all others through fsspec."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from fastcoref.core.errors import FastcorefError, InputError, MissingDependencyError, require
from fastcoref.core.urls import WEB, cause_of
from fastcoref.io.folders import Sieve
from fastcoref.io.places import shown
from fastcoref.io.streams import pulled_from

_CHECKSUMS = ("ETag", "etag", "md5Hash", "crc32c")  # as S3, Azure and Google give them
# For a web address at the end of a chain. Otherwise aiohttp ignores http_proxy, and respells signed links.
_AIOHTTP = {"encoded": True, "client_kwargs": {"trust_env": True, "requote_redirect_url": False}}


def is_web(url: str) -> bool:
    return url[:8].lower().startswith(WEB)


@contextmanager
def _errors(url: str) -> Iterator[None]:
    """Each of fsspec's back ends raises errors of its own. They quote the whole URL, so none is kept as the cause."""
    try:
        yield
    except FastcorefError:
        raise
    except ImportError as error:
        raise MissingDependencyError(f"{shown(url)}: {error}") from None
    except Exception as error:
        raise InputError.at(url, None, _problem(error, url)) from None


def _problem(error: BaseException, url: str) -> str:
    if isinstance(error, FileNotFoundError):
        if not (error.__cause__ and any(scheme in url for scheme in WEB)):
            return "no such file or folder"
        error = error.__cause__  # fsspec calls a page missing, whatever went wrong
    status = getattr(error, "status", None)
    if not isinstance(status, int) or status < 300:
        return f"cannot be read ({cause_of(error, url)}); check the URL and the network"
    if status in (404, 410):
        return f"no such file or folder (the server answers {status})"
    from http.client import responses

    remedy = "try again later" if status >= 500 or status == 429 else "check the URL, and that it has not expired"
    return f"the server answers {status} {responses.get(status, '')}; {remedy}"


def _locate(url: str) -> tuple[Any, str]:
    fsspec = require("fsspec", "Reading a URL")
    return fsspec.core.url_to_fs(url, **{scheme[:-3]: _AIOHTTP for scheme in WEB if f"::{scheme}" in url})


def _download(url: str) -> Any:
    from fastcoref.io.web import Download  # urllib takes longer to import than a short text to resolve

    return Download(url)


def files_at(url: str) -> list[str]:
    if is_web(url):
        return [url]
    with _errors(url):
        system, root = _locate(url)
        system.invalidate_cache()  # a listing would last as long as the process, and hide later changes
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
    """If a web server declares the text's encoding, the stream has it as ``charset``."""
    with _errors(url):
        # The file system is held, since that of an archive closes its files when it is freed.
        system, path = (None, url) if is_web(url) else _locate(url)
        file = system.open(path, "rb") if system else _download(url)

    def read(count: int) -> bytes:
        with _errors(url):
            return file.read(count)

    with file:
        stream: Any = file if system else pulled_from(read)
        if not system:
            stream.charset = file.charset
        yield stream


def stored_checksum(url: str) -> tuple[int, str] | None:
    """A file's size and the store's own checksum of it, if it gives both."""
    with _errors(url):
        if is_web(url):
            with _download(url) as file:  # not HEAD, which a signed link does not allow
                facts = {"size": file.size, "ETag": file.etag}
        else:
            system, path = _locate(url)
            facts = system.info(path)
    checksum = next(filter(None, map(facts.get, _CHECKSUMS)), None)
    return (facts["size"], checksum) if checksum and facts.get("size") else None
