"""Fast coreference resolution on a CPU.

The names in ``__all__`` are the public interface. Every submodule is private and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fastcoref._version import __version__
from fastcoref.errors import (
    FastcorefError,
    FastcorefWarning,
    InputError,
    LimitError,
    MissingDependencyError,
    ModelError,
    UsageError,
)

if TYPE_CHECKING:
    from fastcoref.batch import run_batch
    from fastcoref.decode.affinity import affinity_propagation
    from fastcoref.decode.ilp import partition
    from fastcoref.document import Document
    from fastcoref.entities import Cluster, Mention
    from fastcoref.io import read
    from fastcoref.learn import train
    from fastcoref.resolver import Resolver, load, resolve
    from fastcoref.result import Result
    from fastcoref.rewrite import Edit, pronoun_edits, replace_pronouns
    from fastcoref.scoring import score

__all__ = [
    "Cluster",
    "Document",
    "Edit",
    "FastcorefError",
    "FastcorefWarning",
    "InputError",
    "LimitError",
    "Mention",
    "ModelError",
    "Resolver",
    "Result",
    "UsageError",
    "__version__",
    "affinity_propagation",
    "load",
    "partition",
    "pronoun_edits",
    "read",
    "replace_pronouns",
    "resolve",
    "run_batch",
    "score",
    "train",
]

# Names load on first use, so that importing the package costs nothing: not even numpy.
_HOMES = {
    "Cluster": "entities",
    "Document": "document",
    "Edit": "rewrite",
    "Mention": "entities",
    "Resolver": "resolver",
    "Result": "result",
    "affinity_propagation": "decode.affinity",
    "load": "resolver",
    "partition": "decode.ilp",
    "pronoun_edits": "rewrite",
    "read": "io",
    "replace_pronouns": "rewrite",
    "resolve": "resolver",
    "run_batch": "batch",
    "score": "scoring",
    "train": "learn",
}

_FCOREF_NAMES = ("FCoref", "LingMessCoref", "CorefTrainer", "TrainingArgs")
_NOT_FCOREF = """{name} belongs to F-coref, an unrelated project that PyPI knows as fastcoref. This is fastcoref-core.
Both are imported as `fastcoref`, so they cannot share an environment. The equivalent calls here:
    FCoref(), LingMessCoref()        resolver = fastcoref.load()
    model.predict(texts=texts)       results = list(resolver.pipe(texts))
    pred.get_clusters()              [[m.text for m in cluster] for cluster in result.clusters]
The full table is in docs/guide.md, under "Coming from F-coref"."""


def __getattr__(name: str) -> Any:
    if name in _FCOREF_NAMES:  # an ImportError: `from ... import` would replace an AttributeError's message
        raise MissingDependencyError(_NOT_FCOREF.format(name=name))
    if name not in _HOMES:
        raise AttributeError(f"module 'fastcoref' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"fastcoref.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return list(__all__)
