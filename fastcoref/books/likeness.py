"""Whether two forms may name one person, by their titles and words alone."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from fastcoref.books.names import Form, Kind
from fastcoref.text import english, story_words
from fastcoref.text.story_words import FEMALE, MALE, UNKNOWN

BARRED = -math.inf
_SHORTEST_MISSPELT = 6  # letters


class Parts(NamedTuple):
    """A form, taken apart. What it lacks is ""."""

    titles: frozenset[str]
    gender: int
    given: str
    middle: str  # initials
    surname: str
    husband: str  # "john" in Mrs. John Dashwood
    generation: str


def take_apart(forms: Sequence[Form], genders: Iterable[int], counts: Iterable[int]) -> list[Parts]:
    """A lone word is a given name or a surname, as the text's longer names have it."""
    as_given: Counter[str] = Counter()  # below 0 for a surname
    for form, count in zip(forms, counts, strict=True):
        words = [word for word in form.words if word not in story_words.GENERATIONS] or form.words
        if len(words) > 1:
            as_given[words[0]] += 2 * count
            as_given[words[-1]] -= 2 * count
        elif _titles(form) & story_words.RANKS and not english.is_first_name(words[0]):
            as_given[words[0]] -= 2 * count
    for form in forms:
        if len(form.words) == 1 and not as_given[form.words[0]] and _titles(form) & {"mr", "mrs", "ms", "dr"}:
            as_given[form.words[0]] -= 1
    parts = [_parts(form, gender, as_given) for form, gender in zip(forms, genders, strict=True)]
    # A full name is too rare to show its gender, where the given name alone may.
    of_given = {one.given: one.gender for one in parts if one.given and not one.surname and not one.titles}
    return [one._replace(gender=one.gender or of_given.get(one.given, UNKNOWN)) for one in parts]


def _titles(form: Form) -> frozenset[str]:
    return frozenset(title.name for title in form.titles)


def _parts(form: Form, gender: int, as_given: Counter[str]) -> Parts:
    titles, words, generation = _titles(form), form.words, ""
    if form.kind != Kind.NAME:
        title = story_words.TITLES.get(words[0]) if form.kind == Kind.EPITHET else None
        return Parts(frozenset([title.name] if title else []), gender, "", "", "", "", "")
    if len(words) > 1 and words[-1] in story_words.GENERATIONS:
        words, generation = words[:-1], story_words.GENERATIONS[words[-1]]
    if len(words) > 1:
        given, middle = words[0], "".join(word[0] for word in words[1:-1])
        if "mrs" in titles and english.gender_of_first_name(given) != "she" and len(given) > 1:
            return Parts(titles, gender, "", "", words[-1], given, generation)
        return Parts(titles, gender, given, middle, words[-1], "", generation)
    word = words[0]
    if titles & story_words.TITLES_OF_GIVEN_NAMES:
        is_given = True
    elif as_given[word]:
        is_given = as_given[word] > 0
    else:
        is_given = not titles or (bool(titles & story_words.TITLES_OF_EITHER_NAME) and english.is_first_name(word))
    if is_given and "mrs" in titles and english.gender_of_first_name(word) == "he":
        return Parts(titles, gender, "", "", "", word, generation)
    return Parts(titles, gender, word * is_given, "", word * (not is_given), "", generation)


def keys_of(parts: Parts) -> set[str]:
    """Two forms that ``compare`` may favour share one of these."""
    keys = {
        word[: 2 if "'" in word[:3] else 3] for word in (parts.given, parts.surname, parts.husband) if len(word) > 1
    }
    return keys | {parts.given[:2]} - {""} | {name[:3] for name in story_words.formal_names().get(parts.given, ())}


def compare(one: Parts, other: Parts) -> float:
    """From 1 for names that agree, down through 0 for no sign, to BARRED."""
    if one.gender and other.gender and one.gender != other.gender:
        return BARRED
    for a, b in ((one.husband, other.husband), (one.generation, other.generation), (one.middle[:1], other.middle[:1])):
        if a and b and a != b:
            return BARRED
    given = compare_given(one.given, other.given) if one.given and other.given else 0.0
    surname = _compare_surnames(one.surname, other.surname) if one.surname and other.surname else 0.0
    if surname == BARRED and FEMALE in (one.gender, other.gender) and not one.titles & other.titles:
        return min(given, -0.1)  # she may have married
    if BARRED in (given, surname):
        return BARRED
    if not given and not surname:
        words = (one.given or one.surname, other.given or other.surname)
        is_lone = not (one.given and one.surname) and not (other.given and other.surname)
        if is_lone and (words[0] == words[1] != "" or _is_diminutive(*words) or _is_diminutive(*words[::-1])):
            return min(0.5, _compare_titles(one, other))  # "Skaggs" and "Skaggsy"
        return 0.5 * (one.husband == other.husband != "")
    score = min(given or 1.0, surname or 1.0) * (1.5 if given and surname else 1)
    if surname and not given:
        for bare, titled in ((one, other), (other, one)):
            if not bare.titles and not bare.given and titled.gender == FEMALE and bare.gender == UNKNOWN:
                score *= 0.2  # a bare surname is mostly a man's
            if bare.given and not bare.titles and titled.titles and titled.titles.isdisjoint(("mr", "ms", "miss")):
                score *= 0.5  # those who go by their given names are mostly the young
    by_titles = _compare_titles(one, other)
    return score * by_titles if by_titles > 0 else by_titles


@lru_cache(maxsize=1 << 12)
def compare_given(one: str, other: str) -> float:
    if one == other:
        return 1.0
    if min(len(one), len(other)) == 1:
        return 0.3 if one[0] == other[0] else BARRED
    formal = story_words.formal_names()
    ones, others = formal.get(one, frozenset()), formal.get(other, frozenset())
    if one in others or other in ones or _is_diminutive(one, other) or _is_diminutive(other, one):
        return 0.6
    if _is_misspelt(one, other):
        return 0.5
    return 0.01 if ones & others else BARRED  # Lizzy and Eliza


def _compare_surnames(one: str, other: str) -> float:
    if one == other:
        return 1.0
    if min(len(one), len(other)) == 1:  # "Mr. E."
        return 0.0 if one[0] == other[0] else BARRED
    return 0.5 if _is_misspelt(one, other) else BARRED


def _compare_titles(one: Parts, other: Parts) -> float:
    if not one.titles or not other.titles or one.titles & other.titles:
        return 1.0
    both = one.titles | other.titles
    if both in story_words.LIKE_TITLES:
        return 0.5
    if len(both & story_words.RANKS) > 1:
        return -0.5
    if not both.isdisjoint(story_words.RANKS):
        return -0.05
    if all(any(story_words.TITLES[title].gender for title in parts.titles) for parts in (one, other)):
        # Mrs. and Miss Bennet are two. Miss Louisa may yet become Mrs. Bounderby, and a boy grows up.
        return -0.05 if not (one.surname and other.surname) or (both == {"mr", "master"}) else BARRED
    return 0.5 if MALE in (one.gender, other.gender) or "mrs" not in both else 0.1


def _is_diminutive(short: str, name: str) -> bool:
    """Nance and Nancy, Kit and Kitty, Davy and David; but not Julia and Julian."""
    for ending in story_words.DIMINUTIVE_ENDINGS:
        stem = short.removesuffix(ending)
        if stem == short and ending:
            continue
        if len(stem) > 3 and stem[-1] == stem[-2] and not name.startswith(stem):
            stem = stem[:-1]
        is_marked = ending or (len(name) - len(stem) > 2 and not english.is_first_name(short))
        if len(stem) >= 3 and name.startswith(stem) and is_marked:
            return len(name) <= len(stem) + 1 or not english.is_first_name(short) or not english.is_first_name(name)
    return False


def _is_misspelt(one: str, other: str) -> bool:
    """By one letter added or changed, not the last, where they are not a man's name and a woman's."""
    short, long = sorted((one, other), key=len)
    for clipped, whole in ((one, other), (other, one)):  # Em'ly
        start, apostrophe, end = clipped.partition("'")
        if apostrophe and len(start) > 1 and whole.startswith(start) and whole.endswith(end):
            return 0 <= len(whole) - len(start + end) <= 2
    if len(short) < _SHORTEST_MISSPELT or len(long) - len(short) > 1 or short[:3] != long[:3] or short[-1] != long[-1]:
        return False
    same = next((place for place, (a, b) in enumerate(zip(short, long, strict=False)) if a != b), len(short))
    is_one_edit = short[same + (len(short) == len(long)) :] == long[same + 1 :]
    return is_one_edit and set(map(english.gender_of_first_name, (one, other))) != {"he", "she"}
