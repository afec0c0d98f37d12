"""Putting a speaker's name for "I" and "you", and a firm's for "we"."""

from fastcoref.analysis.rewrite import grammar, verbs
from fastcoref.analysis.rewrite.grammar import Change, Name
from fastcoref.analysis.rewrite.passage import Passage
from fastcoref.analysis.rewrite.phrases import Reference
from fastcoref.text import english

PRONOUNS = english.FIRST_PERSON | english.SECOND_PERSON | english.FIRST_PERSON_PLURAL
POSSESSIVES = ("my", "mine", "your", "yours", "our", "ours")


def changes(passage: Passage, span: Reference, name: Name, reflexive: str, ends_list: bool) -> list[Change]:
    """What must change for the name to take the pronoun's place. ``ends_list`` is true in "Tom and I"."""
    token, key, last = span.start, passage.keys[span.start], grammar.last_token(passage, span.start)
    before, after = passage.before(token, 12), passage.after(token, 3)
    is_introduction = after[0] in english.COPULAS and after[1] in name.text.lower().split() and after[2] != "'s"
    if is_introduction or _is_formula(key, before, after):  # "I am Maya" must not become "Maya is Maya"
        return []
    if key in english.REFLEXIVES:
        is_command = key == "yourself" and "you" not in before
        return (
            []
            if is_command
            else [(token, token, grammar.in_case_of(passage, token, "itself" if key == "ourselves" else reflexive))]
        )
    if (further := verbs.agreeing(passage, span, ends_list)) is None:
        return []
    new = grammar.possessive(name, passage.apostrophe) if key in POSSESSIVES else name.text
    verb = last > token and grammar.spelled_out(passage, last, name)
    return [
        (token, last if verb else token, grammar.in_case_of(passage, token, f"{new} {verb}" if verb else new)),
        *further,
    ]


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
