"""The surest chain of links from each mention of an entity to any of some others."""

import heapq
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

Link = tuple[int, int, float]  # two mentions, numbered within their entity, and the probability that they corefer


class Chain(NamedTuple):
    doubt: float  # minus the logarithm of the product of its links' probabilities
    length: int
    weakest: float  # the least of those probabilities
    first: float  # and that of the link at the mention's own end
    goal: int  # the mention that it leads to


class Chains:
    def __init__(self, count: int, links: Iterable[Link]) -> None:
        self._neighbours: list[list[tuple[int, float]]] = [[] for _ in range(count)]
        for one, other, probability in links:
            self._neighbours[one].append((other, probability))
            self._neighbours[other].append((one, probability))

    def to(self, goals: Sequence[int]) -> dict[int, Chain]:
        """By mention, for those that have one. Dijkstra's algorithm, from all the goals at once."""
        found: dict[int, Chain] = {}
        queue = [(Chain(0.0, 0, 1.0, 1.0, goal), goal) for goal in sorted(goals)]
        while queue:
            chain, mention = heapq.heappop(queue)
            if found.setdefault(mention, chain) is not chain:
                continue
            for other, probability in self._neighbours[mention]:
                if other not in found:
                    doubt = chain.doubt - math.log(max(probability, 1e-6))
                    longer = Chain(doubt, chain.length + 1, min(chain.weakest, probability), probability, chain.goal)
                    heapq.heappush(queue, (longer, other))
        return found
