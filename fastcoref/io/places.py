"""Naming a place in a file, and a document after its file."""

import os
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from fastcoref.core.document import Source
from fastcoref.core.errors import FastcorefWarning, InputError
from fastcoref.core.urls import without_secrets

STDIN = "-"
COMPRESSED = (".gz", ".zst", ".bz2", ".xz")
# Of a chained URL such as simplecache::zip://a.txt::s3://b/c.zip, the link that names the file. [::1] is no chain.
_OWN_LINK = re.compile(r"((?:[\w+.-]+::)*[\w+.-]+://(?:[^:]|:(?!:)|::(?=[0-9a-f:]*\]))*)(.*)", re.DOTALL)
_NAMES_SHOWN = 10


def error_at(source: Source, index: int, problem: str, kind: type[InputError] = InputError) -> InputError:
    """An error about ``source.lines[index]``."""
    return kind.at(shown(source.path), source.line + int(index), problem)


def warn_at(path: str, line: int | None, problem: str) -> None:
    warnings.warn(str(InputError.at(shown(path), line, problem)), FastcorefWarning, stacklevel=2)


def report_empty(paths: Sequence[str], is_all: bool, problem: str = "holds no documents") -> None:
    """Files with no documents are passed over, unless they are all that there is."""
    if is_all:
        raise InputError.at(shown(paths[0]), None, problem)
    names = listed(list(map(shown, paths)))
    warnings.warn(f"these files are empty, and are passed over: {names}", FastcorefWarning, stacklevel=3)


def shown(path: str) -> str:
    """A path as it may be printed or stored."""
    return "<stdin>" if path == STDIN else without_secrets(path)


def quoted(value: object) -> str:
    """A piece of the input for a message: short, on one line, and without control characters."""
    text = repr(value[:60] if isinstance(value, str) else value)
    return text if len(text) <= 50 else text[:47] + "..."


def listed(names: Sequence[str]) -> str:
    """For a message: the first few, and a count of the others."""
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def split_path(path: str) -> tuple[str, str, str]:
    """What stands before a file's name, the name, and any URL of the archive that the file is in."""
    own, rest = found.groups() if (found := _OWN_LINK.match(path)) else (path, "")
    name = re.split(r"[/\\]", own)[-1]
    return own.removesuffix(name), name, rest


def file_name(path: str) -> str:
    """Without its folder, and without the suffix of its compression."""
    name = split_path(without_secrets(path))[1]
    return name.rpartition(".")[0] if name.lower().endswith(COMPRESSED) else name


def fallback_name(path: str, line: int = 1) -> str:
    """The name of a document that has none of its own: its file's, and its line unless that is the first."""
    stem = _stem(str(path))  # as a plain string, so that the cache holds no archive open
    return stem if line == 1 else f"{stem}:{line}"


@lru_cache(maxsize=16)  # each record of a file asks
def _stem(path: str) -> str:
    return "stdin" if path == STDIN else PurePosixPath(file_name(path)).stem.encode(errors="replace").decode()


def distinct_ids(paths: Sequence[str]) -> dict[str, str]:
    """A text is named after its file. Where files share a name, each gets its path below the folder that has all."""
    slashed = {path: without_secrets(path).replace(os.sep, "/") for path in paths}
    uses, seen = Counter(map(fallback_name, slashed)), Counter[str]()
    root = os.path.commonprefix(list(slashed.values())).rfind("/") + 1  # noqa: RUF071 (commonpath mangles URLs)
    ids = {}
    for path, name in slashed.items():
        if uses[fallback_name(path)] > 1:
            seen[name] += 1  # URLs may differ in their queries alone
            ids[path] = name[root:] + (f"#{seen[name]}" if seen[name] > 1 else "")
    return ids
