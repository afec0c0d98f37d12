from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

_Ints = NDArray[np.int32]

def codes(labels: Iterable[str], code_of: Callable[[str], int]) -> _Ints: ...
def number_words(words: list[str], uses: dict[str, int]) -> tuple[_Ints, _Ints]: ...
def fill_rows(
    rows: NDArray[np.void],
    heads: _Ints,
    word_ids: _Ints,
    uses: _Ints,
    word_classes: _Ints,
    roles: _Ints,
    parents: _Ints,
) -> None: ...
