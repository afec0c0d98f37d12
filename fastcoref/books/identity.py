"""Who is who: correlation clustering of a text's names, and then a choice at each place where a name is shared."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from fastcoref.books.likeness import BARRED, Parts, compare, compare_given, keys_of, take_apart
from fastcoref.books.names import NARRATOR
from fastcoref.books.reading import Reading
from fastcoref.books.usage import Usage
from fastcoref.core.clustering import NONE, Clustering, IntArray, int_array
from fastcoref.solvers.ilp import partition

# These keep a directory of Smiths linear: the forms that are compared under one key, and clustered together.
_NAMESAKES, _LARGEST_FAMILY = 40, 60
_SECONDS = 2.0  # for one family. Those of novels take a millisecond
_PRESENCE = 600  # tokens, over which a person who was named fades from the scene


def who_is_who(reading: Reading, clustering: Clustering, usage: Usage) -> IntArray:
    """For each name in the text, the number of the person, or NONE."""
    forms = _Forms(reading, usage)
    forms.cluster()
    forms.join_by_answers()
    persons = np.where(usage.is_used_for_one, int_array(forms.persons)[reading.names.forms], NONE)
    return _choose_among_namesakes(int_array(persons), forms, reading, np.append(clustering.labels, NONE)[usage.mentions])


class _Forms:
    """The forms that name people, commonest first, and the person whom each mostly names."""

    def __init__(self, reading: Reading, usage: Usage) -> None:
        self.table, self.usage = reading.names.table, usage
        self.counts: list[int] = usage.counts.tolist()
        self.numbers: list[int] = sorted(np.flatnonzero(usage.is_person).tolist(), key=lambda form: -self.counts[form])
        parts = take_apart([self.table[form] for form in self.numbers], usage.genders[self.numbers].tolist(), usage.counts[self.numbers].tolist())
        self.parts: dict[int, Parts] = dict(zip(self.numbers, parts, strict=True))
        self.persons = list(range(len(self.table)))
        self._apart = usage.apart()
        by_key = defaultdict(list)
        for form in self.numbers:
            for key in keys_of(self.parts[form]):
                by_key[key].append(form)
        self.likes: defaultdict[int, dict[int, float]] = defaultdict(dict)
        for one, other in sorted({pair for group in by_key.values() for pair in combinations(group[:_NAMESAKES], 2)}):
            if (score := compare(self.parts[one], self.parts[other])) > 0:
                self.likes[one][other] = self.likes[other][one] = score

    def apart(self, one: int, other: int) -> int:
        return self._apart[min(one, other), max(one, other)]

    def cluster(self) -> None:
        for family in self._families():
            weights = np.zeros((len(family), len(family)))
            for (row, one), (column, other) in combinations(enumerate(family), 2):
                weights[row, column] = self.weight(one, other)
            if (weights >= 0).all():
                labels = [0] * len(family)
            else:
                labels = partition(weights, "highs", _SECONDS).labels.tolist()
            for form, label in zip(family, labels, strict=True):
                self.persons[form] = family[labels.index(label)]

    def _families(self) -> Iterator[list[int]]:
        """The sets of forms that likeness connects."""
        seen = set()
        for first in self.numbers:
            if first not in seen:
                seen.add(first)
                family = [first]
                for form in family:
                    new = [other for other in self.likes[form] if other not in seen][: _LARGEST_FAMILY - len(family)]
                    seen.update(new)
                    family += new
                yield family

    def weight(self, one: int, other: int) -> float:
        """Likeness counts for more between common forms, so that no slip of the pen decides who the heroine is."""
        score = self.likes[one].get(other) or compare(self.parts[one], self.parts[other])
        if score == BARRED:
            return BARRED
        size = 2 + math.sqrt(min(self._prominence(one), self._prominence(other)))
        if score > 0:
            score *= min(self._claim(one, other), self._claim(other, one))
            if self.parts[one].given != self.parts[other].given and not (self.parts[one].surname and self.parts[other].surname):
                rarer, commoner = sorted((one, other), key=self.counts.__getitem__)
                if not set(self.table[one].words) & set(self.table[other].words):  # a nickname may be someone else's name
                    score *= min(1.0, 3 * self.usage.nearness(rarer, [commoner]) - 0.4)
        elif score and self.parts[one].titles and self.parts[one].surname == self.parts[other].surname != "":
            if min(self.counts[one], self.counts[other]) >= 5 and self.parts[one].titles | self.parts[other].titles != {"mr", "master"}:
                score = -2  # a text that says both "Mr. Tilney" and "General Tilney" all along means two men
        # Some of the signs of two people are slips, and the more so the more often both are named.
        apart = max(self.apart(one, other) - 0.5 - 0.03 * min(self.counts[one], self.counts[other]), 0)
        return score * size - apart - 0.01

    def _prominence(self, form: int) -> float:
        """A full name may stand once for someone who is "Emma" on every page."""
        parts = self.parts[form]
        if not (parts.given and parts.surname):
            return self.counts[form]
        return self.counts[form] + sum(
            self.counts[other] for other in self.likes[form] if self.parts[other].given == parts.given
        )

    def _claim(self, full: int, short: int) -> float:
        """How far a full name has the right to a short one that others could claim.

        "Miss Bennet" is the eldest. A younger sister is known by being called "Miss Elizabeth".
        """
        mine, theirs = self.parts[full], self.parts[short]
        if not ((mine.given or mine.husband) and mine.surname) or theirs.husband or (theirs.given and theirs.surname):
            return 1.0
        if theirs.titles and theirs.surname and self._is_set_apart(full, short):
            return -0.5
        if mine.husband:
            return 1.0
        claims: dict[tuple[str, str], float] = {}
        for form in self.likes[short]:
            rival = self.parts[form]
            if rival.given and rival.surname:
                marked = sum(
                    self.counts[other]
                    for other in (form, *self.likes[form])
                    if self.parts[other].given and self.parts[other].titles & {"mr", "miss"} and not theirs.given
                )
                is_mine = compare_given(rival.given, mine.given) > 0 and rival.surname == mine.surname
                key = (mine.given, mine.surname) if is_mine else (rival.given, rival.surname)
                claim = self.likes[short][form] * self._prominence(form) / (1 + marked / 2) ** 2
                claims[key] = max(claims.get(key, 0.0), claim)
        return math.sqrt(claims.get((mine.given, mine.surname), 0.0) / max(claims.values(), default=1.0))

    def _is_set_apart(self, full: int, short: int) -> bool:
        """Someone who is "Mr. John Knightley" again and again is so because another is "Mr. Knightley"."""
        mine = self.parts[full]
        in_full = sum(
            self.counts[form] for form in (full, *self.likes[full]) if self.parts[form] == mine._replace(titles=self.parts[short].titles)
        )
        return in_full >= 10 and self.counts[short] > 2 * self._prominence(full)

    def join_by_answers(self) -> None:
        """Names with no word in common are one person's, if a call by one is mostly answered under the other."""
        members = defaultdict(list)
        for form in self.numbers:
            members[self.persons[form]].append(form)
        answered = [(*pair, count) for pair, count in self.usage.answered().items() if set(pair) <= self.parts.keys()]
        by_form: defaultdict[int, Counter[int]] = defaultdict(Counter)
        for called, answering, count in answered:
            by_form[called][self.persons[answering]] += count
        for form, counts in by_form.items():  # "Trotwood" is not Miss Trotwood, if she never answers to it
            (person, count), home = counts.most_common(1)[0], self.persons[form]
            if count >= 5 and 10 * counts[home] < count and home != form and self._answers_to([form], members[person], count, counts.total()):
                members[home].remove(form)
                members[person].append(form)
                self.persons[form] = person
        answers: defaultdict[int, Counter[int]] = defaultdict(Counter)
        for called, answering, count in answered:
            answers[self.persons[called]][self.persons[answering]] += count
        for called in sorted(answers, key=lambda person: -answers[person].total()):
            answering, count = max(answers[called].items(), key=lambda item: (item[0] != called, item[1]))
            answering = self.persons[answering]
            ones, others = members[self.persons[called]], members[answering]
            if ones is not others and self._answers_to(ones, others, count, answers[called].total()):
                for form in ones:
                    self.persons[form] = answering
                others += ones

    def _answers_to(self, called: list[int], answering: list[int], count: int, total: int) -> bool:
        pairs = [(one, other) for one in called for other in answering]
        if count < 3 or count < 0.3 * total or sum(self.apart(*pair) for pair in pairs) > count / 2:
            return False
        genders = [{self.parts[form].gender for form in forms} - {0} for forms in (called, answering)]
        if len(genders[0] | genders[1]) > 1:
            return False
        is_only_spoken = 5 * self.usage.told[called].sum() < self.usage.counts[called].sum()
        if any(self.table[form] == NARRATOR for form in answering):
            return bool(is_only_spoken or 2 * self.usage.told[called].sum() < self.usage.counts[called].sum() and count > 0.6 * total)
        return bool(is_only_spoken and 2 * count > total) or all(compare(self.parts[a], self.parts[b]) >= -0.1 for a, b in pairs)


def _choose_among_namesakes(persons: IntArray, forms: _Forms, reading: Reading, entities: np.ndarray) -> IntArray:
    """A name that fits several people goes to the one who is on the scene. ``entities`` are the model's, by name."""
    names = reading.names
    members = defaultdict(list)
    for form in forms.numbers:
        members[forms.persons[form]].append(form)
    rivals = {form: found for form in forms.numbers if (found := _rivals(form, forms, members))}
    if not rivals:
        return persons
    is_sure = (persons != NONE) & ~np.isin(names.forms, list(rivals))
    sure, shared = _grouped(np.flatnonzero(is_sure), persons), _grouped(np.flatnonzero(persons != NONE), names.forms)
    is_book = reading.is_book
    chosen = persons.copy()
    for form, others in rivals.items():
        rows = shared.get(form, np.zeros(0, dtype=np.intp))
        candidates = [forms.persons[form], *others]
        scores = np.zeros((len(candidates), len(rows)))
        for score, person in zip(scores, candidates, strict=True):
            own = sure.get(person, rows[:0])
            score += _presence(names.starts[own], names.starts[rows]) * others.get(person, 1.0)
            if not is_book:
                score += 2 * np.isin(entities[rows], entities[own][entities[own] != NONE])
        if is_book:  # a habit of the whole book yields only to the plainest signs
            scores[0] = 6 * scores[0] + 0.2 * math.log(1 + len(rows)) ** 2 / 2
        chosen[rows] = int_array(candidates)[scores.argmax(axis=0)]
    return chosen


def _rivals(form: int, forms: _Forms, members: dict[int, list[int]]) -> dict[int, float]:
    """The other people whom a short name could mean, and how well it fits each."""
    parts, found = forms.parts[form], {}
    if parts.given and parts.surname:
        return {}
    for other, score in forms.likes[form].items():
        person, fuller = forms.persons[other], forms.parts[other]
        is_fuller = (fuller.given and fuller.surname) or (fuller.titles and not parts.titles)
        if person != forms.persons[form] and is_fuller and set(forms.table[form].words) & set(forms.table[other].words):
            if all(forms.weight(form, known) > -2 for known in members[person][:_NAMESAKES]):
                if 3 * sum(forms.apart(form, known) for known in members[person]) < 12 + forms.counts[form] / 5:
                    found[person] = max(found.get(person, 0.0), score)
    return found


def _grouped(rows: np.ndarray, keys: IntArray) -> dict[int, np.ndarray]:
    rows = rows[np.argsort(keys[rows], kind="stable")]
    distinct, firsts = np.unique(keys[rows], return_index=True)
    return dict(zip(distinct.tolist(), np.split(rows, firsts[1:]), strict=False))


def _presence(named: IntArray, places: IntArray) -> np.ndarray:
    """At each place, from 0 to about 1: how lately a person was named or, for less, how soon."""
    bounded = np.concatenate([[-np.inf], named, [np.inf]])
    after = np.searchsorted(bounded, places)
    return np.exp((bounded[after - 1] - places) / _PRESENCE) + 0.3 * np.exp((places - bounded[after]) / _PRESENCE)
