"""The solvers against their baselines, as ratios within one run on one core: ``python -m bench.speed.solvers``.

Every answer that is timed is also checked, against the recorded optimum or against scikit-learn.
"""

import argparse
import csv
import math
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

from bench.common import best_time, data_folder, peak_megabytes, report, table
from bench.speed.solvers_baselines import all_triangles, plain
from fastcoref import partition
from fastcoref.core.clustering import IntArray, number_by_appearance
from fastcoref.solvers.ilp import gurobi_status
from fastcoref.solvers.ilp.core import objective

Problem = tuple[NDArray[Any], float]  # weights, and their optimum or NaN
Row = dict[str, Any]

PLAIN_TARGETS = {"thesis-size": 20, "whole": 10, "hard": 5}
AFFINITY_TARGETS = {300: 15, 2000: 10}
AFFINITY_ITERATIONS = 200
DENSE_LIMIT = 2.0
ALL_TRIANGLES_PERCENTILES = 10, 30, 50  # by size. Larger passages would raise the ratio, and take minutes each


def load_set(name: str) -> list[Problem]:
    path = data_folder() / "ilp" / name
    optima = {}
    if path.with_suffix(".tsv").exists():
        with path.with_suffix(".tsv").open(encoding="utf-8") as file:
            optima = {row["name"]: float(row["optimum"]) for row in csv.DictReader(file, delimiter="\t")}
    with np.load(path.with_suffix(".npz")) as matrices:
        return [(matrices[key], optima.get(key, math.nan)) for key in matrices.files]


def time_to_optima(problems: Sequence[Problem], solve: Callable[[NDArray[Any]], IntArray], repeats: int) -> float:
    answers: list[IntArray] = []

    def work() -> None:
        answers[:] = [solve(weights) for weights, _ in problems]

    seconds = best_time(work, repeats)
    for (weights, optimum), labels in zip(problems, answers, strict=True):
        if abs(objective(weights.astype(np.float64), labels) - optimum) > 1e-4:
            raise SystemExit(f"a solver missed the optimum {optimum}")
    return seconds


def proven_labels(weights: NDArray[Any], solver: str) -> IntArray:
    result = partition(weights, solver)
    if not result.optimal:
        raise SystemExit("partition gave no proof")
    return result.labels


def compare_ilp(name: str, problems: Sequence[Problem], baseline: str, seconds: float, target: int) -> Row:
    row: Row = {"Set": name, "Baseline": baseline, "Baseline, s": round(seconds, 3)}
    for solver in "auto", "highs":
        ours = time_to_optima(problems, partial(proven_labels, solver=solver), repeats=5)
        row |= {f"{solver}, ms": round(ours * 1000, 2), f"{solver}, ratio": round(seconds / ours)}
    return row | {"Target": target}


def ilp_rows(every_passage: bool) -> list[Row]:
    rows = []
    for name, target in PLAIN_TARGETS.items():
        problems = load_set(name)
        seconds = time_to_optima(problems, lambda weights: plain(weights)[0], repeats=1 if name == "hard" else 3)
        rows.append(compare_ilp(name, problems, "plain", seconds, target))

    problems, name = sorted(load_set("thesis-size"), key=lambda problem: len(problem[0])), "thesis-size"
    if not every_passage:
        problems = [problems[len(problems) * percentile // 100] for percentile in ALL_TRIANGLES_PERCENTILES]
        sizes = ", ".join(str(len(weights)) for weights, _ in problems)
        name += f", percentiles {ALL_TRIANGLES_PERCENTILES} by size ({sizes} mentions)"
    seconds = time_to_optima(problems, lambda weights: all_triangles(weights)[0], repeats=1)
    return [*rows, compare_ilp(name, problems, "all triangles", seconds, 10_000)]


def dense_rows() -> list[Row]:
    """To be run in a process of its own, for its peak memory."""
    rows = []
    for weights, _ in load_set("dense"):
        start = time.perf_counter()
        result = partition(weights, time_limit=DENSE_LIMIT)
        seconds = time.perf_counter() - start
        rows.append(
            {
                "Mentions": len(weights),
                "Objective": round(objective(weights.astype(np.float64), result.labels), 2),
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
    repeats = 7 if size < 1000 else 1
    labels: Row = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        theirs = best_time(lambda: labels.update(theirs=reference(similarity, random_state=0, **settings)[1]), repeats)
    ours = best_time(lambda: labels.update(ours=affinity_propagation(similarity, **settings).labels), repeats + 1)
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
    """How many loops of the message passing LLVM turns into vector code. The four over a row matter."""
    import numba

    from fastcoref.solvers.affinity_kernels import propagate

    fresh: Any = numba.njit(propagate.py_func)  # type: ignore[attr-defined]  # cached code cannot be inspected
    fresh(np.full((3, 2, 16), -1, np.float32), np.zeros(2, np.float32), 0.5, 0, 1, np.zeros(2, np.float32))
    return len(re.findall(r"^vector\.body\w*:", fresh.inspect_llvm(fresh.signatures[0]), re.MULTILINE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every-passage", action="store_true", help="time all triangles on all 85 (very slow)")
    arguments = parser.parse_args()

    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        dense = pool.submit(dense_rows).result()
    sections = {
        "partition, every answer proven optimal": ilp_rows(arguments.every_passage),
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
