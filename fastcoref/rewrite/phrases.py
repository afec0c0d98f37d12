"""From a mention to the short noun phrase in it, if it has one."""

from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from fastcoref.rewrite import english
from fastcoref.rewrite.passage import Passage, Word

_MOST_WORDS = 16  # a longer phrase is no name
_BREAKS = frozenset([",", ";", ":", "(", "[", "{", "—", "–", "-", "--", "---", "…"])
_STOPS = frozenset(".!?")
_COORDINATORS = ("and", "or", "&")
_SUBORDINATORS = english.RELATIVES | english.SUBJECTS | english.CONJUNCTIONS | {"(", "to", "what"}
_OWNER_MARKS = ("'s", "'")
_DESCRIPTION_SUFFIXES = ("tion", "sion", "ment", "ness", "ity", "ism", "ical", "ional", "ous", "ive", "ful", "less")


class Kind(Enum):
    """What an entity's pronouns say of it."""

    PERSON = auto()
    THING = auto()
    PLURAL = auto()
    UNKNOWN = auto()


class Span(NamedTuple):
    """A mention in characters."""

    start: int
    end: int
    head_end: int | None = None  # where its head word ends, if a model has said


class Phrase(NamedTuple):
    words: list[Word]
    is_name: bool  # a proper name, not a description
    is_plural: bool
    keeps_capital: bool  # False where only the start of a sentence gave it one

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(word.key for word in self.words)


def short_phrase(passage: Passage, span: Span, kind: Kind) -> Phrase | None:
    """The mention less its trailing modifiers. None for a pronoun, a verb, a clause or "every child"."""
    whole = _trim(passage, passage.words(span.start, span.end), kind)
    if not whole or _names_nothing(passage, whole, kind):
        return None
    if kind is Kind.THING and whole[0].end == span.head_end and len(whole) > 1 and _is_object(whole[0], whole[1]):
        return None
    words = _without_stray_quote(_trim(passage, _shortened(whole, span, kind), kind))
    if len(words) > _MOST_WORDS or not any(_has_content(passage, word, kind) for word in words):
        return None
    keeps_capital = _keeps_capital(passage, words, kind)
    is_name = _is_name(words, keeps_capital)
    return Phrase(words, is_name, kind is Kind.PLURAL and _is_plural(words, is_name), keeps_capital)


def _shortened(words: list[Word], span: Span, kind: Kind) -> list[Word]:
    if kind is Kind.PLURAL and (members := _coordination(words, span)):
        return members
    if kind is Kind.THING:  # the title of a work has no modifiers of its own to drop
        closing = next((index for index, word in enumerate(words) if index and word.text in '"”'), None)
        if words[0].text in '"“' and closing:
            return words[: closing + 1]
        if _is_title(words) and not any(word.key in _BREAKS or word.key in english.RELATIVES for word in words):
            return words
    return _core(words, span.head_end)


def _is_object(head: Word, following: Word) -> bool:
    """A noun straight after the head shows the head to be a verb: "play board games"."""
    is_modifier = english.is_participle(following.key) or english.is_gerund(following.key)
    return following.text.islower() and english.is_content(following.key) and not is_modifier and head.text.islower()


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
    while first < last and words[first].key in _BREAKS | _STOPS:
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
    return word.key in _BREAKS or word.key in _STOPS or word.key in _OWNER_MARKS


def _without_stray_quote(words: list[Word]) -> list[Word]:
    """Drop a quotation mark or bracket whose partner was cut off or lay outside the mention."""
    marks = [
        word
        for previous, word in zip([None, *words], words, strict=False)
        if (word.text in english.QUOTES or word.text in ")]")
        and not (word.key == "'" and previous and previous.key.endswith("s"))
    ]
    return [word for word in words if word not in marks] if len(marks) % 2 else words


def _names_nothing(passage: Passage, words: list[Word], kind: Kind) -> bool:
    first = words[0]
    if first.key in english.QUANTIFIERS or first.key in english.INDEFINITE_PRONOUNS:
        return len(words) == 1 or not words[-1].is_capitalised or not words[1].is_capitalised
    if first.key in ("a", "an") and _is_predicate(passage, first.start):
        return True  # "She is a baker" must not become "The baker is a baker"
    # Only "it" can stand for a verb or a clause.
    return kind in (Kind.THING, Kind.UNKNOWN) and (_starts_with_verb(passage, words) or _is_clause(passage, words))


def _is_predicate(passage: Passage, start: int) -> bool:
    previous = [key for key in passage.before(start, 4) if key == "there" or not english.is_adverb(key)] + ["", ""]
    return previous[0] in english.COPULAS and previous[1] in english.SUBJECTS


def _starts_with_verb(passage: Passage, words: list[Word]) -> bool:
    """Or with another word that no noun phrase starts with."""
    first, second = words[0].key, words[1].key if len(words) > 1 else ""
    if _is_title(words) and (
        len(words) > 1 or words[0].text.isupper() or not passage.may_open_sentence(words[0].start)
    ):
        return False
    if first in english.DETERMINERS:
        opens_clause = second in english.FUNCTION_WORDS or english.is_plural(second) or second == ","
        return first == "that" and opens_clause
    if first in english.FUNCTION_WORDS:
        return not (second[:1].isdigit() or second in english.NUMBERS or second == "'s")  # "over 20 years"
    if second in english.DETERMINERS or (english.is_gerund(first) and len(_core(words, None)) < len(words)):
        return True  # "Close the door", "hiking in the hills"
    if words[0].is_capitalised:
        return False
    if first in english.BASE_VERBS:
        return True
    if english.is_content(second):
        return False  # "fresh bread", "smoked fish"
    return english.is_past(first) or not _is_place_for_noun(passage, words[0])


def _is_title(words: list[Word]) -> bool:
    """Capitals on all but the small words, as in "Of Mice and Men" or "Gone with the Wind"."""
    return (
        words[0].is_capitalised
        and not any(word.text.islower() and english.is_content(word.key) for word in words)
        and not words[-1].text.islower()
    )


def _is_place_for_noun(passage: Passage, word: Word) -> bool:
    """Whether a bare word is a noun ("she likes coffee") or may be a verb ("the dam burst")."""
    previous, earlier = passage.before(word.start, 2)
    if previous in english.SUBJECTS or previous in english.MODALS or english.is_adverb(previous):
        return False
    if word.key in english.MASS_NOUNS or word.key.endswith(_DESCRIPTION_SUFFIXES):
        return True
    if previous == "to" or previous in english.AUXILIARIES or word.key in english.BASE_OR_PARTICIPLE:
        return False
    if not english.is_content(previous):
        return previous not in _COORDINATORS
    follows_verb = english.is_past(previous) or english.is_gerund(previous) or previous in english.BASE_VERBS
    return earlier not in english.DETERMINERS and (follows_verb or earlier in english.SUBJECTS | english.MODALS)


def _is_clause(passage: Passage, words: list[Word]) -> bool:
    """Whether what looks like a noun phrase and its modifier is a subject and its verb."""
    if _is_title(words) and not any(word.text.islower() and word.key in english.AUXILIARIES for word in words):
        return False
    rest = [word.key for word in words[len(_core(words, None)) :] if not english.is_adverb(word.key)]
    verb, following = [*rest, "", ""][:2]
    if verb in english.DETERMINERS - {"that"} or verb in ("him", "them", "us", "me"):
        return True  # an object, so the word before was a verb
    if english.is_past(verb) and following not in english.PREPOSITIONS and verb not in ("called", "named"):
        return True
    main_clause = takewhile(lambda key: key not in _SUBORDINATORS, rest)
    if any(key in english.PAST_ONLY or key in english.AUXILIARIES - {"be", "being", "'s"} for key in main_clause):
        return True
    if rest and passage.before(words[0].start, 1) == ["that"] and verb not in english.RELATIVES | _BREAKS:
        return True
    opens = words[0].is_capitalised and passage.may_open_sentence(words[0].start)
    closes = passage.after(words[-1].end, 1)[0] in _STOPS
    return opens and closes and len(words) > (2 if words[0].key in english.DETERMINERS else 1)


def _core(words: list[Word], head_end: int | None) -> list[Word]:
    """The words up to the first modifier after the noun. A phrase with "of" is part of the name."""
    has_noun = past_of = False
    for index, word in enumerate(words):
        if has_noun and _starts_modifier(words, index, None if past_of else head_end):
            return words[:index]
        past_of |= has_noun and word.key == "of"
        if word.key not in english.QUOTES or word.key == "'":
            has_noun = _may_end_phrase(word) or (word.key == "." and has_noun)
    return words


def _may_end_phrase(word: Word) -> bool:
    if word.key in english.DETERMINERS or word.key in ("more", "less", "fewer") or not word.key[0].isalnum():
        return False
    if word.is_capitalised and word.key not in english.FUNCTION_WORDS:
        return True
    return word.key in english.PRONOUNS or (
        english.is_content(word.key) and word.key not in english.ADJECTIVES - {"one"}
    )


def _starts_modifier(words: list[Word], index: int, head_end: int | None) -> bool:
    previous, word, rest = words[index - 1], words[index], words[index + 1 :]
    following = rest[0].key if rest else ""
    if head_end is not None and word.start < head_end:
        if word.text in english.IRREGULAR_PASTS and word.text not in english.PAST_OR_NOUN:
            return word.end == head_end  # a model took the verb for the head
        return word.key in ("(", "[") and not any(later.key in (")", "]") and later.end < head_end for later in rest)
    if word.key == ",":
        is_date = previous.key.isdigit() and following.isdigit()
        return not is_date and following not in english.NAME_SUFFIXES and not _is_adjective(previous)
    if word.key in _BREAKS:
        return word.key != "-" or not rest or not previous.text.islower()  # tokenised text has "well - known"
    if word.key == "of":
        return len(rest) == 0
    if (
        word.text != word.text.lower()
    ):  # "the book Anna wrote" and "the man I met", but not "the baker Anna" or "Charles I"
        opens_clause = word.key == "i" or (previous.end == head_end and words[-1].text.islower())
        return opens_clause and bool(rest) and not previous.is_capitalised
    if word.key in english.NAME_LINKS and previous.is_capitalised and _continues_name(words[:index], rest):
        return False
    if word.key in _COORDINATORS or word.key in (".", *_OWNER_MARKS) or word.key in english.QUOTES:
        return False
    if word.key in english.FUNCTION_WORDS or previous.end == head_end:
        return True
    if english.is_past(word.key) or english.is_gerund(word.key) or english.is_adverb(word.key):
        # "the man killed in May" and "a man named Bob", but not "the Leeds trained baker" or "the oil painting"
        if not rest:
            return english.is_past(word.key) or english.is_adverb(word.key)
        return not english.is_content(following) or rest[0].is_capitalised or english.is_past(following)
    return False


def _is_adjective(word: Word) -> bool:
    return not word.is_capitalised and word.key.endswith(("ous", "ful", "less", "ish", "ical", "ely"))


def _continues_name(before: list[Word], rest: list[Word]) -> bool:
    """Ludwig van Beethoven, Centre for Disease Control; not "Dogs in Leeds"."""
    next_content = next((word for word in rest if word.key not in english.NAME_LINKS), None)
    lone_plural = len(before) == 1 and english.is_plural(before[0].key)
    return next_content is not None and next_content.is_capitalised and not lone_plural


def _coordination(words: list[Word], span: Span) -> list[Word] | None:
    """A list like "Ida, Ravi and Tom", less the modifiers of each member. None if the mention is no list."""
    members: list[list[Word]] = [[]]
    separators: list[list[Word]] = [[]]
    depth = 0
    for word in words:
        if depth == 0 and (word.key == "," or word.key in _COORDINATORS):
            if members[-1]:
                members.append([])
                separators.append([])
            separators[-1].append(word)
        else:
            members[-1].append(word)
            depth = max(depth + (word.key in "([") - (word.key in ")]"), 0)
    last = next((i for i, marks in enumerate(separators) if marks and marks[-1].key in _COORDINATORS), None)
    if last is None or not members[last]:
        return None
    first = _core(members[0], span.head_end)
    is_whole_group = english.is_plural(first[-1].key) and not first[-1].is_capitalised
    if is_whole_group and (len(first) < len(members[0]) or (last > 1 and not _is_list_of_plurals(members[:last]))):
        return None  # "the twins, Ida and Ravi", "the men who came and went"
    kept = list(first)
    for index in range(1, last):
        if not _describes(members[index], first):
            kept += separators[index] + _core(members[index], None)
    ends_modifier = last > 1 and _describes(members[last - 1], first)
    return kept + separators[last][-1 if ends_modifier else 0 :] + _core(members[last], None)


def _is_list_of_plurals(members: list[list[Word]]) -> bool:
    return all(not _describes(member, members[0]) and member[-1].text.islower() for member in members[1:])


def _describes(member: list[Word], first: list[Word]) -> bool:
    """Whether a stretch between commas is said of the member before it: "Ida, who cooks," or "Ida, a cook,"."""
    key = member[0].key
    is_apposition = first[-1].is_capitalised and key in english.ARTICLES and not member[-1].is_capitalised
    is_clause = key in english.RELATIVES or key in english.PREPOSITIONS or english.is_participle(key)
    return is_apposition or (is_clause and not member[0].is_capitalised)


def _keeps_capital(passage: Passage, words: list[Word], kind: Kind) -> bool:
    first, second = words[0], words[1] if len(words) > 1 else None
    if first.key == "i" or not first.is_capitalised or not passage.may_open_sentence(first.start):
        return True
    if first.key in english.DETERMINERS or first.key in english.PRONOUNS or first.key in english.NUMBERS:
        return second is None or (first.text.isupper() and len(first.text) > 1 and not second.text.isupper())
    if not first.text[1:].islower() or first.text in passage.spellings:
        return True
    if second is not None and (second.is_capitalised or second.key == "."):
        return True
    is_common = first.key in passage.spellings or _is_common_word(first.key)
    if second is None and kind is Kind.PERSON:
        return True
    if second is not None and (second.key in _COORDINATORS or second.key in (",", *_OWNER_MARKS)):
        return words[-1].is_capitalised or not (is_common or (english.is_plural(first.key) and second.key != "'s"))
    is_bare_plural = kind is Kind.PLURAL and english.is_plural(first.key) and not first.key.endswith("ans")
    return not (is_common or is_bare_plural)


def _is_common_word(key: str) -> bool:
    listed = key in english.MASS_NOUNS or key in english.ADJECTIVES or key in english.IRREGULAR_PLURALS
    return listed or (len(key) > 6 and key.endswith((*_DESCRIPTION_SUFFIXES, "ing", "ed")))


def _is_name(words: list[Word], keeps_capital: bool) -> bool:
    """Whether the noun is a proper one: "Edda Marsh" and "the baker Edda", but not "the mayor of Leeds"."""
    end = next((index for index, word in enumerate(words) if word.key == "of"), len(words))
    nouns = [word for word in words[:end] if word.key[0].isalpha()]
    if not nouns or words[0].key in ("a", "an", "my", "our", "your", *english.POSSESSIVES, "her"):
        return False
    return not nouns[-1].text.islower() and (keeps_capital or nouns[-1] is not words[0])


def _is_plural(words: list[Word], is_name: bool) -> bool:
    """False where "they" stands for one person or one firm."""
    keys = [word.key for word in words]
    if (
        "and" in keys
        or keys[0] in ("these", "those", "both", "all", "some")
        or not english.NUMBERS.isdisjoint(keys[:2])
    ):
        return True
    if keys[0] == "a" and not english.AMOUNTS.isdisjoint(keys[1:2]):
        return True
    noun = keys[keys.index("of", 1) - 1] if "of" in keys[1:] else keys[-1]
    return english.is_plural(noun) and (not is_name or keys[0] == "the" or noun.endswith("ans"))
