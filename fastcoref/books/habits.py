"""How each person talks, as learned from the turns whose tags name them."""

import numpy as np

from fastcoref.books.prose import Mask
from fastcoref.books.reading import Reading
from fastcoref.core.clustering import NONE, IntArray

_VOICES = 40  # people
_SMOOTHING = 3000  # tokens of everyone's speech, added to each one's own


def likeness_of_words(reading: Reading, known: IntArray, candidates: IntArray) -> np.ndarray:
    """For each turn's candidates: how much likelier its words are from them than from anyone, as a logarithm over the
    root of its length. ``known`` has a speaker for some turns; those get 0, as does whoever seldom speaks."""
    prose = reading.prose
    tokens = np.flatnonzero((reading.quotes.of_token != NONE) & ~reading.names.covered(len(prose)))
    turns, words = reading.turn_of(tokens), prose.index[tokens]
    people, amounts = np.unique(known[known != NONE], return_counts=True)
    people = people[np.argsort(-amounts, kind="stable")[:_VOICES]]
    voices = np.full(max(known.max(initial=0), candidates.max(initial=0)) + 2, len(people))
    voices[people] = np.arange(len(people))

    uses = np.bincount(words, minlength=len(prose.keys))
    is_common = uses >= 5
    numbers, usual = np.cumsum(is_common) - 1, uses[is_common] / max(len(words), 1)
    turns, words = turns[is_common[words]], numbers[words[is_common[words]]]
    counts = np.bincount(voices[known[turns]] * len(usual) + words, minlength=(len(people) + 1) * len(usual))
    counts = counts.reshape(len(people) + 1, len(usual))
    counts[-1] = 0
    ratios = np.log((counts / usual + _SMOOTHING) / (counts.sum(axis=1, keepdims=True) + _SMOOTHING)).astype(np.float32)

    is_open = known[turns] == NONE
    turns, words = turns[is_open], words[is_open]
    open_turns, firsts, lengths = np.unique(turns, return_index=True, return_counts=True)
    found = np.zeros(candidates.shape)
    for column, entities in enumerate(candidates.T if len(turns) else ()):
        found[open_turns, column] = np.add.reduceat(ratios[voices[entities][turns], words], firsts) / np.sqrt(lengths)
    return found


def share_of_calls(calls: np.ndarray, known: IntArray, candidates: IntArray) -> tuple[np.ndarray, Mask]:
    """Each candidate's share in the known uses of a turn's form of address, and whether those are enough to tell.

    Only his daughter says "papa", and only his sister "Dodo". ``calls`` has a number for each form, or NONE.
    """
    is_known = (calls != NONE) & (known != NONE)
    keys = (calls.astype(np.int64) << 32)[:, None]
    uses = np.sort(keys[is_known, 0] + known[is_known])

    def between(low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return np.searchsorted(uses, high) - np.searchsorted(uses, low)

    totals = between(keys, keys + 2**31)
    return between(keys + candidates, keys + candidates + 1) / np.maximum(totals, 1), (totals >= 3) & ~is_known[:, None]
