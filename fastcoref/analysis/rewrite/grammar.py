"""Fitting a name into the place of a pronoun: case, contractions and agreement."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from fastcoref._ext.neural.profiles import POSSESSOR, SUBJECT
from fastcoref._ext.text.written import opening_with
from fastcoref.analysis.rewrite.passage import Passage, Word
from fastcoref.analysis.rewrite.phrases import Span
from fastcoref.text import english

_CLITICS = ("'s", "'d", "'ll", "'re", "'ve", "'m")
_LONGEST_PRONOUN = len("themselves")
_LONGEST_GIFT = 4  # words
_LONGEST_VERB = len(" had offered ") + 1
_GIVEN_AWAY = ("to", "away", "back", "up")
_CODE_BEFORE = re.compile(r"(?:[{$%<=@#\\]|[a-z_][(\[]|->|::)\Z")
_CODE_AFTER = re.compile(r"[}=%>]|\([\w)'\"]|\[[^\W\d]|[\"']:\s| [-+]?=")
_HANDLE = re.compile(r"[^\W_]+(?:[_.@*][^\W_]|-?\d)")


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


def find_pronouns(
    passage: Passage, entities: Sequence[Sequence[Span]], wanted: Collection[str]
) -> Iterator[tuple[int, int, Pronoun]]:
    """Each mention that consists of a pronoun, with or without its contraction: its entity, its place there, and it."""
    for entity, mention in opening_with(passage.text, entities, wanted, _LONGEST_PRONOUN):
        start, end, *_ = entities[entity][mention]
        if pronoun := _pronoun_at(passage, start, end, wanted):
            yield entity, mention, pronoun


def _pronoun_at(passage: Passage, start: int, end: int, wanted: Collection[str]) -> Pronoun | None:
    words, text = passage.words(start, end, 3), passage.text
    if not words or words[0].key not in wanted or (len(words) > 1 and any(w.key not in _CLITICS for w in words[1:])):
        return None
    word = words[0]
    is_between_words = (
        text[word.start - 1 : word.start] == " " == text[end : end + 1] and text[end + 1 : end + 2].isalpha()
    )
    if is_between_words and word.end == end and word.text != "IT":  # as most are
        return Pronoun(word, None)
    if not passage.is_whole_word(word.start, word.end) or _is_code(passage.text, word):
        return None
    if word.text == "IT" and not passage.is_shouted(word.start, word.end):
        return None  # the department
    following = passage.words(word.end, word.end + 5, 1)  # tokenised text has a space before the apostrophe
    clitic = following[0] if following and following[0].key in _CLITICS else None
    if clitic and passage.source[word.end : clitic.end] != passage.text[word.end : clitic.end]:
        return None  # "**he**'s": spelling it out would take the markup along
    return Pronoun(word, clitic)


def _is_code(text: str, word: Word) -> bool:
    """By the signs that touch it, as in --it, next(it), {it} and "it": 1."""
    before, after = text[max(word.start - 3, 0) : word.start], text[word.end : word.end + 3]
    is_flag = before == " --" and not text[max(word.start - 4, 0)].isspace() and word.text == "it"
    return bool(_CODE_BEFORE.search(before) or _CODE_AFTER.match(after) or is_flag)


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


def is_owner(passage: Passage, her: Word, spans: Sequence[Span], opens_mention: bool, precedes_mention: bool) -> bool:
    """Tells "her bicycle" from "thanked her". ``spans`` are the entity's mention before, if any, and this one.

    The flags say that another mention starts at, or just after, the word.
    """
    following = passage.after(her.end, _LONGEST_GIFT + 1)
    if not following[0] or following[0] in english.STOPS | english.BREAKS | english.ARTICLES:
        return False
    if passage.before(her.start, 1)[0] in english.HANDING_VERBS and following[0] != "own":
        # The verb needs a recipient, which the tagger misses: "handed her soup", unless it is "her soup to Tom".
        is_giver = spans[0].role == SUBJECT and 0 < her.start - spans[0].end < _LONGEST_VERB
        if not (is_giver or next((key for key in following if not english.is_content(key)), "") in _GIVEN_AWAY):
            return False
    if opens_mention != precedes_mention:
        return opens_mention
    return spans[-1].role == POSSESSOR or passage.tags.get(her.end) == "PRP$"


def possessive(name: Name, apostrophe: str) -> str:
    if name.text.lower().endswith(("'s", "’s")):  # McDonald's
        return name.text
    last = name.text.split()[-1]
    ends_list_of_names = last[0].isupper() and (" and " in name.text or " of " in name.text) and last[-3:] != "ans"
    is_plural_in_s = (
        name.is_plural and last.lower().endswith("s") and not last.endswith("ss") and not ends_list_of_names
    )
    ends_in_plural = name.text.lower().startswith(("one of ", "each of ")) and english.is_plural(last)
    return name.text + apostrophe + ("" if is_plural_in_s or ends_in_plural else "s")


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
    is_fixed = replacement[1:2].isupper() or _HANDLE.match(replacement)  # eBay, maria_lopez
    if word.is_capitalised and passage.may_open_sentence(word.start) and not is_fixed:
        return replacement[0].upper() + replacement[1:]
    return replacement
