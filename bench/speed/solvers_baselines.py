"""The ILP without the presolve, three ways. Each returns labels and the number of constraints that it added."""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import highspy
import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components

from fastcoref.core.clustering import IntArray, int_array, number_by_appearance
from fastcoref.solvers.ilp.core import TRIANGLE_SIGNS, Core, Matrix, triangle_sides
from fastcoref.solvers.ilp.solve import solve_core


def all_triangles(weights: ArrayLike, time_limit: float | None = None) -> tuple[IntArray, int]:
    """Venkateshan's (2011) formulation on HiGHS: one ILP for the document, with every triangle stated up presolve.

    If the time runs out, the labels are those of the best solution so far, or all different if there is none.
    """
    matrix = _doubles(weights)
    if len(matrix) < 2:
        return np.zeros(len(matrix), dtype=np.int32), 0
    program = _Program(matrix)
    triples = np.array(list(combinations(range(len(matrix)), 3)), dtype=np.int32).reshape(-1, 3)
    program.add(np.concatenate([np.roll(triples, turn, axis=1) for turn in range(3)]))
    program.demand_integers()
    return _closure(program.solve(time_limit)), program.rows


def plain(weights: ArrayLike) -> tuple[IntArray, int]:
    """A Python loop: positive components, then all violated triangles as cuts on HiGHS, for the LP while that helps."""
    matrix = _doubles(weights)
    labels, rows = _closure(matrix > 0), 0
    for members, block in _conflicted_components(matrix, labels):
        program, links = _Program(block), (block > 0).astype(np.float64)
        while True:
            triangles = _violated(links)
            if len(triangles):
                program.add(triangles)
            elif np.abs(links - links.round()).max() < 1e-6:
                break
            else:
                program.demand_integers()
            links = program.solve()
        labels[members] = labels.max() + 1 + _closure(links)
        rows += program.rows
    return number_by_appearance(labels), rows


def lazy(weights: ArrayLike, solver: str) -> tuple[IntArray, int]:
    """Positive components, each straight to the package's lazy solver: "gurobi", "highs" or "auto".

    "gurobi" raises SolverError for a component that is too large for its licence, where "auto" takes HiGHS.
    """
    matrix = _doubles(weights)
    labels, rows = _closure(matrix > 0), 0
    for members, block in _conflicted_components(matrix, labels):
        core = Core(block, int_array(np.arange(len(members))), math.inf, math.inf)
        solve_core(core, solver)
        labels[members] = labels.max() + 1 + core.labels
        rows += core.constraints_added
    return number_by_appearance(labels), rows


class _Program:
    """A variable for each pair on HiGHS, with its default settings but for one thread and no gap."""

    def __init__(self, weights: Matrix) -> None:
        self.rows = 0
        self._pairs = first, second = np.triu_indices(len(weights), 1)
        self._all = np.arange(len(first), dtype=np.int32)
        self._columns = np.zeros(weights.shape, dtype=np.int32)
        self._columns[first, second] = self._columns[second, first] = self._all
        self._highs: Any = highspy.Highs()
        for option in ("output_flag", False), ("threads", 1), ("mip_rel_gap", 0.0):
            self._highs.setOptionValue(*option)
        self._highs.addVars(len(first), np.zeros(len(first)), np.ones(len(first)))
        self._highs.changeColsCost(len(first), self._all, -weights[first, second])

    def add(self, triangles: IntArray) -> None:
        count = len(triangles)
        entries = int_array(3 * np.arange(count)), self._columns[triangle_sides(triangles)].ravel()
        signs = np.tile(TRIANGLE_SIGNS, count)
        self._highs.addRows(count, np.full(count, -np.inf), np.ones(count), 3 * count, *entries, signs)
        self.rows += count

    def demand_integers(self) -> None:
        self._highs.changeColsIntegrality(len(self._all), self._all, np.ones(len(self._all), dtype=np.uint8))

    def solve(self, time_limit: float | None = None) -> Matrix:
        self._highs.setOptionValue("time_limit", math.inf if time_limit is None else float(time_limit))
        if self._highs.run() == highspy.HighsStatus.kError:
            raise RuntimeError("HiGHS failed")
        links, solution = np.zeros(self._columns.shape), self._highs.getSolution()
        if solution.value_valid:
            links[self._pairs] = solution.col_value
        return links + links.T


def _doubles(weights: ArrayLike) -> Matrix:
    matrix = np.array(weights, dtype=np.float64)
    np.fill_diagonal(matrix, 0)
    return matrix


def _closure(links: ArrayLike) -> IntArray:
    return int_array(connected_components(np.asarray(links) > 0.5, directed=False)[1])


def _conflicted_components(matrix: Matrix, labels: IntArray) -> Iterator[tuple[IntArray, Matrix]]:
    """The members and weights of each component that holds a negative pair. Any other is a cluster as it is."""
    for label in np.flatnonzero(np.bincount(labels) > 2):
        members = int_array(np.flatnonzero(labels == label))
        block = matrix[np.ix_(members, members)]
        if block.min() < 0:
            yield members, block


def _violated(links: Matrix) -> IntArray:
    found = [np.empty((0, 3), dtype=np.intp)]
    for apex, row in enumerate(links):
        near = np.flatnonzero(row > 1e-6)
        left, right = np.nonzero(np.triu(row[near, None] + row[near] - links[np.ix_(near, near)] > 1 + 1e-5, 1))
        found.append(np.column_stack([np.full(len(left), apex), near[left], near[right]]))
    return int_array(np.concatenate(found))
