"""Listing a run's input files and taking their fingerprints, so that a rerun can tell whether they changed."""

import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO, NamedTuple

from fastcoref.batch.folder import SHARD_NAME
from fastcoref.core.errors import FastcorefError, InputError, MissingDependencyError, UsageError, require
from fastcoref.io.inputs import Inputs, expand, is_url
from fastcoref.io.places import STDIN

_CHUNK = 1 << 20
_STORE_CHECKSUMS = ("ETag", "etag", "md5Hash", "crc32c")  # as S3, Azure, Google and web servers give them


class InputFile(NamedTuple):
    path: str  # as the user knows it
    location: str  # where it is read: a pipe has a copy
    size: int = 0
    fingerprint: str | None = None  # None: it cannot be read
    problem: str = ""
    stamp: tuple[int, int] | None = None

    def check_unchanged(self) -> None:
        if self.stamp is not None and self.stamp != _stamp(self.location):
            raise FastcorefError(f"{self.path} changed during the run; put it back to carry on, or add --restart")


def list_inputs(inputs: Inputs, folder: Path) -> list[str]:
    """Each file once. The output folder may lie in an input folder, since its shards are passed over."""
    named = list(inputs) if isinstance(inputs, Iterable) and not isinstance(inputs, str) else [inputs]
    found = expand(named)
    if not found:
        raise UsageError("no input was named")
    home = os.path.join(os.path.realpath(folder), "")
    clashing = [name for name in named if os.path.join(_real(os.fspath(name)), "").startswith(home)]
    paths: dict[str, str] = {}
    for path in found:
        if not (real := _real(path)).startswith(home):
            paths.setdefault(real, path)
        elif not SHARD_NAME.fullmatch(os.path.basename(real)):
            clashing.append(path)
    if clashing:
        raise UsageError(f"{clashing[0]} is an input, but lies in the output folder; write to a folder of its own")
    return list(paths.values())


def _real(path: str) -> str:
    return path if path == STDIN or is_url(path) else os.path.realpath(path)


def survey(path: str, scratch_file: Callable[[], Path]) -> InputFile:
    """A file that cannot be read is marked as such, and fails in its turn."""
    location = _copy_pipe(path, scratch_file()) if path == STDIN or Path(path).is_fifo() else path
    try:
        if is_url(path):
            return InputFile(path, path, *_remote_fingerprint(path))
        stamp = _stamp(location)
        with open(location, "rb") as stream:
            size, fingerprint = _fingerprint(stream)
        if path.endswith(".apf.xml") and os.path.isfile(text := path.removesuffix(".apf.xml") + ".sgm"):
            fingerprint += "+" + hashlib.sha256(Path(text).read_bytes()).hexdigest()
        return InputFile(path, location, size, fingerprint, stamp=stamp)
    except ImportError as error:
        raise MissingDependencyError(f"{path}: {error}") from error
    except Exception as error:  # each of fsspec's back ends has errors of its own
        cause = getattr(error, "strerror", None) or error
        return InputFile(path, location, problem=str(InputError.at(path, None, f"cannot be read ({cause})")))


def _copy_pipe(path: str, copy: Path) -> str:
    """A pipe can be read only once."""
    with nullcontext(sys.stdin.buffer) if path == STDIN else open(path, "rb") as pipe, copy.open("wb") as file:
        shutil.copyfileobj(pipe, file, _CHUNK)
    return str(copy)


def _fingerprint(stream: BinaryIO) -> tuple[int, str]:
    """Of the content, since dates change when a corpus is copied, and can stay the same when it is edited."""
    digest, size = hashlib.sha256(), 0
    while chunk := stream.read(_CHUNK):
        digest.update(chunk)
        size += len(chunk)
    return size, f"sha256:{digest.hexdigest()}"


def _remote_fingerprint(url: str) -> tuple[int, str]:
    """The store's own checksum spares a second download."""
    system, path = require("fsspec", "Reading a URL").core.url_to_fs(url)
    facts = system.info(path)
    checksum = next(filter(None, map(facts.get, _STORE_CHECKSUMS)), None)
    if checksum and facts.get("size"):
        return facts["size"], f"store:{checksum}"
    with system.open(path, "rb", **({"block_size": 0} if url.startswith("http") else {})) as stream:
        return _fingerprint(stream)


def _stamp(location: str) -> tuple[int, int]:
    try:
        status = os.stat(location)
    except OSError:
        return -1, -1
    return status.st_size, status.st_mtime_ns
