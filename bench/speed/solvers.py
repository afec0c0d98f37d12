"""The solvers against their baselines, as ratios within one run on one core: ``python -m bench.speed.solvers``.

Every answer that is timed is also checked, against the baseline's optimum or against scikit-learn.
"""

import argparse
import multiprocessing
import re
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.common import best_time, peak_megabytes, report, table
from bench.speed.solvers_baselines import all_triangles, plain
from bench.speed.solvers_matrices import Sets, make_sets
from fastcoref import partition
from fastcoref.core.clustering import IntArray, number_by_appearance
from fastcoref.solvers.ilp import gurobi_status
from fastcoref.solvers.ilp.core import objective

Matrix = NDArray[Any]
Row = dict[str, Any]

BASELINES: dict[str, Callable[[Matrix], tuple[IntArray, int]]] = {"plain": plain, "all triangles": all_triangles}
AFFINITY_TARGETS = {300: 15, 2000: 10}
AFFINITY_ITERATIONS = 200
DENSE_LIMIT = 2.0
ALL_TRIANGLES_PERCENTILES = 10, 30, 50  # by size. Larger passages would raise the ratio, and take minutes each


def timed(problems: Sequence[Matrix], solve: Callable[[Matrix], IntArray], repeats: int) -> tuple[float, list[float]]:
    """The seconds for all, and the objective that each reached."""
    answers: list[IntArray] = []

    def work() -> None:
        answers[:] = map(solve, problems)

    seconds = best_time(work, repeats)
    return seconds, [objective(w.astype(np.float64), labels) for w, labels in zip(problems, answers, strict=True)]


def proven_labels(weights: Matrix, solver: str) -> IntArray:
    result = partition(weights, solver)
    if not result.optimal:
        raise SystemExit("partition gave no proof")
    return result.labels


def compare_ilp(name: str, problems: Sequence[Matrix], baseline: str, repeats: int, target: int) -> Row:
    seconds, optima = timed(problems, lambda weights: BASELINES[baseline](weights)[0], repeats)
    row: Row = {"Set": name, "Baseline": baseline, "Baseline, s": round(seconds, 3)}
    for solver in "auto", "highs":
        ours, reached = timed(problems, partial(proven_labels, solver=solver), repeats=5)
        if not np.allclose(reached, optima, rtol=0, atol=1e-4):
            raise SystemExit(f"{name}: partition and the baseline disagree on an optimum")
        row |= {f"{solver}, ms": round(ours * 1000, 2), f"{solver}, ratio": round(seconds / ours)}
    return row | {"Target": target}


def ilp_rows(sets: Sets, every_passage: bool) -> list[Row]:
    problems, name = sorted(sets.passages, key=len), "All passages"
    if not every_passage:
        problems = [problems[len(problems) * percentile // 100] for percentile in ALL_TRIANGLES_PERCENTILES]
        name = f"Passages of {', '.join(str(len(weights)) for weights in problems)} mentions"
    return [
        compare_ilp(f"{len(sets.passages)} passages", sets.passages, "plain", 3, 20),
        compare_ilp("Whole documents", sets.whole, "plain", 3, 10),
        compare_ilp("Hard", sets.hard, "plain", 1, 5),
        compare_ilp(name, problems, "all triangles", 1, 10_000),
    ]


def dense_rows(problems: Sequence[Matrix]) -> list[Row]:
    """To be run in a process of its own, for its peak memory."""
    rows = []
    for weights in problems:
        start = time.perf_counter()
        result = partition(weights, time_limit=DENSE_LIMIT)
        seconds = time.perf_counter() - start
        rows.append(
            {
                "Mentions": len(weights),
                "Objective": round(result.objective, 2),
                "Bound": round(result.bound, 2),
                "Proven": result.optimal,
                "Time / limit (target 1.2)": round(seconds / DENSE_LIMIT, 3),
                "Peak MB so far (target 1,000)": f"{peak_megabytes():.0f}",
            }
        )
    return rows


def blob_similarities(size: int, seed: int) -> NDArray[np.float64]:
    """Negative squared distances between points in Gaussian blobs of about 15, in five dimensions."""
    random = np.random.default_rng(seed)
    centres = 3 * random.normal(size=(size // 15 + 2, 5))
    points = centres[random.integers(len(centres), size=size)] + random.normal(size=(size, 5))
    return -((points[:, None] - points) ** 2).sum(axis=2)


def affinity_row(size: int, target: int) -> Row:
    from sklearn.cluster import affinity_propagation as reference

    from fastcoref import affinity_propagation

    similarity = blob_similarities(size, seed=0)
    # Neither side can stop early, so both run the same number of iterations.
    settings: Row = {
        "preference": np.median(similarity),
        "damping": 0.7,
        "max_iter": AFFINITY_ITERATIONS,
        "convergence_iter": AFFINITY_ITERATIONS,
    }
    labels: Row = {}
    sides = (
        lambda: labels.update(theirs=reference(similarity, random_state=0, **settings)[1]),
        lambda: labels.update(ours=affinity_propagation(similarity, **settings).labels),
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        affinity_propagation(similarity[:2, :2].copy(), -1)  # compiles
        rounds = [[best_time(side, 1) for side in sides] for _ in range(31 if size < 1000 else 1)]
    theirs, ours = np.median(rounds, axis=0).tolist()
    return {
        "Points": size,
        "scikit-learn, ms": round(theirs * 1000, 1),
        "Ours, ms": round(ours * 1000, 1),
        "Ratio": round(theirs / ours, 1),
        "Target": target,
        "Same partition": np.array_equal(number_by_appearance(labels["ours"]), number_by_appearance(labels["theirs"])),
        "ns a pair and iteration": round(ours * 1e9 / size**2 / AFFINITY_ITERATIONS, 2),
    }


def vector_loops() -> int:
    """How many of the three loops over a row LLVM turns into vector code. Each takes floats for integers."""
    import numba

    from fastcoref.solvers.affinity_kernels import propagate

    fresh: Any = numba.njit(propagate.py_func)  # type: ignore[attr-defined]  # cached code cannot be inspected
    fresh(np.full((2, 2, 16), -1, np.float32), np.zeros(2, np.float32), 0.5, 0, 1, np.zeros(2, np.float32))
    blocks = fresh.inspect_llvm(fresh.signatures[0]).split("\n\n")
    cast = re.compile(r"bitcast <\d+ x float> \S+ to <\d+ x i32>")
    return sum(block.startswith("vector.body") and bool(cast.search(block)) for block in blocks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every-passage", action="store_true", help="time all triangles on every passage (very slow)")
    parser.add_argument("--affinity", action="store_true", help="time affinity propagation alone")
    arguments = parser.parse_args()
    if arguments.affinity:
        print(*(affinity_row(*row) for row in AFFINITY_TARGETS.items()), sep="\n")
        return

    sets = make_sets()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        dense = pool.submit(dense_rows, sets.dense).result()
    sections = {
        "partition, every answer proven optimal": ilp_rows(sets, arguments.every_passage),
        f"partition on dense, limit {DENSE_LIMIT:g} s": dense,
        f"Affinity propagation, {AFFINITY_ITERATIONS} iterations": [
            affinity_row(*row) for row in AFFINITY_TARGETS.items()
        ],
    }
    facts = {"Gurobi": gurobi_status(), "Vectorised loops in affinity propagation": vector_loops()}
    parts = [
        f"### {title}\n\n" + table(list(rows[0]), [list(row.values()) for row in rows])
        for title, rows in sections.items()
    ]
    report("solvers", "\n".join(parts + [f"{name}: {fact}.\n" for name, fact in facts.items()]), sections | facts)


if __name__ == "__main__":
    main()
