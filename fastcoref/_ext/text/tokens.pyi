import numpy as np
from numpy.typing import NDArray

from fastcoref.core.clustering import IntArray

class Tokeniser:
    def __init__(self, words: NDArray[np.uint64], lists: NDArray[np.uint8], joins_hyphens: bool = False) -> None: ...
    def __call__(self, string: str) -> tuple[IntArray, IntArray]: ...
