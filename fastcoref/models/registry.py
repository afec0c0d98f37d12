"""Opening a model by name or path, whatever its kind."""

from functools import cache
from importlib import import_module
from pathlib import Path

from fastcoref.core.errors import UsageError
from fastcoref.core.files import PathLike
from fastcoref.models.base import Model, ModelRecord
from fastcoref.models.file import damaged, read_record

SHIPPED = {"default": Path(__file__).parent.parent / "data" / "english.model"}

# kind -> (module, class with `from_record`). Imported on use: the default model must not pay for the others.
_KINDS = {
    "neural": ("fastcoref.models.neural", "NeuralModel"),
    "linear": ("fastcoref.models.classic", "LinearModel"),
}


def from_record(record: ModelRecord) -> Model:
    module, name = _KINDS[record.kind]
    return getattr(import_module(module), name).from_record(record)


def load_model(name_or_path: PathLike) -> Model:
    if isinstance(name_or_path, str) and name_or_path in SHIPPED:
        return _load_shipped(name_or_path)
    record = read_record(name_or_path)
    try:
        return from_record(record)
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError, UsageError) as error:
        raise damaged(name_or_path, f"{type(error).__name__}: {error}") from error


@cache
def _load_shipped(name: str) -> Model:
    return load_model(SHIPPED[name])
