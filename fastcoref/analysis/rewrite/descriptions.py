"""Descriptions such as "the company", which a proper name can stand in for."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from fastcoref.analysis.rewrite.names import Referent
from fastcoref.analysis.rewrite.passage import Passage
from fastcoref.analysis.rewrite.phrases import Reference
from fastcoref.text import english
from fastcoref.text.definitions import is_common

_DEFINITE = ("the", "this", "that", "these", "those")
_MOST_WORDS = 4
_QUOTES = frozenset('"“')
_NEAR = 5  # tokens between two mentions, of which one may say what the other is
_LINKING = english.BREAKS | english.QUOTES | english.AUXILIARIES | english.NAMING_WORDS


def find_descriptions(passage: Passage, referent: Referent) -> Iterator[tuple[int, range]]:
    """The mentions of a named entity that only point to it: each one's number, and its tokens less an owner's 's."""
    name, mentions = referent.ranked[0], referent.mentions
    explained = {span for pair in pairwise(mentions) if _explain_each_other(passage, *pair) for span in pair}
    for mention, (span, own) in enumerate(zip(mentions, referent.phrases, strict=True)):
        tokens = range(span.start, span.end - (passage.keys[span.end - 1] in english.OWNER_MARKS))
        if not own or span in explained or not 1 < len(own.keys) == len(tokens) <= _MOST_WORDS:
            continue
        # A name, a number or a clause in it is a fact that would be lost: "the Ohio company", "the firm that won".
        only_points = all(
            passage.words[token].islower() and english.is_content(passage.keys[token]) for token in tokens[1:]
        )
        previous = passage.keys[max(passage.past_adverbs(span.start - 1, -1), 0)]
        is_predicate = previous in english.COPULAS or previous in english.NAMING_WORDS
        is_name = set(own.keys) >= set(name.keys) - {"the"}  # "the president" and "the President"
        # The verb must still agree. "Procter and Gamble" may be one or two.
        agrees = name.is_plural or "and" in name.keys if english.is_plural(own.noun) else not name.is_plural
        if own.keys[0] in _DEFINITE and only_points and agrees and not (is_predicate or is_name):
            yield mention, tokens


def find_terms(passage: Passage, referent: Referent, given: Iterable[int], name: str) -> Iterator[tuple[int, range]]:
    """The same among the mentions that are ``given`` as the entity of that name: "the Company", "Supplier"."""
    for mention in given:
        span = referent.mentions[mention]
        tokens = range(span.start, span.end - (passage.keys[span.end - 1] in english.OWNER_MARKS))
        words = passage.words[tokens.start + (passage.keys[span.start] in _DEFINITE) : tokens.stop]
        is_quoted = not _QUOTES.isdisjoint(passage.keys[max(span.start - 1, 0) : span.start + 2])
        if is_quoted and passage.after(tokens[-1], 1)[0] in ('"', "”", ","):  # where it is defined
            continue
        is_term = 0 < len(words) < _MOST_WORDS and is_common(" ".join(words)) and words[0] != name.split()[0]
        if is_term and not span.is_plural and words[0].lower() not in english.PRONOUNS:
            yield mention, tokens


def _explain_each_other(passage: Passage, one: Reference, other: Reference) -> bool:
    """True of "Boeing, the planemaker" and "the winner is Ida"."""
    is_near = other.start - one.end <= _NEAR and other.start in passage.sentence(one.start)
    return is_near and all(passage.keys[n] in _LINKING or passage.tags[n] == "RB" for n in range(one.end, other.start))
