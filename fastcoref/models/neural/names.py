"""The memory of names: who is who among the names that recur in a long text.

The ranker sees a few dozen mentions at a time. Over a book, its rare slips would split one character in several and
fuse others. So each recurring name is tied to a person here, from the whole text, and the ranker must keep to that.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.profiles import FEMININE
from fastcoref._ext.words import HASH, TITLE, TITLE_GENDER
from fastcoref.clustering import NONE, IntArray
from fastcoref.text.lexicon import Tokens

_RECURRING = 5  # mentions of one form of a name
_NAMESAKES = 50  # persons with a word in common who are tried; keeps a directory of Smiths linear


@dataclass(frozen=True)
class _Name:
    title: int  # a hash, or 0
    gender: int
    parts: tuple[int, ...]

    def could_be(self, other: "_Name") -> bool:
        """Whether both may name one person."""
        if (
            self.gender
            and other.gender
            and (self.gender != other.gender or (self.gender == FEMININE and self.title != other.title))
        ):
            return False  # Mr. and Mrs. Bennet; Mrs. and Miss Bennet
        short, long = sorted((self, other), key=lambda name: (len(name.parts), name.title != 0))
        if short.parts == long.parts:
            return True
        if len(short.parts) > 1:
            return (short.parts[0], short.parts[-1]) == (long.parts[0], long.parts[-1])
        return len(long.parts) > 1 and short.parts[0] in (long.parts[0], long.parts[-1])


def recurring_persons(names: NDArray[np.uint64], is_person: NDArray[np.bool_], tokens: Tokens) -> IntArray:
    """For each mention, the number of the person whom it names, or NONE. ``names`` is ``Profiles.names``."""
    forms, first, form_of, counts = np.unique(names[:, 0], return_index=True, return_inverse=True, return_counts=True)
    person_of_form = np.full(len(forms), NONE, dtype=np.int32)
    personal = 2 * np.bincount(form_of, is_person, len(forms)) > counts
    recurring = np.flatnonzero((counts >= _RECURRING) & personal & (forms != 0))
    persons: list[list[_Name]] = []
    by_part: dict[int, list[int]] = {}
    # The commonest forms found the persons, and a rarer form goes to the most prominent one that it fits.
    for form in recurring[np.argsort(-counts[recurring], kind="stable")].tolist():
        name = _read_name(tokens, int(names[first[form], 1]), int(names[first[form], 2]))
        if not name.parts:
            continue
        sharing = sorted({person for part in name.parts for person in by_part.get(part, [])[:_NAMESAKES]})
        person = next((p for p in sharing if _fits(name, persons[p])), len(persons))
        if person == len(persons):
            persons.append([])
        persons[person].append(name)
        for part in name.parts:
            by_part.setdefault(part, []).append(person)
        person_of_form[form] = person
    return person_of_form[form_of]


def _fits(name: _Name, known: list[_Name]) -> bool:
    """It must match one of the person's names, and clash with none. "Jane" and "Miss Bennet" do neither."""
    related = [other for other in known if set(other.parts) & set(name.parts)]
    genders = {other.gender for other in [name, *known]} - {0}
    return len(genders) < 2 and all(name.could_be(other) for other in related)


def _read_name(tokens: Tokens, start: int, end: int) -> _Name:
    title, gender, parts = 0, 0, []
    for word in tokens.index[start:end].tolist():
        if tokens.lists[word, TITLE]:
            title, gender = int(tokens.words[word, HASH]), int(tokens.lists[word, TITLE_GENDER])
        else:
            parts.append(int(tokens.words[word, HASH]))
    return _Name(title, gender, tuple(parts))
