"""A dense decoder on a document too long for one matrix: window by window, in linear time and memory."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from fastcoref.core.clustering import NONE, IntArray, int_array


def partition_in_windows(
    antecedents: IntArray, scores: NDArray[np.floating], window: int, solve: Callable[[NDArray[np.intp]], IntArray]
) -> IntArray:
    """Labels for all mentions, from ``solve``, which partitions the mentions that it is given.

    A window is solved together with its anchors: the best ``antecedents`` of its mentions that lie before it. A new
    cluster continues the entity of the anchor in it that has the strongest link. Earlier entities are never merged,
    so one wrong link cannot fuse two of them.
    """
    size = len(antecedents)
    labels = np.arange(size)
    for start in range(0, size, window):
        current = np.arange(start, min(start + window, size))
        reaching_back = current[(antecedents[current] != NONE) & (antecedents[current] < start)]
        anchors = np.unique(antecedents[reaching_back])
        solved = solve(np.concatenate([anchors, current]))
        entity_of = np.empty(len(solved), dtype=labels.dtype)
        entity_of[solved[len(anchors) :]] = current
        weakest_first = antecedents[reaching_back[np.argsort(scores[reaching_back], kind="stable")]]
        entity_of[solved[np.searchsorted(anchors, weakest_first)]] = labels[weakest_first]
        labels[current] = entity_of[solved[len(anchors) :]]
    return int_array(labels)
