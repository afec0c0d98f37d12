"""What the two solvers share: the problem that is left, and how far its solution has come."""

import math
import time

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.partition import presolve as kernel
from fastcoref.core.clustering import IntArray

Matrix = NDArray[np.float64]

TRIANGLE_SIGNS = (1.0, 1.0, -1.0)  # of the sides that ``triangle_sides`` lists; their sum is at most 1

# Solvers' tolerances are absolute, so they see weights in units where the first partition costs this much.
_FIRST_COST = 1e4
_TOLERANCE = 1e-6  # in those units
_MAX_CUTS = 5_000  # a round: more would keep a solver from its clock for too long


class Core:
    """A graph with a valid partition, and a gap: the most by which any other partition can beat it.

    A solver maximises the sum of ``gains`` over the linked pairs, and reports here each solution and bound it finds.
    """

    def __init__(self, weights: Matrix, labels: IntArray, gap: float, deadline: float) -> None:
        self.weights = weights  # symmetric with a zero diagonal; -inf forbids a pair
        self.labels = labels  # with a cost above 0
        self.constraints_added = 0
        self._deadline = deadline

        cost = float(np.where(labels[:, None] == labels, -weights, weights).clip(min=0).sum()) / 2
        self._first_cost = cost  # divided by _FIRST_COST, the smallest weights would underflow
        # No partition that goes against a weight above that cost can win, so how far above does not matter.
        self.gains = weights.clip(-2 * cost, 2 * cost) / cost * _FIRST_COST
        self._all_gains = float(self.gains.clip(min=0).sum()) / 2
        self._cost, self._least_cost = _FIRST_COST, max(1 - gap / cost, 0) * _FIRST_COST

    @property
    def gap(self) -> float:
        gap = self._cost - self._least_cost
        return max(gap / _FIRST_COST * self._first_cost, math.ulp(0)) if gap > _TOLERANCE else 0.0

    def seconds_left(self) -> float:
        return max(self._deadline - time.perf_counter(), 0.0)

    def give_up(self) -> None:
        self._deadline = time.perf_counter()

    def violated_triangles(self, links: Matrix) -> IntArray:
        """Rows (apex, left, right). Every triangle is checked every time: none returned means that none is violated."""
        return kernel.violated_triangles(links, _MAX_CUTS, self.constraints_added % len(links))

    def offer(self, links: Matrix) -> None:
        """Repair a solver's links into a partition, and keep that if it is the best so far."""
        labels, cost = kernel.round_to_partition(self.weights, links, self._deadline)
        if (cost := cost / self._first_cost * _FIRST_COST) < self._cost:
            self.labels, self._cost = labels, cost

    def bound(self, most_gain: float) -> None:
        """Note that no partition gains more than this."""
        self._least_cost = max(self._least_cost, self._all_gains - most_gain)

    def close(self, links: Matrix) -> None:
        """Take links that a solver proved optimal, once they are seen to be whole and transitive."""
        self.offer(links)
        self._least_cost = self._cost


def triangle_sides(triangles: IntArray) -> tuple[IntArray, IntArray]:
    """The ends (k, 3) of the two sides at each triangle's apex, and of the third."""
    return triangles[:, [0, 0, 1]], triangles[:, [1, 2, 2]]


def objective(weights: Matrix, labels: IntArray) -> float:
    return float(weights.sum(where=labels[:, None] == labels)) / 2
