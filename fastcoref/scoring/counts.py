"""Every metric's counts, from one table of how key and response entities overlap, and the figures from those."""

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.scoring.matching import heaviest
from fastcoref.core.clustering import IntArray, int_array

Counts = NDArray[np.float64]  # (..., TALLIES, 4): recall's numerator and denominator, then precision's
METRICS = ("muc", "b3", "ceafm", "ceafe", "blanc", "lea", "mentions")
TALLIES = ("muc", "b3", "ceafm", "ceafe", "lea", "mentions", "links", "non-links")


def _pairs(sizes: NDArray[np.integer]) -> NDArray[np.integer]:
    return sizes * (sizes - 1) // 2


def count(key: IntArray, response: IntArray, key_matched: IntArray, response_matched: IntArray) -> Counts:
    """Counts for one document, from each side's labels and the indices of the mentions that match, pair by pair."""
    key_sizes, response_sizes = np.bincount(key), np.bincount(response)
    width = max(len(response_sizes), 1)
    cells, shared = np.unique(
        key[key_matched].astype(np.int64) * width + response[response_matched], return_counts=True
    )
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
            (ceafe, int(entities)),
            ((cell_sizes * lea_links / np.maximum(_pairs(cell_sizes), 1)).sum(), mentions),
            (matched, mentions),
            (links.sum(), own_links),
            (non_links, _pairs(mentions) - own_links),
        ]

    return np.hstack([side(key_sizes, row_sizes), side(response_sizes, column_sizes)], dtype=np.float64)


def _ratio(numerator: NDArray[np.float64], denominator: NDArray[np.float64]) -> NDArray[np.float64]:
    return numerator / np.where(denominator == 0, 1, denominator)  # 0/0 is 0, as in the reference scorer


def measures(counts: Counts) -> dict[str, NDArray[np.float64]]:
    """For each tally and for BLANC, an array whose last axis is recall, precision and F1."""
    recall, precision = _ratio(counts[..., 0], counts[..., 1]), _ratio(counts[..., 2], counts[..., 3])
    table = np.stack([recall, precision, _ratio(2 * recall * precision, recall + precision)], axis=-1)
    figures = {name: table[..., index, :] for index, name in enumerate(TALLIES)}
    # BLANC averages over the kinds of pair that the key has.
    kinds = (counts[..., [TALLIES.index("links"), TALLIES.index("non-links")], 1] > 0).sum(axis=-1, keepdims=True)
    figures["blanc"] = _ratio(figures["links"] + figures["non-links"], kinds)
    return figures


def f1_scores(counts: Counts) -> dict[str, NDArray[np.float64]]:
    """The F1 of each metric, and the CoNLL mean."""
    figures = measures(counts)
    f1 = {name: figures[name][..., 2] for name in METRICS}
    return f1 | {"conll": (f1["muc"] + f1["b3"] + f1["ceafe"]) / 3}
