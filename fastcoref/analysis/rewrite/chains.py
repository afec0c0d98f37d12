"""The surest chain of links from each mention of an entity to any of some others."""

import heapq
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from fastcoref.core.clustering import Clustering

_LEAST = 1e-6  # probability

Link = tuple[int, int, float]  # two mentions, numbered within their entity, and the probability that they corefer


class Chain(NamedTuple):
    cost: float  # minus the logarithm of the product of its links' probabilities
    length: int
    weakest: float  # the least of those probabilities
    first: float  # and that of the link at the mention's own end
    goal: int  # the mention that it leads to
    step: int  # the next mention on the way there


class Chains:
    def __init__(self, mentions: int, links: Iterable[Link]) -> None:
        self._neighbours: list[list[tuple[int, float]]] = [[] for _ in range(mentions)]
        for one, other, probability in links:
            self._neighbours[one].append((other, probability))
            self._neighbours[other].append((one, probability))

    def to(self, goals: Sequence[int]) -> dict[int, Chain]:
        """By mention, for those that have one; each comes after its ``step``. Dijkstra's algorithm, from all goals."""
        found: dict[int, Chain] = {}
        queue = [(0.0, 0, 1.0, 1.0, goal, goal, goal) for goal in sorted(goals)]
        while queue:
            cost, length, weakest, first, goal, step, mention = heapq.heappop(queue)
            if mention in found:
                continue
            found[mention] = Chain(cost, length, weakest, first, goal, step)
            for other, link in self._neighbours[mention]:
                if other not in found:
                    longer, least = cost - math.log(link if link > _LEAST else _LEAST), min(link, weakest)
                    heapq.heappush(queue, (longer, length + 1, least, link, goal, mention, other))
        return found


def links_among(clustering: Clustering, members: Sequence[int]) -> Iterator[Link]:
    """Those of one entity. Where a decoder names no links or gives no probabilities, all is sure."""
    antecedents, probabilities, rows = clustering.antecedents, clustering.probabilities, dict(zip(members, count()))
    for row, member in enumerate(members[1:], 1):
        if antecedents is None or probabilities is None:
            yield row, row - 1, 1.0
        elif (antecedent := antecedents.item(member)) in rows and not math.isnan(probabilities.item(member)):
            yield row, rows[antecedent], probabilities.item(member)
        else:
            yield row, row - 1, 0.0
