"""The surest chain of links from each mention of an entity to any of some others."""

import heapq
import math
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from fastcoref.core.clustering import Clustering

_LEAST = 1e-6  # probability

Link = tuple[int, int, float]  # two mentions, numbered within their entity, and the probability that they corefer


class Chain(NamedTuple):
    doubt: float  # minus the logarithm of the product of its links' probabilities
    length: int
    weakest: float  # the least of those probabilities
    first: float  # and that of the link at the mention's own end
    goal: int  # the mention that it leads to


class Chains:
    def __init__(self, mentions: int, links: Iterable[Link]) -> None:
        self._neighbours: list[list[tuple[int, float]]] = [[] for _ in range(mentions)]
        for one, other, probability in links:
            self._neighbours[one].append((other, probability))
            self._neighbours[other].append((one, probability))

    def to(self, goals: Sequence[int]) -> dict[int, Chain]:
        """By mention, for those that have one. Dijkstra's algorithm, from all the goals at once."""
        found: dict[int, Chain] = {}
        queue = [(0.0, 0, 1.0, 1.0, goal, goal) for goal in sorted(goals)]
        while queue:
            doubt, length, weakest, first, goal, mention = heapq.heappop(queue)
            if mention in found:
                continue
            found[mention] = Chain(doubt, length, weakest, first, goal)
            for other, link in self._neighbours[mention]:
                if other not in found:
                    longer = doubt - math.log(link if link > _LEAST else _LEAST)
                    heapq.heappush(queue, (longer, length + 1, link if link < weakest else weakest, link, goal, other))
        return found


class Links:
    """A clustering's, by entity. Where a decoder names no links or gives no probabilities, all is sure."""

    def __init__(self, clustering: Clustering) -> None:
        self._clustering = clustering
        self._order = clustering.labels.argsort(kind="stable").tolist()
        self._ends = [0, *np.bincount(clustering.labels).cumsum().tolist()]

    def of(self, entity: int) -> tuple[list[int], Chains]:
        """The entity's mentions, and the chains among them."""
        members = self._order[self._ends[entity] : self._ends[entity + 1]]
        antecedents, probabilities = self._clustering.antecedents, self._clustering.probabilities
        if antecedents is None or probabilities is None:
            return members, Chains(len(members), [(row, row - 1, 1.0) for row in range(1, len(members))])
        rows, links = dict(zip(members, count())), []
        for row, member in enumerate(members):
            antecedent, probability = antecedents.item(member), probabilities.item(member)
            if antecedent in rows and not math.isnan(probability):
                links.append((row, rows[antecedent], probability))
            elif row:
                links.append((row, row - 1, 0.0))
        return members, Chains(len(members), links)
