import numpy as np
from numpy.typing import NDArray

from fastcoref.core.clustering import IntArray

PARAGRAPH: int
DEPTH: int
EDGES: int

def find_quotations(
    string: str,
    offsets: IntArray,
    sentences: IntArray,
    index: IntArray | None = None,
    lists: NDArray[np.uint8] | None = None,
) -> IntArray: ...
