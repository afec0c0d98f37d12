"""The memory of names: who is who among the names that recur in a long text.

The ranker sees a few dozen mentions at a time. Over a book, its rare slips would split one character in several and
fuse others. So each recurring name is tied to a person here, from the whole text, and the ranker must keep to that.
Where two forms may or may not name one person they stay apart, since a fusion does more harm than a split.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.neural.profiles import ANCHOR, FEMININE, FLAGS, IS_PERSON, MASCULINE
from fastcoref._ext.text.words import HASH, INITIAL, LIKELY_GENDER, PRONOUN, TITLE, TITLE_GENDER
from fastcoref.core.clustering import NONE, IntArray
from fastcoref.text.lexicon import Tokens

_RECURRING = 5  # mentions of one form of a name
# These keep a directory of Smiths linear: the persons tried for each word of a name, and the forms kept for a person.
_NAMESAKES, _FORMS = 20, 20


@dataclass(frozen=True)
class _Name:
    title: int  # the hash of a title that has a gender, or 0
    gender: int  # by its title, the pronouns that follow it, or its first name; 0 if unknown
    may_be_feminine: bool
    parts: tuple[int, ...]
    middle_initials: tuple[int, ...]

    def could_be(self, other: "_Name") -> bool:
        """Whether both may name one person, if their genders agree."""
        if self.title and other.title and self.title != other.title:
            return False  # Mrs. and Miss Bennet; Mr. and Master Micawber
        titled = self if self.title else other
        if titled.title and titled.gender == FEMININE and not (self.may_be_feminine and other.may_be_feminine):
            return False  # Mrs. Steerforth and Steerforth
        if self.middle_initials and other.middle_initials and self.middle_initials != other.middle_initials:
            return False
        short, long = sorted((self.parts, other.parts), key=len)
        if len(short) > 1:
            return (short[0], short[-1]) == (long[0], long[-1])
        return short[0] in (long[0], long[-1])


def may_recur(names: NDArray[np.uint64]) -> bool:
    """A sieve, which spares most short texts the rest."""
    forms = names[:, 0]
    if np.count_nonzero(forms) < _RECURRING:
        return False
    forms = np.sort(forms[forms != 0])
    return bool((forms[_RECURRING - 1 :] == forms[: 1 - _RECURRING]).any())


def recurring_persons(names: NDArray[np.uint64], spans: IntArray, tokens: Tokens) -> tuple[IntArray, NDArray[np.bool_]]:
    """For each mention: the number of the person whom it names or NONE, and whether it is a recurring name of a thing.

    ``names`` is ``Profiles.names``.
    """
    forms, first, form_of, counts = np.unique(names[:, 0], return_index=True, return_inverse=True, return_counts=True)
    person_of_form = np.full(len(forms), NONE, dtype=np.int32)
    personal = np.bincount(form_of, spans[:, FLAGS] & IS_PERSON > 0, len(forms)) / counts
    recurs = (counts >= _RECURRING) & (forms != 0)
    recurring = np.flatnonzero(recurs & (personal > 0.5))
    is_thing = (recurs & (personal < 0.5))[form_of]
    if not len(recurring):
        return person_of_form[form_of], is_thing
    genders = _genders_by_pronouns(form_of, names[:, 0] != 0, spans[:, ANCHOR], tokens)
    persons: list[list[_Name]] = []
    by_part: dict[int, list[int]] = {}
    # The commonest forms found the persons, and a rarer form goes to the most prominent one that it fits.
    for form in recurring[np.argsort(-counts[recurring], kind="stable")].tolist():
        name = _read_name(tokens, int(names[first[form], 1]), int(names[first[form], 2]), int(genders[form]))
        if name is None:
            continue
        sharing = sorted({person for part in name.parts for person in by_part.get(part, [])[:_NAMESAKES]})
        person = next((p for p in sharing if _fits(name, persons[p])), len(persons))
        if person == len(persons):
            persons.append([])
        persons[person].append(name)
        for part in name.parts:
            by_part.setdefault(part, []).append(person)
        person_of_form[form] = person
    return person_of_form[form_of], is_thing


def _genders_by_pronouns(
    form_of: NDArray[np.intp], is_name: NDArray[np.bool_], anchors: IntArray, tokens: Tokens
) -> NDArray[np.int_]:
    """For each form: the gender of the pronouns that come next in its sentences, if chance would not explain it."""
    groups = tokens.lists[tokens.index[anchors], PRONOUN]
    rows = np.flatnonzero(is_name | (groups == MASCULINE) | (groups == FEMININE))
    close = np.diff(tokens.sentences[anchors[rows]]) == 0
    voted_on, votes = form_of[rows[:-1][close]], groups[rows[1:][close]]
    he, she = (np.bincount(voted_on, votes == gender, form_of.max() + 1) for gender in (MASCULINE, FEMININE))
    return np.where((he - she) ** 2 >= np.maximum(4 * (he + she), 1), np.where(he > she, MASCULINE, FEMININE), 0)


def _fits(name: _Name, known: list[_Name]) -> bool:
    """It must match one of the person's names, and clash with none. "Jane" and "Miss Bennet" do neither."""
    related = (other for other in known if set(other.parts) & set(name.parts))
    genders = {other.gender for other in [name, *known]} - {0}
    return len(known) < _FORMS and len(genders) < 2 and all(name.could_be(other) for other in related)


def _read_name(tokens: Tokens, start: int, end: int, by_pronouns: int) -> _Name | None:
    """None for a title on its own."""
    title, gender, words = 0, 0, []
    for token, word in enumerate(tokens.index[start:end].tolist(), start):
        if not tokens.lists[word, TITLE] or start < token == end - 1:  # "Mrs. King"
            words.append(word)
        elif not title and tokens.lists[word, TITLE_GENDER]:
            title, gender = int(tokens.words[word, HASH]), int(tokens.lists[word, TITLE_GENDER])
    if not words:
        return None
    likely = int(tokens.lists[words[0], LIKELY_GENDER])
    gender = gender or by_pronouns or likely * (len(words) > 1)  # a lone word may be a surname
    parts, initials = tuple(tokens.words[words, HASH].tolist()), tuple(tokens.words[words[1:-1], INITIAL].tolist())
    return _Name(title, gender, (gender or likely) == FEMININE, parts, initials)
