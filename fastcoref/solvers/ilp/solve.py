"""``partition``: checks the input, presolves, hands each core to a solver, and puts the answer together."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fastcoref._ext.partition import presolve as kernel
from fastcoref.core.clustering import IntArray, number_by_appearance
from fastcoref.core.errors import InputError, SolverError, UsageError, within_memory
from fastcoref.core.numbers import as_float, brief
from fastcoref.solvers import SOLVERS
from fastcoref.solvers.dense import Constraints, check_constraints, check_scores, square_matrix
from fastcoref.solvers.ilp import gurobi, highs
from fastcoref.solvers.ilp.core import Core, Matrix, objective
from fastcoref.stored import Stored

_ROUNDING = 1e-5  # weights[j, i] may differ from weights[i, j] by this share of it, or of a typical weight


@dataclass(frozen=True, eq=False)
class Partition(Stored):
    """A valid partition, and what is proven about it."""

    labels: IntArray  # 0, 1, 2, ... in order of first appearance
    objective: float  # the sum of weights[i, j] over the pairs i < j that share a cluster
    bound: float  # no partition has a higher objective
    optimal: bool  # whether the two are equal; False only if the time ran out
    constraints_added: int  # how many triangle inequalities Gurobi and HiGHS were given


@within_memory("split the problem into components or windows")
def partition(
    weights: ArrayLike,
    solver: str = "auto",
    time_limit: float | None = None,
    *,
    must_link: ArrayLike = (),
    cannot_link: ArrayLike = (),
) -> Partition:
    """Maximise the sum of ``weights[i, j]`` over the pairs i < j that share a cluster (correlation clustering).

    Args:
        weights: (n, n), symmetric or with only the upper triangle filled. -inf forbids a pair; the diagonal is ignored.
        solver: for what the presolve leaves. "auto" takes Gurobi where it is installed and its licence allows,
            and otherwise HiGHS; "gurobi" raises instead; "highs" never touches Gurobi.
        time_limit: in seconds. When it runs out, the best partition so far is returned with ``optimal`` False.
            The problem is NP-hard: without a limit, a large matrix without clear clusters can take for ever.
        must_link: (k, 2) pairs of items that will share a cluster.
        cannot_link: (k, 2) pairs of items that will not.

    Raises:
        InputError: for NaN, +inf, a wrong shape, asymmetry, contradictory constraints, or more than 10,000 items.
        UsageError: for an unknown solver or a negative time limit.
        SolverError, MissingDependencyError: if the solver that was asked for cannot do the work.
    """
    deadline = _deadline(time_limit)
    if solver not in SOLVERS:
        raise UsageError(f"unknown solver {solver!r}: choose from {', '.join(SOLVERS)}")
    matrix = square_matrix(weights, "weights")
    constraints = check_constraints(len(matrix), must_link, cannot_link)
    if solver == "gurobi":
        gurobi.check_usable()
    if not len(matrix):
        return Partition(np.empty(0, dtype=np.int32), 0.0, 0.0, True, 0)

    working = _symmetric_copy(matrix)
    _forbid(working, constraints)
    labels, total, cores = kernel.presolve(working, constraints.groups, deadline)
    del working

    gaps, constraints_added = 0.0, 0
    for items, core_weights, core_labels, gap in cores:
        if time.perf_counter() < deadline:
            core = Core(core_weights, core_labels, gap, deadline)
            solve_core(core, solver)
            core_labels, gap = core.labels, core.gap
            constraints_added += core.constraints_added
        total += objective(core_weights, core_labels)
        gaps += gap
        labels = _join(labels, items, core_labels)
    return Partition(labels, total, total + gaps, gaps == 0, constraints_added)


def searched(weights: Matrix) -> IntArray:
    """The labels that `partition` has before it calls a solver. They never depend on the clock."""
    labels, _, cores = kernel.presolve(
        _symmetric_copy(weights), check_constraints(len(weights), (), ()).groups, math.inf
    )
    for items, _, core_labels, _ in cores:
        labels = _join(labels, items, core_labels)
    return labels


def solve_core(core: Core, solver: str) -> None:
    """Close the core's gap with the named solver, or narrow it until its time is up."""
    if solver == "gurobi":
        gurobi.solve(core)
        return
    if solver == "auto" and gurobi.accepts(len(core.labels)):
        with suppress(SolverError):  # a licence can lapse while a process runs
            gurobi.solve(core)
    if core.gap and core.seconds_left():
        highs.solve(core)


def _deadline(time_limit: float | None) -> float:
    if time_limit is None:
        return math.inf
    if not as_float(time_limit) >= 0:
        raise UsageError(f"time_limit must be None or a number of seconds from 0 up, not {brief(time_limit)}")
    return time.perf_counter() + as_float(time_limit)


def _symmetric_copy(weights: ArrayLike) -> Matrix:
    matrix = np.array(weights, dtype=np.float64, order="C")
    check_scores(matrix, "weights")
    if kernel.is_symmetric(matrix):
        return matrix
    upper = np.triu(matrix, 1)
    lower = np.tril(matrix, -1).T
    if lower.any():
        sizes = np.abs(upper[np.isfinite(upper) & (upper != 0)])
        differs = ~np.isclose(lower, upper, rtol=_ROUNDING, atol=_ROUNDING * np.median(sizes) if len(sizes) else 0)
        if differs.any():
            i, j = np.unravel_index(differs.argmax(), differs.shape)
            raise InputError(
                f"weights[{i}, {j}] is {matrix[i, j]:g} but weights[{j}, {i}] is {matrix[j, i]:g}: "
                "give a symmetric matrix, or only its upper triangle (numpy.triu)"
            )
    return np.add(upper, upper.T, out=matrix)


def _forbid(matrix: Matrix, constraints: Constraints) -> None:
    """Write cannot-link pairs into the matrix, and check that must-link overrides no forbidden pair."""
    if constraints.groups is not None:
        clashes = np.triu((constraints.groups[:, None] == constraints.groups) & np.isneginf(matrix), 1)
        if clashes.any():
            i, j = np.unravel_index(clashes.argmax(), clashes.shape)
            raise InputError(f"contradictory constraints: weights[{i}, {j}] is -inf, but must_link joins {i} and {j}")
    if len(constraints.apart):
        first, second = constraints.apart.T
        matrix[first, second] = matrix[second, first] = -np.inf


def _join(labels: IntArray, items: IntArray, core_labels: IntArray) -> IntArray:
    """Merge the clusters of the items that share a label in their core."""
    joined = np.arange(len(labels))
    joined[labels[items]] = len(labels) + core_labels
    return number_by_appearance(joined[labels])
