"""The names in the pickles of releases f4e3cd3 and be46cba, which still resolve once their code has gone."""

import os
import sys
from collections.abc import Collection
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

_ERRORS = """FastcorefError FastcorefWarning InputError LimitError MissingDependencyError ModelError OutOfMemoryError
    SolverError UsageError"""

# Every module that those pickles can name, with what they name in it. Code may go without a change here.
NAMED = {
    # f4e3cd3
    "clustering": "Clustering IrregularMention Mentions",
    "decode.affinity": "AffinityResult affinity_propagation",
    "decode.ilp.solve": "Partition partition",
    "document": "Document Source TextWords",
    "entities": "Cluster Mention MentionTable",
    "errors": _ERRORS,
    "explanation": "Explanation Link",
    "learn": "train",
    "metrics.intervals": "Interval",
    "metrics.scores": "Scores",
    "models.linear.design": "Design",
    "models.linear.model": "LinearModel",
    "rewrite": "pronoun_edits replace_pronouns",
    "rewrite.editor": "Edit",
    "rewrite.passage": "Passage",
    "rewrite.phrases": "Span",
    "spacy_component": "Component",
    # Both
    "batch.driver": "run_batch",
    "batch.progress": "Summary",
    "io": "read",
    "models.base": "ModelRecord Options",
    "resolver": "Resolver _restore load resolve",
    "result": "Result",
    # be46cba
    "analysis.characters": "Character Quotation",
    "analysis.chunks": "Chunk",
    "analysis.entities": "Cluster Mention MentionTable",
    "analysis.explanation": "Explanation Link",
    "analysis.rewrite": "pronoun_edits replace_pronouns",
    "analysis.rewrite.editor": "Edit",
    "analysis.rewrite.passage": "Passage",
    "analysis.rewrite.phrases": "Span",
    "analysis.turns": "Turns",
    "books.cast": "Member",
    "books.story": "Story",
    "core.clustering": "Clustering IrregularMention Mentions Rivals",
    "core.constraints": "Constraints",
    "core.document": "Document GivenTurn Layout Source TextWords",
    "core.errors": _ERRORS,
    "core.facts": "Facts Grade Name",
    "core.known": "Known",
    "core.naming": "Naming",
    "integrations.spacy": "Component",
    "models.classic.design": "Design",
    "models.classic.model": "LinearModel",
    "models.facts": "_evidence",
    "models.turns": "Rule _evidence",
    "scoring.intervals": "Interval",
    "scoring.pairing": "score",
    "scoring.scores": "Scores",
    "solvers.affinity": "AffinityResult affinity_propagation",
    "solvers.ilp.solve": "Partition partition",
    "text.aliases": "Aliases",
    "training": "train",
}

# Where those are now that users hold but the package does not export.
_HOMES = {
    **dict.fromkeys(_ERRORS.split(), "core.errors"),
    "AffinityResult": "solvers.affinity",
    "Component": "integrations.spacy",
    "Explanation": "analysis.explanation",
    "Interval": "scoring.intervals",
    "Link": "analysis.explanation",
    "Partition": "solvers.ilp.solve",
    "Scores": "scoring.scores",
    "Summary": "batch.progress",
    "_restore": "stored.migration",
}

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_live: dict[str, list[str]] = {}


class Bag:
    """In place of a private class: it only takes the attributes. A named tuple becomes a plain one."""

    def __new__(cls, *values: object) -> Any:
        return values or super().__new__(cls)

    def evidence(self) -> None:
        """A link's pickle looks this up on its model."""


def present(name: str) -> Any:
    """The public thing of that name, or else the bag."""
    if name in _HOMES:
        return getattr(import_module(f"fastcoref.{_HOMES[name]}"), name)
    package = sys.modules["fastcoref"]
    return getattr(package, name) if name in package.__all__ else Bag


def _answer(module: str, names: Collection[str], name: str) -> Any:
    if name not in names:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    return present(name)


def _exists(module: str) -> bool:
    path = os.path.join(_PACKAGE, *module.split("."))
    return os.path.exists(f"{path}.py") or os.path.exists(os.path.join(path, "__init__.py"))


def stand_in_for_vanished_modules() -> None:
    """Python looks in ``sys.modules`` again after importing a module's parent, so this is in time for any pickle."""
    stand_in, names = ModuleType("fastcoref.<vanished>"), set[str]()
    vars(stand_in)["__getattr__"] = partial(_answer, stand_in.__name__, names)
    for module, named in NAMED.items():
        if _exists(module):
            _live[f"fastcoref.{module}"] = named.split()
            continue
        names.update(named.split())
        while module and not _exists(module):
            sys.modules[f"fastcoref.{module}"] = stand_in
            module = module.rpartition(".")[0]


def answer_in_live_modules() -> None:
    """Let those that are imported by now answer for the names that they have lost."""
    for module, names in _live.items():
        if module in sys.modules:
            vars(sys.modules[module]).setdefault("__getattr__", partial(_answer, module, names))
