"""A document's tokens as the other modules here read them: words as numbers, and paragraphs."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise, repeat

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.text.words import WordTable, distinct_words
from fastcoref.core.clustering import IntArray, int_array
from fastcoref.core.document import FILLER, Document, TextWords
from fastcoref.text import english

Mask = NDArray[np.bool_]

# Ways of spelling a word.
CAPITALISED, SHOUTED, LOWER_CASE, INITIAL, NUMERAL_I, OPENING_MARK, PAST, ADVERB, PLURAL, DERIVED = (
    1 << n for n in range(10)
)

_BOOK = 20_000  # tokens. In a shorter text, a model sees enough of the whole to be trusted further
_NO_WORDS = WordTable(np.zeros(0, dtype=np.uint64))
_PLAIN = str.maketrans({"’": "'", FILLER: None, "_": None})
_OPENS_A_QUOTATION = "\"“'‘«„"
_GUTENBERG_START = re.compile(
    r"\*\*\* ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,300}\*{0,3}|\*END\*THE SMALL PRINT.*"
)
_GUTENBERG_CREDIT = re.compile(
    r"\s*(?:Produced|E-?text prepared|Transcribed|This e\w+ was) .{0,600}?\n[^\S\n]*\n", re.S
)
_GUTENBERG_END = re.compile(r"END OF TH(?:E|IS) PROJECT GUTENBERG|End of (?:the |this |The )?Project Gutenberg")


class Prose:
    def __init__(self, document: Document) -> None:
        located = document.with_text()
        assert located.text is not None and located.offsets is not None
        self.text = document.layout.shown if document.layout else located.text
        self.offsets = located.offsets
        self.index, table = distinct_words(self.text, self.offsets, _NO_WORDS, _NO_WORDS)
        examples = np.empty(len(table), dtype=np.intp)
        examples[self.index] = np.arange(len(self.index))
        # For each distinct word: its key, which has no capitals and no final stop, and how it is spelt.
        rows = list(map(_read_word, TextWords(self.text, self.offsets[examples])))
        self.keys = [key for key, _ in rows]
        self._spellings = np.array([spelling for _, spelling in rows], dtype=np.uint16).take(self.index)
        self.sentences = document.sentence_of_tokens()
        self.paragraph_starts = self._paragraph_starts() if document.text else int_array([0, len(self)])
        self.paragraphs = np.repeat(np.arange(len(self.paragraph_starts) - 1), np.diff(self.paragraph_starts))
        self.has_paragraphs = len(self.paragraph_starts) > 2
        self.is_book = len(self) > _BOOK
        self.body = self._body()

    def __len__(self) -> int:
        return len(self.index)

    def key(self, token: int) -> str:
        return self.keys[self.index[token]]

    def among(self, keys: Iterable[str], tokens: np.ndarray | None = None) -> Mask:
        """For each token, or each of these: whether it is one of the words."""
        found = np.frombuffer(bytes(map(frozenset(keys).__contains__, self.keys)), dtype=np.bool_)
        return found.take(self.index if tokens is None else self.index[tokens])

    def values(self, table: Mapping[str, int]) -> NDArray[np.uint8]:
        """For each token, what the table has for its word, or 0."""
        return np.frombuffer(bytes(map(table.get, self.keys, repeat(0))), dtype=np.uint8).take(self.index)

    def spelt(self, spelling: int) -> Mask:
        """For each token, whether it is spelt in any of these ways."""
        return self._spellings & spelling > 0

    def _paragraph_starts(self) -> IntArray:
        """Ends with the number of tokens. Blank lines part paragraphs, unless the text has a line for each."""
        signs = np.frombuffer(self.text.encode("ascii", "replace"), dtype=np.uint8)
        places = np.flatnonzero(signs == ord("\n" if "\n" in self.text else "\r"))
        tokens, counts = np.unique(np.searchsorted(self.offsets[:, 0], places), return_counts=True)
        inner = (tokens > 0) & (tokens < len(self))
        tokens, is_blank = tokens[inner], counts[inner] > 1
        is_indented = signs[self.offsets[tokens, 0] - 1] == ord(" ")
        is_indented |= signs[self.offsets[tokens, 0] - 1] == ord("\t")
        ends_sentence = self.sentences[tokens] != self.sentences[tokens - 1]
        breaks = is_blank
        if 3 * ends_sentence[~is_blank].sum() > 2 * (~is_blank).sum():
            breaks = is_blank | ends_sentence
        elif 50 * is_blank.sum() < len(tokens):  # wrapped, and with no blank lines
            opens = self.spelt(OPENING_MARK)[tokens]
            breaks = is_blank | (ends_sentence & (is_indented | opens))
        return int_array(np.unique([0, *tokens[breaks].tolist(), len(self)]))

    def _body(self) -> range:
        """The tokens between Project Gutenberg's header and its licence."""
        start, end = 0, len(self.text)
        if "gutenberg" in self.keys:
            if header := _GUTENBERG_START.search(self.text):
                start = (_GUTENBERG_CREDIT.match(self.text, header.end()) or header).end()
            if licence := _GUTENBERG_END.search(self.text, start):
                end = licence.start()
        return range(*np.searchsorted(self.offsets[:, 0], [start, end]).tolist())


@lru_cache(maxsize=1 << 15)
def _read_word(written: str) -> tuple[str, int]:
    word = written if written.isalnum() else written.translate(_PLAIN)
    if word.islower():
        spelling = LOWER_CASE | PAST * english.is_past(word) | PLURAL * english.is_plural(word)
        spelling |= ADVERB * (word.endswith("ly") and english.is_adverb(word))
    else:
        spelling = CAPITALISED * word[:1].isupper() | OPENING_MARK * (word[:1] in _OPENS_A_QUOTATION)
        spelling |= SHOUTED * (word.isupper() and not word.endswith(".")) | DERIVED * (
            len(word) > 6 and word.endswith(("ly", "ing"))
        )
        spelling |= (NUMERAL_I if word == "I." else INITIAL) * (len(word) == 2 and word[0].isupper() and word[1] == ".")
    return word.lower().rstrip(".") or word, spelling


def shifted(values: np.ndarray, by: int) -> np.ndarray:
    """For each place, the value ``by`` places on; zero beyond the ends."""
    result = np.zeros(values.shape, values.dtype)
    if by >= 0:
        result[: len(values[by:])] = values[by:]
    else:
        result[-by:] = values[:by]
    return result


def runs(values: NDArray[np.integer]) -> Iterable[tuple[int, int]]:
    """Where each run of equal values starts and ends."""
    return pairwise([0, *(np.flatnonzero(np.diff(values)) + 1).tolist(), len(values)] if len(values) else [])
