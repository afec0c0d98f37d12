"""The cutting loop on HiGHS.

HiGHS has no working callback for lazy constraints, and restarts warm only for an LP. So the loop adds violated
triangles to the LP until there are none, and asks for integers only if the solution is fractional then.
"""

from queue import SimpleQueue
from threading import Thread

import numpy as np

from fastcoref.core.clustering import NONE, IntArray, int_array
from fastcoref.core.errors import SolverError, require
from fastcoref.solvers.ilp.core import TRIANGLE_SIGNS, Core, Matrix, triangle_sides

_OPTIONS = {
    "output_flag": False,
    "threads": 1,
    "mip_rel_gap": 0.0,
    # The core comes with a good partition, so HiGHS's own search for one is lost time.
    "mip_heuristic_effort": 0.0,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_root_reduced_cost": False,
}
_INTEGRALITY_TOLERANCE = 1e-6  # a link this near to 0 or 1 is that


def solve(core: Core) -> None:
    """Close the core's gap, or narrow it until its time is up.

    HiGHS gets a thread of its own. That leaves this one free to hear Ctrl-C, and as HiGHS fixes its number of
    workers once for each thread, our choice of one cannot clash with that of other code in the process.
    """
    failures: SimpleQueue[BaseException | None] = SimpleQueue()

    def work() -> None:
        try:
            _cut(core)
            failures.put(None)
        except BaseException as failure:
            failures.put(failure)

    Thread(target=work, name="fastcoref-highs").start()
    try:
        failure = failures.get()
    except BaseException:
        core.give_up()
        raise
    if failure:
        raise failure


def _cut(core: Core) -> None:
    model = _Relaxation(core)
    while core.gap and core.seconds_left():
        triangles = core.violated_triangles(model.links)
        if len(triangles):
            model.add(triangles)
        elif model.integral or np.abs(model.links - model.links.round()).max() < _INTEGRALITY_TOLERANCE:
            core.close(model.links)
            return
        else:
            model.demand_integers()
        if not model.solve():
            return


class _Relaxation:
    """The problem with only some of its triangles.

    A pair that is in none of them is simply linked if its weight is positive, so it gets a column only with its first.
    """

    def __init__(self, core: Core) -> None:
        self._highspy = require("highspy", "The solver highs")
        self._core = core
        self._highs = self._highspy.Highs()
        for option in _OPTIONS.items():
            self._highs.setOptionValue(*option)  # an older HiGHS declines those it does not know
        self._highs.changeObjectiveSense(self._highspy.ObjSense.kMaximize)
        self._highs.cbMipInterrupt.subscribe(lambda event: event.interrupt(not core.seconds_left()))

        self.links: Matrix = (core.gains > 0).astype(np.float64)
        self.integral = False
        self._gain_elsewhere = float(core.gains.clip(min=0).sum()) / 2
        self._pairs = np.empty(0, dtype=np.int64)  # of each column, as an index into a flat matrix
        self._columns = np.full(core.gains.size, NONE, dtype=np.int32)  # the reverse

    def add(self, triangles: IntArray) -> None:
        first, second = triangle_sides(triangles)
        sides = (np.minimum(first, second) * len(self.links) + np.maximum(first, second)).ravel()
        self._add_columns(np.unique(sides[self._columns[sides] == NONE]))
        count = len(triangles)
        starts = np.arange(0, 3 * count, 3, dtype=np.int32)
        signs = np.tile(TRIANGLE_SIGNS, count)
        self._highs.addRows(
            count, np.full(count, -np.inf), np.ones(count), 3 * count, starts, self._columns[sides], signs
        )
        self._core.constraints_added += count

    def _add_columns(self, pairs: IntArray) -> None:
        columns = int_array(len(self._pairs) + np.arange(len(pairs)))
        self._columns[pairs], self._pairs = columns, np.concatenate([self._pairs, pairs])
        gains = self._core.gains.take(pairs)
        self._gain_elsewhere -= float(gains.clip(min=0).sum())
        allowed = np.isfinite(self._core.weights.take(pairs)).astype(np.float64)
        self._highs.addVars(len(pairs), np.zeros(len(pairs)), allowed)
        self._highs.changeColsCost(len(pairs), columns, gains)
        if self.integral:
            self.demand_integers()

    def demand_integers(self) -> None:
        count = len(self._pairs)
        integer = np.full(count, int(self._highspy.HighsVarType.kInteger), dtype=np.uint8)
        self._highs.changeColsIntegrality(count, np.arange(count, dtype=np.int32), integer)
        self.integral = True

    def solve(self) -> bool:
        """Update the links and tell the core. Returns whether that was done in time."""
        core, highs = self._core, self._highs
        first, second = np.divmod(self._pairs, len(self.links))
        if self.integral:
            start = self._highspy.HighsSolution()
            start.col_value = (core.labels[first] == core.labels[second]).astype(np.float64)
            highs.setSolution(start)
        solved = self._run()

        info = highs.getInfo()
        if self.integral:
            core.bound(self._gain_elsewhere + info.mip_dual_bound)
        elif solved:
            core.bound(self._gain_elsewhere + info.objective_function_value)
        solution = highs.getSolution()
        if solution.value_valid:
            values = np.array(solution.col_value).clip(0, 1)
            self.links[first, second] = self.links[second, first] = values.round() if self.integral else values
            core.offer(self.links)
        return solved

    def _run(self) -> bool:
        highs, statuses = self._highs, self._highspy.HighsModelStatus
        # The clock of an LP runs on from the solve before, and that of a MIP starts anew.
        highs.setOptionValue("time_limit", self._core.seconds_left() + (0 if self.integral else highs.getRunTime()))
        highs.run()
        status = highs.getModelStatus()
        if status not in (statuses.kOptimal, statuses.kTimeLimit, statuses.kInterrupt):
            raise SolverError(f"HiGHS stopped with the status {highs.modelStatusToString(status)!r}")
        return bool(status == statuses.kOptimal)
