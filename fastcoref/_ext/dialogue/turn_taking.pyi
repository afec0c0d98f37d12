import numpy as np
from numpy.typing import NDArray

from fastcoref.core.clustering import IntArray

KEEP: int
SWAP: int
NEW_HEARER: int
HEARER_TO_ANOTHER: int
ANOTHER_TO_SPEAKER: int
ANOTHER_TO_HEARER: int
AFRESH: int
MOVES: int

def marginals(
    people: IntArray, speaking: NDArray[np.float64], hearing: NDArray[np.float64], moves: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64], float]: ...
