"""From a mention to the short noun phrase in it, if it has one."""

from enum import IntEnum, auto
from typing import NamedTuple

from fastcoref.analysis.rewrite.modifiers import apposed_name, coordination, core, is_title
from fastcoref.analysis.rewrite.passage import Passage, Word
from fastcoref.text import english

_MOST_WORDS = 16  # a longer phrase is no name
_PUNCTUATION = english.BREAKS | english.STOPS
_LOOSE_ENDS = _PUNCTUATION | {"of", "uh", "um"}
_OPEN_NO_NAME = english.POSSESSIVES | {"a", "an", "my", "our", "your", "her"}


class Kind(IntEnum):
    """What an entity's pronouns say of it."""

    PERSON = auto()
    THING = auto()
    PLURAL = auto()
    UNKNOWN = auto()


class Span(NamedTuple):
    """A mention in characters."""

    start: int
    end: int
    head_end: int = 0  # where its head word ends
    name_start: int = 0  # a person's name in it, if the end is not 0
    name_end: int = 0
    role: int = 0  # in its clause, as _ext/neural/profiles.pxd numbers them


class Phrase(NamedTuple):
    words: list[Word]
    keys: tuple[str, ...]
    is_name: bool  # a proper name, not a description
    is_plural: bool
    keeps_capital: bool  # False where only the start of a sentence gave it one
    noun: str  # the key of its main word; of a proper name, the last
    tag: str  # that of the mention's head, "CC" for a list, and "" where no model has said


def short_phrase(passage: Passage, span: Span, kind: Kind) -> Phrase | None:
    """The mention less its trailing modifiers. None for a pronoun, a verb, a clause or "every child"."""
    if (
        span.name_end
        and kind in (Kind.PERSON, Kind.UNKNOWN)
        and (words := passage.words(span.name_start, span.name_end))
    ):
        keys = tuple(word.key for word in words)
        return Phrase(words, keys, True, False, True, _last_noun(keys), "NNP")
    whole = _trim(passage, passage.words(span.start, span.end), kind)
    if not whole or _names_nothing(passage, whole):
        return None
    tag = passage.tags.get(span.head_end, "")
    if kind is not Kind.PERSON and tag.startswith(("VB", "MD")) and not (len(whole) > 1 and is_title(whole)):
        return None
    words = _without_stray_quote(_trim(passage, _shortened(whole, span, kind), kind) if len(whole) > 1 else whole)
    if len(words) > _MOST_WORDS or not any(_has_content(passage, word, kind) for word in words):
        return None
    keeps_capital = _keeps_capital(passage, words, kind)
    _, ends, _, keys = zip(*words, strict=True)
    is_name = _is_name(words, keys, keeps_capital)
    if tag and "CC" in map(passage.tags.get, ends):
        tag = "CC"
    is_plural = kind is Kind.PLURAL and (tag in ("NNS", "CC") or _is_plural(keys, is_name))
    noun = keys[ends.index(span.head_end)] if not is_name and span.head_end in ends else _last_noun(keys)
    return Phrase(words, keys, is_name, is_plural, keeps_capital, noun, tag)


def _last_noun(keys: tuple[str, ...]) -> str:
    """The last word before any "of", or else the first; a sign only where it ends the phrase."""
    end = keys.index("of", 1) if "of" in keys[1:] else len(keys)
    for index in (*range(end - 1, 0, -1), *range(len(keys))):
        if keys[index][0].isalnum() or index == len(keys) - 1:
            break
    return keys[index]


def _shortened(words: list[Word], span: Span, kind: Kind) -> list[Word]:
    if kind is Kind.PLURAL and (members := coordination(words, span.head_end)):
        return members
    if kind is Kind.THING:  # the title of a work has no modifiers of its own to drop
        closing = next((index for index, word in enumerate(words) if index and word.text in '"”'), None)
        if words[0].text in '"“' and closing:
            return words[: closing + 1]
        if is_title(words) and not any(word.key in english.BREAKS or word.key in english.RELATIVES for word in words):
            return words
    shortened = core(words, span.head_end)
    return (apposed_name(words, len(shortened)) if kind is Kind.PERSON else None) or shortened


def _has_content(passage: Passage, word: Word, kind: Kind) -> bool:
    """True also of Will, May and the US, and of "and", which makes a name of "he and she"."""
    if word.key not in english.FUNCTION_WORDS:
        return word.key[0].isalnum() and word.key not in english.TITLES
    if word.text.isupper():
        return len(word.text) > 1 and not passage.is_shouted(word.start, word.end)
    return word.key == "and" or (word.is_capitalised and word.key in english.MODALS and kind is not Kind.PLURAL)


def _trim(passage: Passage, words: list[Word], kind: Kind) -> list[Word]:
    """Drop punctuation at the edges, and the 's of an owner."""
    first, last = 0, len(words)
    while first < last and words[first].key in _PUNCTUATION:
        first += 1
    while last - first > 1 and _is_loose_end(passage, words[last - 2], words[last - 1], kind):
        last -= 1
    return words[first:last]


def _is_loose_end(passage: Passage, previous: Word, word: Word, kind: Kind) -> bool:
    if word.key == ".":
        return previous.key not in english.ABBREVIATIONS and "." not in previous.key
    if word.key == "'s" and kind is Kind.THING and previous.is_capitalised:
        following, beyond = passage.after(word.end, 2)  # "McDonald's closed" owns nothing: the 's is in the name
        return english.is_content(following) and (not english.is_past(following) or english.is_content(beyond))
    return word.text in _LOOSE_ENDS or word.key in english.OWNER_MARKS


def _without_stray_quote(words: list[Word]) -> list[Word]:
    """Drop a quotation mark or bracket whose partner was cut off or lay outside the mention."""
    marks = [
        word
        for index, word in enumerate(words)
        if (word.text in english.QUOTES or word.text in ")]")
        and word.text != "*"  # emphasis is no longer there, so this is part of the name
        and not (word.key == "'" and index and words[index - 1].key.endswith("s"))
    ]
    return [word for word in words if word not in marks] if len(marks) % 2 else words


def _names_nothing(passage: Passage, words: list[Word]) -> bool:
    first = words[0]
    if first.key == "whose" or (first.key == "those" and words[1:] and words[1].key in english.RELATIVES):
        return True
    if first.key in english.QUANTIFIERS or first.key in english.INDEFINITE_PRONOUNS:
        return len(words) == 1 or not words[-1].is_capitalised or not words[1].is_capitalised
    # "She is a baker" must not become "The baker is a baker".
    return first.key in ("a", "an") and _is_predicate(passage, first.start)


def _is_predicate(passage: Passage, start: int) -> bool:
    previous = [key for key in passage.before(start, 4) if key == "there" or not english.is_adverb(key)] + ["", ""]
    return previous[0] in english.COPULAS and previous[1] in english.SUBJECTS


def _keeps_capital(passage: Passage, words: list[Word], kind: Kind) -> bool:
    first, second = words[0], words[1] if len(words) > 1 else None
    if first.key == "i" or not first.is_capitalised or not passage.may_open_sentence(first.start):
        return True
    if second is None and kind is Kind.PERSON and not english.is_person(first.key):
        return first.key not in english.IRREGULAR_PLURALS  # Hope is a name, whatever else the text hopes
    tag = passage.tags.get(first.end, "")
    has_common_head = tag in ("NN", "NNS") or (second and passage.tags.get(second.end) in ("NN", "NNS"))
    if (
        has_common_head
        and (first.text + (second.text if second else ""))[1:].islower()
        and first.key in passage.spellings
    ):
        return second is not None and second.key == "'s"  # a heading may have "Keys", but the prose has "keys"
    if tag.startswith("NN") and first.text[1:].islower():
        return tag.startswith("NNP") or first.text in passage.spellings or not english.is_noun(first.key)
    if first.key in english.DETERMINERS or first.key in english.PRONOUNS or first.key in english.NUMBERS:
        return second is None or (first.text.isupper() and len(first.text) > 1 and not second.text.isupper())
    if not first.text[1:].islower() or first.text in passage.spellings:
        return True
    if second is not None and (second.is_capitalised or second.key == "."):
        return True
    is_common = first.key in passage.spellings or _is_common_word(first.key)
    if second is not None and second.key == "'s":
        return first.key not in english.IRREGULAR_PLURALS
    if second is not None and second.key in (*english.COORDINATORS, ",", "'"):
        return words[-1].is_capitalised or not (is_common or english.is_plural(first.key))
    is_bare_plural = kind is Kind.PLURAL and english.is_plural(first.key) and not first.key.endswith("ans")
    return not (is_common or is_bare_plural)


def _is_common_word(key: str) -> bool:
    listed = key in english.MASS_NOUNS or key in english.ADJECTIVES or key in english.IRREGULAR_PLURALS
    return listed or (len(key) > 6 and key.endswith(english.COMMON_SUFFIXES))


def _is_name(words: list[Word], keys: tuple[str, ...], keeps_capital: bool) -> bool:
    """Whether the noun is a proper one: "Edda Marsh" and "the baker Edda", but not "the mayor of Leeds"."""
    if keys[0] not in _OPEN_NO_NAME:
        for index in reversed(range(keys.index("of") if "of" in keys else len(keys))):
            if keys[index][0].isalpha():
                return not words[index].text.islower() and (keeps_capital or index > 0)
    return False


def _is_plural(keys: tuple[str, ...], is_name: bool) -> bool:
    """False where "they" stands for one person or one firm."""
    if "and" in keys or keys[0] in ("these", "those", "both", "all", "some"):
        return True
    if not english.NUMBERS.isdisjoint(keys[:2]) or (keys[0] == "a" and not english.AMOUNTS.isdisjoint(keys[1:2])):
        return True
    noun = keys[keys.index("of", 1) - 1] if "of" in keys[1:] else keys[-1]
    return english.is_plural(noun) and (not is_name or keys[0] == "the" or noun.endswith("ans"))
