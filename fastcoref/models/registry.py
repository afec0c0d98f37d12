"""Opening a model by name or path, whatever its kind."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from fastcoref.core.clustering import Clustering
from fastcoref.core.dialogue import Dialogue
from fastcoref.core.document import Document
from fastcoref.core.errors import ModelError, UsageError
from fastcoref.core.files import PathLike
from fastcoref.models.base import FromLaterRelease, Model, ModelRecord, known
from fastcoref.models.file import damaged, read_record
from fastcoref.text.lexicon import Lexicon

DATA = Path(__file__).parent.parent / "data"
VECTORS = DATA / "english.vectors"  # every shipped model reads these, so new weights are a small file
NAMING = DATA / "english.naming"  # and these, for the risk of a name and the members of a plural

# Each name that follows the newest weights, with the lasting name of those.
SHIPPED = {"default": "english-4", "accurate": "accurate-3", "multilingual": "multilingual-1"}
# What was stored with earlier weights carries on with the newest of their line.
_RETIRED = {"english-1": "default", "english-2": "default", "english-3": "default"}
_RETIRED |= {"accurate-1": "accurate", "accurate-2": "accurate"}
# Batch folders of versions 1 and 2 know a shipped model by its digest.
_RELEASED_DIGESTS = {
    "32e89bcf894ca288ece23ae714a821cc848bb6f0510cb09fccc5219f573fabc7": "english-1",
    "5994638b1c5d07cffb36fd59104f42dddc8cc61a2705b2f52655a97a727e40ba": "english-2",
    "49079e5bc0b602a6794b4dd5f61e9d9026ffd5df1e8a7634556925777ce66975": "english-3",
    "dd3bf8c3be4155431e15e0c7d1595270fcee040a3a5eecee47110bc12645386e": "accurate-1",
    "df4579d496c50f9a2bb48e6d6ac3a55cb70aa02c9e5c41279bed72ebb91a4d55": "accurate-2",
}

# kind -> (module, class with `from_record`). Imported on use: the default model must not pay for the others.
_KINDS = {
    "neural": ("fastcoref.models.neural", "NeuralModel"),
    "linear": ("fastcoref.models.classic", "LinearModel"),
}


def lasting_name(name_or_path: PathLike) -> str | None:
    """That of a shipped model; None for a path."""
    if not isinstance(name_or_path, str):
        return None
    return name_or_path if name_or_path in SHIPPED.values() else SHIPPED.get(name_or_path)


def lasting_name_of(stored: str) -> str:
    """For the digest of a shipped model. Anything else stays as it is."""
    return _RELEASED_DIGESTS.get(stored, stored)


def successor(stored: str) -> str:
    """What carries on from a model that something stored names. All but a shipped model's stay as they are."""
    name = lasting_name_of(stored)
    return SHIPPED[_RETIRED[name]] if name in _RETIRED else name


def line_of(stored: str) -> str:
    """For a shipped model, the name that follows its newest weights. Anything else stays as it is."""
    return next((line for line, lasting in SHIPPED.items() if lasting == successor(stored)), stored)


def shipped_path(lasting: str) -> Path:
    return DATA / f"{lasting}.model"


def from_record(record: ModelRecord) -> Model:
    module, name = known(_KINDS, record.kind, "kind of model")
    return getattr(import_module(module), name).from_record(record)


def load_model(name_or_path: PathLike) -> Model:
    if lasting := lasting_name(name_or_path):
        return _load_shipped(lasting)
    if isinstance(name_or_path, str) and name_or_path in _RETIRED:
        raise ModelError(
            f"{name_or_path} is no longer shipped; give {_RETIRED[name_or_path]!r}, which also carries on its batch "
            "runs. To keep the old weights, `save` them with the earlier release and give that file"
        )
    return _checked(read_record(name_or_path), name_or_path)


@cache
def shipped_vectors() -> ModelRecord:
    return read_record(VECTORS)


@cache
def shared_weights() -> Mapping[str, Any]:
    return read_record(NAMING).arrays


@cache
def shipped_record(lasting: str) -> ModelRecord:
    return read_record(shipped_path(lasting))


def with_vectors(record: ModelRecord) -> ModelRecord:
    return replace(record, arrays=shipped_vectors().arrays | record.arrays)


def calibration_of(clustering: Clustering, part: str) -> Any:
    """That of its model, or else of ``default``, as for a classic model."""
    return getattr(clustering.calibration, part, None) or shipped_record(SHIPPED["default"]).settings[part]


@cache
def _load_shipped(lasting: str) -> Model:
    return _checked(with_vectors(shipped_record(lasting)), lasting)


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


def described(document: Document, clustering: Clustering) -> tuple[Clustering, Dialogue | None]:
    """Any clustering with the heads, tags and attributes that ``default`` gives its mentions; and who speaks."""
    model: Any = load_model("default")
    return model.described(document.by_speaker(), clustering)


def default_lexicon() -> Lexicon:
    model: Any = load_model("default")
    return model.tagger.lexicon
