"""Fitting a name into the place of a pronoun: case, contractions and agreement."""

import re
from typing import NamedTuple

from fastcoref._ext.neural.profiles import POSSESSOR, SUBJECT
from fastcoref.analysis.rewrite.passage import Passage
from fastcoref.analysis.rewrite.phrases import Reference
from fastcoref.text import english

_LONGEST_GIFT = 4  # words
_LONGEST_VERB = 2
_LONGEST_LABEL = 4
_OPENING, _CLOSING = frozenset('"“‘'), frozenset('"”’')
_GIVEN_AWAY = ("to", "away", "back", "up")
# Signs that make it part of a word, as in s/he, or of code, as in --it, next(it), {it} and "it": 1.
_GLUED_BEFORE = re.compile(r"(?:[{$%<=@#\\]|[a-z_][(\[]|->|::|[^\W_][-&/_]?)\Z")
_GLUED_AFTER = re.compile(r"[}=%>]|\([\w)'\"]|\[[^\W\d]|[\"']:\s| [-+]?=|[-&/_]?[^\W_]")
_HANDLE = re.compile(r"[^\W_]+(?:[_.@*][^\W_]|-?\d)")

Change = tuple[int, int, str]  # the first and the last token, and what takes their place


class Name(NamedTuple):
    """A name as it is written inside a sentence."""

    text: str
    is_plural: bool


def last_token(passage: Passage, pronoun: int) -> int:
    """That of its contraction, as in "he's", or else its own."""
    return pronoun + (pronoun + 1 < len(passage.keys) and passage.keys[pronoun + 1] in english.CLITICS)


def stands_alone(passage: Passage, pronoun: int) -> bool:
    text, start, end = passage.text, passage.starts[pronoun], passage.ends[pronoun]
    if passage.words[pronoun] == "IT":  # the department
        return passage.is_shouted(pronoun)
    if _is_quoted_as_words(passage, pronoun) or _is_form_of_address(passage, pronoun):
        return False
    if text[start - 1 : start] == " " == text[end : end + 1] and text[end + 1 : end + 2].isalpha():  # as most are
        return True
    before = text[max(start - 4, 0) : start]
    is_flag = passage.words[pronoun] == "it" and before[1:] == " --" and not before[0].isspace()
    # In "**he**'s", spelling the verb out would take the markup along.
    has_markup = passage.has_markup(end, passage.ends[last_token(passage, pronoun)])
    return not (is_flag or has_markup or _GLUED_BEFORE.search(before) or _GLUED_AFTER.match(text[end : end + 3]))


def _is_form_of_address(passage: Passage, pronoun: int) -> bool:
    """True of "His Majesty" and "her Royal Highness"."""
    title = pronoun + 1 + (passage.keys[pronoun + 1 : pronoun + 2] in (["royal"], ["imperial"], ["serene"]))
    if title >= len(passage.keys) or passage.keys[title] not in english.HONOURS:
        return False
    return passage.words[title][0].isupper() or passage.keys[title].endswith(("ship", "majesty"))


def _is_quoted_as_words(passage: Passage, pronoun: int) -> bool:
    """True in a label or a title: click "I agree", the song "Let It Be". Speech ends with a comma or a stop."""
    keys, low = passage.keys, max(pronoun - _LONGEST_LABEL, 0)
    if _CLOSING.isdisjoint(keys[pronoun + 1 : pronoun + 1 + _LONGEST_LABEL]):
        return False
    opening = next((token for token in range(pronoun - 1, low - 1, -1) if keys[token] in _OPENING), None)
    closing = next(token for token in range(pronoun + 1, len(keys)) if keys[token] in _CLOSING)
    if (
        opening is None
        or closing - opening > _LONGEST_LABEL + 1
        or passage.ends[opening] != passage.starts[opening + 1]
    ):
        return False
    inside = passage.words[opening + 1 : closing]
    if len(inside) <= 1 + (inside[-1] in ",."):
        return True
    is_speech = not all(word[-1].isalnum() for word in inside) or not english.SAYING_VERBS.isdisjoint(
        keys[max(opening - 2, 0) : opening] + keys[closing + 1 : closing + 4]
    )
    return not is_speech and (keys[pronoun] not in english.REPLACEABLE or inside[-1].istitle())


def admits_name(passage: Passage, pronoun: int) -> bool:
    """False where English allows only a pronoun, or where other words would have to change with it."""
    key, last = passage.keys[pronoun], last_token(passage, pronoun)
    before, after = passage.before(pronoun, 3), passage.after(last, 2)
    negated = before[0] == "n't"
    is_inverted = before[negated] in english.AUXILIARIES
    if key in english.SUBJECTS:
        if after[0] in ("?", ".", "") and is_inverted and before[negated + 1] == ",":
            return key == "it" and after[0] != "?"  # "He left, didn't he?"
        if after[0] == "who":
            return False
    for link, other in (after, before[:2]):
        if link in ("or", "/") and key in english.PERSON_PRONOUNS and other in english.PERSON_PRONOUNS:
            return False  # "his or her"
    return True


def never_changes(passage: Passage, verb: int) -> bool:
    """Whether it is a modal or a past, and so the same in every person."""
    key = passage.keys[verb] if passage.tag(verb) else "are"
    return key not in english.THIRD_PERSON_FORMS and (
        passage.tags[verb] in ("VBD", "MD") or key in english.MODALS or (english.is_past(key) and key != "been")
    )


def is_owner(passage: Passage, her: Reference, earlier: Reference, opens_mention: bool, precedes_mention: bool) -> bool:
    """Tells "her bicycle" from "thanked her". ``earlier`` is the entity's mention before, or else this one.

    The flags say that another mention starts at, or just after, the word.
    """
    following = passage.after(her.start, _LONGEST_GIFT + 1)
    if not following[0] or following[0] in english.STOPS | english.BREAKS | english.ARTICLES:
        return False
    if passage.before(her.start, 1)[0] in english.HANDING_VERBS and following[0] != "own":
        # The verb needs a recipient, which the tagger misses: "handed her soup", unless it is "her soup to Tom".
        is_giver = earlier.role == SUBJECT and 0 < her.start - earlier.end <= _LONGEST_VERB
        if not (is_giver or next((key for key in following if not english.is_content(key)), "") in _GIVEN_AWAY):
            return False
    if opens_mention != precedes_mention:
        return opens_mention
    return her.role == POSSESSOR or passage.tags[her.start] == "PRP$"


def possessive(name: Name, apostrophe: str) -> str:
    if name.text.lower().endswith(("'s", "’s")):  # McDonald's
        return name.text
    last = name.text.rpartition(" ")[2]
    ends_list_of_names = last[:1].isupper() and (" and " in name.text or " of " in name.text) and last[-3:] != "ans"
    is_plural = (name.is_plural and not ends_list_of_names) or (
        " of " in name.text and last.islower() and english.is_plural(last)
    )
    return name.text + apostrophe + ("" if is_plural and last.lower().endswith("s") and last[-2:] != "ss" else "s")


def spelled_out(passage: Passage, clitic: int, name: Name) -> str | None:
    """The verb that a contraction stands for. None where only the meaning could tell, as in "it's finished"."""
    forms = {"'ll": "will will", "'re": "is are", "'m": "is are", "'ve": "has have"}.get(passage.keys[clitic])
    if forms:
        return forms.split()[name.is_plural]
    token = passage.past_adverbs(clitic + 1)
    verb, following = passage.after(token - 1, 2)
    is_participle = passage.tag(token) in ("VBN", "VBD") or english.is_participle(verb)
    if passage.keys[clitic] == "'d":
        return "had" if is_participle or passage.after(clitic, 1)[0] in ("better", "best") else "would"
    if verb in ("been", "got", "gotten", "had", "become", "come"):
        return "has"
    if not is_participle or following == "by" or verb in ("called", "named", "born", "supposed", "tired", "interested"):
        return "is"
    return "has" if passage.tag(token + 1) in ("DT", "PRP", "PRP$") and following not in english.SUBJECTS else None


def in_case_of(passage: Passage, token: int, replacement: str) -> str:
    """The replacement with the capitals that the pronoun's place calls for."""
    word = passage.words[token]
    if word.isupper() and (len(word) > 1 or passage.is_shouted(token, 1)):  # a label before "I" may be in capitals
        return replacement.upper()
    is_fixed = replacement[1:2].isupper() or _HANDLE.match(replacement)  # eBay, maria_lopez
    if word[0].isupper() and passage.may_open_sentence(token) and not is_fixed:
        return replacement[:1].upper() + replacement[1:]
    return replacement
