"""The verbs that must agree when a singular name takes the place of "I", "you", "we" or "they".

Where the tags do not show which verb agrees with the pronoun, the pronoun stays.
"""

from fastcoref._ext.neural.profiles import SUBJECT
from fastcoref.analysis.rewrite import grammar
from fastcoref.analysis.rewrite.grammar import Change
from fastcoref.analysis.rewrite.passage import Passage
from fastcoref.analysis.rewrite.phrases import Reference
from fastcoref.text import english

_WORDS_AHEAD = 20


def agreeing(passage: Passage, span: Reference, ends_list: bool) -> list[Change] | None:
    """None if there is no telling. ``ends_list`` is true in "Tom and I"."""
    last, verbs = grammar.last_token(passage, span.start), None
    if last > span.start:
        verbs = _further_verbs(passage, last)
    elif passage.keys[last] not in english.SUBJECTS:
        return []
    elif (verbs := _agreeing_verbs(passage, span, passage.before(last, 3), ends_list)) is None:
        return None
    return [(verb, verb, _third_person(passage.words[verb], passage.keys[verb])) for verb in verbs]


def _agreeing_verbs(passage: Passage, span: Reference, before: list[str], ends_list: bool) -> list[int] | None:
    """The verbs that must change with "I" or "you". None if there is no telling."""
    token, keys, negated = span.start, passage.keys, before[0] in ("n't", "nt")
    is_subject = keys[token] != "you" or span.role == SUBJECT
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
    found, keys, tags = list[int](), passage.keys, passage.tags
    is_present, end = tags[first] == "VBP" and keys[first] not in ("do", "have", "'ve"), passage.sentence(first).stop
    for token in range(first + 1, min(first + _WORDS_AHEAD, end - 1)):
        if token not in found and (keys[token] in english.SUBJECTS | english.RELATIVES or tags[token] in ("VBZ", "MD")):
            break
        is_present &= tags[token] != "TO"
        is_listed = keys[token] == "," and (token - 1 == first or token - 1 in found)  # "we design, make and sell"
        if (is_listed or keys[token] in ("and", "but", "or")) and (verb := passage.past_adverbs(token + 1)) < end:
            follows_verb = keys[verb] not in english.FUNCTION_WORDS and not {first, *found}.isdisjoint(
                (token - 1, token - 1 - (keys[token - 1] == ","))
            )
            is_verb = tags[verb] in ("VBP", "VB") or (follows_verb and tags[verb] == "NN")
            is_plain = is_present and is_verb and _has_plain_form(keys[verb])
            is_finite = keys[verb] in english.THIRD_PERSON_FORMS and tags[verb] != "VB" and not is_listed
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
