"""Putting a speaker's name for "I" and "you", and the verb into the third person.

Where the rules cannot tell which verb agrees with the pronoun, the pronoun stays.
"""

import re
from itertools import pairwise, takewhile
from typing import NamedTuple

from fastcoref.analysis.rewrite import grammar
from fastcoref.analysis.rewrite.grammar import Name, Pronoun
from fastcoref.analysis.rewrite.passage import Passage, Word
from fastcoref.text import english

PRONOUNS = english.FIRST_PERSON | english.SECOND_PERSON
POSSESSIVES = ("my", "mine", "your", "yours")

_KNOWN_VERBS = english.TRANSITIVE_VERBS | english.ACTS | english.THINKING_VERBS
_BEFORE_OBJECT = english.GIVING_VERBS | english.CAUSING_VERBS | english.WATCHING_VERBS | english.TELLING_VERBS
_BEFORE_CLAUSE = english.CONJUNCTIONS | english.RELATIVES | english.THINKING_VERBS | english.INTERJECTIONS | {"what"}
_INVERTING = english.MODALS | english.THIRD_PERSON_FORMS.keys() | english.PAST_AUXILIARIES | {"'d"}
_PREFIX = re.compile("^(?:fore|mis|out|over|re|under|un|up)")
_WORDS_AHEAD = 20


class Change(NamedTuple):
    start: int
    end: int
    new: str


def changes(passage: Passage, pronoun: Pronoun, name: Name, reflexive: str, ends_list: bool) -> list[Change]:
    """What must change for the name to take the pronoun's place. ``ends_list`` is true in "Tom and I"."""
    word = pronoun.word
    before, after = passage.before(word.start, 4), _rest_of_sentence(passage, pronoun.end)
    if _is_formula(word.key, before, [*(each.key for each in after), "", ""]) or _introduces(pronoun, after, name):
        return []
    if word.key in english.REFLEXIVES:
        is_command = word.key == "yourself" and "you" not in takewhile(
            lambda key: key not in english.STOPS, passage.before(word.start, 12)
        )
        return [] if is_command else [Change(word.start, word.end, grammar.in_case_of(passage, word, reflexive))]
    end, new = word.end, grammar.possessive(name, passage.apostrophe) if word.key in POSSESSIVES else name.text
    verbs: list[Word] | None = []
    if pronoun.clitic:
        if spelled := grammar.spelled_out(passage, pronoun.clitic, name):
            end, new = pronoun.end, f"{new} {spelled}"
        verbs = _further_verbs(after, is_present=False)
    elif word.key in ("i", "you"):
        verbs = _agreeing_verbs(passage, word, before, after, ends_list)
    if verbs is None:
        return []
    named = Change(word.start, end, grammar.in_case_of(passage, word, new))
    return [named, *(Change(verb.start, verb.end, _third_person(verb)) for verb in verbs)]


def _rest_of_sentence(passage: Passage, position: int) -> list[Word]:
    words = passage.words(position, passage.end_of_paragraph(position), _WORDS_AHEAD)
    return list(takewhile(lambda word: word.key not in english.STOPS, (word for word in words if word.key != "_")))


def _is_formula(key: str, before: list[str], after: list[str]) -> bool:
    """As in "thank you", "my God", "you guys" and "it was, you know, late": none says anything of one person."""
    if key in POSSESSIVES:
        return after[0] in english.HONOURS or after[0] in english.AFTER_MY or before[0] == "oh"
    if (key, after[0]) == ("you", "know") and after[1] not in english.RELATIVES | {"how", "what"}:
        return before[0] not in english.AUXILIARIES | {"as", "if", "let"}
    if (key, before[0]) == ("you", "of") and before[1] in english.NUMBERS | english.DETERMINERS | {"one", "none"}:
        return True
    if (key, after[0]) in (("you", "see"), ("i", "mean")):
        is_apart = not after[1][:1].isalnum() or after[1] in english.SUBJECTS | english.INTERJECTIONS
        return is_apart and before[0] not in english.AUXILIARIES
    has_subject = before[1] in english.SUBJECTS or before[1] in english.AUXILIARIES or before[1] == "to"
    is_greeting = (before[0], key) in english.COURTESIES and not has_subject
    return is_greeting or (key == "you" and after[0] in english.AFTER_PLURAL_YOU)


def _introduces(pronoun: Pronoun, after: list[Word], name: Name) -> bool:
    """ "I am Maya" must not become "Maya is Maya"."""
    verb, *rest = [pronoun.clitic, *after] if pronoun.clitic else after or [pronoun.word]
    is_owner = len(rest) > 1 and rest[1].key in english.OWNER_MARKS
    return verb.key in english.COPULAS and bool(rest) and rest[0].key in name.text.lower().split() and not is_owner


def _agreeing_verbs(
    passage: Passage, word: Word, before: list[str], after: list[Word], ends_list: bool
) -> list[Word] | None:
    """The verbs that must change with "I" or "you". None if there is no telling."""
    if before[0] in _INVERTING and before[1] not in english.SUBJECTS | english.MODALS | {"to"}:  # "Do you know?"
        return [passage.word_before(word.start)] if before[0] in english.THIRD_PERSON_FORMS else []
    rest = _from_verb(after)
    verb = rest[0].key if rest else ""
    is_one_of_two = (word.key, before[0], verb) in (("i", "and", "are"), ("i", "and", "were"))
    is_one_of_two |= verb in english.COORDINATORS or (verb != "am" and _is_coordinated(before, ends_list))
    if not verb or is_one_of_two:
        return []
    if word.key == "you" and not (is_subject := _is_subject(before, verb)):
        return None if is_subject is None else []
    if verb in english.THIRD_PERSON_FORMS:
        return [rest[0], *_further_verbs(rest[1:], is_present=verb in ("am", "are"))]
    if _never_changes(verb):
        return _further_verbs(rest[1:], is_present=False)
    if verb == "like" or (verb.isalpha() and english.is_content(verb) and _may_be_plain_verb(rest[0])):
        return [rest[0], *_further_verbs(rest[1:], is_present=True)]
    return None  # "I, too, am", or a false start in speech


def _from_verb(words: list[Word]) -> list[Word]:
    """Less the adverbs and hesitations in front."""
    first = 0
    while first < len(words):
        key, following = words[first].key, words[first + 1].key if first + 1 < len(words) else ""
        if (key, following) in (("kind", "of"), ("sort", "of"), ("no", "longer"), ("of", "course"), ("in", "fact")):
            first += 2
        elif english.is_adverb(key) or key in english.BEFORE_VERB or key in english.REFLEXIVES:
            first += 1
        else:
            break
    return words[first:]


def _is_coordinated(before: list[str], ends_list: bool) -> bool:
    """True of "my wife and I", but not of "I met Tom and I"."""
    if before[0] != "and" or not before[1][:1].isalnum():
        return False
    opener = before[3] if before[2] in english.DETERMINERS else before[2]
    return ends_list or (before[1] not in english.INTERJECTIONS and opener != "," and not opener[:1].isalnum())


def _is_subject(before: list[str], verb: str) -> bool | None:
    """Of "you", given the word that follows it."""
    previous = before[0]
    is_finite = verb in english.THIRD_PERSON_FORMS or verb in english.MODALS or verb in english.PAST_AUXILIARIES
    if previous == "of" and is_finite:
        return None  # "both of you are"
    if previous in _BEFORE_OBJECT or previous in english.PREPOSITIONS - english.PREPOSITIONS_OF_CLAUSES:
        return is_finite and verb not in ("do", "have") and previous not in english.PREPOSITIONS
    if is_finite or verb in _KNOWN_VERBS:
        return True
    if not english.is_content(verb) or english.is_gerund(verb) or _never_changes(verb):
        return False  # or, if it is one, its verb needs no change
    return True if previous in _BEFORE_CLAUSE or not previous[:1].isalnum() or english.is_adverb(previous) else None


def _never_changes(verb: str) -> bool:
    """A modal or a past. "I put" and "I read" are taken for past."""
    if verb in ("come", "become", "run"):  # their participles, but not their pasts, are spelt so
        return False
    stems = {verb, _PREFIX.sub("", verb)}
    unchanging = (english.MODALS, english.PAST_AUXILIARIES, english.IRREGULAR_PASTS, english.BASE_OR_PARTICIPLE)
    return english.is_past(verb) or verb in english.INFORMAL_MODALS or any(stems & kind for kind in unchanging)


def _may_be_plain_verb(word: Word) -> bool:
    """Not "You idiot", "you coming?" or "I dunno", as far as spelling can tell."""
    key = word.key
    is_marked = (key.endswith("ing") and len(key) > 5) or english.is_plural(key) or key in english.STATES
    return len(key) > 1 and not word.text.istitle() and not is_marked and key not in english.NO_PLAIN_VERBS


def _further_verbs(words: list[Word], is_present: bool) -> list[Word]:
    """The "work" of "I live here and work there", but not the "see" of "I want to go and see"."""
    found = []
    for index, (word, following) in enumerate(pairwise(words)):
        if word.key in english.SUBJECTS or word.key in english.RELATIVES or word.key in english.AUXILIARIES:
            if word not in found:
                break
        elif word.key == "to" and following.key not in english.DETERMINERS and not following.is_capitalised:
            is_present = False
        elif word.key in ("and", "but", "or") and (rest := _from_verb(words[index + 1 :])):
            verb, is_question = rest[0], len(rest) > 1 and rest[1].key in ("i", "you", "we", "they")
            is_finite = verb.key in english.THIRD_PERSON_FORMS and (is_present or verb.key not in ("do", "have"))
            is_plain = is_present and verb.text in _KNOWN_VERBS and not _never_changes(verb.key)
            if (is_finite or is_plain) and not is_question:
                found.append(verb)
    return found


def _third_person(verb: Word) -> str:
    key = verb.key
    if key in english.THIRD_PERSON_FORMS:
        form = english.THIRD_PERSON_FORMS[key].replace("'", "’" if "’" in verb.text else "'")
    elif key.endswith("y") and key[-2] not in "aeiou":
        form = key[:-1] + "ies"
    else:
        form = key + ("es" if key.endswith(("s", "sh", "ch", "x", "z", "go", "do", "ho", "to")) else "s")
    return form.upper() if verb.text.isupper() else form.capitalize() if verb.is_capitalised else form
