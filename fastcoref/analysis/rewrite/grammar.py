"""Fitting a name into the place of a pronoun: case, contractions and agreement."""

import re
from collections.abc import Collection
from typing import NamedTuple

from fastcoref.analysis.rewrite.passage import Passage, Word
from fastcoref.text import english

_SURE_VERBS = (english.BASE_VERBS - english.ACTS) | (english.PAST_ONLY - english.PAST_OR_NOUN)
_CLITICS = ("'s", "'d", "'ll", "'re", "'ve", "'m")
_PERSONAL = english.REPLACEABLE | english.SPEAKER_PRONOUNS | {"myself", "yourself"}
_MAY_BE_PRONOUN = re.compile(rf"\s*({'|'.join(_PERSONAL)})\b", re.IGNORECASE)  # a quick first sieve


class Pronoun(NamedTuple):
    word: Word
    clitic: Word | None  # the 's of "he's"

    @property
    def end(self) -> int:
        return (self.clitic or self.word).end


class Name(NamedTuple):
    """A name as it is written inside a sentence."""

    text: str
    is_plural: bool


def find_pronoun(passage: Passage, start: int, end: int, wanted: Collection[str]) -> Pronoun | None:
    """The pronoun that a mention consists of, whether or not the mention takes in a contraction."""
    likely = _MAY_BE_PRONOUN.match(passage.text, start, end)
    words = passage.words(start, end, 3) if likely and likely[1].lower() in wanted else []
    if not words or words[0].key not in wanted or any(word.key not in _CLITICS for word in words[1:]):
        return None
    word = words[0]
    if not passage.is_whole_word(word.start, word.end):
        return None
    if word.text == "IT" and not passage.is_shouted(word.start, word.end):
        return None  # the department
    following = passage.words(word.end, word.end + 5, 1)  # tokenised text has a space before the apostrophe
    clitic = following[0] if following and following[0].key in _CLITICS else None
    if clitic and passage.source[word.end : clitic.end] != passage.text[word.end : clitic.end]:
        return None  # "**he**'s": spelling it out would take the markup along
    return Pronoun(word, clitic)


def admits_name(passage: Passage, pronoun: Pronoun, name: Name) -> bool:
    """False where English allows only a pronoun, or where other words would have to change with it."""
    key, before, after = pronoun.word.key, passage.before(pronoun.word.start, 3), passage.after(pronoun.end, 4)
    if key in english.SUBJECTS:
        negated = before[0] == "n't"
        if after[0] in ("?", ".", "") and before[negated] in english.AUXILIARIES and before[negated + 1] == ",":
            return key == "it" and after[0] != "?"  # "He left, didn't he?"
        if after[0] == "who":
            return False
    for link, other in (after[:2], before[:2]):
        if link == "or" and key in english.PERSON_PRONOUNS and other in english.PERSON_PRONOUNS:
            return False  # "his or her"
    if key == "they" and not name.is_plural and pronoun.clitic is None:
        verb = before[0] if before[0] in english.AUXILIARIES else _first_verb(after)[0]
        is_past = english.is_past(verb) and verb != "been"
        return is_past or verb in english.MODALS or verb in ("did", "didn't", "hadn't")  # never "Kit are"
    return True


def is_possessive(passage: Passage, word: Word, opens_mention: bool, precedes_mention: bool) -> bool:
    """Tell "her bicycle" from "thanked her". The flags say what other mentions start at, and just after, the word."""
    if word.key != "her":
        return word.key in english.POSSESSIVES
    previous, (first, second, third) = passage.before(word.start, 1)[0], passage.after(word.end, 3)
    if first in english.QUOTES:  # her "friend"
        quoted = passage.words(word.end, word.end + 20, 2)
        return (
            len(quoted) == 2 and word.end < quoted[0].start == quoted[1].start - 1 and previous not in ("told", "asked")
        )
    if first in ("$", "£", "€", "#"):
        return previous not in english.GIVING_VERBS
    if first in ("every", "then", "once", "now", "well") or (first.endswith("ly") and english.is_adverb(first)):
        return _opens_noun_phrase(previous, first, second, third)  # "her newly built house", "her every word"
    if first in ("later", "earlier"):
        return english.is_content(second)
    if first in ("will", "might", "being", "can"):
        return not (english.is_content(second) or second in ("be", "have", "not"))
    if not english.is_content(first):
        return False
    if opens_mention or precedes_mention:
        return opens_mention
    return not _follows_object(previous, first, second)


def _opens_noun_phrase(previous: str, first: str, second: str, third: str) -> bool:
    if not english.is_content(second):
        return False
    if first == "every":
        return second not in english.TIMES
    is_adjective = first == "then" or (first.endswith("ly") and previous in english.PREPOSITIONS)
    return english.is_content(third) or (is_adjective and not english.is_past(second))


def _follows_object(previous: str, first: str, second: str) -> bool:
    """Whether ``first`` begins something else than what "her" owns, in "PREVIOUS her FIRST SECOND"."""
    ends_phrase = not english.is_content(second)
    if first in _SURE_VERBS:
        return True
    if first in ("back", "home"):
        return previous in english.MOVING_VERBS and ends_phrase
    if first in ("last", "next"):
        return second in english.TIMES and previous not in english.PREPOSITIONS
    may_be_verb = first in english.ACTS or (previous in english.HELPING_VERBS and second in english.DETERMINERS)
    if may_be_verb and (previous in english.CAUSING_VERBS or previous in english.WATCHING_VERBS):
        return True  # "saw her cry", "helped her cross the road"
    if first == "questions":
        return previous.startswith("ask")
    if first in english.STATES or first in ("more", "much", "less", "most", "first", "very"):
        return (
            (ends_phrase and second != "-")
            or second == "much"
            or (first == "more" and previous in english.GIVING_VERBS)
        )
    takes_adjective = previous in english.CAUSING_VERBS or previous in english.KEEPING_VERBS
    if takes_adjective and first.endswith(("ent", "ant", "ble", "ous", "ful", "less", "ive")):
        return ends_phrase and not first.endswith(("ment", "parent", "servant", "table"))  # "kept her silent"
    if english.is_participle(first):
        return ends_phrase and second not in (",", "and", "-") and first not in english.PAST_OR_NOUN
    if english.is_gerund(first):
        return previous in english.WATCHING_VERBS and ends_phrase
    if previous in english.GIVING_VERBS:  # "gave her flowers", but "gave her keys to Tom"
        needs_no_article = english.is_plural(first) or first in english.MASS_NOUNS or english.is_number(first)
        gives_to_other = second in english.DETERMINERS or second in ("away", "back", "up", "'s")
        return needs_no_article and not gives_to_other and (second != "to" or first in ("permission", "time", "access"))
    return False


def possessive(name: Name, apostrophe: str) -> str:
    if name.text.lower().endswith(("'s", "’s")):  # McDonald's
        return name.text
    last = name.text.split()[-1]
    ends_list_of_names = last[0].isupper() and (" and " in name.text or " of " in name.text) and last[-3:] != "ans"
    is_plural_in_s = (
        name.is_plural and last.lower().endswith("s") and not last.endswith("ss") and not ends_list_of_names
    )
    return name.text + apostrophe + ("" if is_plural_in_s else "s")


def spelled_out(passage: Passage, clitic: Word, name: Name) -> str | None:
    """The verb that a contraction stands for. None where only the meaning could tell, as in "it's finished"."""
    verb, following = _first_verb(passage.after(clitic.end, 5))
    if clitic.key == "'ll":
        return "will"
    if clitic.key in ("'re", "'m"):
        return "are" if name.is_plural else "is"
    if clitic.key == "'ve":
        return "have" if name.is_plural else "has"
    if clitic.key == "'d":
        if verb in english.BASE_OR_PARTICIPLE:
            return None
        return "had" if english.is_participle(verb) or verb in ("better", "best") else "would"
    if verb in ("been", "got", "gotten", "had", "become", "come"):
        return "has"
    if not (english.is_participle(verb) or verb in english.BASE_OR_PARTICIPLE):
        return "is"
    if following == "by" or verb in ("called", "named", "born", "supposed", "tired", "interested"):
        return "is"
    return (
        "has" if following in english.DETERMINERS - {"that"} or following in ("it", "him", "them", "me", "us") else None
    )


def _first_verb(keys: list[str]) -> list[str]:
    """The first two words after any adverbs."""
    return [*(key for key in keys if not english.is_adverb(key) and key not in ("all", "both")), "", ""][:2]


def in_case_of(passage: Passage, word: Word, replacement: str) -> str:
    """The replacement with the capitals that the pronoun's place calls for."""
    if word.text.isupper() and (len(word.text) > 1 or passage.is_shouted_after(word.end)):
        return replacement.upper()
    is_fixed = replacement[1:2].isupper() or "_" in replacement.split()[0][1:-1]  # eBay, maria_lopez
    if word.is_capitalised and passage.may_open_sentence(word.start) and not is_fixed:
        return replacement[0].upper() + replacement[1:]
    return replacement
