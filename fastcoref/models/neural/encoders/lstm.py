"""Tokens to states in context, a block at a time, so that a book needs no more memory for them than a page."""

from collections.abc import Iterator

import numpy as np

from fastcoref._ext.neural.layers import bidirectional_lstm
from fastcoref.core.clustering import FloatArray, IntArray
from fastcoref.models.neural.inputs import markers, run_starts, spelling_rows
from fastcoref.models.neural.weights import Weights, floats, linear
from fastcoref.text.lexicon import Lexicon, Tokens

_RUNS_PER_BLOCK = 24


class Encoder:
    def __init__(self, weights: Weights, lexicon: Lexicon, relations: int) -> None:
        self._lexicon = lexicon
        self._spelling = floats(weights, "encoder.spelling", None, None)
        self._word = linear(weights, "encoder.word", lexicon.vectors.shape[1] + self._spelling.shape[1])
        self._markers = floats(weights, "tagger.markers", 2 * relations + 2, self._word.outputs)
        state = len(weights["encoder.sweeps.0.bias"]) // 4
        widths = (self._word.outputs, self._word.outputs, 2 * state, 2 * state)
        self._sweeps = [linear(weights, f"encoder.sweeps.{n}", w + state, 4 * state) for n, w in enumerate(widths)]
        if state % 16:
            raise ValueError("the recurrent layers' width is not a multiple of 16")
        self.width = 2 * state

    def blocks(self, tokens: Tokens, relations: IntArray | None) -> Iterator[tuple[int, FloatArray]]:
        """Each block's first token, and its tokens' states."""
        spelling = self._spelling.take(spelling_rows(tokens.words, len(self._spelling)).T, axis=0).sum(axis=0)
        words = self._word(np.concatenate([self._lexicon.vectors_of(tokens.words), spelling], axis=1))
        marker_rows = markers(tokens, relations)
        runs = run_starts(tokens.document.sentence_starts)
        for first in range(0, len(runs) - 1, _RUNS_PER_BLOCK):
            block = runs[first : first + _RUNS_PER_BLOCK + 1]
            start, end = int(block[0]), int(block[-1])
            states = words.take(tokens.index[start:end], axis=0)
            states += self._markers.take(marker_rows[start:end], axis=0)
            for forward, backward in (self._sweeps[:2], self._sweeps[2:]):
                states = bidirectional_lstm(forward, backward, states, block - block[0])
            yield start, states
