"""``fastcoref.partition`` as users call it."""

import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from bench.speed.solvers_baselines import all_triangles, lazy, plain
from fastcoref import partition
from fastcoref.core.errors import InputError, LimitError, UsageError
from fastcoref.solvers.dense import MAX_DENSE_MENTIONS
from tests.paths import ROOT
from tests.solvers.support import KINDS, optimum, random_weights, recorded, run_python, value


def check(result, weights, best):
    assert result.optimal is True
    assert result.bound == result.objective == pytest.approx(best, rel=1e-9, abs=1e-5)
    assert value(weights, result.labels) == pytest.approx(result.objective)
    assert list(dict.fromkeys(result.labels.tolist())) == list(range(result.labels.max() + 1))


@pytest.mark.parametrize("kind", KINDS)
def test_agrees_with_brute_force(kind):
    for seed in range(64):
        weights = random_weights(seed, 2 + seed % 8, kind)
        check(partition(weights), weights, optimum(weights))


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "forbidden"])
def test_agrees_with_the_plain_ilp_beyond_brute_force(kind):
    for seed in range(4):
        weights = random_weights(seed, 11 + seed // 2, kind)
        best = value(weights, plain(weights)[0])
        for solver in "gurobi", "highs":
            check(partition(weights, solver), weights, best)


@pytest.mark.parametrize("solver", ["auto", "gurobi", "highs"])
@pytest.mark.parametrize("name", ["thesis-size", "whole", "hard"])
def test_reaches_every_recorded_optimum(data, name, solver):
    for weights, best in recorded(data, name):
        check(partition(weights, solver), weights, best)


def test_baselines_agree_with_brute_force():
    for seed in range(8):
        weights = random_weights(seed, 1 + seed)
        for labels, _ in all_triangles(weights), plain(weights), lazy(weights, "gurobi"), lazy(weights, "highs"):
            assert value(weights, labels) == pytest.approx(optimum(weights))
    assert all_triangles(weights)[1] == 8 * 7 * 6 // 2


def test_constraints_agree_with_brute_force():
    refused = 0
    for seed in range(200):
        weights = random_weights(seed, 7, KINDS[seed % len(KINDS)])
        pairs = np.random.default_rng(seed).integers(7, size=(5, 2))
        constraints = {"must_link": pairs[: seed % 4], "cannot_link": pairs[3:].tolist()}
        best = optimum(weights, **constraints)
        if best is None or best == -np.inf:
            refused += 1
            with pytest.raises(InputError, match="contradictory"):
                partition(weights, **constraints)
        else:
            result = partition(weights, **constraints)
            check(result, weights, best)
            assert all(result.labels[i] == result.labels[j] for i, j in constraints["must_link"])
            assert all(result.labels[i] != result.labels[j] for i, j in constraints["cannot_link"])
    assert 20 < refused < 120


@pytest.mark.parametrize("solver", ["gurobi", "highs"])
def test_the_scale_of_the_weights_does_not_matter(solver):
    weights = random_weights(3, 16)
    expected = partition(weights, solver)
    assert expected.constraints_added
    for scale in 1e-12, 1e12:
        np.testing.assert_array_equal(partition(weights * scale, solver).labels, expected.labels)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("solver", ["gurobi", "highs"])
@pytest.mark.parametrize("scale", [5e-324, 2.0**-1060])
def test_the_smallest_weights_that_there_are(solver, scale):
    reached_a_solver = False
    for seed in range(6):
        weights = (random_weights(seed, 16) * 3).round()
        expected, result = partition(weights, solver), partition(weights * scale, solver)
        assert result.optimal and result.objective == expected.objective * scale
        assert value(weights, result.labels) == expected.objective
        reached_a_solver |= result.constraints_added > 0
    assert reached_a_solver


SHORT_OF_MEMORY = """
import resource, numpy, fastcoref
matrix, text, resolver = numpy.broadcast_to(0.5, (9000, 9000)), "Ann saw her. " * 1_500_000, fastcoref.load()
calls = (fastcoref.partition, matrix), (fastcoref.affinity_propagation, matrix, 0), (resolver.resolve, text)
resolver.resolve("Ann saw her.")
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 50_000_000,) * 2)
for function, *arguments in calls:
    try:
        function(*arguments)
    except fastcoref.FastcorefError as error:
        print(isinstance(error, MemoryError), error)
"""


@pytest.mark.skipif(sys.platform != "linux" or "asan" in os.environ.get("LD_PRELOAD", ""), reason="needs RLIMIT_AS")
def test_running_out_of_memory_is_one_of_our_errors():
    assert run_python(SHORT_OF_MEMORY).count("True out of memory; split") == 3


@pytest.mark.parametrize("solver", ["gurobi", "highs"])
def test_huge_weights_act_as_constraints_and_hide_nothing_else(solver):
    for seed in range(3):
        weights = random_weights(seed, 14)
        expected = partition(weights, solver, must_link=[(0, 1)], cannot_link=[(2, 3)])
        weights[0, 1] = weights[1, 0] = 1e13
        weights[2, 3] = weights[3, 2] = np.finfo(float).min
        np.testing.assert_array_equal(partition(weights, solver).labels, expected.labels)


@pytest.mark.parametrize("solver", ["gurobi", "highs"])
def test_whenever_the_time_runs_out_the_answer_is_valid_and_the_bound_true(solver):
    weights = random_weights(5, 20)
    constraints = {"must_link": [(0, 1)], "cannot_link": [(1, 2), (3, 4)]}
    best = partition(weights, **constraints).objective
    for limit in [0, *np.geomspace(1e-5, 0.05, 40)]:
        result = partition(weights, solver, limit, **constraints)
        labels = result.labels
        assert labels[0] == labels[1] != labels[2] and labels[3] != labels[4]
        assert result.objective == pytest.approx(value(weights, labels))
        assert 0 < result.objective <= best + 1e-9 <= result.bound + 2e-9 < np.inf
        assert result.optimal == (result.bound == result.objective)


def test_a_problem_out_of_reach_ends_with_its_time():
    weights = random_weights(0, 300)
    result = partition(weights, time_limit=0.1)
    assert not result.optimal
    assert 0 < result.objective == pytest.approx(value(weights, result.labels))
    assert result.objective < result.bound <= weights.clip(min=0).sum() / 2


def test_threads_get_what_one_thread_gets():
    jobs = [(random_weights(seed, 12), solver) for seed in range(12) for solver in ("gurobi", "highs")]
    expected = [partition(*job) for job in jobs]
    assert sum(result.constraints_added > 0 for result in expected) > 4
    with ThreadPoolExecutor(4) as pool:
        for result, alone in zip(pool.map(lambda job: partition(*job), jobs), expected, strict=True):
            np.testing.assert_array_equal(result.labels, alone.labels)


def test_every_form_of_one_matrix_gives_one_answer_and_stays_unchanged():
    weights = random_weights(2, 9, "integer")
    read_only = weights.copy()
    read_only.flags.writeable = False
    for form in (
        weights.tolist(),
        weights.astype(np.int8),
        weights.astype(">f4"),
        np.asfortranarray(weights),
        np.repeat(weights, 2, axis=1)[:, ::2],
        np.triu(weights),
        weights + np.tril(np.full((9, 9), 1e-7)),
        weights + np.diag([np.inf, -np.inf, *range(7)]),
        read_only,
    ):
        before = np.array(form)
        check(partition(form), weights, optimum(weights))
        np.testing.assert_array_equal(form, before)


@pytest.mark.parametrize(
    ("weights", "labels"),
    [([], []), (np.zeros((0, 0)), []), ([[5]], [0]), (np.zeros((3, 3)), [0, 1, 2]), (np.ones((3, 3)), [0, 0, 0])],
)
def test_trivial_input_is_ordinary(weights, labels):
    result = partition(weights)
    assert (result.labels.tolist(), result.optimal) == (labels, True)


@pytest.mark.parametrize(
    ("weights", "options", "error", "message"),
    [
        ([[0, 1], [np.nan, 0]], {}, InputError, r"weights\[1, 0\] is NaN"),
        ([[np.nan, 1], [1, 0]], {}, InputError, r"weights\[0, 0\] is NaN"),
        ([[0, np.inf], [np.inf, 0]], {}, InputError, r"weights\[0, 1\] is inf.*must_link"),
        ([[0, 1e308], [1e308, 0]], {}, InputError, "at most"),
        ([[0, 1], [2, 0]], {}, InputError, r"weights\[0, 1\] is 1 but weights\[1, 0\] is 2"),
        ([[0, 0], [2, 0]], {}, InputError, "symmetric"),
        (np.zeros((2, 3)), {}, InputError, r"square.*\(2, 3\)"),
        ([1, 2], {}, InputError, "square"),
        ([[0, 1], [1]], {}, InputError, "equal length"),
        ([["a"]], {}, InputError, "real numbers"),
        ([[1j]], {}, InputError, "real numbers"),
        (None, {}, InputError, "real numbers"),
        (np.broadcast_to(0.0, (MAX_DENSE_MENTIONS + 1,) * 2), {}, LimitError, "10,000"),
        (np.broadcast_to(0.0, (10**8, 10**8)), {}, LimitError, "10,000"),
        (np.eye(2), {"solver": "cplex"}, UsageError, "auto, gurobi, highs"),
        (np.eye(2), {"time_limit": -1}, UsageError, "time_limit"),
        (np.eye(2), {"time_limit": np.nan}, UsageError, "time_limit"),
        (np.eye(2), {"time_limit": "1"}, UsageError, "time_limit"),
        (np.eye(2), {"must_link": [(0, 2)]}, InputError, r"\(0, 2\).*2 rows"),
        (np.eye(2), {"cannot_link": [(-1, 0)]}, InputError, r"\(-1, 0\)"),
        (np.eye(2), {"must_link": (0, 1)}, InputError, "pairs"),
        (np.eye(2), {"must_link": [(0.5, 1)]}, InputError, "pairs"),
        (np.eye(2), {"cannot_link": [(1, 1)]}, InputError, "itself"),
        (np.eye(3), {"must_link": {(0, 1), (1, 2)}, "cannot_link": [(2, 0)]}, InputError, "separates 2 and 0"),
    ],
)
def test_bad_input_is_refused_with_its_place(weights, options, error, message):
    with pytest.raises(error, match=message):
        partition(weights, **options)


def test_the_examples_in_the_manual_run():
    page = (ROOT / "docs" / "solvers.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(examples) == 2
    for example in examples:
        exec(example, {})
