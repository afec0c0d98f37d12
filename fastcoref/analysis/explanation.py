"""Why two mentions are in one cluster: the chain of links between them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fastcoref.analysis.entities import Mention
from fastcoref.core.clustering import NONE
from fastcoref.core.editor import Evidence
from fastcoref.stored import Stored

_SHOWN_LINKS = 6  # a chain through a novel has thousands of links


@dataclass(frozen=True)
class Link(Stored):
    """One decision of the model: ``mention`` refers back to ``antecedent``."""

    mention: Mention
    antecedent: Mention
    _evidence: Evidence | None = field(repr=False, compare=False)

    @property
    def probability(self) -> float | None:
        return self.mention.probability

    @cached_property
    def evidence(self) -> list[str]:
        """In words, what spoke for the link."""
        return self._evidence(self.mention._index) if self._evidence else []

    def __str__(self) -> str:
        probability = "" if self.probability is None else f", probability {self.probability:.2f}"
        heading = f"{_quoted(self.mention)} -> {_quoted(self.antecedent)}{probability}"
        return "\n".join([heading, *(f"  {reason}" for reason in self.evidence)])


@dataclass(frozen=True, repr=False)
class Explanation(Stored):
    """Whether two mentions are linked, and through which links. Print it."""

    first: Mention
    second: Mention
    linked: bool
    links: tuple[Link, ...]

    def __repr__(self) -> str:
        pair = f"{_quoted(self.first)} and {_quoted(self.second)}"
        if not self.linked:
            return f"{pair} are in different clusters."
        if self.first == self.second:
            return f"{pair} are the same mention."
        if not self.links:
            return f"{pair} are in one cluster, which the decoder chose as a whole, not link by link."
        count = len(self.links)
        if count <= _SHOWN_LINKS:
            return "\n".join([f"{pair} are joined by {count} link{'s' * (count > 1)}:", *map(str, self.links)])
        weakest = sorted(self.links, key=lambda link: link.probability or 0)[:_SHOWN_LINKS]
        return "\n".join([f"{pair} are joined by {count:,} links. The weakest:", *map(str, weakest)])


def explain(first: Mention, second: Mention, evidence: Evidence | None) -> Explanation:
    table = first._table
    labels, antecedents = table.clustering.labels, table.clustering.antecedents
    linked = bool(labels[first._index] == labels[second._index])
    if not linked or antecedents is None:
        return Explanation(first, second, linked, ())
    # Antecedents come earlier, so stepping back from the later end makes the two ends meet, if they ever do.
    earlier, later = sorted((first._index, second._index))
    steps = []
    while earlier != later and antecedents[later] != NONE:
        steps.append(later)
        earlier, later = sorted((earlier, int(antecedents[later])))
    path = np.array(steps[::-1] if earlier == later else [], dtype=np.intp)
    ends = zip(table.mentions(path), table.mentions(antecedents[path]), strict=True)
    return Explanation(
        first, second, linked, tuple(Link(mention, antecedent, evidence) for mention, antecedent in ends)
    )


def _quoted(mention: Mention) -> str:
    return f"{mention.text!r} at {mention.start}"
