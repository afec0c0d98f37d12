"""Joins new clusters with each other and with the entities so far: candidates, their scores, and then a partition.

Each profile meets a bounded number of others, however common a name is.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from operator import attrgetter
from typing import Protocol

import numpy as np

from fastcoref.core.clustering import int_array
from fastcoref.linking.blocking import Keys, keys_of
from fastcoref.linking.profile import Profile
from fastcoref.linking.scoring import Comparison
from fastcoref.solvers.ilp.solve import searched

CANDIDATES = 8  # under one key: the largest of the new profiles, and as many of the table's
_WINDOW = 5  # clusters of one name that are compared with each other at a time
_LARGEST_FAMILY = 24
_UNRELATED = -2.0  # the least log-odds of two that are in a family only by way of a third
_SURE = 30.0  # log-odds that stand for infinity

Pair = tuple[int, int]


class Known(Protocol):
    def filed_under(self, key: int) -> list[Profile]:
        """The largest entities there. The same entity is always the same object."""


class Linker:
    """For one round of clusters. Afterwards ``changed`` has each profile that holds any of them, with its keys."""

    def __init__(self, known: Known, clusters: list[Profile]) -> None:
        self._known, self._into = known, dict[Profile, Profile]()
        self.changed = dict(zip(clusters, keys_of(clusters), strict=True))
        self._gather_namesakes()
        self._join(attrgetter("same"))
        # An entity looks further only when it is new, or has doubled.
        self._join(attrgetter("alike"), _has_grown)
        self._join(attrgetter("short"), _has_grown, are_rivals=True)

    def _gather_namesakes(self) -> None:
        """In windows, again and again, until those of one name are few or will not join."""
        groups = defaultdict(list)
        for profile, keys in self.changed.items():
            groups[keys.same[0]].append(profile)
        left = [group for group in groups.values() if len(group) > 1]
        while left:
            profiles, pairs = list[Profile](), list[Pair]()
            for group in left:
                for start in range(0, len(group), _WINDOW):
                    window = group[start : start + _WINDOW]
                    pairs.extend(combinations(range(len(profiles), len(profiles) + len(window)), 2))
                    profiles += window
            self._partition(profiles, pairs)
            remaining = ((group, [each for each in group if each not in self._into]) for group in left)
            left = [now for before, now in remaining if len(before) > _WINDOW and 1 < len(now) < 0.8 * len(before)]
        self._renew_keys()

    def _join(
        self, sought: Callable[[Keys], list[int]], may_ask: Callable[[Profile], bool] = bool, are_rivals: bool = False
    ) -> None:
        filed = defaultdict(list)
        for profile in sorted(self.changed, key=attrgetter("size"), reverse=True):
            for key in self.changed[profile].filed:
                filed[key].append(profile)
        numbers, pairs = dict[Profile, int](), dict[Pair, None]()
        for profile, keys in self.changed.items():
            for key in sought(keys) if may_ask(profile) else ():
                for other in (*filed.get(key, ())[: CANDIDATES + 1], *map(self._now, self._known.filed_under(key))):
                    if other is not profile:
                        one, two = numbers.setdefault(profile, len(numbers)), numbers.setdefault(other, len(numbers))
                        pairs[(one, two) if one < two else (two, one)] = None
        self._partition(list(numbers), list(pairs), are_rivals)
        self._renew_keys()

    def _now(self, profile: Profile) -> Profile:
        while profile in self._into:
            profile = self._into[profile]
        return profile

    def _renew_keys(self) -> None:
        stale = [profile for profile, keys in self.changed.items() if keys is _STALE]
        self.changed.update(zip(stale, keys_of(stale), strict=True))

    def _partition(self, profiles: Sequence[Profile], pairs: list[Pair], are_rivals: bool = False) -> None:
        if not pairs:
            return
        comparison = Comparison(profiles)
        odds = dict(zip(pairs, comparison.log_odds(int_array(pairs), are_rivals).tolist(), strict=True))
        families = list(_families(odds))
        if missing := [pair for family in families for pair in combinations(family, 2) if pair not in odds]:
            more = comparison.log_odds(int_array(missing))
            odds.update(
                zip(missing, np.where(np.isinf(more), more, np.maximum(more, _UNRELATED)).tolist(), strict=True)
            )
        for family in families:
            for group in _parts(family, odds, profiles):
                # The oldest id lives on.
                first, *others = sorted(group, key=lambda row: (profiles[row].entity or math.inf, -profiles[row].size))
                for row in others:
                    best = max(odds[min(row, other), max(row, other)] for other in group if other != row)
                    self._merge(profiles[first], profiles[row], 1 / (1 + math.exp(-max(best, -_SURE))))

    def _merge(self, target: Profile, source: Profile, probability: float) -> None:
        keys = self.changed.pop(source, None)
        name, names = target.name, len(target.names)
        target.take(source, probability)
        self._into[source] = target
        is_same = keys and target in self.changed and (name, names) == (target.name, len(target.names))
        self.changed[target] = self.changed[target] if is_same and not source.given else _STALE


_STALE = Keys([], [], [], [])


def _has_grown(profile: Profile) -> bool:
    before = profile.size - len(profile.clusters)
    return bool(profile.absorbed) or profile.size.bit_length() > before.bit_length()


def _families(odds: dict[Pair, float]) -> Iterator[list[int]]:
    """The sets that positive log-odds connect, surest first and up to a size."""
    family_of: dict[int, list[int]] = {}
    for one, other in sorted((pair for pair, value in odds.items() if value > 0), key=odds.__getitem__, reverse=True):
        family, more = family_of.setdefault(one, [one]), family_of.setdefault(other, [other])
        if family is not more and len(family) + len(more) <= _LARGEST_FAMILY:
            family += more
            family_of.update(dict.fromkeys(more, family))
    return (sorted(family) for row, family in family_of.items() if family[0] == row and len(family) > 1)


def _parts(family: list[int], odds: dict[Pair, float], profiles: Sequence[Profile]) -> list[list[int]]:
    values = [odds[pair] for pair in combinations(family, 2)]
    if min(values) > 0:
        return [family]
    sizes, weights = np.array([profiles[row].size for row in family]), np.zeros((len(family), len(family)))
    weights[np.triu_indices(len(family), 1)] = np.minimum(values, _SURE * len(family) ** 2)
    weights *= 1 + np.log(np.minimum.outer(sizes, sizes))  # a mistake costs more between large entities
    groups = defaultdict(list)
    for row, label in zip(family, searched(weights).tolist(), strict=True):
        groups[label].append(row)
    return [group for group in groups.values() if len(group) > 1]
