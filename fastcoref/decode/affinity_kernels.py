"""The loops of affinity propagation, compiled by numba on first use and cached on disk.

Written by hand for speed: an iteration is one pass over three float32 matrices, where whole-array NumPy makes more
than a dozen passes over four of float64. No sum is reordered, so the result does not depend on the vector width.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from fastcoref.clustering import FloatArray, IntArray

Function = TypeVar("Function", bound=Callable[..., Any])

FLOOR = np.float32(-1e25)  # stands for -inf among the messages, with room left for sums
ABSENT = np.float32(-1e30)  # the diagonal and the padding: below every real candidate
ZERO = np.float32(0)
# Damping shrinks an availability towards its ceiling for ever. Towards 0 it would reach the slow subnormal numbers.
CEILING = np.float32(-1e-30)


def _compiled(**options: Any) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        try:
            return cast(Function, numba.njit(cache=True, nogil=True, **options)(function))
        except RuntimeError:  # no cache folder is writable: compile in every process
            return cast(Function, numba.njit(nogil=True, **options)(function))

    return decorate


@_compiled()
def row_maxima(similarity: NDArray[np.floating], maxima: NDArray[np.float64]) -> None:
    """Each point's best similarity to another, or 0 if all are -inf."""
    for i in range(len(similarity)):
        best = -np.inf
        for k in range(len(similarity)):
            if similarity[i, k] > best and k != i:
                best = similarity[i, k]
        maxima[i] = best if best > -np.inf else 0.0


@_compiled()
def narrow(similarity: NDArray[np.floating], shifts: NDArray[np.float64], scale: float, matrices: FloatArray) -> None:
    """Shift each row and scale the whole into float32. Neither changes which messages win."""
    size = len(similarity)
    for i in range(size):
        shift, out = shifts[i], matrices[i, 0]
        for k in range(size):
            out[k] = max((similarity[i, k] - shift) * scale, FLOOR)
        out[i] = ABSENT
        for k in range(size, len(out)):
            out[k] = ABSENT


# These two flags let a maximum vectorise. The full set would also reorder sums.
@_compiled(fastmath={"nnan", "nsz"})
def propagate(
    matrices: FloatArray,
    preference: FloatArray,
    damping: float,
    max_iter: int,
    convergence_iter: int,
    evidence: FloatArray,
) -> tuple[int, bool]:
    """Pass messages until the exemplars are stable. Returns the number of iterations, and whether they are.

    ``matrices[i]`` holds row i of the similarities, availabilities and responsibilities; the last two start at 0.
    Their diagonals follow other rules and live in vectors, which leaves the inner loops without a special case.
    ``evidence`` receives a(k, k) + r(k, k), which is positive for an exemplar.
    """
    size, _, width = matrices.shape
    keep, take = np.float32(damping), np.float32(1 - damping)
    self_availability, self_responsibility = np.zeros(size, np.float32), np.zeros(size, np.float32)
    support = np.zeros(width, np.float32)  # of k: the sum of positive r(i, k) over i other than k
    offer = np.zeros(width, np.float32)  # r(k, k) + support, from the iteration before
    favourites = np.zeros(size, np.int32)
    stable = 0

    for iteration in range(max_iter):
        for i in range(size):
            s, a, r = matrices[i, 0], matrices[i, 1], matrices[i, 2]

            # A row's best candidate seldom changes. Leaving the last one out finds best and runner-up in one maximum.
            favourite = favourites[i]
            second = ABSENT
            for k in range(width):
                a[k] = keep * a[k] + take * min(offer[k] - max(r[k], ZERO), CEILING)
                second = max(second, ABSENT if np.int32(k) == favourite else a[k] + s[k])
            first = a[favourite] + s[favourite]
            if first < second:
                first, favourite = second, np.int32(0)
                while favourite < size - 1 and a[favourite] + s[favourite] != first:
                    favourite = np.int32(favourite + 1)
                favourites[i] = favourite
                second = ABSENT
                for k in range(width):
                    second = max(second, ABSENT if np.int32(k) == favourite else a[k] + s[k])

            alone = self_availability[i] + preference[i]
            self_responsibility[i] = keep * self_responsibility[i] + take * (preference[i] - first)
            first, second = max(first, alone), max(second, alone)
            for k in range(width):
                r[k] = keep * r[k] + take * (s[k] - (second if np.int32(k) == favourite else first))
                support[k] += max(r[k], ZERO)

        exemplars, changed = 0, False
        for k in range(size):
            self_availability[k] = keep * self_availability[k] + take * max(support[k], -CEILING)
            offer[k] = self_responsibility[k] + support[k]
            support[k] = ZERO
            total = self_availability[k] + self_responsibility[k]
            changed |= (total > 0) != (evidence[k] > 0)
            exemplars += total > 0
            evidence[k] = total
        stable = 1 if changed else stable + 1
        if exemplars and stable >= convergence_iter and iteration >= convergence_iter:
            return iteration + 1, True
    return max_iter, False


@_compiled()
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


@_compiled()
def exemplar_merits(
    similarity: NDArray[np.floating], labels: IntArray, members: IntArray, merits: NDArray[np.float64]
) -> None:
    """Add to each point the similarity to it of the rest of its cluster. ``members`` lists the points by label."""
    start = 0
    for end in range(1, len(members) + 1):
        if end == len(members) or labels[members[end]] != labels[members[start]]:
            for i in members[start:end]:
                for k in members[start:end]:
                    if i != k:
                        merits[k] += similarity[i, k]
            start = end
