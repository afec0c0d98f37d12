"""What a resolver needs of a model."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from fastcoref.core.clustering import Clustering, Mentions
from fastcoref.core.document import Document
from fastcoref.core.editor import Evidence, Revision
from fastcoref.text.aliases import Aliases

T = TypeVar("T")
Question = tuple[Document, Mentions | None]  # the arguments of ``Model.cluster``

SCHEMES = ("gum", "ontonotes")  # of annotation: what counts as a mention, and as a link


class FromLaterRelease(Exception):
    """A model names a part that this release lacks. ``registry.load_model`` turns it into the user's error."""


def known(table: Mapping[str, T], name: str, what: str) -> T:
    """The row that a stored model names."""
    if not isinstance(name, str):
        raise TypeError(f"{name!r} is not a name")
    if name not in table:
        raise FromLaterRelease(f"the {what} {name!r}")
    return table[name]


@dataclass(frozen=True)
class Options:
    """The choices that a user makes at resolving time."""

    mentions: str = "detect"  # or "gold": the document's own
    decoder: str | None = None  # None: the one that the model was trained for
    solver: str = "auto"
    singletons: bool | None = None  # None: in annotated output only
    link_bias: float = 0.0  # added to every link's score: above 0 for recall, below for precision
    time_limit: float = 10.0  # seconds of ILP solving a document
    agreement: bool = False  # forbid links that disagree in number or gender (ilp, affinity)
    scheme: str | None = None  # one of SCHEMES; None: that of the model's training corpus
    device: str = "cpu"  # or "cuda", "cuda:1", ...
    aliases: Aliases | None = None


@dataclass(frozen=True)
class ModelRecord:
    """A model as plain data: all that a model file holds."""

    kind: str  # which class reads it
    settings: dict[str, Any]  # JSON
    arrays: dict[str, NDArray[np.generic]]


class Model(Protocol):
    """Immutable once built, so threads can share one."""

    system: str

    def check(self, options: Options) -> None:
        """Raise UsageError, with the reason, if the options have no meaning for this model."""

    def tokenise(self, document: Document) -> Document:
        """Give a raw document its words, offsets and sentences."""

    def cluster(self, document: Document, mentions: Mentions | None, options: Options) -> Clustering:
        """Partition the mentions of a tokenised document, singletons included. None: detect them.

        The spans of ``document.facts`` are detected too. Its links hold in the end whether or not the model heeds them.
        """

    def evidence(self, document: Document, mentions: Mentions | None, options: Options, mention: int) -> list[str]:
        """In words, what spoke for the link that ``cluster`` made from this mention to its antecedent."""

    def describe(self) -> dict[str, Any]:
        """Facts for ``fastcoref info``."""

    def to_record(self) -> ModelRecord: ...


class Answer(NamedTuple):
    clustering: Clustering
    evidence: Evidence
    revisions: Sequence[Revision] = ()  # the model's own stages after ranking


class Answering(ABC):
    """A model that gains from seeing several documents at once, or from keeping its evidence as it goes."""

    @abstractmethod
    def answers(self, questions: Sequence[Question], options: Options) -> Iterator[Answer]:
        """For each in turn, what ``cluster`` and ``evidence`` give. An error is raised in its own document's turn."""


def as_one_stage(steps: Iterable[T]) -> Iterator[T]:
    """The same, but all are worked out before the first is given; an error still comes in its turn.

    Short texts are faster if all go through one stage before the next, whose code and weights evict its own.
    """
    done: deque[T] = deque()
    try:
        done.extend(steps)
    except Exception:
        yield from done
        raise
    while done:
        yield done.popleft()


def answers(model: Model, questions: Sequence[Question], options: Options) -> Iterator[Answer]:
    if isinstance(model, Answering):
        return model.answers(questions, options)
    return (Answer(model.cluster(*each, options), partial(model.evidence, *each, options)) for each in questions)
