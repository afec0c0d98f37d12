"""Gurobi and HiGHS without the presolve, and what happens when Gurobi cannot be used."""

import math
import signal
import sys
import threading

import gurobipy
import numpy as np
import pytest

from bench.speed.solvers_baselines import lazy
from fastcoref import partition
from fastcoref.core.errors import SolverError
from fastcoref.solvers.ilp import gurobi, gurobi_status, highs
from fastcoref.solvers.ilp.core import Core
from tests.solvers.support import KINDS, optimum, random_weights, recorded, run_python, value

BACKENDS = pytest.mark.parametrize("backend", [gurobi, highs], ids=["gurobi", "highs"])
NEEDS_A_SOLVER = random_weights(3, 16)


def fresh_core(weights):
    return Core(weights, np.arange(len(weights), dtype=np.int32), math.inf, math.inf)


@pytest.fixture
def unread_licence():
    gurobi._licence.cache_clear()
    yield
    gurobi._licence.cache_clear()


@BACKENDS
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("repair", [True, False])
def test_agrees_with_brute_force(backend, kind, repair, monkeypatch):
    if not repair:  # local search finds these optima by itself, and would hide a solver's wrong answer
        monkeypatch.setattr(
            "fastcoref.solvers.ilp.core.kernel.round_to_partition",
            lambda w, links, _: as_they_are(w, links),
        )
    added = 0
    for seed in range(10):
        weights = random_weights(seed, 8, kind)
        if weights.max() > 0:
            core = fresh_core(weights)
            backend.solve(core)
            assert core.gap == 0
            assert value(weights, core.labels) == pytest.approx(optimum(weights))
            added += core.constraints_added
    assert added > 0


def as_they_are(weights, links):
    labels = (links + np.eye(len(links)) > 0.5).argmax(axis=1).astype(np.int32)
    return labels, weights.clip(min=0).sum() / 2 - value(weights, labels)


@pytest.mark.parametrize(("name", "solver"), [(n, s) for n in ("thesis-size", "whole") for s in ("auto", "highs")])
def test_reaches_every_recorded_optimum(data, name, solver):
    for weights, best in recorded(data, name):
        assert value(weights, lazy(weights, solver)[0]) == pytest.approx(best, abs=1e-5)


@BACKENDS
def test_prints_nothing(backend, capfd):
    backend.solve(fresh_core(NEEDS_A_SOLVER))
    assert capfd.readouterr() == ("", "")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_stops_highs(monkeypatch):
    demand_integers, workers = highs._Relaxation.demand_integers, []

    def interrupt_as_the_search_begins(model):
        demand_integers(model)
        if not workers:
            workers.append(threading.current_thread())
            threading.Timer(0.05, signal.pthread_kill, (threading.main_thread().ident, signal.SIGUSR1)).start()

    monkeypatch.setattr(highs._Relaxation, "demand_integers", interrupt_as_the_search_begins)
    before = signal.signal(signal.SIGUSR1, signal.default_int_handler)  # a background job ignores SIGINT itself
    try:
        with pytest.raises(KeyboardInterrupt):
            partition(random_weights(1, 40), "highs")
    finally:
        signal.signal(signal.SIGUSR1, before)
    workers[0].join(60)
    assert not workers[0].is_alive()


@BACKENDS
def test_an_error_in_a_callback_or_thread_is_not_swallowed(backend, monkeypatch):
    monkeypatch.setattr(Core, "offer", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        backend.solve(fresh_core(NEEDS_A_SOLVER))


def test_gurobis_answer_is_verified(monkeypatch):
    monkeypatch.setattr(gurobi._BranchAndCut, "_cut_off", lambda *_: None)
    with pytest.raises(SolverError, match="not transitive"):
        gurobi.solve(fresh_core(NEEDS_A_SOLVER))


def test_a_component_past_the_licence_goes_to_highs():
    if "size-limited" not in gurobi_status():
        pytest.skip("Gurobi has a full licence")

    def star(size):
        weights = np.full((size, size), -0.01)
        weights[0], weights[:, 0] = 1, 1
        return weights

    assert not lazy(star(63), "gurobi")[0].any()
    assert not lazy(star(64), "auto")[0].any()
    with pytest.raises(SolverError, match=r"2,000 variables.*64 mentions"):
        lazy(star(64), "gurobi")


@pytest.mark.parametrize("known_at_start", [True, False])
def test_an_expired_licence_fails_loudly_or_falls_back(monkeypatch, unread_licence, known_at_start):
    def expired():
        raise gurobipy.GurobiError(10009, "License expired 2020-01-01")

    expected = partition(NEEDS_A_SOLVER, "highs")
    if not known_at_start:
        gurobi.check_usable()
    monkeypatch.setattr(gurobi, "_environment", expired)
    assert ("expired" in gurobi_status()) == known_at_start
    result = partition(NEEDS_A_SOLVER)
    assert result.optimal and result.constraints_added and result.objective == pytest.approx(expected.objective)
    with pytest.raises(SolverError, match=r"expired.*highs"):
        partition(NEEDS_A_SOLVER, "gurobi")


def test_works_with_gurobipy_unimportable():
    printed = run_python(
        """
import sys
sys.modules["gurobipy"] = None
import fastcoref
from fastcoref.solvers.ilp import gurobi_status
from tests.solvers.support import random_weights

result = fastcoref.partition(random_weights(3, 16))
print(result.objective, result.optimal and result.constraints_added > 0, gurobi_status(), sep="\\n")
try:
    fastcoref.partition([[0]], "gurobi")
except fastcoref.FastcorefError as error:
    print(error)
"""
    ).splitlines()
    assert float(printed[0]) == pytest.approx(partition(NEEDS_A_SOLVER, "gurobi").objective)
    assert printed[1:3] == ["True", "not installed"]
    assert "pip install gurobipy" in printed[3]


def test_easy_problems_import_no_solver_and_highs_accepts_another_thread_count():
    printed = run_python(
        """
import sys
import fastcoref
from tests.solvers.support import random_weights

fastcoref.partition(random_weights(3, 8), must_link=[(0, 1)])
print(sorted({"gurobipy", "highspy", "numba", "scipy"} & set(sys.modules)))

import highspy
other = highspy.Highs()
other.silent()
other.setOptionValue("threads", 2)
other.addVar(0, 1)
other.run()
print(fastcoref.partition(random_weights(3, 16), "highs").optimal)
"""
    )
    assert printed.split() == ["[]", "True"]
