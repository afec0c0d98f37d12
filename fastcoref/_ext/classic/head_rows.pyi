import numpy as np
from numpy.typing import NDArray

def describe_heads(
    rows: NDArray[np.void], heads: NDArray[np.int32], words: list[str], word_classes: NDArray[np.int32], lexicon: object
) -> None: ...
