"""Changes to a clustering that keep it a forest of links, each with its probability."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastcoref.books.prose import Mask
from fastcoref.core.clustering import (
    NONE,
    Clustering,
    IntArray,
    Mentions,
    int_array,
    mention_order,
    number_by_appearance,
)

_REJOINED = 0.75  # the probability of a link that stands in for one that was cut


def with_mentions(clustering: Clustering, starts: IntArray, ends: IntArray) -> tuple[Clustering, IntArray]:
    """With more mentions of people, each alone, but for those that would cross or repeat one; and each mention's old
    index or NONE. The new spans are disjoint and in order."""
    old = clustering.mentions
    first, last = (np.searchsorted(starts, edge, "right") - 1 for edge in (old.starts, old.ends - 1))
    reach, begin = np.append(ends, 0), np.append(starts, 0)
    is_barred = np.zeros(len(starts) + 1, dtype=np.bool_)
    is_barred[first[(old.starts > begin[first]) & (old.starts < reach[first]) & (old.ends > reach[first])]] = True
    is_barred[last[(old.ends < reach[last]) & (old.starts < begin[last])]] = True
    is_barred[first[(old.starts == begin[first]) & (old.ends == reach[first])]] = True
    starts, ends = starts[~is_barred[:-1]], ends[~is_barred[:-1]]
    if not len(starts):
        return clustering, int_array(np.arange(len(old)))
    order = mention_order(np.append(old.starts, starts), np.append(old.ends, ends))

    def extended(values: NDArray[Any], added: ArrayLike) -> NDArray[Any]:
        return np.append(values, np.broadcast_to(added, len(starts)).astype(values.dtype))[order]

    assert clustering.antecedents is not None and clustering.probabilities is not None
    types = clustering.types and [*clustering.types, *["person" * ("person" in clustering.types)] * len(starts)]
    return replace(
        clustering,
        mentions=Mentions(extended(old.starts, starts), extended(old.ends, ends), extended(old.heads, ends - 1)),
        labels=number_by_appearance(extended(clustering.labels, len(old) + np.arange(len(starts)))),
        antecedents=int_array(np.append(np.argsort(order), NONE)[extended(clustering.antecedents, NONE)]),
        probabilities=extended(clustering.probabilities, np.nan),
        types=[types[index] for index in order.tolist()] if types else None,
    ), int_array(np.where(order < len(old), order, NONE))


def roots(antecedents: IntArray, is_root: Mask) -> NDArray[np.intp]:
    """Where each mention's chain of links first meets one of the roots, or else ends."""
    found = np.where(is_root | (antecedents == NONE), np.arange(len(antecedents)), antecedents)
    while ((further := found[found]) != found).any():
        found = further
    return found


def relabelled(
    clustering: Clustering, labels: np.ndarray, sureness: np.ndarray, is_anchor: Mask
) -> tuple[Clustering, Mask]:
    """The clustering with other labels, and which mentions have a new link.

    A link within an entity stays. Any other mention links to its entity's latest anchor, or else latest mention, with
    its ``sureness`` as the probability; where that is NaN, with the sureness of what it links to.
    """
    assert clustering.antecedents is not None and clustering.probabilities is not None
    labels, old = number_by_appearance(labels), clustering.antecedents
    order = np.argsort(labels, kind="stable")
    places = np.arange(len(order))
    is_first = np.append(True, np.diff(labels[order]) > 0)[: len(order)]
    anchors = np.append(NONE, np.maximum.accumulate(np.where(is_anchor[order], places, NONE))[:-1])[: len(order)]
    targets = np.where(anchors >= np.maximum.accumulate(np.where(is_first, places, 0)), anchors, places - 1)
    offered = np.empty_like(old)
    offered[order] = np.where(is_first, NONE, order[targets])

    is_new = (old == NONE) | (labels[old] != labels)
    antecedents = np.where(is_new, offered, old)
    probabilities = np.where(np.isnan(sureness), np.nan_to_num(sureness, nan=_REJOINED)[antecedents], sureness)
    probabilities = np.where(antecedents == NONE, np.nan, np.where(is_new, probabilities, clustering.probabilities))
    changed = replace(
        clustering, labels=labels, antecedents=int_array(antecedents), probabilities=probabilities.astype(np.float32)
    )
    return changed, is_new & (antecedents != NONE)
