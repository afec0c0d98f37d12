"""Hard constraints by name. _ext/neural/rules.pxi enforces them; those that need the whole text start here."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.neural import linker
from fastcoref._ext.neural.profiles import ANCHOR, SPEAKER, Profiles
from fastcoref._ext.text.words import PRONOUN
from fastcoref.core.clustering import NONE, IntArray
from fastcoref.models.base import known
from fastcoref.models.neural.names import recurring_persons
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
        if linker.RECURRING_NAMES not in self.numbers:
            return np.full(len(spans), NONE, dtype=np.int32)
        persons, is_thing = recurring_persons(profiles.names, spans, tokens)
        if linker.NARRATOR_APART in self.numbers and len(spans) > _BOOK and persons.max() != NONE:
            persons[is_thing] = linker.NO_CHARACTER
            persons[_is_narrator(spans[:, ANCHOR], tokens)] = linker.NARRATOR
        return persons


def _is_narrator(anchors: IntArray, tokens: Tokens) -> NDArray[np.bool_]:
    """An "I" outside quotations, where no speaker is given."""
    is_first_person = tokens.lists[tokens.index[anchors], PRONOUN] == SPEAKER
    return is_first_person & (tokens.turns[anchors] % 2 == 0) & (tokens.speakers[tokens.sentences[anchors], 0] == 0)
