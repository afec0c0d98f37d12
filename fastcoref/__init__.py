"""Fast coreference resolution on a CPU.

The names in ``__all__`` are the public interface. Every submodule is private and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fastcoref._version import __version__
from fastcoref.core.errors import (
    FastcorefError,
    FastcorefWarning,
    InputError,
    LimitError,
    MissingDependencyError,
    ModelError,
    UsageError,
)
from fastcoref.stored.old_names import stand_in_for_vanished_modules

if TYPE_CHECKING:
    from fastcoref.analysis.characters import Character, Quotation
    from fastcoref.analysis.chunks import Chunk
    from fastcoref.analysis.entities import Cluster, Mention
    from fastcoref.analysis.replace import pronoun_edits, replace_pronouns
    from fastcoref.analysis.rewrite.editor import Edit
    from fastcoref.batch.driver import run_batch
    from fastcoref.conversation import Conversation, Turn
    from fastcoref.core.document import Document
    from fastcoref.io import read
    from fastcoref.linking.corpus import link_entities
    from fastcoref.linking.table import Entity, EntityTable
    from fastcoref.models.base import SCHEMES
    from fastcoref.resolver import Resolver, load, resolve
    from fastcoref.result import Result
    from fastcoref.scoring.pairing import score
    from fastcoref.solvers.affinity import affinity_propagation
    from fastcoref.solvers.ilp import partition
    from fastcoref.training import train

__all__ = [
    "SCHEMES",
    "Character",
    "Chunk",
    "Cluster",
    "Conversation",
    "Document",
    "Edit",
    "Entity",
    "EntityTable",
    "FastcorefError",
    "FastcorefWarning",
    "InputError",
    "LimitError",
    "Mention",
    "ModelError",
    "Quotation",
    "Resolver",
    "Result",
    "Turn",
    "UsageError",
    "__version__",
    "affinity_propagation",
    "link_entities",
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

stand_in_for_vanished_modules()

# Names load on first use, so that importing the package costs nothing: not even numpy.
_HOMES = {
    "Character": "analysis.characters",
    "Chunk": "analysis.chunks",
    "Cluster": "analysis.entities",
    "Conversation": "conversation",
    "Document": "core.document",
    "Edit": "analysis.rewrite.editor",
    "Entity": "linking.table",
    "EntityTable": "linking.table",
    "Mention": "analysis.entities",
    "Quotation": "analysis.characters",
    "Resolver": "resolver",
    "Result": "result",
    "SCHEMES": "models.base",
    "Turn": "conversation",
    "affinity_propagation": "solvers.affinity",
    "link_entities": "linking.corpus",
    "load": "resolver",
    "partition": "solvers.ilp",
    "pronoun_edits": "analysis.replace",
    "read": "io",
    "replace_pronouns": "analysis.replace",
    "resolve": "resolver",
    "run_batch": "batch.driver",
    "score": "scoring.pairing",
    "train": "training",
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
