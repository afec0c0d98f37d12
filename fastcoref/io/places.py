"""Naming a place in a file."""

from pathlib import PurePosixPath

from fastcoref.document import Source
from fastcoref.errors import InputError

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


def _stem(path: str) -> str:
    if path == STDIN:
        return "stdin"
    name = path.replace("\\", "/").removesuffix(".gz").removesuffix(".zst")
    return PurePosixPath(name).stem.encode(errors="replace").decode()
