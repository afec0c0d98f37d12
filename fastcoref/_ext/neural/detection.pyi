from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fastcoref.core.clustering import FloatArray, IntArray

UPOS: int
XPOS: int
DEPRELS: int
TYPES: int
LAYERS: int

class LabelReader:
    def __init__(self, sizes: Sequence[int], tables: Sequence[IntArray], expletive: int, tags_names: bool) -> None: ...
    def __call__(
        self,
        scores: FloatArray,
        anchors: IntArray,
        parents: IntArray,
        index: IntArray,
        words: NDArray[np.uint64],
        lists: NDArray[np.uint8],
    ) -> tuple[IntArray, IntArray]: ...

def anchors_among(
    log_odds: FloatArray, threshold: float, index: IntArray, lists: NDArray[np.uint8], start: int
) -> IntArray: ...
def detected_spans(
    anchors: IntArray, picks: IntArray, flags: IntArray, log_odds: FloatArray
) -> tuple[IntArray, IntArray]: ...
def context_tokens(spans: IntArray, first: int, last: int) -> IntArray: ...
def with_heads(spans: IntArray, index: IntArray, lists: NDArray[np.uint8]) -> tuple[IntArray, IntArray, IntArray]: ...
def best_of_rows(scores: FloatArray, count: int) -> IntArray: ...
