"""Fast coreference resolution on a CPU.

The names in ``__all__`` are the public interface. Every submodule is private and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fastcoref._version import __version__
from fastcoref.errors import FastcorefError, FastcorefWarning

if TYPE_CHECKING:
    from fastcoref.batch import run_batch
    from fastcoref.decode.affinity import affinity_propagation
    from fastcoref.decode.ilp import partition
    from fastcoref.document import Document
    from fastcoref.io import read
    from fastcoref.learn import train
    from fastcoref.resolver import Resolver, load, resolve
    from fastcoref.result import Cluster, Mention, Result
    from fastcoref.rewrite import replace_pronouns
    from fastcoref.scoring import score

__all__ = [
    "Cluster",
    "Document",
    "FastcorefError",
    "FastcorefWarning",
    "Mention",
    "Resolver",
    "Result",
    "__version__",
    "affinity_propagation",
    "load",
    "partition",
    "read",
    "replace_pronouns",
    "resolve",
    "run_batch",
    "score",
    "train",
]

# Names load on first use, so that importing the package costs nothing: not even numpy.
_HOMES = {
    "Cluster": "result",
    "Document": "document",
    "Mention": "result",
    "Resolver": "resolver",
    "Result": "result",
    "affinity_propagation": "decode.affinity",
    "load": "resolver",
    "partition": "decode.ilp",
    "read": "io",
    "replace_pronouns": "rewrite",
    "resolve": "resolver",
    "run_batch": "batch",
    "score": "scoring",
    "train": "learn",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fastcoref' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"fastcoref.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return list(__all__)
