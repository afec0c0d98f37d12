"""Opening a model by name or path, whatever its kind."""

from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path

from fastcoref.core.errors import ModelError, UsageError
from fastcoref.core.files import PathLike
from fastcoref.models.base import FromLaterRelease, Model, ModelRecord, known
from fastcoref.models.file import damaged, read_record

DATA = Path(__file__).parent.parent / "data"
VECTORS = DATA / "english.vectors"  # every shipped model reads these, so new weights are a small file

# Each name that follows the newest weights, with the lasting names of its versions, oldest first.
# Released weights never change and never leave: batch folders, pickles and classic models rely on them.
VERSIONS = {"default": ("english-1", "english-2", "english-3"), "accurate": ("accurate-1", "accurate-2")}
FIRST_MODEL = "english-1"  # what "default" means in a pickle, and the detector of a classic model that stores none

# kind -> (module, class with `from_record`). Imported on use: the default model must not pay for the others.
_KINDS = {
    "neural": ("fastcoref.models.neural", "NeuralModel"),
    "linear": ("fastcoref.models.classic", "LinearModel"),
}


def lasting_name(name_or_path: PathLike) -> str | None:
    """That of a shipped model; None for a path."""
    if isinstance(name_or_path, str):
        for name, versions in VERSIONS.items():
            if name_or_path in (name, *versions):
                return versions[-1] if name_or_path == name else name_or_path
    return None


def shipped_path(lasting: str) -> Path:
    return DATA / f"{lasting}.model"


def from_record(record: ModelRecord) -> Model:
    module, name = known(_KINDS, record.kind, "kind of model")
    return getattr(import_module(module), name).from_record(record)


def load_model(name_or_path: PathLike) -> Model:
    if lasting := lasting_name(name_or_path):
        return _load_shipped(lasting)
    return _checked(read_record(name_or_path), name_or_path)


@cache
def shipped_vectors() -> ModelRecord:
    return read_record(VECTORS)


def with_vectors(record: ModelRecord) -> ModelRecord:
    return replace(record, arrays=record.arrays | shipped_vectors().arrays)


@cache
def _load_shipped(lasting: str) -> Model:
    return _checked(with_vectors(read_record(shipped_path(lasting))), lasting)


def _checked(record: ModelRecord, path: PathLike) -> Model:
    import_module("fastcoref._ext.cpu")  # which refuses a wrong FASTCOREF_SIMD: no fault of the file's
    try:
        return from_record(record)
    except FromLaterRelease as error:
        raise ModelError(
            f"{path}: a later release wrote this model, which uses {error}; upgrade fastcoref-core"
        ) from None
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError, UsageError) as error:
        raise damaged(path, f"{type(error).__name__}: {error}") from error
