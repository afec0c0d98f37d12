"""Branch and cut on Gurobi, with triangles as lazy constraints."""

import os
import threading
from functools import cache
from typing import Any

import numpy as np

from fastcoref.core.errors import FastcorefError, SolverError, require
from fastcoref.solvers.ilp.core import TRIANGLE_SIGNS, Core, Matrix, triangle_sides

_RESTRICTED_VARIABLES = 2_000  # the most that the licence in gurobipy's wheel allows
_RESTRICTED_NODES = 63  # which have 1,953 pairs
_PARAMETERS = {"LazyConstraints": 1, "MIPGap": 0, "Threads": 1, "Heuristics": 0}

_local = threading.local()


def gurobi_status() -> str:
    """Whether Gurobi can be used, in a few words."""
    problem, restricted = _licence()
    if problem:
        return problem
    version = ".".join(map(str, _gurobipy().gurobi.version()))
    if restricted:
        return f"{version}, size-limited licence (HiGHS takes what is left of more than {_RESTRICTED_NODES} mentions)"
    return f"{version}, full licence"


def check_usable() -> None:
    """Raise unless Gurobi is installed and licensed."""
    _gurobipy()
    problem, _ = _licence()
    if problem:
        raise SolverError(f"Gurobi is {problem}; use the solver highs or auto")


def accepts(size: int) -> bool:
    """Is Gurobi here, with a licence for a core of so many nodes?"""
    problem, restricted = _licence()
    return not problem and (size <= _RESTRICTED_NODES or not restricted)


def solve(core: Core) -> None:
    """Close the core's gap, or narrow it until its time is up."""
    check_usable()
    size = len(core.labels)
    if not accepts(size):
        raise SolverError(
            f"Gurobi's size-limited licence allows {_RESTRICTED_VARIABLES:,} variables, and a component of {size} "
            f"mentions needs {size * (size - 1) // 2:,}; use the solver highs or auto, or a full licence"
        )
    gurobipy = _gurobipy()
    try:
        with gurobipy.Model(env=_environment()) as model:
            _BranchAndCut(core, model).run()
    except gurobipy.GurobiError as error:
        raise SolverError(f"Gurobi failed: {error}; use the solver highs or auto") from error


class _BranchAndCut:
    """One binary variable for each pair, and no constraint until a solution violates it."""

    def __init__(self, core: Core, model: Any) -> None:
        self._gurobipy = _gurobipy()
        self._core, self._model = core, model
        self._failure: BaseException | None = None

        self._pairs = first, second = np.triu_indices(len(core.labels), 1)
        self._columns = np.zeros(core.gains.shape, dtype=np.int32)
        self._columns[first, second] = self._columns[second, first] = np.arange(len(first))
        allowed = np.isfinite(core.weights[first, second]).astype(np.float64)
        variables = model.addMVar(len(first), ub=allowed, obj=core.gains[first, second], vtype="B")
        variables.Start = (core.labels[first] == core.labels[second]).astype(np.float64)
        self._variables = variables.tolist()
        model.ModelSense = self._gurobipy.GRB.MAXIMIZE

    def run(self) -> None:
        core, model, codes = self._core, self._model, self._gurobipy.GRB
        for parameter in (*_PARAMETERS.items(), ("TimeLimit", min(core.seconds_left(), codes.INFINITY))):
            model.setParam(*parameter)
        model.optimize(self._callback)
        if self._failure:
            raise self._failure
        if model.Status == codes.INTERRUPTED:  # Gurobi takes Ctrl-C for itself
            raise KeyboardInterrupt
        if model.Status == codes.TIME_LIMIT:
            core.bound(model.ObjBound)
        elif model.Status == codes.OPTIMAL:
            links = self._links(model.getAttr("X", self._variables)).round()
            if len(core.violated_triangles(links)):
                raise SolverError("Gurobi returned links that are not transitive; use the solver highs")
            core.close(links)
        else:
            raise SolverError(f"Gurobi stopped with the status {model.Status}; use the solver highs or auto")

    def _callback(self, model: Any, where: int) -> None:
        codes = self._gurobipy.GRB
        try:
            if where == codes.Callback.MIPSOL:
                self._cut_off(self._links(model.cbGetSolution(self._variables)).round())
            elif where == codes.Callback.MIPNODE and model.cbGet(codes.Callback.MIPNODE_STATUS) == codes.OPTIMAL:
                self._cut_off(self._links(model.cbGetNodeRel(self._variables)))
        except BaseException as failure:  # gurobipy would swallow it, and call the solution optimal
            self._failure = failure
            model.terminate()

    def _cut_off(self, links: Matrix) -> None:
        self._core.offer(links)
        triangles = self._core.violated_triangles(links)
        for columns in self._columns[triangle_sides(triangles)].tolist():
            sides = self._gurobipy.LinExpr(TRIANGLE_SIGNS, [self._variables[column] for column in columns])
            self._model.cbLazy(sides, "<", 1)
        self._core.constraints_added += len(triangles)

    def _links(self, values: list[float]) -> Matrix:
        links = np.zeros(self._columns.shape)
        links[self._pairs] = np.clip(values, 0, 1)
        return links + links.T


def _gurobipy() -> Any:
    return require("gurobipy", "The solver gurobi")


def _environment() -> Any:
    """A silent environment for this thread. Threads must not share one, nor a forked process use its parent's."""
    if getattr(_local, "process", None) != os.getpid():
        environment = _gurobipy().Env(empty=True)
        environment.setParam("OutputFlag", 0)
        _local.environment, _local.process = environment.start(), os.getpid()
    return _local.environment


@cache
def _licence() -> tuple[str, bool]:
    """What keeps Gurobi from being used, or "", and whether its licence limits the size of models."""
    try:
        gurobipy = _gurobipy()
    except FastcorefError:
        return "not installed", False
    try:
        # Gurobi tells of the limit only by refusing a model that is past it.
        with gurobipy.Model(env=_environment()) as model:
            model.addMVar(_RESTRICTED_VARIABLES + 1)
            model.optimize()
    except gurobipy.GurobiError as error:
        if error.errno == gurobipy.GRB.Error.SIZE_LIMIT_EXCEEDED:
            return "", True
        return f"installed, but without a valid licence ({' '.join(str(error).split())})", False
    return "", False
