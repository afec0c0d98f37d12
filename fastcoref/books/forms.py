"""Correlation clustering of the forms in which a text names its people."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations, product

import numpy as np

from fastcoref.books.likeness import BARRED, Parts, compare, keys_of, take_apart
from fastcoref.books.names import Form
from fastcoref.books.usage import Usage
from fastcoref.solvers.ilp import partition

Group = list[int]  # forms of one person, commonest first

# These keep a directory of Smiths linear: the forms that are compared under one key, and clustered together.
_NAMESAKES, _LARGEST_FAMILY = 40, 40
_SECONDS = 2.0  # for one family. Those of novels take a millisecond
_HABIT = 5  # times that a form must stand, to be no slip


class Forms:
    """The forms that name people, and the evidence on each pair."""

    def __init__(self, table: list[Form], usage: Usage) -> None:
        self.table, self.usage = table, usage
        self.counts: list[int] = usage.counts.tolist()
        self.numbers: list[int] = sorted(np.flatnonzero(usage.is_person).tolist(), key=lambda form: -self.counts[form])
        genders, counts = (column[self.numbers].tolist() for column in (usage.genders, usage.counts))
        parts = take_apart([table[form] for form in self.numbers], genders, counts)
        self.parts: dict[int, Parts] = dict(zip(self.numbers, parts, strict=True))
        self._apart, self.answered = usage.apart(), usage.answered()
        by_key = defaultdict(list)
        self._bearers: defaultdict[str, set[int]] = defaultdict(set)
        for form in self.numbers:
            self._bearers[self.parts[form].surname].add(form)
            for key in keys_of(self.parts[form]):
                by_key[key].append(form)
        self.likes: defaultdict[int, dict[int, float]] = defaultdict(dict)
        for one, other in sorted({pair for group in by_key.values() for pair in combinations(group[:_NAMESAKES], 2)}):
            if (score := compare(self.parts[one], self.parts[other])) > 0:
                self.likes[one][other] = self.likes[other][one] = score

    def apart(self, ones: Group, others: Group) -> int:
        return sum(self._apart.get((min(pair), max(pair)), 0) for pair in product(ones, others))

    def count(self, group: Group) -> int:
        return sum(self.counts[form] for form in group)

    def differ_in_gender(self, forms: Group) -> bool:
        return len({self.parts[form].gender for form in forms} - {0}) > 1

    def cluster(self) -> list[Group]:
        """In two rounds: forms with a given name among themselves, as are those without; and then the groups.

        In one round, "Fred Vincy" and "Mr. Fred Vincy" would be two reasons to take "Mr. Vincy" for Fred.
        """
        groups = self._round([[form] for form in self.numbers], lambda form: bool(self.parts[form].given))
        return self._round(groups, lambda _: True)

    def _round(self, groups: list[Group], side: Callable[[int], bool]) -> list[Group]:
        found: list[Group] = []
        for family in self._families(groups, side):
            if len(family) == 1:
                found += family
                continue
            weights = np.zeros((len(family), len(family)))
            for (row, ones), (column, others) in combinations(enumerate(family), 2):
                weights[row, column] = self.weight(ones, others)
            labels = partition(weights, "highs", _SECONDS).labels.tolist() if weights.min() < 0 else [0] * len(family)
            joined: defaultdict[int, Group] = defaultdict(list)
            for group, label in zip(family, labels, strict=True):
                joined[label] += group
            found += (sorted(group, key=lambda form: -self.counts[form]) for group in joined.values())
        return found

    def _families(self, groups: list[Group], side: Callable[[int], bool]) -> Iterator[list[Group]]:
        """The sets of groups that likeness connects."""
        place = {form: number for number, group in enumerate(groups) for form in group}
        seen = set()
        for first in range(len(groups)):
            if first not in seen:
                seen.add(first)
                family = [first]
                for number in family:
                    like = (other for form in groups[number] for other in self.likes[form] if side(form) == side(other))
                    new = [each for each in dict.fromkeys(map(place.__getitem__, like)) if each not in seen]
                    seen.update(new := new[: _LARGEST_FAMILY - len(family)])
                    family += new
                yield [groups[number] for number in family]

    def weight(self, ones: Group, others: Group) -> float:
        """For one person rather than two. Likeness counts for more between common names, and so do the text's signs."""
        scores = {
            (a, b): self.likes[a].get(b) or compare(self.parts[a], self.parts[b]) for a, b in product(ones, others)
        }
        best, worst = max(scores.values()), min(scores.values())
        if worst == BARRED:
            return BARRED
        if any(self._are_two_habits(*pair, score) for pair, score in scores.items()):
            best = -2.0
        elif best > 0:
            best *= min(self._claim(ones, others), self._claim(others, ones)) * self._nearness(ones, others)
            best *= (0.6 if worst < 0 else 1) * self._by_family(ones, others) * self._by_family(others, ones)
        else:
            best = worst
        rarer, commoner = sorted(map(self.count, (ones, others)))
        # Some of the signs of two people are slips, and the more so the more often both are named.
        apart = max(self.apart(ones, others) - 1 - 0.01 * rarer, 0)
        answers = sum(self.answered.get(pair, 0) + self.answered.get(pair[::-1], 0) for pair in scores)
        return best * (2 + math.log2(rarer) + math.log2(commoner) / 2) + min(answers, 10) / 2 - 2 * apart - 0.01

    def _are_two_habits(self, one: int, other: int, score: float) -> bool:
        """A text that says both "Mr. Tilney" and "General Tilney" all along means two men. But a boy grows up."""
        first, second = self.parts[one], self.parts[other]
        is_one_family = first.surname == second.surname != "" and first.titles | second.titles != {"mr", "master"}
        return (
            is_one_family
            and (score < 0 or first.titles | second.titles == {"miss", "aunt"})
            and min(self.counts[one], self.counts[other]) >= _HABIT
        )

    def _claim(self, full: Group, short: Group) -> float:
        """How far someone with a given name has a right to a title and a surname alone.

        "Miss Bennet" is the eldest, and a younger sister is known by being "Miss Elizabeth". Whoever is
        "Mr. John Knightley" again and again is so because another is "Mr. Knightley".
        """
        if any(self.parts[form].given or self.parts[form].husband for form in short):
            return 1.0
        titles = frozenset().union(*(self.parts[form].titles for form in short)) & {"mr", "mrs", "miss"}
        marked = [
            form
            for form in full
            if self.parts[form].titles & titles and (self.parts[form].given or self.parts[form].husband)
        ]
        in_full = self.count([form for form in marked if self.parts[form].surname])
        if in_full >= 2 * _HABIT and self.count([form for form in short if self.parts[form].titles]) > 2.5 * self.count(
            full
        ):
            return -0.5
        return 1 - 0.3 * self.count(marked) / (self.count(marked) + _HABIT)

    def _by_family(self, full: Group, short: Group) -> float:
        """A surname that one person bears is surely theirs. In a family, the narrator keeps to one name for each."""
        surname = self.parts[short[0]].surname
        if (
            not surname
            or any(self.parts[form].given for form in short)
            or not any(self.parts[form].given for form in full)
        ):
            return 1.0
        if self._bearers[surname] <= {*full, *short}:
            return 2.0
        by_given = [form for form in full if not self.parts[form].surname]
        by_title = [form for form in short if self.parts[form].titles - {"miss"}]
        return 0.5 if min(self.usage.told[by_given].sum(), self.usage.told[by_title].sum()) >= 4 * _HABIT else 1.0

    def _nearness(self, ones: Group, others: Group) -> float:
        """A nickname far from the name may be someone else's."""
        if any(set(self.table[a].words) & set(self.table[b].words) for a, b in product(ones, others)):
            return 1.0
        rarer, commoner = sorted((ones, others), key=self.count)
        first = self.table[commoner[0]].words[0]
        same = [form for form in self.likes[commoner[0]] if self.table[form].words[0] == first]
        return min(1.0, max(2 * self.usage.nearness(rarer, commoner + same) - 0.3, 0.0))
