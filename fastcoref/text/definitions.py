"""The terms that a contract or a report defines for a name: `Norvex, Inc. ("we" or the "Company")`.

A model cannot know that "we" is a firm a hundred pages on. So a definition counts as a fact, as the user's aliases do.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from fastcoref.core.document import Document
from fastcoref.core.facts import Grade, Name
from fastcoref.text import english
from fastcoref.text.aliases import Aliases

_REACH = 400  # characters between a name and its terms
_MOST_TERMS = 500
_SEARCHED, _USES_OF_A_ROLE = 100_000, 3  # characters, and uses in them
_FORMAL = {"the", "this", "hereinafter", "hereafter"}
_SIGN = re.compile(r"""["”][,.]?\s*(?:\)|(?:shall\s+)?(?:refers?\s+to|means?|are\s+to)\s)""")  # that ends the terms
_QUOTED = r"""["“]([^\W\d_][\w&'’ \n-]{0,40}?)[,.]?["”]"""
_TERM = re.compile(rf"(\b(?:an?|each)\s+)?{_QUOTED}")
_LIST_OF_TERMS = re.compile(rf"(?:{_QUOTED}[\s,]*(?:(?:and|or|the)\s+){{0,2}})+\Z")
_WORD = r"(?:[A-Z]\.|[A-Z0-9][\w&'’-]*)"
_NAME = rf"\b[A-Z](?:\.|[\w&'’-]*)(?:\s+(?:(?:of|&|de|van|von)\s+)?{_WORD}){{0,7}}?"
_LEGAL = rf",?\s+(?i:{'|'.join(sorted(english.LEGAL_FORMS))}|[LSN]\.[PAV]\.?)(?!\w)\.?"
_ABOUT_A_FIRM = (
    r"\s*|,?\s+(?:an?|and\s+(?:its|all|subsidiaries)|together|including|whose|with|having|of|located)\s[^()]*"
)
_FIRM_BEFORE = re.compile(rf"(?P<name>{_NAME})(?P<legal>{_LEGAL})(?:\s*\([^()\"“]*\))?(?:{_ABOUT_A_FIRM})\Z")
_NAME_BEFORE = re.compile(rf"(?P<name>{_NAME})(?P<legal>)(?:\s*|,\s+an?\s[^()]*|,?\s+and\s+its\s[^()]*)\Z")
_NAME_AFTER = re.compile(
    rf"(?:the\s+)?(?P<name>{_NAME})(?:(?P<legal>{_LEGAL})|(?=\s*[,.;(]|\s+(?:and|together)\s|\s*\Z))"
)
_PLACED = re.compile(r"(?:,|\b(?:at|from|in|of|on|under))\s*(?:the\s+)?\Z")  # as an address is
_SECOND = re.compile(r"[A-Z][\w.]*,?\s+and\s+\Z")


class Definition(NamedTuple):
    start: int  # of the name, in characters
    end: int
    called: str
    terms: list[str]


def defined_names(document: Document, given: Sequence[Name]) -> list[Name]:
    """Each defined name and each use of its terms. A term keeps its meaning until it is defined again.

    Where one of the ``given`` names is defined, its terms are that entity's.
    """
    text = document.layout.shown if document.layout else document.text or ""
    if document.offsets is None or not (definitions := list(islice(definitions_in(text), _MOST_TERMS))):
        return []
    entities = {name.start: name.entity for name in given}
    meanings: dict[str, tuple[list[int], list[str]]] = {}  # by term: from which tokens on it means what
    found = []
    for start, end, called, terms in definitions:
        first, last = (
            int(np.searchsorted(document.offsets[:, 1], start, "right")),
            int(np.searchsorted(document.offsets[:, 0], end)),
        )
        found.append(Name(first, last, Grade.NAME, entities.get(first, called), is_defined=True))
        for term in terms:
            places, named = meanings.setdefault(term, ([], []))
            places.append(first)
            named.append(found[-1].entity)
    for use in Aliases(("a defined term", term, ()) for term in meanings).find(document):
        places, named = meanings[use.entity]
        found.append(use._replace(entity=named[max(bisect_right(places, use.start) - 1, 0)], is_defined=True))
    return found


def definitions_in(text: str) -> Iterator[Definition]:
    """Those that have a term which is no name itself. Short forms and acronyms are left to the model."""
    for sign in _SIGN.finditer(text) if '"' in text or "”" in text else ():
        low, is_bracket = max(sign.start() - _REACH, 0), sign[0].endswith(")")
        if is_bracket:
            start = text.rfind("(", low, sign.start())
        else:
            start = found.start() if (found := _LIST_OF_TERMS.search(text, low, sign.start() + 1)) else -1
        listed = text[start : sign.start() + 1] if start >= 0 else ""
        terms, glue = _terms(listed), set(re.findall(r"\w+", re.sub(_QUOTED, " ", listed).lower()))
        if not (glue <= english.DEFINING_WORDS and any(term == "we" or is_common(term) for term in terms)):
            continue
        if is_bracket:
            name = _name_before(text, max(low, text.rfind('")', low, start), text.rfind("”)", low, start)), start)
        else:
            name = _NAME_AFTER.match(text, sign.end())
        # Not a title or a translation, as in: Al Jazeera ("The Peninsula").
        uses = text.count(terms[-1], start, start + _SEARCHED)
        is_role = english.is_person(terms[-1].lower().split()[-1]) and uses >= _USES_OF_A_ROLE  # "Tenant"
        is_formal = is_bracket and (is_role or (uses > 1 and not glue.isdisjoint(_FORMAL)))
        is_formal = is_formal and not (name and name["name"].endswith(terms[-1]))  # as the Plan's name does
        if name and (name["legal"] or "we" in terms or is_formal):
            full = " ".join((name["name"] + " Corporation" * (name["legal"] or "").startswith(" Corporation")).split())
            short = next((term for term in terms if f"{full} ".startswith(f"{term} ")), full)
            yield Definition(name.start("name"), max(name.end("name"), name.end("legal")), short, terms)


def _name_before(text: str, low: int, bracket: int) -> re.Match[str] | None:
    low = max(low, text.rfind("\n\n", low, bracket))
    found = _FIRM_BEFORE.search(text, low, bracket) or _NAME_BEFORE.search(text, low, bracket)
    while found and found["name"].split()[0].lower() in english.FUNCTION_WORDS:  # "This Lease", "Between Acme Ltd"
        found = found.re.search(text, found.start() + 1, bracket)
    if not found or (not found["legal"] and _PLACED.search(text, max(found.start() - 12, 0), found.start())):
        return None
    return None if _SECOND.search(text, max(low, found.start() - 40), found.start()) else found


def _terms(listed: str) -> list[str]:
    """Not `each a "Party"`, nor a plural, which are for several."""
    words = (
        " ".join(term.split()).removeprefix("the ").removeprefix("The ")
        for many, term in _TERM.findall(listed)
        if not many
    )
    terms = ("we" if term.lower() in english.FIRST_PERSON_PLURAL else term for term in words)
    return [
        term
        for term in dict.fromkeys(terms)
        if term == "we" or (term[0].isupper() and not english.is_plural(term) and term.lower() not in english.PRONOUNS)
    ]


def is_common(term: str) -> bool:
    """True of "Company" and "Service Provider", but not of "Bill" or "Norvex"."""
    *_, last = words = term.lower().split()
    return english.is_noun(last) and not english.is_first_name(words[0]) and all(map(str.isalpha, words))
