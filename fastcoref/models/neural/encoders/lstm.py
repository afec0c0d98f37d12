"""Two bidirectional LSTM layers over word vectors and spelling, run by our own kernels."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.neural.layers import bidirectional_lstm
from fastcoref._ext.text.words import BEGINNING, HASH
from fastcoref.core.clustering import IntArray
from fastcoref.core.errors import UsageError
from fastcoref.models.neural.encoders import Block
from fastcoref.models.neural.inputs import run_starts
from fastcoref.models.neural.weights import Weights, floats, linear
from fastcoref.text.lexicon import Lexicon, Tokens

RUN = 64  # the most tokens that the layers read at a stretch
_RUNS_PER_BLOCK = 24


def spelling_rows(words: NDArray[np.uint64], rows: int) -> NDArray[np.intp]:
    """For each word, the rows of the spelling table for its form, shape, endings and beginning."""
    return (words[:, HASH : BEGINNING + 1] % np.uint64(rows)).astype(np.intp)


class Lstm:
    def __init__(self, settings: Mapping[str, Any], weights: Weights, lexicon: Lexicon, markers: int) -> None:
        self._lexicon = lexicon
        self._spelling = floats(weights, "encoder.spelling", None, None)
        self._word = linear(weights, "encoder.word", lexicon.vectors.shape[1] + self._spelling.shape[1])
        self._markers = floats(weights, "tagger.markers", markers, self._word.outputs)
        state = len(weights["encoder.sweeps.0.bias"]) // 4
        widths = (self._word.outputs, self._word.outputs, 2 * state, 2 * state)
        self._sweeps = [linear(weights, f"encoder.sweeps.{n}", w + state, 4 * state) for n, w in enumerate(widths)]
        if state % 16:
            raise ValueError("the recurrent layers' width is not a multiple of 16")
        self.width = 2 * state

    def load(self, device: str) -> None:
        if device != "cpu":
            raise UsageError("the default system runs on the CPU alone; a device is for `accurate`")

    def blocks(self, tokens: Tokens, markers: IntArray, device: str) -> Iterator[Block]:
        spelling = self._spelling.take(spelling_rows(tokens.words, len(self._spelling)).T, axis=0).sum(axis=0)
        words = self._word(np.concatenate([self._lexicon.vectors_of(tokens.words), spelling], axis=1))
        runs = run_starts(tokens.document.sentence_starts, RUN)
        for first in range(0, len(runs) - 1, _RUNS_PER_BLOCK):
            block = runs[first : first + _RUNS_PER_BLOCK + 1]
            start, end = int(block[0]), int(block[-1])
            states = words.take(tokens.index[start:end], axis=0)
            states += self._markers.take(markers[start:end], axis=0)
            for forward, backward in (self._sweeps[:2], self._sweeps[2:]):
                states = bidirectional_lstm(forward, backward, states, block - block[0])
            yield start, states
