"""Who speaks each turn, and to whom: a conditional random field whose states are such pairs."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.books.turn_taking import MOVES, marginals
from fastcoref.books.features import Features, Scene, Values
from fastcoref.books.people import People
from fastcoref.books.reading import Reading
from fastcoref.core.clustering import NONE, FloatArray, IntArray, int_array

Table = NDArray[np.float64]
# By feature, a row for each value: what it adds for a speaker and a hearer, or else for each move.
Weights = Mapping[str, Table]

WEIGHTS = Path(__file__).parent.parent / "data" / "speakers.json"
_BLOCK = 20_000  # turns, whose tables take 23 MB


@dataclass(frozen=True, eq=False)
class Attribution:
    """For each turn, the likeliest entity or NONE, and its probability."""

    speakers: IntArray
    speaker_probabilities: FloatArray
    hearers: IntArray
    hearer_probabilities: FloatArray


@cache
def shipped_weights(for_books: bool) -> Weights:
    """Short texts have their own: there, one who has spoken twice is no minor character."""
    tables = json.loads(WEIGHTS.read_bytes())["books" if for_books else "short texts"]
    return {name: np.array(rows) for name, rows in tables.items()}


def _potentials(features: Features, weights: Weights) -> tuple[Table, Table, Table]:
    """The arguments of ``marginals``."""

    def summed(values: dict[str, Values], *shape: int) -> Table:
        total = np.zeros(shape)
        for name, rows in values.items():
            total += weights[name].take(rows, axis=0)
        return np.exp(total, out=total)

    roles = summed(features.of_candidates, *features.people.shape, 2)
    is_there = features.people != NONE
    return roles[..., 0] * is_there, roles[..., 1] * is_there, summed(features.of_steps, len(features.people), MOVES)


def attribute(reading: Reading, known: People) -> Attribution:
    if not len(reading.turns):
        return Attribution(*(int_array([]), np.zeros(0, dtype=np.float32)) * 2)
    features = Scene(reading, known).features()
    people = features.people
    speaking, hearing, moves = _potentials(features, shipped_weights(features.is_book))
    for start in range(0, len(people), _BLOCK):
        rows = slice(start, start + _BLOCK)
        speaking[rows], hearing[rows] = marginals(people[rows], speaking[rows], hearing[rows], moves[rows])[:2]
    return Attribution(*_likeliest(people, speaking), *_likeliest(people, hearing))


def _likeliest(people: IntArray, probabilities: Table) -> tuple[IntArray, FloatArray]:
    rows, best = np.arange(len(people)), probabilities.argmax(axis=1)
    return int_array(np.maximum(people[rows, best], NONE)), np.minimum(probabilities[rows, best], 1).astype(np.float32)
