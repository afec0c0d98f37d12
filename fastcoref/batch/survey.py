"""Listing a run's input files and taking their fingerprints, so that a rerun can tell whether they changed."""

import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

from fastcoref.batch.folder import SHARD_NAME
from fastcoref.core.errors import FastcorefError, InputError, MissingDependencyError, UsageError
from fastcoref.core.urls import cause_of, is_url
from fastcoref.io.archives import Member
from fastcoref.io.inputs import Inputs, as_given, beside, expand, is_pipe, open_stored
from fastcoref.io.places import STDIN, shown
from fastcoref.io.remote import stored_checksum

_CHUNK = 1 << 20


class InputFile(NamedTuple):
    path: str  # as the user knows it
    location: str  # where it is read: a pipe has a copy
    size: int = 0
    fingerprint: str | None = None  # None: it cannot be read
    problem: str = ""
    stamp: tuple[int, int] | None = None

    def check_unchanged(self) -> None:
        if self.stamp is not None and self.stamp != _stamp(self.location):
            raise FastcorefError(f"{shown(self.path)} changed during the run; the same command carries on with it")


def list_inputs(inputs: Inputs, folder: Path, damaged: dict[str, InputError]) -> list[str]:
    """Each file once. The output folder may lie in an input folder, since its shards are passed over."""
    named = list(inputs) if isinstance(inputs, Iterable) and not isinstance(inputs, str) else [inputs]
    found = expand(named, damaged)
    if not found:
        raise UsageError("no input was named")
    home = os.path.join(os.path.realpath(folder), "")
    clashing = [name for name in named if os.path.join(_real(os.fspath(name)), "").startswith(home)]
    paths: dict[tuple[str, str], str] = {}
    for path in found:
        if not (real := _real(path)).startswith(home):
            paths.setdefault((real, as_given(path) if is_url(path) else ""), path)
        elif not SHARD_NAME.fullmatch(os.path.basename(real)):
            clashing.append(path)
    if clashing:
        raise UsageError(
            f"{shown(os.fspath(clashing[0]))} is an input, but lies in the output folder; write to a folder of its own"
        )
    return list(paths.values())


def _real(path: str) -> str:
    return path if path == STDIN or is_url(path) else os.path.realpath(path)


def survey(path: str, scratch_file: Callable[[], Path]) -> InputFile:
    """A file that cannot be read is marked as such, and fails in its turn."""
    is_remote = is_url(path) and not isinstance(path, Member)
    location = _copy_pipe(path, scratch_file()) if is_pipe(path) else path
    try:
        if is_remote and (stored := stored_checksum(path)):  # spares a second download
            return InputFile(path, path, stored[0], f"store:{stored[1]}")
        stamp = None if is_url(path) else _stamp(location)
        size, digest = _digest(location)
        if path.endswith(".apf.xml") and not is_remote:
            with suppress(InputError):
                digest += "+" + _digest(beside(path, os.path.basename(path).removesuffix(".apf.xml") + ".sgm"))[1]
        return InputFile(path, location, size, f"sha256:{digest}", stamp=stamp)
    except MissingDependencyError:
        raise
    except InputError as error:
        return InputFile(path, location, problem=str(error))
    except Exception as error:  # each of fsspec's back ends has errors of its own
        return InputFile(path, location, problem=f"{shown(path)}: cannot be read ({cause_of(error, path)})")


def _copy_pipe(path: str, copy: Path) -> str:
    """A pipe can be read only once."""
    with nullcontext(sys.stdin.buffer) if path == STDIN else open(path, "rb") as pipe, copy.open("wb") as file:
        shutil.copyfileobj(pipe, file, _CHUNK)
    return str(copy)


def _digest(path: str) -> tuple[int, str]:
    """Of the content, since dates change when a corpus is copied, and can stay the same when it is edited."""
    digest, size = hashlib.sha256(), 0
    with open_stored(path) as stream:
        while chunk := stream.read(_CHUNK):
            digest.update(chunk)
            size += len(chunk)
    return size, digest.hexdigest()


def _stamp(location: str) -> tuple[int, int]:
    try:
        status = os.stat(location.archive.path if isinstance(location, Member) else location)
    except OSError:
        return -1, -1
    return status.st_size, status.st_mtime_ns
