"""A document's tokens as the other modules here read them: words as numbers, and paragraphs."""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.text.words import WordTable, distinct_words
from fastcoref.core.clustering import IntArray, int_array
from fastcoref.core.document import FILLER, Document, TextWords

Mask = NDArray[np.bool_]

_BOOK = 20_000  # tokens. In a shorter text, a model sees enough of the whole to be trusted further
_NO_WORDS = WordTable(np.zeros(0, dtype=np.uint64))
_PLAIN = str.maketrans({"’": "'", FILLER: None, "_": None})
_LINE_BREAK = re.compile(r"\n(\s*\n)?([ \t])?|\r(?!\n)(\s*\r)?")
_OPENS_A_QUOTATION = "\"“'‘«„"
_GUTENBERG_START = re.compile(r"\*\*\* ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,300}\*{0,3}|\*END\*THE SMALL PRINT.*")
_GUTENBERG_CREDIT = re.compile(r"\s*(?:Produced|E-?text prepared|Transcribed|This e\w+ was) .{0,600}?\n\s*\n", re.S)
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
        # For each distinct word: its spelling, and its key, which has no capitals and no final stop.
        self.words = [word.translate(_PLAIN) for word in TextWords(self.text, self.offsets[examples])]
        self.keys = [word.lower().rstrip(".") or word for word in self.words]
        self._rows: dict[str, list[int]] = {}
        for row, key in enumerate(self.keys):
            self._rows.setdefault(key, []).append(row)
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

    def among(self, keys: Iterable[str]) -> Mask:
        """For each token, whether it is one of these words."""
        return self.values(dict.fromkeys(keys, 1)).view(np.bool_)

    def values(self, table: dict[str, int]) -> NDArray[np.uint8]:
        """For each token, what the table has for its word, or 0."""
        found = np.zeros(len(self.keys), dtype=np.uint8)
        for key in table.keys() & self._rows.keys():
            found[self._rows[key]] = table[key]
        return found[self.index]

    def spelt(self, test: Callable[[str], bool]) -> Mask:
        """For each token, whether its spelling passes a test."""
        return np.fromiter(map(test, self.words), dtype=np.bool_, count=len(self.words))[self.index]

    def _paragraph_starts(self) -> IntArray:
        """Ends with the number of tokens. Blank lines part paragraphs, unless the text has a line for each."""
        found = [(m.end(), bool(m[1] or m[3]), bool(m[2])) for m in _LINE_BREAK.finditer(self.text)]
        places, is_blank, is_indented = np.array(found, dtype=np.int32).reshape(-1, 3).T
        tokens = np.searchsorted(self.offsets[:, 0], places)
        inner = (tokens > 0) & (tokens < len(self))
        tokens, is_blank, is_indented = tokens[inner], is_blank[inner] > 0, is_indented[inner] > 0
        ends_sentence = self.sentences[tokens] != self.sentences[tokens - 1]
        breaks = is_blank
        if 3 * ends_sentence[~is_blank].sum() > 2 * (~is_blank).sum():
            breaks = is_blank | ends_sentence
        elif 50 * is_blank.sum() < len(tokens):  # wrapped, and with no blank lines
            opens = self.spelt(lambda word: word[:1] in _OPENS_A_QUOTATION)[tokens]
            breaks = is_blank | (ends_sentence & (is_indented | opens))
        return int_array(np.unique([0, *tokens[breaks].tolist(), len(self)]))

    def _body(self) -> range:
        """The tokens between Project Gutenberg's header and its licence."""
        start, end = 0, len(self.text)
        if "gutenberg" in self._rows:
            if header := _GUTENBERG_START.search(self.text):
                start = (_GUTENBERG_CREDIT.match(self.text, header.end()) or header).end()
            if licence := _GUTENBERG_END.search(self.text, start):
                end = licence.start()
        return range(*np.searchsorted(self.offsets[:, 0], [start, end]).tolist())


def shifted(values: NDArray[np.generic], by: int) -> NDArray[np.generic]:
    """For each place, the value ``by`` places on; zero beyond the ends."""
    result = np.zeros_like(values)
    if by >= 0:
        result[: len(values[by:])] = values[by:]
    else:
        result[-by:] = values[:by]
    return result


def runs(values: NDArray[np.integer]) -> Iterable[tuple[int, int]]:
    """Where each run of equal values starts and ends."""
    return pairwise([0, *(np.flatnonzero(np.diff(values)) + 1).tolist(), len(values)] if len(values) else [])
