"""Telling "her bicycle" from "thanked her".

A model's tag decides, except after verbs that take two complements, where taggers err. The rest of this module guesses
from word lists, for clusters that come without tags.
"""

from itertools import takewhile

from fastcoref.analysis.rewrite.passage import Passage, Word
from fastcoref.text import english

_SURE_VERBS = (english.BASE_VERBS - english.ACTS) | (english.PAST_ONLY - english.PAST_OR_NOUN)
_LONGEST_GIFT = 4  # words


def is_possessive(passage: Passage, word: Word, opens_mention: bool, precedes_mention: bool, is_agent: bool) -> bool:
    """The flags say what other mentions start at, and just after, the word; and whether she is the verb's subject."""
    tag, first = passage.tags.get(word.end), passage.after(word.end, 1)[0]
    if tag not in ("PRP", "PRP$") or not (first[:1].isalnum() or first in english.STOPS):
        return _guess(passage, word, opens_mention, precedes_mention)
    if tag == "PRP" or first in english.STOPS | english.ARTICLES:
        return False
    (previous, earlier), following = passage.before(word.start, 2), passage.after(word.end, _LONGEST_GIFT + 2)
    if first in english.STATES and following[1] in english.STOPS:  # "made her happy."
        return False
    # In "Ann gave her soup to Tom" and "Ann made her move" an object would be "herself".
    return is_agent or not (_is_recipient(earlier, previous, following) or _is_caused(previous, following))


def _is_recipient(earlier: str, verb: str, following: list[str]) -> bool:
    """True of "gave her soup", but not of "gave her soup to Tom" or "sent her son"."""
    gift = list(takewhile(english.is_content, following[:_LONGEST_GIFT]))
    if not gift or verb not in english.GIVING_VERBS | english.SERVING_VERBS:
        return False
    noun, after = gift[-1], following[len(gift)]
    goes_to_other = after == "to" and noun not in english.LEAVE
    if goes_to_other or after in english.DETERMINERS | {"away", "back", "up", "'s"} or gift[0] == "own":
        return False
    if any(english.is_person(word.removesuffix("s")) or word in english.IRREGULAR_PLURALS for word in gift):
        return False
    if noun in english.MASS_NOUNS or english.is_number(gift[0]):
        return True
    if earlier in ("to", "and") or not earlier.isalpha():  # the subject is far off, and may be she: "to give her word"
        return False
    if verb in english.HANDING_VERBS:
        return True
    return verb in english.GIVING_VERBS and english.is_plural(noun)


def _is_caused(verb: str, following: list[str]) -> bool:
    """True of "let her paint" and "made her sing", but not of "let her son paint" or "made her bed"."""
    first, second = following[:2]
    if verb not in english.CAUSING_VERBS | english.WATCHING_VERBS | english.HELPING_VERBS | {"had", "have", "has"}:
        return False
    if english.is_plural(first) or english.is_person(first) or english.is_creature(first) or not first.isalpha():
        return False
    if first in english.BASE_VERBS or (second in english.ARTICLES and not verb.startswith(("ma", "f", "s"))):
        return verb not in ("had", "have", "has") or second in english.ARTICLES
    if english.is_content(second) or second in english.AUXILIARIES or first == "own" or verb.startswith("ha"):
        return False
    is_letting = verb.startswith(("let", "help")) and second not in ("down", "'s")
    return is_letting or first in english.ACTS or not english.is_noun(first)


def _guess(passage: Passage, word: Word, opens_mention: bool, precedes_mention: bool) -> bool:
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
