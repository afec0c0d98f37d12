"""Descriptions such as "the company", which a proper name can stand in for."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from fastcoref.analysis.rewrite.modifiers import core
from fastcoref.analysis.rewrite.passage import Passage, Word
from fastcoref.analysis.rewrite.phrases import Phrase, Span
from fastcoref.text import english

_DEFINITE = ("the", "this", "that", "these", "those")
_MOST_WORDS = 4
_NEAR = 25  # characters between two mentions, of which one may say what the other is


def find_descriptions(passage: Passage, mentions: Sequence[Span], name: Phrase) -> Iterator[tuple[int, list[Word]]]:
    """The mentions of one entity that only point to it: each one's number, and its words less the 's of an owner."""
    explained = {span for pair in pairwise(mentions) if _explain_each_other(passage, *pair) for span in pair}
    is_plural = name.is_plural or "and" in name.keys
    for mention, span in enumerate(mentions):
        words = passage.words(span.start, span.end, _MOST_WORDS + 2)
        if words and words[-1].key in english.OWNER_MARKS:
            words.pop()
        if span in explained or not _only_points(words, span) or _is_predicate(passage, span.start):
            continue
        if {word.key for word in words} >= set(name.keys) - {"the"}:
            continue  # "the president" and "the President"
        # The verb must still agree. "Procter and Gamble" may be one or two.
        if is_plural if english.is_plural(words[-1].key) else not name.is_plural:
            yield mention, words


def _only_points(words: list[Word], span: Span) -> bool:
    """A name, a number or a clause in it is a fact that would be lost: "the Ohio company", "the firm that won"."""
    return (
        1 < len(words) <= _MOST_WORDS
        and words[0].key in _DEFINITE
        and all(word.text.islower() and word.key[0].isalpha() and english.is_content(word.key) for word in words[1:])
        and core(words, span.head_end) == words
    )


def _is_predicate(passage: Passage, start: int) -> bool:
    previous = next((key for key in passage.before(start, 3) if not english.is_adverb(key)), "")
    return previous in english.COPULAS or previous in english.NAMING_WORDS


def _explain_each_other(passage: Passage, one: Span, other: Span) -> bool:
    """True of "Boeing, the planemaker" and "the winner is Ida"."""
    if other.start - one.end > _NEAR:
        return False
    between = [word.key for word in passage.words(one.end, other.start) if not english.is_adverb(word.key)]
    if not between and "\n" in passage.text[one.end : other.start]:
        return False  # a heading
    linking = (english.BREAKS, english.QUOTES, english.AUXILIARIES, english.NAMING_WORDS)
    return all(any(key in kind for kind in linking) for key in between)
