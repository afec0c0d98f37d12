"""A name that fits several people, such as "Mr. Dashwood", is decided where it stands."""

import math

import numpy as np

from fastcoref.books.forms import Forms, Group
from fastcoref.books.reading import Reading
from fastcoref.core.clustering import NONE, IntArray, int_array

_PRESENCE = 600  # tokens, over which a person who was named fades from the scene


def choose_among_namesakes(
    persons: IntArray, forms: Forms, groups: list[Group], reading: Reading, entities: np.ndarray
) -> IntArray:
    """For each name, the one on the scene. ``persons`` has its form's usual one, and ``entities`` the model's."""
    names = reading.names
    usual = {form: person for person, group in enumerate(groups) for form in group}
    rivals = {form: found for form in usual if (found := _rivals(form, forms, groups, usual))}
    if not rivals:
        return persons
    is_sure = (persons != NONE) & ~np.isin(names.forms, list(rivals))
    sure, shared = _grouped(np.flatnonzero(is_sure), persons), _grouped(np.flatnonzero(persons != NONE), names.forms)
    chosen = persons.copy()
    for form, others in rivals.items():
        rows = shared.get(form, np.zeros(0, dtype=np.intp))
        candidates = [usual[form], *others]
        scores = np.zeros((len(candidates), len(rows)))
        for score, person in zip(scores, candidates, strict=True):
            own = sure.get(person, rows[:0])
            score += _presence(names.starts[own], names.starts[rows]) * others.get(person, 1.0)
            if not reading.prose.is_book:
                score += 2 * np.isin(entities[rows], entities[own][entities[own] != NONE])
        if reading.prose.is_book:  # a habit of the whole book yields only to the plainest signs
            scores[0] = 6 * scores[0] + 0.1 * math.log(1 + len(rows)) ** 2
        chosen[rows] = int_array(candidates)[scores.argmax(axis=0)]
    return chosen


def _rivals(form: int, forms: Forms, groups: list[Group], usual: dict[int, int]) -> dict[int, float]:
    """The other people whom a short name could mean, and how well it fits each."""
    parts = forms.parts[form]
    found: dict[int, float] = {}
    if parts.given and parts.surname:
        return found
    for other, score in forms.likes[form].items():
        person, fuller = usual[other], forms.parts[other]
        is_fuller = (fuller.given and fuller.surname) or (fuller.titles and not parts.titles)
        shares_a_word = set(forms.table[form].words) & set(forms.table[other].words)
        if person != usual[form] and is_fuller and shares_a_word and forms.weight([form], groups[person]) > 0:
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
