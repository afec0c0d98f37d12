"""Hard constraints by name. _ext/neural/rules.pxi enforces them; those that need the whole text start here."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.neural import linker
from fastcoref._ext.neural.profiles import ANCHOR, SPEAKER, Profiles
from fastcoref._ext.text.words import PRONOUN
from fastcoref.core.clustering import NONE, IntArray, int_array, number_by_appearance
from fastcoref.core.constraints import Constraints, Partition
from fastcoref.models.base import known
from fastcoref.models.neural.names import may_recur, recurring_persons
from fastcoref.text.language import Language
from fastcoref.text.lexicon import Tokens

_NUMBERS = {name: number for number, name in linker.RULES.items()}
FIRST_RULES = tuple(_NUMBERS)[:6]  # those of a model file that names none
# Past so many mentions, a slip is bound to hand the narrator or a place to some character for good, so neither
# may join one.
_BOOK = 3000


def rules_for(language: Language) -> list[str]:
    """All that the word lists allow. Unlisted, a reflexive would pass for an object that cannot be the subject."""
    barred = () if language.lists.get("reflexives") else (linker.OBJECT_IS_NOT_SUBJECT,)
    return [name for name, number in _NUMBERS.items() if number not in barred]


class Rules:
    def __init__(self, names: Sequence[str]) -> None:
        self.numbers = {known(_NUMBERS, name, "rule") for name in names}

    def persons(self, profiles: Profiles, spans: IntArray, tokens: Tokens) -> IntArray:
        """For each mention: the number of the person whom it names, or in a book NO_CHARACTER or NARRATOR, or NONE."""
        if linker.RECURRING_NAMES not in self.numbers or not may_recur(profiles.names):
            return np.full(len(spans), NONE, dtype=np.int32)
        persons, is_thing = recurring_persons(profiles.names, spans, tokens)
        if linker.NARRATOR_APART in self.numbers and len(spans) > _BOOK and persons.max() != NONE:
            persons[is_thing] = linker.NO_CHARACTER
            persons[_is_narrator(spans[:, ANCHOR], tokens)] = linker.NARRATOR
        return persons


def reconciled(persons: IntArray, known: Constraints) -> tuple[IntArray, Constraints]:
    """Persons and constraints that agree, as the linker needs them: a group is one whole person, or has none.

    What is known of one "Lizzy" then holds for all. But a name that the constraints split is no longer one person.
    """
    groups, count = known.groups, len(known.families)
    persons = np.where((groups != NONE) & (persons == linker.NO_CHARACTER), NONE, persons)
    if not ((groups != NONE) & (persons != NONE)).any():
        return persons, known
    narrator = max(int(persons.max()), 0) + 1  # a person like any other, if someone is known to be the narrator
    named = np.where(persons == linker.NARRATOR, narrator, np.maximum(persons, NONE))
    rows = np.flatnonzero((groups != NONE) & (named != NONE))
    ties = sorted(set(zip(groups[rows].tolist(), (count + named[rows]).tolist(), strict=True)))
    trial = Partition(known, narrator + 1)
    split = {person for group, person in ties if not trial.join(group, person)}
    partition = Partition(known, narrator + 1)
    for group, person in ties:
        if person not in split:
            partition.join(group, person)

    roots = partition.roots()
    is_tied = np.isin(count + named, [person for _, person in ties]) & (named != NONE)
    is_split = np.isin(count + named, list(split)) & is_tied
    merged = np.where(groups != NONE, roots[groups], np.where(is_tied & ~is_split, roots[count + named], NONE))
    person_of_root = np.full(len(roots) + 1, NONE)  # the extra slot maps NONE to NONE
    person_of_root[merged[is_tied & ~is_split]] = named[is_tied & ~is_split]
    if count + narrator not in split and (roots[:count] == roots[-1]).any():
        is_named = (merged == roots[-1]) & (persons != linker.NARRATOR)
        person_of_root[roots[-1]] = narrator if is_named.any() else linker.NARRATOR
    persons = np.where((merged != NONE) | is_split, person_of_root[merged], persons)
    persons[persons >= 0] = number_by_appearance(persons[persons >= 0])
    return int_array(persons), partition.constraints(merged)


def _is_narrator(anchors: IntArray, tokens: Tokens) -> NDArray[np.bool_]:
    """An "I" outside quotations, where no speaker is given."""
    is_first_person = tokens.lists[tokens.index[anchors], PRONOUN] == SPEAKER
    return is_first_person & (tokens.turns[anchors] % 2 == 0) & (tokens.speakers[tokens.sentences[anchors], 0] == 0)
