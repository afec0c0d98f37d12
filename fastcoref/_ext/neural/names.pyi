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

WORD_COUNT: int
ALL_WORDS: int
FIRST_WORD: int
SECOND_WORD: int
LAST_BUT_ONE: int
LAST_WORD: int
ACRONYM: int
FIRST_STEM: int
LAST_STEM: int
LAST_ENDING: int
LIST_FEATURES: tuple[str, ...]

class NameList:
    parts: NDArray[np.uint64]
    def __init__(
        self,
        names: IntArray,
        index: IntArray,
        words: NDArray[np.uint64],
        lists: NDArray[np.uint8],
        sentences: IntArray,
        quotations: IntArray,
        nicknames: WordTable,
    ) -> None: ...
    def compare(self, pairs: IntArray) -> tuple[FloatArray, NDArray[np.bool_], NDArray[np.bool_]]: ...
