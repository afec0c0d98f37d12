"""The checks of input that the two dense decoders share: a square matrix, and constraints on pairs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastcoref.core.clustering import IntArray, int_array, number_by_appearance
from fastcoref.core.errors import InputError, LimitError

MAX_DENSE_MENTIONS = 10_000  # one matrix of doubles then takes 800 MB
LARGEST_SCORE = 1e150  # sums of scores stay finite

_NO_PAIRS = np.empty((0, 2), dtype=np.int32)


def real_array(values: ArrayLike, name: str) -> NDArray[np.floating]:
    """Real numbers as an array, not copied if they are one."""
    try:
        array = np.asarray(values)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of real numbers with rows of equal length") from error
    if array.dtype.kind not in "fiub":
        raise InputError(f"{name} must be a dense array of real numbers, not {type(values).__name__} of {array.dtype}")
    return array


def square_matrix(values: ArrayLike, name: str) -> NDArray[np.floating]:
    """A square matrix within the size limit. Only its shape is read, so a refusal costs no time or memory."""
    matrix = real_array(values, name)
    if matrix.shape == (0,):
        return matrix.reshape(0, 0)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"{name} must be a square matrix, but its shape is {matrix.shape}")
    if len(matrix) > MAX_DENSE_MENTIONS:
        raise LimitError(
            f"{name} has {len(matrix):,} rows, past the limit of {MAX_DENSE_MENTIONS:,} mentions for a dense decoder: "
            "split the problem into components or windows"
        )
    return matrix


def check_scores(scores: NDArray[np.floating], name: str) -> None:
    """Refuse NaN and +inf, naming the place. -inf is a score: it means never. So is any diagonal but NaN."""
    if float(scores.max(initial=0)) <= LARGEST_SCORE:
        return
    with np.errstate(over="ignore"):
        faulty = np.isnan(scores) | np.isposinf(scores) | (scores > LARGEST_SCORE)
    if scores.ndim == 2:
        np.fill_diagonal(faulty, np.isnan(scores.diagonal()))
    if faulty.any():
        place = np.unravel_index(faulty.argmax(), scores.shape)
        where = f"{name}[{', '.join(map(str, place))}]" if place else name
        if np.isnan(scores[place]):
            raise InputError(f"{where} is NaN: give a number, or -inf for never")
        raise InputError(f"{where} is {scores[place]}: give at most {LARGEST_SCORE:g}, and force links with must_link")


@dataclass(frozen=True)
class Constraints:
    """Must-link and cannot-link pairs that some partition satisfies."""

    groups: IntArray | None  # a label for each item, shared by those that must be together; None if there are none
    apart: IntArray  # (k, 2) pairs of items


def check_constraints(size: int, must_link: ArrayLike, cannot_link: ArrayLike) -> Constraints:
    together, apart = _pairs(must_link, size, "must_link"), _pairs(cannot_link, size, "cannot_link")
    groups = _closure(size, together) if len(together) else None
    if len(apart):
        ends = apart if groups is None else groups[apart]
        clashes = apart[ends[:, 0] == ends[:, 1]]
        if len(clashes):
            i, j = clashes[0]
            reason = "an item is always with itself" if i == j else "must_link joins them, directly or through others"
            raise InputError(f"contradictory constraints: cannot_link separates {i} and {j}, but {reason}")
    return Constraints(groups, apart)


def _pairs(values: ArrayLike, size: int, name: str) -> IntArray:
    if isinstance(values, tuple) and not values:
        return _NO_PAIRS
    expected = f"{name} must be pairs of integer indices, such as [(0, 1), (2, 5)]"
    try:
        pairs = np.asarray(values if isinstance(values, np.ndarray) else list(values))  # type: ignore[arg-type]
    except (TypeError, ValueError) as error:
        raise InputError(expected) from error
    if pairs.size == 0:
        return _NO_PAIRS
    if pairs.ndim != 2 or pairs.shape[1] != 2 or pairs.dtype.kind not in "iu":
        raise InputError(expected)
    if pairs.min() < 0 or pairs.max() >= size:
        i, j = pairs[((pairs < 0) | (pairs >= size)).any(axis=1)][0]
        raise InputError(f"{name} holds the pair ({i}, {j}), but the matrix has {size} rows, counted from 0")
    return int_array(pairs)


def _closure(size: int, pairs: IntArray) -> IntArray:
    # scipy's connected_components would cost more to import than most problems take to solve.
    groups = np.arange(size)
    for i, j in pairs.tolist():
        if groups[i] != groups[j]:
            groups[groups == groups[j]] = groups[i]
    return number_by_appearance(groups)
