"""A text as tagged words, and its habits of spelling."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from fastcoref._ext.text.quotations import DEPTH, find_quotations
from fastcoref.core.clustering import IntArray
from fastcoref.core.document import FILLER
from fastcoref.text.layout.escaping import Markup

_UNSPACED = re.compile(r"(?:<[^<>]*>|&(?!nbsp|#160|#32|#xa0|e[mn]sp|thinsp)|[^\s<&]){0,2000}")


class Passage:
    """``text`` is the ``source`` less its markup, at the same offsets. The lists have an item for each token: ``keys``
    are the words in lower case with straight apostrophes, and ``tags`` are Penn's."""

    def __init__(
        self,
        source: str,
        text: str,
        offsets: IntArray,
        sentences: IntArray,
        tags: Sequence[str],
        is_plain: bool,
        is_english: bool,
    ) -> None:
        self.is_english = is_english
        self._is_plain = is_plain  # whatever in it looks like markup
        self.source, self.text, self.tags, self._sentences = source, text, tags, sentences.tolist()
        self._offsets = offsets
        self.starts, self.ends = offsets.T.tolist()
        self.words = [text[start:end] for start, end in zip(self.starts, self.ends, strict=True)]
        for token, word in enumerate(self.words if FILLER in text or "_" in text else ()):
            if (FILLER in word or "_" in word) and (bare := word.strip("_")).strip(FILLER):  # _italics_ stay in place
                self.starts[token] += word.index(bare)
                self.ends[token], self.words[token] = self.starts[token] + len(bare), bare.replace(FILLER, "")
        self.keys = list(map(str.lower, self.words))
        if "’" in text:
            self.keys = [key.replace("’", "'") for key in self.keys]

    def sentence(self, token: int) -> range:
        row = bisect_right(self._sentences, token)
        return range(self._sentences[row - 1], self._sentences[row])

    def after(self, token: int, count: int) -> list[str]:
        """The keys of the next words in its sentence, padded with ""."""
        return (self.keys[token + 1 : min(token + 1 + count, self.sentence(token).stop)] + [""] * count)[:count]

    def before(self, token: int, count: int) -> list[str]:
        """Those of the previous words, nearest first."""
        return (self.keys[max(token - count, self.sentence(token).start) : token][::-1] + [""] * count)[:count]

    def tag(self, token: int) -> str:
        return self.tags[token] if 0 <= token < len(self.tags) else ""

    def past_adverbs(self, token: int, step: int = 1) -> int:
        """That token, or the first from there on that is no adverb or hesitation."""
        while self.tag(token) in ("RB", "UH") and self.keys[token] != "like":
            token += step
        return token

    def join(self, tokens: Sequence[int], spellings: Iterable[str]) -> str:
        """Words in new spellings, spaced as a reader sees them but on one line."""
        gaps = ["", *map(self._gap, tokens, tokens[1:])]
        return "".join(gap + word for gap, word in zip(gaps, spellings, strict=True) if word)

    def _gap(self, before: int, token: int) -> str:
        start, end = self.ends[before], self.starts[token]
        if token != before + 1 or "\n" in (gap := self.text[start:end]):
            return " " * (self.keys[token] != ",")
        return gap.strip() if self.keys[token] == "," or _UNSPACED.fullmatch(self.source, start, end) else " "

    def has_markup(self, start: int, end: int) -> bool:
        """A word that is broken at a line's end does not count."""
        return re.sub(r"[\s‐\xad-]", "", self.source[start:end]) != re.sub(r"[\s‐\xad-]", "", self.text[start:end])

    def may_open_sentence(self, token: int) -> bool:
        """Whether a capital here could be due to the place alone."""
        if token == self.sentence(token).start or "\n" in self.text[self.ends[token - 1] : self.starts[token]]:
            return True
        return not (self.keys[token - 1][0].isalnum() or self.keys[token - 1] in ",;")

    def is_shouted(self, token: int, first: int = -1) -> bool:
        """Whether a word next to it is in capitals; with ``first=1``, the word after it."""
        neighbours = self.words[max(token + first, 0) : token] + self.words[token + 1 : token + 2]
        return any(word.isupper() and sum(map(str.isalpha, word)) > 1 for word in neighbours)

    def is_quoted(self, token: int) -> bool:
        return bool(self._depths[token])

    @cached_property
    def _depths(self) -> IntArray:
        sentences = np.arange(len(self._sentences) - 1, dtype=np.int32).repeat(np.diff(self._sentences))
        return find_quotations(self.text, self._offsets, sentences)[DEPTH]

    @cached_property
    def spellings(self) -> set[str]:
        """The words that stand inside sentences, where a capital means a name."""
        return {word for word, last in zip(self.words[1:], self.keys, strict=False) if last.isalpha() or last == ","}

    @cached_property
    def markup(self) -> Markup:
        return Markup("", "") if self._is_plain else Markup(self.source, self.text)

    @cached_property
    def apostrophe(self) -> str:
        curly, straight = (sum(map(self.text.count, marks)) for marks in ("’“", "'"))
        return "’" if curly > straight else "'"
