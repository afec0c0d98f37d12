"""The loops of affinity propagation, compiled by numba on first use and cached on disk.

Written by hand for speed: an iteration is one pass over three float32 matrices, where whole-array NumPy makes more
than a dozen passes over four of float64. No sum is reordered, so the result does not depend on the vector width.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from fastcoref.core.clustering import FloatArray, IntArray

Function = TypeVar("Function", bound=Callable[..., Any])

FLOOR = np.float32(-1e25)  # stands for -inf among the messages, with room left for sums
ABSENT = np.float32(-1e30)  # the diagonal and the padding: below every real candidate
ZERO = np.float32(0)
DEEPEST = np.uint32(2**32 - 1)
# Damping shrinks an availability towards its ceiling for ever. Towards 0 it would reach the slow subnormal numbers.
CEILING = np.float32(-1e-30)


def _compiled(function: Function) -> Function:
    try:
        return cast(Function, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:  # no cache folder is writable: compile in every process
        return cast(Function, numba.njit(nogil=True)(function))


@_compiled
def _depth(value: np.float32) -> np.uint32:
    """The bits of a value of at most 0. They grow as it falls, and LLVM vectorises a minimum of integers."""
    return np.float32(value).view(np.uint32)


@_compiled
def row_maxima(similarity: NDArray[np.floating], maxima: NDArray[np.float64]) -> None:
    """Each point's best similarity to another, or 0 if all are -inf."""
    for i in range(len(similarity)):
        best = -np.inf
        for k in range(len(similarity)):
            if similarity[i, k] > best and k != i:
                best = similarity[i, k]
        maxima[i] = best if best > -np.inf else 0.0


@_compiled
def to_float32(
    similarity: NDArray[np.floating],
    shifts: NDArray[np.float64],
    scale: float,
    handicaps: NDArray[np.float64],
    matrices: FloatArray,
) -> None:
    """Into float32, less each column's handicap. A row's shift and the scale do not change which messages win."""
    size = len(similarity)
    for i in range(size):
        shift, out = shifts[i], matrices[0, i]
        for k in range(size):
            out[k] = max((similarity[i, k] - shift) * scale - handicaps[k], FLOOR)
        out[i] = ABSENT
        for k in range(size, len(out)):
            out[k] = ABSENT


@_compiled
def propagate(
    matrices: FloatArray,
    preference: FloatArray,
    damping: float,
    max_iter: int,
    convergence_iter: int,
    evidence: FloatArray,
) -> tuple[int, bool]:
    """Pass messages until the exemplars are stable. Returns the number of iterations, and whether they are.

    ``matrices`` holds the similarities, availabilities and responsibilities; the last two start at 0,
    and no similarity is above 0. The diagonals follow other rules and live in vectors, which leaves the inner loops
    without a special case. ``evidence`` receives a(k, k) + r(k, k), which is positive for an exemplar.
    """
    # With the three interleaved by row, LLVM's test for overlap fails at run time and the scalar loops are taken.
    _, size, width = matrices.shape
    keep, take = np.float32(damping), np.float32(1 - damping)
    take_twice = take * take  # r, support, offer and cap are kept divided by ``take``, which saves a product a pair
    self_availability, self_responsibility = np.zeros(size, np.float32), np.zeros(size, np.float32)
    support = np.zeros(width, np.float32)  # of k: the sum of positive r(i, k) over i other than k
    offer = np.zeros(width, np.float32)  # r(k, k) + support, from the iteration before
    cap = np.full(width, CEILING / take, np.float32)  # the offer, or the ceiling if that is less
    argmaxes = np.zeros(size, np.int32)
    stable = 0

    for iteration in range(max_iter):
        for i in range(size):
            s, a, r = matrices[0, i], matrices[1, i], matrices[2, i]

            # A row's best candidate seldom changes. Leaving the last one out finds best and runner-up in one pass.
            argmax = argmaxes[i]
            hidden, s[argmax] = s[argmax], ABSENT
            depth = DEEPEST
            for k in range(width):
                a[k] = keep * a[k] + take_twice * min(offer[k] - r[k], cap[k])
                depth = min(depth, _depth(a[k] + s[k]))
            if depth < _depth(a[argmax] + hidden):
                s[argmax] = hidden
                argmax = np.int32(size)
                for k in range(width):
                    argmax = min(argmax, np.int32(k if _depth(a[k] + s[k]) == depth else size))
                argmaxes[i] = argmax
                hidden, s[argmax] = s[argmax], ABSENT
                depth = DEEPEST
                for k in range(width):
                    depth = min(depth, _depth(a[k] + s[k]))
            first, second = a[argmax] + hidden, np.uint32(depth).view(np.float32)

            alone = self_availability[i] + preference[i]
            self_responsibility[i] = keep * self_responsibility[i] + take * (preference[i] - first)
            first, second = max(first, alone), max(second, alone)
            responsibility = keep * r[argmax] + (hidden - second)
            for k in range(width):
                r[k] = keep * r[k] + (s[k] - first)
                support[k] += max(r[k], ZERO)
            s[argmax], r[argmax] = hidden, responsibility
            support[argmax] += max(responsibility, ZERO)

        exemplars, changed = 0, False
        for k in range(size):
            self_availability[k] = keep * self_availability[k] + take * max(take * support[k], -CEILING)
            offer[k] = self_responsibility[k] / take + support[k]
            cap[k] = min(offer[k], CEILING / take)
            support[k] = ZERO
            total = self_availability[k] + self_responsibility[k]
            changed |= (total > 0) != (evidence[k] > 0)
            exemplars += total > 0
            evidence[k] = total
        stable = 1 if changed else stable + 1
        if exemplars and stable >= convergence_iter and iteration >= convergence_iter:
            return iteration + 1, True
    return max_iter, False


@_compiled
def nearest_exemplars(similarity: NDArray[np.floating], exemplars: IntArray, choices: IntArray) -> None:
    """Each point's most similar exemplar, the earliest of equals, or -1 if it can have none."""
    for i in range(len(similarity)):
        best, choices[i] = -np.inf, -1
        for k in exemplars:
            if k == i:
                choices[i] = i
                break
            if similarity[i, k] > best:
                best, choices[i] = similarity[i, k], k


@_compiled
def exemplar_scores(
    similarity: NDArray[np.floating], labels: IntArray, members: IntArray, scores: NDArray[np.float64]
) -> None:
    """Add to each point the similarity to it of the rest of its cluster. ``members`` lists the points by label."""
    start = 0
    for end in range(1, len(members) + 1):
        if end == len(members) or labels[members[end]] != labels[members[start]]:
            for i in members[start:end]:
                for k in members[start:end]:
                    if i != k:
                        scores[k] += similarity[i, k]
            start = end
