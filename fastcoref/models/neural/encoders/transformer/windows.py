"""Words as pieces, a text as windows that overlap, and windows packed into the rows of a batch."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastcoref.core.clustering import IntArray
from fastcoref.text.lexicon import Tokens

Indices = NDArray[np.int64]

_MOST_PIECES = 8  # of one word; a longer one is an address or noise
_PLAIN_MARKS = str.maketrans("“”‘’", "\"\"''")
# Spaces are put in by rule, so that a text reads the same raw and tokenised.
_NO_SPACE_BEFORE = tuple(",.;:!?)]%'")


class Overlap(NamedTuple):
    """The shares of a window that are only context. The core ends with a sentence, which leaves a little more ahead."""

    behind: float
    ahead: float

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "Overlap":
        overlap = cls(*map(float, settings.get("overlap", FIRST_OVERLAP)))
        if not all(0 <= share <= 0.3 for share in overlap):  # with more, a core could be empty
            raise ValueError("an overlap lies outside 0 to 0.3")
        return overlap


FIRST_OVERLAP = Overlap(0.25, 0.06)  # that of a model file which names none
OVERLAP = Overlap(0.1, 0.0)  # on GUM dev its loss is the same, for up to a quarter less work


class Window(NamedTuple):
    start: int  # the first of the tokens that take their states from it
    pieces: Indices
    markers: Indices  # per piece: 0, or on a word's first piece 1 + the word's marker
    edges: Indices  # (2, tokens): the first and the last piece of each


class Packed(NamedTuple):
    """All but ``edges`` are (rows, length). A piece attends only to those of its own window."""

    pieces: Indices
    markers: Indices
    positions: Indices
    windows: Indices  # 0 for padding
    edges: Indices  # into the rows laid end to end


class Cutter:
    def __init__(self, tokeniser: Any, longest: int, overlap: Overlap, is_tight: bool = False) -> None:
        """SentencePiece puts a piece for a space even before a comma. If ``is_tight``, that piece is left out."""
        tokeniser.no_padding()
        tokeniser.no_truncation()
        tokeniser.encode_special_tokens = True  # "<s>" in a text is text
        self._tokeniser, self._room, self.overlap = tokeniser, longest - 2, overlap
        self._opening, self._closing = tokeniser.encode("").ids
        self.is_tight, self._space = is_tight, tokeniser.token_to_id("▁")
        self._pieces_of = lru_cache(1 << 16)(self._cut_word)

    def _cut_word(self, word: str) -> list[int]:
        word = word.translate(_PLAIN_MARKS).encode(errors="replace").decode()
        spaced = word if word.startswith(_NO_SPACE_BEFORE) else f" {word}"
        pieces = self._tokeniser.encode(spaced, add_special_tokens=False).ids
        if self.is_tight and spaced == word and pieces[1:] and pieces[0] == self._space:
            del pieces[0]
        return pieces[:_MOST_PIECES] or self._cut_word("-")  # a tokeniser may drop control characters

    def windows(self, tokens: Tokens, markers: IntArray, stretch: float = 1.0) -> Iterator[Window]:
        """Each token is in the core of one window. A core is whole sentences, unless one alone is too long.

        Training stretches the context behind at random, so that the cuts fall elsewhere each time.
        """
        behind, ahead = self.overlap.behind * stretch, self.overlap.ahead
        by_word = [self._pieces_of(word[:100]) for word in tokens.document.words]
        bounds = np.cumsum([0, *map(len, by_word)])
        pieces = np.fromiter(chain.from_iterable(by_word), np.int64, bounds[-1])
        marks = np.zeros_like(pieces)
        marks[bounds[:-1]] = markers + 1
        sentence_starts, room, start = tokens.document.sentence_starts, self._room, 0
        while start < len(tokens):
            low = max(bounds[start] - int(behind * room), 0)
            if len(pieces) - low <= room:
                end = len(tokens)
            else:
                limit = int(np.searchsorted(bounds, low + room - int(ahead * room), side="right")) - 1
                end = int(sentence_starts[np.searchsorted(sentence_starts, limit, side="right") - 1])
                end = end if end > start else limit
            yield Window(
                start,
                np.concatenate([[self._opening], pieces[low : low + room], [self._closing]]),
                np.concatenate([[0], marks[low : low + room], [0]]),
                np.stack([bounds[start:end], bounds[start + 1 : end + 1] - 1]) - low + 1,
            )
            start = end


def pack(windows: Sequence[Window]) -> Packed:
    """Short windows share a row, longest first. The edges keep the order of the windows."""
    sizes = [len(window.pieces) for window in windows]
    length, filled, places = max(sizes), [0], [0] * len(windows)
    if len(windows) > 1:
        length += -length % 8  # which a GPU's attention prefers
    for number in sorted(range(len(windows)), key=sizes.__getitem__, reverse=True):
        row = next((row for row, used in enumerate(filled) if used + sizes[number] <= length), len(filled))
        if row == len(filled):
            filled.append(0)
        places[number] = row * length + filled[row]
        filled[row] += sizes[number]
    pieces, markers, positions, numbers = table = np.zeros((4, len(filled) * length), dtype=np.int64)
    for number, (window, place, size) in enumerate(zip(windows, places, sizes, strict=True), 1):
        part = slice(place, place + size)
        pieces[part], markers[part], positions[part], numbers[part] = window.pieces, window.markers, range(size), number
    edges = np.concatenate([window.edges + place for window, place in zip(windows, places, strict=True)], axis=1)
    return Packed._make([*table.reshape(4, -1, length), edges])
