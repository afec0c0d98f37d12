"""Every error that a user can cause. Each message names the place and, where there is one, the remedy."""

from collections.abc import Callable
from functools import wraps
from importlib import import_module
from types import ModuleType
from typing import ParamSpec, TypeVar

from fastcoref.core.urls import without_secrets

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")


class FastcorefError(Exception):
    """Base of all errors that bad input or a bad setting raises."""


class InputError(FastcorefError, ValueError):
    """A file, text or array that cannot be used."""

    @classmethod
    def at(cls, path: object, line: int | None, problem: str) -> "InputError":
        """An error that starts with its place, as compilers write it."""
        place = without_secrets(path)
        return cls(f"{place}: {problem}" if line is None else f"{place}:{line}: {problem}")


class LimitError(InputError):
    """Input past one of the limits in ``fastcoref.core.limits``."""


class OutOfMemoryError(LimitError, MemoryError):
    """Input that is within the limits, but too large for this machine."""


class UsageError(FastcorefError, ValueError):
    """An option, or a mix of options, that has no meaning."""


class ModelError(FastcorefError):
    """A model file that is missing, damaged or from a later version."""


class SolverError(FastcorefError):
    """An ILP solver that was asked for and cannot do the work."""


class MissingDependencyError(FastcorefError, ImportError):
    """An optional package that the request needs."""

    @classmethod
    def of_extra(cls, extra: str, purpose: str, cause: ImportError) -> "MissingDependencyError":
        return cls(f"{purpose} needs the package {cause.name}: run `pip install 'fastcoref-core[{extra}]'`")


class FastcorefWarning(UserWarning):
    """Something that the user should know, though the work goes on."""


def within_memory(remedy: str) -> Callable[[Callable[_Arguments, _Answer]], Callable[_Arguments, _Answer]]:
    """For a public function whose memory grows with its input: running out of it is then one of our errors."""

    def decorate(function: Callable[_Arguments, _Answer]) -> Callable[_Arguments, _Answer]:
        @wraps(function)
        def guarded(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Answer:
            try:
                return function(*arguments, **keywords)
            except MemoryError:
                pass  # its traceback holds what was allocated, so it is dropped first
            raise OutOfMemoryError(f"out of memory; {remedy}, or free some memory")

        return guarded

    return decorate


def require(module: str, purpose: str, package: str | None = None) -> ModuleType:
    """Import an optional dependency, or say how to get it."""
    try:
        return import_module(module)
    except ImportError as error:
        package = package or module.partition(".")[0]
        raise MissingDependencyError(f"{purpose} needs the package {package}: run `pip install {package}`") from error
