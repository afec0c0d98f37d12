"""What a mention's head word, or the name or date around it, says about it. Results are cached: words repeat."""

import re
import struct
import zlib
from collections.abc import Sequence
from functools import lru_cache

from fastcoref.clustering import NONE
from fastcoref.mentions.lexicon import lexicon
from fastcoref.mentions.schema import ROW, Form, Gender, Kind, Number, SemanticClass
from fastcoref.mentions.syntax import WordClass

_CACHED = 1 << 15

_PEOPLE = (SemanticClass.person, SemanticClass.male, SemanticClass.female)
_INSTITUTIONS = (SemanticClass.organization, SemanticClass.location)
_GENDER_OF_CLASS = dict.fromkeys(SemanticClass, Gender.neuter) | {
    SemanticClass.entity: Gender.unknown,
    SemanticClass.person: Gender.unknown,
    SemanticClass.organism: Gender.unknown,
    SemanticClass.male: Gender.male,
    SemanticClass.female: Gender.female,
}
# The named-entity types of OntoNotes and SemEval.
_CLASS_OF_TYPE = {
    entity_type: semantic_class
    for semantic_class, types in {
        SemanticClass.person: "person per",
        SemanticClass.organization: "org organization",
        SemanticClass.location: "gpe loc location fac",
        SemanticClass.date: "date",
        SemanticClass.time: "time",
        SemanticClass.money: "money",
        SemanticClass.percent: "percent",
        SemanticClass.artifact: "product work_of_art",
        SemanticClass.event: "event",
    }.items()
    for entity_type in types.split()
}
# Morphology as UD and SemEval write it.
_NUMBERS = {"Number=Sing": Number.singular, "num=s": Number.singular, "Number=Plur": Number.plural,
            "num=p": Number.plural, "Number=Ptan": Number.plural}  # fmt: skip
_GENDERS = {"Gender=Masc": Gender.male, "gen=m": Gender.male, "Gender=Fem": Gender.female, "gen=f": Gender.female,
            "Gender=Neut": Gender.neuter}  # fmt: skip
_NUMBER_OF_TAG = {"NN": Number.singular, "NNP": Number.singular, "NNS": Number.plural, "NNPS": Number.plural}

_YEAR = re.compile(r"1[0-9]{3}|20[0-9]{2}")
_DAY = re.compile(r"([0-3]?[0-9])(?:st|nd|rd|th)?")
_ISO_DATE = re.compile(r"([0-9]{4})-([01][0-9])-([0-3][0-9])")
_SLASHED_DATE = re.compile(r"([0-9]{1,2})/([0-9]{1,2})(?:/([0-9]{4}))?")
_CLOCK = re.compile(r"[0-2]?[0-9]:[0-5][0-9]")


_OFFSETS = {column: offset for column, (_, offset, *_) in dict(ROW.fields or {}).items()}
# The ten columns from "name" to "gender", with zeros for the rest of the row.
_ATTRIBUTES = struct.Struct(f"={_OFFSETS['name']}x10i{ROW.itemsize - _OFFSETS['determiner']}x")


def _row(
    kind: int,
    number: int,
    gender: int,
    semantic_class: int,
    form: int = Form.none,
    reflexive: bool = False,
    name: int = NONE,
    surname: int = NONE,
    initials: int = NONE,
    year: int = 0,
) -> bytes:
    """The bytes of a row with these columns filled: joining them is the quickest way to a document's table."""
    return _ATTRIBUTES.pack(name, surname, initials, year, semantic_class, kind, form, reflexive, number, gender)


@lru_cache(maxsize=_CACHED)
def of_word(word: str, word_class: int, tag: str, feats: str, entity_type: str) -> bytes:
    """For a mention that a pronoun, common noun or verb heads."""
    words, word = lexicon(), word.lower()
    number, gender = _morphology(tag, feats)
    if word in words.pronouns and word_class != WordClass.noun:
        form, own_number, own_gender, semantic_class = words.pronouns[word]
        reflexive = word in words.reflexives
        return _row(Kind.pronoun, number or own_number, gender or own_gender, semantic_class, form, reflexive)
    if word_class == WordClass.pronoun and word not in words.indefinite_pronouns:
        return _row(Kind.pronoun, number, gender, SemanticClass.entity, Form.other, "Reflex=Yes" in feats)
    if word_class == WordClass.verb:
        return _row(Kind.clause, Number.singular, Gender.neuter, SemanticClass.event)
    semantic_class = words.noun_class(word, plural=number == Number.plural)
    semantic_class = semantic_class or _CLASS_OF_TYPE.get(entity_type.lower(), semantic_class)
    return _row(Kind.common, number, gender or _GENDER_OF_CLASS[semantic_class], semantic_class)


@lru_cache(maxsize=_CACHED)
def of_phrase(phrase: tuple[str, ...], head: int, is_name: bool, tag: str, feats: str, entity_type: str) -> bytes:
    """For a mention that a name or a numeral heads. ``phrase`` is its words near the head."""
    number, gender = _morphology(tag, feats)
    kind = Kind.proper if is_name else Kind.common
    given_class = _CLASS_OF_TYPE.get(entity_type.lower(), SemanticClass.entity)
    if given_class in (SemanticClass.entity, SemanticClass.date) and (date := _date(phrase, head)):
        year, month, day = date
        parts = f"{month}/{day}" if day else f"{year}-{month}"
        return _row(kind, Number.singular, Gender.neuter, SemanticClass.date, name=_key(parts), year=year)
    if not is_name:
        semantic_class = SemanticClass.time if _CLOCK.fullmatch(phrase[head]) else given_class
        return _row(kind, number, gender or _GENDER_OF_CLASS[semantic_class], semantic_class)

    words = lexicon()
    name = _name_around(phrase, head)
    semantic_class = _class_of_name(
        name, phrase[head].lower(), number == Number.plural, phrase[0].lower() in words.uses
    )
    if given_class and not (given_class == SemanticClass.person and semantic_class in _PEOPLE):
        semantic_class = given_class
    while len(name) > 1 and (name[-1] in words.company_suffixes or name[-1] in words.name_suffixes):
        name.pop()
    while len(name) > 1 and name[0] in words.titles and semantic_class in _PEOPLE:
        name.pop(0)
    if semantic_class in _INSTITUTIONS and len(name) > 1:
        number = Number.singular  # "the United States"
    may_be_person = len(name) == 1 or semantic_class in _PEOPLE or semantic_class == SemanticClass.entity
    has_surname = may_be_person and words.name_joiners.isdisjoint(name) and not name[-1].isdigit()
    initials = "".join(word[0] for word in name if len(word) > 3 or word.capitalize() in phrase)
    return _row(
        kind,
        number or Number.singular,
        gender or _GENDER_OF_CLASS[semantic_class],
        semantic_class,
        name=_key(" ".join(name)),
        surname=_key(name[-1]) if has_surname else NONE,
        initials=_key(initials) if len(initials) > 1 and semantic_class not in _PEOPLE else NONE,
    )


def _key(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "surrogatepass")) >> 1


@lru_cache(maxsize=1024)
def _morphology(tag: str, feats: str) -> tuple[Number, Gender]:
    number, gender = _NUMBER_OF_TAG.get(tag, Number.unknown), Gender.unknown
    for feat in feats.split("|"):
        number, gender = _NUMBERS.get(feat, number), _GENDERS.get(feat, gender)
    return number, gender


def _name_around(phrase: Sequence[str], head: int) -> list[str]:
    """The capitalised words next to the head, in lower case and without full stops. "of" and "&" may join them."""
    first, last = head, head
    while first > 0 and phrase[first - 1][:1].isupper() and phrase[first - 1].lower() not in lexicon().uses:
        first -= 1
    while last + 1 < len(phrase):
        step = 2 if phrase[last + 1] in lexicon().name_joiners and last + 2 < len(phrase) else 1
        if not phrase[last + step][:1].isupper():
            break
        last += step
    if last + 1 < len(phrase) and phrase[last + 1].isdigit():  # "Table 4"
        last += 1
    # SemEval's Catalan and Spanish write a whole name as one token, with underscores.
    return " ".join(phrase[first : last + 1]).lower().replace(".", "").replace("_", " ").split() or [phrase[head]]


def _class_of_name(name: Sequence[str], head: str, plural: bool, has_article: bool) -> SemanticClass:
    words = lexicon()
    if len(name) > 1 and name[-1] in words.company_suffixes:
        return SemanticClass.organization
    if len(name) > 1 and (listed := words.names.get("_".join(name))):
        return listed
    by_first_name = words.first_names.get(name[0], SemanticClass.entity)
    if name[0] in words.titles:
        by_title = words.titles[name[0]]
        return by_title if by_title != SemanticClass.person else words.first_names.get(name[:2][-1], by_title)
    by_head_noun = words.noun_class(head, plural)
    if len(name) == 1:
        if listed := by_first_name or words.names.get(name[0]) or words.names.get(name[0].removesuffix("s")):
            return listed
        # Many surnames are also nouns ("Mr. Stone"), but they take no article.
        return by_head_noun if plural or has_article or by_head_noun in _PEOPLE else SemanticClass.entity
    if head != name[0]:  # "John Lewis Partnership"
        return by_head_noun if by_head_noun in _INSTITUTIONS else by_first_name or by_head_noun
    # UD heads a person's name by its first word, which is a noun only by chance: "Bent Simpson", but "Lake Erie".
    is_noun = has_article or by_head_noun in (*_PEOPLE, *_INSTITUTIONS) or not words.name_joiners.isdisjoint(name)
    return by_first_name or (by_head_noun if is_noun else SemanticClass.entity)


def _date(phrase: Sequence[str], head: int) -> tuple[int, int, int] | None:
    """Year, month and day (0 where absent), if the head is part of a date."""
    if not phrase[head][:1].isdigit() and phrase[head].lower().rstrip(".") not in lexicon().months:
        return None
    if written := _ISO_DATE.fullmatch(phrase[head]):
        return int(written[1]), int(written[2]), int(written[3])
    if (written := _SLASHED_DATE.fullmatch(phrase[head])) and (written[3] or len(written[0]) == 5):
        return int(written[3] or 0), int(written[1]), int(written[2])
    year = month = day = 0
    for position, word in enumerate(phrase):
        if word[:1].isupper() and (listed := lexicon().months.get(word.lower().rstrip("."))):
            month = month or listed
        elif _YEAR.fullmatch(word):
            year = year or int(word)
        elif written := _DAY.fullmatch(word):
            day = day or int(written[1])
        elif position == head or (position == head + 1 and word.istitle()):  # "June Carter"
            return None
    return (year, month, day) if month or (year and not day) else None
