from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.neural.profiles import Profiles
from fastcoref._ext.text.words import WordTable
from fastcoref.core.clustering import FloatArray, IntArray

OTHER_TYPE: int
PERSON: int
ORGANISATION: int
PLACE: int
FEATURES: tuple[str, ...]

class Scorer:
    def __init__(
        self, weights: FloatArray, output: FloatArray, type_classes: IntArray, nicknames: WordTable, fewest_uses: int
    ) -> None: ...

class Names:
    def __init__(
        self, profiles: Profiles, scorer: Scorer, log: list[tuple[int, int, int, list[float]]] | None = None
    ) -> None: ...
    def identify(self, partition: Callable[[NDArray[np.float64]], Sequence[int]]) -> IntArray: ...
