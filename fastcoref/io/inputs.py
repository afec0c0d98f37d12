"""Finding inputs and opening them: files, folders, globs, archives, standard input and URLs, plain or compressed."""

import glob
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from fastcoref.core.errors import InputError
from fastcoref.core.files import PathLike
from fastcoref.core.urls import is_url
from fastcoref.io import remote
from fastcoref.io.archives import Archives, Member, is_archive
from fastcoref.io.compression import decompressed
from fastcoref.io.folders import files_below
from fastcoref.io.places import STDIN, quoted, shown, split_path
from fastcoref.io.streams import Counted

Inputs = PathLike | Iterable[PathLike]


def expand(inputs: Inputs, damaged: dict[str, InputError] | None = None) -> list[str]:
    """The files that some inputs name, in a stable order. Folders and archives are searched to any depth.

    With ``damaged``, an archive that cannot be listed stands for itself, and its error is put there.
    """
    paths: list[str] = []
    archives = Archives(open_binary)
    for item in inputs if isinstance(inputs, Iterable) and not isinstance(inputs, (str, bytes)) else [inputs]:
        if not isinstance(item, (str, os.PathLike)):
            raise InputError(f"expected the path of a file or folder, not {quoted(item)}")
        name = os.fspath(item)
        if name == STDIN or isinstance(name, Member):
            paths.append(name)
            continue
        before = len(paths)
        for path in remote.files_at(name) if is_url(name) else _local_files(name):
            try:
                paths += archives.members(path) if is_archive(path) else [path]
            except InputError as error:
                if damaged is None:
                    raise
                paths.append(path)
                damaged[path] = error
        if len(paths) == before:
            raise InputError.at(shown(name), None, "holds no files to read")
    # An ACE document is read through its annotation, so the files beside that are no inputs of their own.
    stems = [path.removesuffix(".apf.xml") for path in paths if path.endswith(".apf.xml")]
    companions = {stem + suffix for stem in stems for suffix in (".sgm", ".ag.xml", ".tab", ".apf.xml.score")}
    return [path for path in paths if path not in companions]


def _local_files(name: str) -> list[str]:
    if "\0" in name or (not os.path.exists(name) and "\n" in name):
        raise InputError(f"{quoted(shown(name))} is not the path of a file")
    found = [name] if os.path.exists(name) else sorted(glob.glob(os.path.expanduser(name), recursive=True))
    if not found:
        raise InputError.at(name, None, "matches no file" if glob.has_magic(name) else "no such file or folder")
    files: list[str] = []
    for path in found:
        files += files_below(path) if os.path.isdir(path) else [path]
    return list(dict.fromkeys(files))


def beside(path: str, name: str) -> str:
    """Another file of the same folder."""
    if isinstance(path, Member):
        return path.beside(name)
    folder, _, rest = split_path(path)
    return folder + name + rest


def as_given(path: str) -> str:
    """The path or whole URL of the file that holds an input: itself, or its archive."""
    return path.archive.path if isinstance(path, Member) else path


def local_files_of(path: str) -> list[str]:
    """The files on this machine that reading one input may open."""
    if is_url(path := as_given(path)):
        last = path.rpartition("::")[2]
        path = os.path.expanduser(re.sub(r"^(?:file|local)://", "", last))
    return [path, path.removesuffix(".apf.xml") + ".sgm"] if path.endswith(".apf.xml") else [path]


def is_pipe(path: str) -> bool:
    return path == STDIN or (os.path.exists(path) and Path(path).is_fifo())


def open_stored(path: str) -> AbstractContextManager[BinaryIO]:
    """The bytes of one input as they are kept."""
    if path == STDIN:
        return nullcontext(sys.stdin.buffer)
    if isinstance(path, Member):
        return path.open()
    if is_url(path):
        return remote.open_url(path)
    try:
        return open(path, "rb")
    except OSError as error:
        raise InputError.at(path, None, f"cannot be read ({error.strerror})") from error


@contextmanager
def open_binary(path: PathLike) -> Iterator[BinaryIO]:
    """The bytes of one input, decompressed if they start as a compressed file does. Only a plain file can seek."""
    name = os.fspath(path)
    with open_stored(name) as stored:
        yield decompressed(Counted(stored), name)
