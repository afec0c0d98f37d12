"""Putting a speaker's name for "I" and "you", and the verb into the third person.

Where the tags do not show which verb agrees with the pronoun, the pronoun stays.
"""

from fastcoref._ext.neural.profiles import SUBJECT
from fastcoref.analysis.rewrite import grammar
from fastcoref.analysis.rewrite.grammar import Name
from fastcoref.analysis.rewrite.passage import Passage
from fastcoref.analysis.rewrite.phrases import Reference
from fastcoref.text import english

PRONOUNS = english.FIRST_PERSON | english.SECOND_PERSON
POSSESSIVES = ("my", "mine", "your", "yours")
_WORDS_AHEAD = 20

Change = tuple[int, int, str]  # the first and the last token, and what takes their place


def changes(passage: Passage, span: Reference, name: Name, reflexive: str, ends_list: bool) -> list[Change]:
    """What must change for the name to take the pronoun's place. ``ends_list`` is true in "Tom and I"."""
    token, key, last = span.start, passage.keys[span.start], grammar.last_token(passage, span.start)
    before, after = passage.before(token, 12), passage.after(token, 3)
    is_introduction = after[0] in english.COPULAS and after[1] in name.text.lower().split() and after[2] != "'s"
    if is_introduction or _is_formula(key, before, after):  # "I am Maya" must not become "Maya is Maya"
        return []
    if key in english.REFLEXIVES:
        is_command = key == "yourself" and "you" not in before
        return [] if is_command else [(token, token, grammar.in_case_of(passage, token, reflexive))]
    new, verbs = grammar.possessive(name, passage.apostrophe) if key in POSSESSIVES else name.text, list[int]()
    if last > token:
        spelled = grammar.spelled_out(passage, last, name)
        new, last, verbs = (
            f"{new} {spelled}" if spelled else new,
            last if spelled else token,
            _further_verbs(passage, last),
        )
    elif key in ("i", "you"):
        if (found := _agreeing_verbs(passage, span, before, ends_list)) is None:
            return []
        verbs = found
    named = token, last, grammar.in_case_of(passage, token, new)
    return [named, *((verb, verb, _third_person(passage.words[verb], passage.keys[verb])) for verb in verbs)]


def _is_formula(key: str, before: list[str], after: list[str]) -> bool:
    """As in "thank you", "my God", "you guys" and "it was, you know, late": none says anything of one person."""
    if key in POSSESSIVES:
        return after[0] in english.HONOURS or after[0] in english.AFTER_MY or before[0] == "oh"
    if (key, after[0]) == ("you", "know") and after[1] not in english.RELATIVES | {"how", "what"}:
        return before[0] not in english.AUXILIARIES | {"as", "if", "let", "n't"}
    if (key, before[0]) == ("you", "of") and before[1] in english.QUANTITIES | english.DETERMINERS | {"one", "none"}:
        return True
    if (key, after[0]) in (("you", "see"), ("i", "mean")):
        is_apart = not after[1][:1].isalnum() or after[1] in english.SUBJECTS
        return is_apart and before[0] not in english.AUXILIARIES
    has_subject = before[1] in english.SUBJECTS or before[1] in english.AUXILIARIES or before[1] == "to"
    is_greeting = (before[0], key) in english.COURTESIES and not has_subject
    return is_greeting or (key == "you" and after[0] in english.AFTER_PLURAL_YOU)


def _agreeing_verbs(passage: Passage, span: Reference, before: list[str], ends_list: bool) -> list[int] | None:
    """The verbs that must change with "I" or "you". None if there is no telling."""
    token, keys, negated = span.start, passage.keys, before[0] in ("n't", "nt")
    is_subject = keys[token] == "i" or span.role == SUBJECT
    if before[negated] in english.AUXILIARIES and before[negated + 1] not in english.SUBJECTS | english.MODALS | {"to"}:
        return [token - 1 - negated] * (before[negated] in english.THIRD_PERSON_FORMS)  # "Do you know?"
    verb = passage.past_adverbs(token + 1 + (passage.after(token, 1)[0] in english.REFLEXIVES))
    if verb not in passage.sentence(token) or keys[verb] in english.COORDINATORS or keys[verb] in english.STOPS:
        return []
    is_second = before[0] == "and" and before[1] and passage.tag(token - 2).startswith(("NN", "PRP"))  # "my wife and I"
    if is_second and keys[verb] != "am" and (ends_list or not _has_verb_before(passage, token)):
        return []
    if not is_subject and passage.tags[verb] != "VBP":
        return []
    if grammar.never_changes(passage, verb):
        return _further_verbs(passage, verb)
    if keys[verb] in english.THIRD_PERSON_FORMS or (passage.tags[verb] == "VBP" and _has_plain_form(keys[verb])):
        return [verb, *_further_verbs(passage, verb)] if is_subject else None
    return None  # "I, too, am", or a false start in speech


def _has_verb_before(passage: Passage, token: int) -> bool:
    """In its clause: "I met Tom and I"."""
    for earlier in reversed(range(max(passage.sentence(token).start, token - _WORDS_AHEAD), token)):
        if passage.tags[earlier].startswith("VB") or passage.keys[earlier] in english.CONJUNCTIONS - {"and"}:
            return passage.tags[earlier].startswith("VB")
    return False


def _has_plain_form(key: str) -> bool:
    return len(key) > 1 and key.isalpha() and not english.is_plural(key) and key not in english.NO_PLAIN_VERBS


def _further_verbs(passage: Passage, first: int) -> list[int]:
    """The "work" of "I live here and work there", but not the "see" of "I want to go and see"."""
    found, keys, tags = [], passage.keys, passage.tags
    is_present, end = tags[first] == "VBP" and keys[first] not in ("do", "have", "'ve"), passage.sentence(first).stop
    for token in range(first + 1, min(first + _WORDS_AHEAD, end - 1)):
        if token not in found and (keys[token] in english.SUBJECTS | english.RELATIVES or tags[token] in ("VBZ", "MD")):
            break
        is_present &= tags[token] != "TO"
        if keys[token] in ("and", "but", "or") and (verb := passage.past_adverbs(token + 1)) < end:
            is_plain = is_present and tags[verb] in ("VBP", "VB") and _has_plain_form(keys[verb])
            is_finite = keys[verb] in english.THIRD_PERSON_FORMS and tags[verb] != "VB"
            if (is_finite or is_plain) and passage.after(verb, 1)[0] not in ("i", "you", "we", "they"):
                found.append(verb)
    return found


def _third_person(word: str, key: str) -> str:
    if key in english.THIRD_PERSON_FORMS:
        form = english.THIRD_PERSON_FORMS[key]
    elif key.endswith("y") and key[-2] not in "aeiou":
        form = key[:-1] + "ies"
    else:
        form = key + ("es" if key.endswith(("s", "sh", "ch", "x", "z", "go", "do", "ho", "to")) else "s")
    return form.upper() if word.isupper() else form.capitalize() if word[0].isupper() else form
