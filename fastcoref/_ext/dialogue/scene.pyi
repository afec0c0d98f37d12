import numpy as np
from numpy.typing import NDArray

from fastcoref.core.clustering import FloatArray, IntArray

_Table = NDArray[np.float64]

OF_CANDIDATES: tuple[str, ...]
OF_STEPS: tuple[str, ...]
CANDIDATES: int
VALUES: int
UNTAGGED: int
BY_NAME: int
BY_PRONOUN: int
BY_ACTION: int

class Scene:
    kinds: IntArray
    tags: IntArray
    calls: IntArray
    people: IntArray
    values: NDArray[np.uint8]
    steps: NDArray[np.uint8]
    def __init__(
        self,
        index: IntArray,
        words: NDArray[np.uint64],
        lists: NDArray[np.uint8],
        sentences: IntArray,
        quotations: IntArray,
        turns: IntArray,
        attributes: IntArray,
        labels: IntArray,
        entities: IntArray,
        hidden: NDArray[np.uint8] | None = None,
    ) -> None: ...
    def decide(
        self, speaking: _Table, hearing: _Table
    ) -> tuple[IntArray, IntArray, FloatArray, IntArray, FloatArray]: ...
    def potentials(self, roles: FloatArray, moves: FloatArray, blend: float) -> tuple[_Table, _Table, _Table]: ...
