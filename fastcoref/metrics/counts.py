"""Every metric's numerators and denominators, from one table of how key and response entities overlap."""

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.matching import heaviest
from fastcoref.clustering import IntArray, int_array

Counts = NDArray[np.float64]  # (..., TALLIES, 4): recall's numerator and denominator, then precision's
TALLIES = ("muc", "b3", "ceafm", "ceafe", "lea", "mentions", "links", "non-links")


def _pairs(sizes: NDArray[np.integer]) -> NDArray[np.integer]:
    return sizes * (sizes - 1) // 2


def count(key: IntArray, response: IntArray, key_matched: IntArray, response_matched: IntArray) -> Counts:
    """Counts for one document, from each side's labels and the indices of the mentions that match, pair by pair."""
    key_sizes, response_sizes = np.bincount(key), np.bincount(response)
    width = max(len(response_sizes), 1)
    cells, shared = np.unique(key[key_matched].astype(np.int64) * width + response[response_matched], return_counts=True)
    rows, columns = int_array(cells // width), int_array(cells % width)
    row_sizes, column_sizes = key_sizes[rows], response_sizes[columns]

    muc = (shared - 1).sum()
    ceafm = shared[heaviest(rows, columns, shared.astype(np.float64))].sum()
    dice = 2 * shared / (row_sizes + column_sizes)
    ceafe = dice[heaviest(rows, columns, dice)].sum()
    links = _pairs(shared)
    # In LEA a singleton has one link, to itself.
    lea_links = links + ((row_sizes == 1) & (column_sizes == 1))
    matched = len(key_matched)
    linked_on_either_side = (
        _pairs(np.bincount(key[key_matched])).sum() + _pairs(np.bincount(response[response_matched])).sum()
    )
    non_links = matched * (matched - 1) // 2 - linked_on_either_side + links.sum()

    def side(sizes: NDArray[np.intp], cell_sizes: NDArray[np.intp]) -> list[tuple[float, float]]:
        mentions, entities, own_links = sizes.sum(), np.count_nonzero(sizes), _pairs(sizes).sum()
        return [
            (muc, mentions - entities),
            ((shared * shared / cell_sizes).sum(), mentions),
            (ceafm, mentions),
            (ceafe, entities),
            ((cell_sizes * lea_links / np.maximum(_pairs(cell_sizes), 1)).sum(), mentions),
            (matched, mentions),
            (links.sum(), own_links),
            (non_links, _pairs(mentions) - own_links),
        ]

    return np.hstack([side(key_sizes, row_sizes), side(response_sizes, column_sizes)], dtype=np.float64)
