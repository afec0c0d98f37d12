"""Telling a verb or a clause from a noun phrase. A doubtful case counts as a verb, since its pronoun then stays."""

from itertools import takewhile

from fastcoref.analysis.rewrite.modifiers import core, is_title
from fastcoref.analysis.rewrite.passage import Passage, Word
from fastcoref.text import english

_SUBORDINATORS = english.RELATIVES | english.SUBJECTS | english.CONJUNCTIONS | {"(", "to", "what"}


def is_verbal(passage: Passage, words: list[Word], head_end: int | None) -> bool:
    if words[0].end == head_end and len(words) > 1 and _is_object(words[0], words[1]):
        return True
    return _starts_with_verb(passage, words) or _is_clause(passage, words)


def _is_object(head: Word, following: Word) -> bool:
    """A noun straight after the head shows the head to be a verb: "play board games"."""
    is_modifier = english.is_participle(following.key) or english.is_gerund(following.key)
    return following.text.islower() and english.is_content(following.key) and not is_modifier and head.text.islower()


def _starts_with_verb(passage: Passage, words: list[Word]) -> bool:
    """Or with another word that no noun phrase starts with."""
    first, second = words[0].key, words[1].key if len(words) > 1 else ""
    is_capital_by_place = len(words) == 1 and not words[0].text.isupper() and passage.may_open_sentence(words[0].start)
    if is_title(words) and not is_capital_by_place:
        return False
    if first in english.DETERMINERS:
        opens_clause = second in english.FUNCTION_WORDS or english.is_plural(second) or second == ","
        return first == "that" and opens_clause
    if first in english.FUNCTION_WORDS:
        return not (english.is_number(second) or second == "'s")  # "over 20 years"
    if second in english.DETERMINERS or (english.is_gerund(first) and len(core(words, None)) < len(words)):
        return True  # "Close the door", "hiking in the hills"
    if words[0].is_capitalised:
        return False
    if first in english.BASE_VERBS:
        return True
    if english.is_content(second):
        return False  # "fresh bread", "smoked fish"
    return english.is_past(first) or not _is_place_for_noun(passage, words[0])


def _is_place_for_noun(passage: Passage, word: Word) -> bool:
    """Whether a bare word is a noun ("she likes coffee") or may be a verb ("the dam burst")."""
    previous, earlier = passage.before(word.start, 2)
    if previous in english.SUBJECTS or previous in english.MODALS or english.is_adverb(previous):
        return False
    if word.key in english.MASS_NOUNS or word.key.endswith(english.COMMON_SUFFIXES):
        return True
    if previous == "to" or previous in english.AUXILIARIES or word.key in english.BASE_OR_PARTICIPLE:
        return False
    if not english.is_content(previous):
        return previous not in english.COORDINATORS
    follows_verb = english.is_past(previous) or english.is_gerund(previous)
    follows_verb |= previous.removesuffix("s") in english.TRANSITIVE_VERBS
    return earlier not in english.DETERMINERS and (follows_verb or earlier in english.SUBJECTS | english.MODALS)


def _is_clause(passage: Passage, words: list[Word]) -> bool:
    """Whether what looks like a noun phrase and its modifier is a subject and its verb."""
    if is_title(words) and not any(word.text.islower() and word.key in english.AUXILIARIES for word in words):
        return False
    rest = [word.key for word in words[len(core(words, None)) :] if not english.is_adverb(word.key)]
    verb, following = [*rest, "", ""][:2]
    if verb in english.DETERMINERS - {"that"} or verb in ("him", "them", "us", "me"):
        return True  # an object, so the word before was a verb
    if english.is_past(verb) and following not in english.PREPOSITIONS and verb not in ("called", "named"):
        return True
    main_clause = takewhile(lambda key: key not in _SUBORDINATORS, rest)
    if any(key in english.PAST_ONLY or key in english.AUXILIARIES - {"be", "being", "'s"} for key in main_clause):
        return True
    if rest and passage.before(words[0].start, 1) == ["that"] and verb not in english.RELATIVES | english.BREAKS:
        return True
    opens = words[0].is_capitalised and passage.may_open_sentence(words[0].start)
    closes = passage.after(words[-1].end, 1)[0] in english.STOPS
    return opens and closes and len(words) > (2 if words[0].key in english.DETERMINERS else 1)
