"""What resolving returns: a document's clusters, and the mentions in them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from fastcoref.clustering import Clustering
from fastcoref.document import Document


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    text: str


class Cluster(tuple[Mention, ...]):
    pass


class Result:
    """The clusters of one document."""

    def __init__(
        self,
        document: Document,
        clustering: Clustering,
        *,
        singletons: bool | None = None,
        evidence: Callable[[int], list[str]] | None = None,
    ) -> None:
        self.document = document
        self._clustering = clustering  # singletons included
        self._singletons = singletons
        self._evidence = evidence

    @property
    def notes(self) -> tuple[str, ...]:
        return self._clustering.notes

    @cached_property
    def clusters(self) -> list[Cluster]:
        document, spans = self.document.with_text(), self._clustering.mentions
        starts, ends = document.offsets[spans.starts, 0].tolist(), document.offsets[spans.ends - 1, 1].tolist()
        return [
            Cluster(Mention(starts[i], ends[i], document.text[starts[i] : ends[i]]) for i in members)
            for members in self._clustering.clusters()
            if self._singletons or len(members) > 1
        ]
