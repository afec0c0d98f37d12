"""Whether a name can be what a pronoun or a description stands for, in gender, number and kind.

No probability overrides this. ``types`` are those that the model gave the name's mentions.
"""

from collections.abc import Collection, Mapping

from fastcoref._ext.neural.profiles import FEMININE, MASCULINE
from fastcoref.analysis.rewrite.phrases import Phrase
from fastcoref.text import english

_SURE_OF_GENDER = 3  # pronouns, with none against them, that outweigh a first name: Andrea may be a man
_PRONOUNS = {MASCULINE: "he", FEMININE: "she"}
_PERSONS = frozenset(["person", "per"])
_GROUPS = _PERSONS | {"organization", "org", "place", "gpe", "animal"}  # one of these can be "they"


def agrees(pronoun: str, name: Phrase, types: Collection[str], pronouns: Mapping[str, int]) -> bool:
    """``pronoun`` is "he", "she", "it" or "they", and ``pronouns`` counts those of the whole entity."""
    is_many = name.span.is_plural and not name.is_name and name.noun not in english.EITHER_NUMBER
    if pronoun == "they":
        if not name.is_plural and pronouns["he"] + pronouns["she"] >= pronouns["they"]:
            return False
        return name.is_plural or _is_body(name) or name.span.is_person or not types or not _GROUPS.isdisjoint(types)
    if pronoun == "it":
        is_person = _is_person(name) and _PERSONS.issuperset(types) and name.noun not in english.INFANTS
        return not (is_many or is_person)
    is_being = name.span.is_person or not types or "animal" in types or not _PERSONS.isdisjoint(types)
    if is_many or _is_body(name) or not (is_being or name.noun in english.VESSELS):
        return False
    other, known = "she" if pronoun == "he" else "he", _PRONOUNS.get(name.span.gender)
    if known == other:
        is_stated = not name.is_name or name.keys[0] in english.GENDERED_TITLES
        return not is_stated and pronouns[pronoun] >= _SURE_OF_GENDER and not pronouns[other]
    return known == pronoun or pronouns[pronoun] > pronouns[other]


def describes(own: Phrase, kind: str, name: Phrase, types: Collection[str]) -> bool:
    """Whether a description of the type ``kind`` can be what the name is of. Types err, so the dictionary has a say."""
    if own.noun in name.keys or "and" in name.keys:
        return True
    noun, words = own.noun.removesuffix("s" * own.span.is_plural), [key for key in name.keys if key != "the"] or [""]
    if english.is_person(noun) and noun not in english.COLLECTIVES | english.MAKERS:
        return _is_person(name) and len({own.span.gender, name.span.gender} - {0}) < 2
    if _is_person(name) and _PERSONS.issuperset(types):
        return english.is_creature(noun) or not english.is_noun(noun)
    if len(words) < 4 and english.is_place(words[-1]) and "organization" not in types:
        return noun in english.REGIONS
    if len(words) > 1 and english.is_thing(name.noun):  # "the Fields Medal" says what it is
        is_alike = english.class_of(noun) == english.class_of(name.noun) and noun not in english.REGIONS
        return is_alike or (noun in english.COLLECTIVES and _is_body(name))
    return not (kind and types) or kind in types or english.class_of(noun) in types


def _is_body(name: Phrase) -> bool:
    return name.noun in (english.COLLECTIVES if not name.is_name or name.keys[0] == "the" else english.FIRM_SUFFIXES)


def _is_person(name: Phrase) -> bool:
    return bool(name.span.is_person) and not _is_body(name)
