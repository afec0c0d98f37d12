"""Looking at the words around a place in a text. Each look is bounded, so that a whole novel takes linear time."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from fastcoref._ext.text.written import WrittenWords, inside_sentences
from fastcoref.core.document import FILLER
from fastcoref.text import english
from fastcoref.text.layout.escaping import Markup
from fastcoref.text.tokeniser import WRITTEN_WORD

_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|\f")
_UNSPACED = re.compile(r"(?:<[^<>]*>|&(?!nbsp|#160|#32|#xa0|e[mn]sp|thinsp)|[^\s<&]){0,2000}")
_LONGEST_PHRASE = 400  # characters
_NEIGHBOURHOOD = 60
_EMPHASIS = frozenset("_*")


class Word(NamedTuple):
    start: int
    end: int
    text: str
    key: str  # in lower case with a straight apostrophe, for the word lists

    @property
    def is_capitalised(self) -> bool:
        return self.text[0].isupper()


_WORDS = WrittenWords(WRITTEN_WORD, Word, FILLER)


class Passage:
    """A text, and its habits of spelling. ``shown`` is the text less its markup, at the same offsets."""

    def __init__(self, text: str, shown: str | None = None, tags: Mapping[int, str] | None = None) -> None:
        """``tags`` has the Penn tags of some words, by where each word ends."""
        self.tags = tags or {}
        self.source = text
        self.text = shown or text

    def words(self, start: int, end: int, limit: int = _LONGEST_PHRASE) -> list[Word]:
        return _WORDS.between(self.text, start, min(end, start + _LONGEST_PHRASE), limit)

    def after(self, position: int, count: int) -> list[str]:
        """The keys of the next words, padded with "". A paragraph break ends them."""
        stretch = self.text[position : position + _NEIGHBOURHOOD]
        if "\n" in stretch or "\f" in stretch:
            stretch = _PARAGRAPH_BREAK.split(stretch, 1)[0]
        return _WORDS.keys(stretch, count, False)

    def before(self, position: int, count: int) -> list[str]:
        """The keys of the previous words, nearest first, padded with ""."""
        stretch = self.text[max(position - _NEIGHBOURHOOD, 0) : position].rpartition("\f")[2]  # not the last turn's
        return _WORDS.keys(stretch, count, True)

    def word_before(self, position: int) -> Word:
        """The word whose key ``before`` gives first."""
        words = self.words(max(position - _NEIGHBOURHOOD, 0), position)
        return [word for word in words if word.key not in _EMPHASIS][-1]

    def end_of_paragraph(self, position: int) -> int:
        """Or of the longest phrase, if that comes sooner."""
        found = _PARAGRAPH_BREAK.search(self.text, position, position + _LONGEST_PHRASE)
        return found.start() if found else position + _LONGEST_PHRASE

    def has_markup(self, start: int, end: int) -> bool:
        """A word that is broken at a line's end does not count."""
        return re.sub(r"[\s‐\xad-]", "", self.source[start:end]) != re.sub(r"[\s‐\xad-]", "", self.text[start:end])

    def are_adjacent(self, first: Word, second: Word) -> bool:
        """Whether a reader sees no space between them, as in "(<b>Acme</b>)"."""
        if first.end >= second.start:
            return first.end == second.start
        gap = slice(first.end, second.start)
        return "\n" not in self.text[gap] and _UNSPACED.fullmatch(self.source[gap]) is not None

    @cached_property
    def markup(self) -> Markup:
        return Markup(self.source, self.text)

    def is_whole_word(self, start: int, end: int) -> bool:
        """False inside "herd", "he-man" or "s/he"."""
        if self.text[start - 1 : start] == " " == self.text[end : end + 1] and self.text[start:end].isalpha():
            return True
        return any(word.span() == (start, end) for word in WRITTEN_WORD.finditer(self.text, max(start - 3, 0), end + 4))

    def may_open_sentence(self, position: int) -> bool:
        """Whether a capital here could be due to the place alone."""
        lead = self.text[max(position - _NEIGHBOURHOOD, 0) : position].rstrip(" \t\xa0")
        if lead.endswith("."):
            return self.before(position, 2)[1] not in english.ABBREVIATIONS
        return not (lead[-1:].isalnum() or lead.endswith((",", ";")))

    def is_shouted(self, start: int, end: int) -> bool:
        """Whether a word next to this span is in capitals."""
        neighbours = self.text[max(start - 20, 0) : start].split()[-1:] + self.text[end : end + 20].split()[:1]
        return any(word.isupper() and sum(map(str.isalpha, word)) > 1 for word in neighbours)

    def is_shouted_after(self, end: int) -> bool:
        """For "I", which shows nothing itself, and a label before it may be in capitals."""
        return self.text[end : end + 6].isupper()

    @cached_property
    def spellings(self) -> set[str]:
        """The words that stand inside sentences, where a capital means a name."""
        return inside_sentences(self.text)

    @cached_property
    def apostrophe(self) -> str:
        curly, straight = (sum(map(self.text.count, marks)) for marks in ("’“", "'"))
        return "’" if curly > straight else "'"
