import numpy as np
from numpy.typing import NDArray

from fastcoref.core.clustering import IntArray

def heaviest(rows: IntArray, columns: IntArray, weights: NDArray[np.float64]) -> NDArray[np.intp]: ...
