"""Whether a name can be what a pronoun or a description stands for, in gender, number and kind.

No probability overrides this.
"""

from collections.abc import Collection, Mapping

from fastcoref.analysis.rewrite.phrases import Phrase
from fastcoref.text import english

_SURE_OF_GENDER = 3  # pronouns, with none against them, that outweigh a first name: Andrea may be a man
_BEINGS = ("person", "per", "animal")
_GROUPS = ("person", "per", "organization", "org", "place", "gpe", "animal")  # one of these can be "they"


def agrees(pronoun: str, name: Phrase, types: Collection[str], pronouns: Mapping[str, int]) -> bool:
    """``pronoun`` is "he", "she", "it" or "they", and ``pronouns`` counts those of the whole entity.

    ``types`` are those that the model gave the name's mentions. It errs, so the dictionary has a say too.
    """
    if pronoun == "they":
        is_group = name.is_plural or name.noun in english.COLLECTIVES or name.noun in english.AMOUNTS
        return is_group or not types or any(kind in _GROUPS for kind in types) or _is_person(name, ())
    if pronoun == "it":
        return not (_is_many(name) and not name.is_name) and not (_is_person(name, types) and _is_adult(name, types))
    if _is_many(name) or not _may_be_person(name, types):
        return False
    other = "she" if pronoun == "he" else "he"
    if stated := _stated_gender(name):
        return stated == pronoun
    if _usual_gender(name) == other:
        return pronouns[pronoun] >= _SURE_OF_GENDER and not pronouns[other]
    return _usual_gender(name) == pronoun or pronouns[pronoun] > pronouns[other]


def describes(noun: str, kind: str, name: Phrase, types: Collection[str]) -> bool:
    """Whether "the NOUN", to which the model gave the type ``kind``, can be what the name is of."""
    if noun in name.keys or "and" in name.keys:
        return True
    noun = noun.removesuffix("s") if english.is_plural(noun) else noun
    words = [key for key in name.keys if key != "the"]
    if english.is_person(noun) and noun not in english.COLLECTIVES and noun not in english.MAKERS:
        stated, is_human = english.GENDER_OF_NOUN.get(noun), _is_person(name, types)
        if stated and stated != (_stated_gender(name) or _usual_gender(name) or stated):
            return False
        return is_human or (_may_be_person(name, types) and not _is_region(words) and not english.is_thing(name.noun))
    if len(words) > 1 and (_stated_gender(name) or (_is_person(name, ()) and _is_adult(name, types))):
        return english.is_creature(noun) or not english.is_noun(noun)
    if _is_region(words) and "organization" not in types:
        return noun in english.REGIONS
    if len(words) > 1 and english.is_thing(name.noun):  # "the Fields Medal" says what it is
        are_bodies = {noun, name.noun} <= english.COLLECTIVES | english.FIRM_SUFFIXES
        return are_bodies or (english.class_of(noun) == english.class_of(name.noun) and noun not in english.REGIONS)
    return not (kind and types) or kind in types or english.class_of(noun) in types


def _is_region(words: list[str]) -> bool:
    return len(words) < 4 and english.is_place(words[-1]) and not english.is_first_name(words[0])


def _is_many(name: Phrase) -> bool:
    return (
        name.tag in ("NNS", "CC")
        and (name.tag == "CC" or english.is_plural(name.noun))
        and not (name.noun in english.EITHER_NUMBER or name.noun.endswith("ics"))
    )


def _is_person(name: Phrase, types: Collection[str]) -> bool:
    """By its words."""
    if name.is_name:
        return name.keys[0] in english.GENDERED_TITLES or english.is_first_name(name.keys[0])
    return name.noun in english.GENDER_OF_NOUN or english.is_person(name.noun)


def _is_adult(name: Phrase, types: Collection[str]) -> bool:
    """A person for sure, who is never "it"; unlike a baby, a printer or Virginia."""
    return bool(types) and all(kind in ("person", "per") for kind in types) and name.noun not in english.INFANTS


def _may_be_person(name: Phrase, types: Collection[str]) -> bool:
    """Animals and ships are "he" and "she" too."""
    is_listed = not name.is_name or name.keys[0] == "the"
    if (is_listed and name.noun in english.COLLECTIVES) or name.noun in english.FIRM_SUFFIXES:
        return False
    if not types or any(kind in _BEINGS for kind in types) or name.noun in english.VESSELS:
        return name.is_name or not english.is_thing(name.noun) or name.noun in english.VESSELS or bool(types)
    return _is_person(name, types) or (not name.is_name and english.is_creature(name.noun))


def _stated_gender(name: Phrase) -> str:
    """By a title or a noun: "Mrs. Ashby", "the king". A name's last word may be a surname, as in "Carole King"."""
    if not name.is_name or (name.keys[0] == "the" and len(name.keys) == 2):
        return english.GENDER_OF_NOUN.get(name.noun, "")
    titles = (key for key in name.keys[:-1] if key != "the")
    return english.GENDER_OF_NOUN.get(next(titles, ""), "")


def _usual_gender(name: Phrase) -> str:
    return english.gender_of_first_name(name.keys[0]) if name.is_name else ""
