from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

_Ints = NDArray[np.int32]
_Floats = NDArray[np.float32]

class Candidate(IntEnum):
    MENTIONS = 0
    CLUSTERS = 1
    HISTORY = 2

class Choice(IntEnum):
    CLOSEST = 0
    BEST = 1
    EVERY = 2

class Sample(IntEnum):
    ANAPHORS = 0
    JOINT = 1
    COMPLETE = 2

class Arcs:
    def __init__(self, rows: NDArray[np.void], word_ids: _Ints, sets: int, reach: int) -> None: ...
    def link(
        self, weights: _Floats, candidate: Candidate, choice: Choice, thresholds: NDArray[np.floating]
    ) -> tuple[_Ints, _Ints, _Floats]: ...
    def instances(
        self, gold_labels: _Ints, candidate: Candidate, sample: Sample
    ) -> tuple[_Ints, _Ints, NDArray[np.int64]]: ...
    def matrix(self, weights: _Floats) -> _Floats: ...
    def best_within(self, weights: _Floats, labels: _Ints) -> tuple[_Ints, _Floats]: ...
    def describe(self, members: NDArray[np.integer], mention: int) -> _Ints: ...
