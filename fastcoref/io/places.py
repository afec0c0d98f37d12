"""Naming a place in a file, and a document after its file."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from fastcoref.core.document import Source
from fastcoref.core.errors import InputError

STDIN = "-"


def error_at(source: Source, index: int, problem: str, kind: type[InputError] = InputError) -> InputError:
    """An error about ``source.lines[index]``."""
    return kind.at(shown(source.path), source.line + int(index), problem)


def shown(path: str) -> str:
    return "<stdin>" if path == STDIN else path


def quoted(value: object) -> str:
    """A piece of the input for a message: short, on one line, and without control characters."""
    text = repr(value[:60] if isinstance(value, str) else value)
    return text if len(text) <= 50 else text[:47] + "..."


def fallback_name(path: str, line: int = 1) -> str:
    """The name of a document that has none of its own: its file's, and its line unless that is the first."""
    return _stem(path) if line == 1 else f"{_stem(path)}:{line}"


def distinct_ids(paths: Sequence[str]) -> dict[str, str]:
    """A text is named after its file. Where files share a name, each gets its path below the folder that has all."""
    uses = Counter(map(fallback_name, set(paths)))
    slashed = {path: path.replace(os.sep, "/") for path in paths}
    root = os.path.commonprefix(list(slashed.values())).rfind("/") + 1  # noqa: RUF071 (commonpath mangles URLs)
    return {path: slashed[path][root:] for path in paths if uses[fallback_name(path)] > 1}


def _stem(path: str) -> str:
    if path == STDIN:
        return "stdin"
    name = path.replace("\\", "/").removesuffix(".gz").removesuffix(".zst")
    return PurePosixPath(name).stem.encode(errors="replace").decode()
