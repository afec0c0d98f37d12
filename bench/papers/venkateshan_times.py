"""Table 5.2 of Venkateshan (2011): how long each system's ILPs take, by each way of solving them."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

import fastcoref
from bench.common import table
from bench.speed.solvers_baselines import all_triangles, lazy
from fastcoref.core.clustering import FloatArray, IntArray
from fastcoref.models.classic import LinearModel
from fastcoref.models.classic.features import WHOLE_DOCUMENT
from fastcoref.models.classic.training.instances import Example
from fastcoref.solvers.ilp.core import objective

Solver = Callable[[FloatArray], tuple[IntArray, int]]  # labels, and the constraints that it added

PUBLISHED_SECONDS = {"threshold": 0.64, "ilp": 47, "c-log": 38}
_ALL_TRIANGLES = "all triangles, HiGHS"


def _with_presolve(weights: FloatArray, solver: str) -> tuple[IntArray, int]:
    result = fastcoref.partition(weights, solver)
    return result.labels, result.constraints_added


def _closure(weights: FloatArray) -> tuple[IntArray, int]:
    return connected_components(weights > 0, directed=False)[1], 0


def _solvers() -> dict[str, Solver]:
    backends = {"HiGHS": "highs"}
    try:
        fastcoref.partition(np.zeros((2, 2)), "gurobi")
        backends["Gurobi"] = "auto"  # which gives HiGHS what is too large for the licence
    except fastcoref.FastcorefError:
        pass
    return {
        **{f"`partition`, {name}": partial(_with_presolve, solver=solver) for name, solver in backends.items()},
        **{f"lazy triangles alone, {name}": partial(lazy, solver=solver) for name, solver in backends.items()},
        _ALL_TRIANGLES: all_triangles,
    }


def _time(solve: Solver, problems: Sequence[FloatArray]) -> dict[str, float]:
    solve(np.array([[0, 1, 1], [1, 0, -1], [1, -1, 0]], dtype=np.float32))  # imports, and starts the solver
    start = time.perf_counter()
    answers = [solve(weights) for weights in problems]
    return {
        "seconds": time.perf_counter() - start,
        "constraints": sum(added for _, added in answers),
        "objective": sum(objective(w.astype(np.float64), a[0]) for w, a in zip(problems, answers, strict=True)),
    }


def measure(
    models: dict[str, LinearModel], test: Sequence[Example], documents: int, mentions: int
) -> tuple[str, dict[str, Any]]:
    """Every way runs on the first ``mentions`` of the first ``documents``, and all but the slowest on the whole set."""
    rows, figures, solvers = [], {}, _solvers()
    for system, model in models.items():
        threshold = np.float32(model.thresholds[model.design.decoder])
        whole = [model.features.arcs(e.table, slice(WHOLE_DOCUMENT)).matrix(model.weights) - threshold for e in test]
        scopes = {"whole": whole, "subset": [weights[:mentions, :mentions] for weights in whole[:documents]]}
        ways = {"closure: no constraints, so no solver": _closure} if system == "threshold" else solvers
        timed = {
            way: {scope: _time(solve, scopes[scope]) for scope in scopes if (way, scope) != (_ALL_TRIANGLES, "whole")}
            for way, solve in ways.items()
        }
        for scope in scopes:
            optima = [by_scope[scope]["objective"] for by_scope in timed.values() if scope in by_scope]
            if max(optima) - min(optima) > 1e-3:
                raise SystemExit(f"the solvers disagree on the optimum of {system}: {optima}")
        figures[system] = timed
        for way, by_scope in timed.items():
            cells = [
                cell
                for result in map(by_scope.get, scopes)
                for cell in ([f"{result['seconds']:.4f}", f"{result['constraints']:,}"] if result else ["", ""])
            ]
            rows.append([system, way, *cells, PUBLISHED_SECONDS[system]])
    header = ["System", "Solved by", "Test set, s", "Constraints", "Subset, s", "Constraints", "Published, s"]
    note = (
        f"Tuned thresholds; every way reaches the same optimum. The subset is the first {mentions} mentions of the "
        f"first {documents} documents. Components past Gurobi's licence go to HiGHS. The thesis's times are for its 85 "
        "documents, with Gurobi, on other hardware.\n"
    )
    return f"{table(header, rows)}\n{note}", figures
