"""Exact correlation clustering: a compiled presolve, then an ILP solver for what it leaves. See docs/solvers.md."""

from fastcoref.solvers.ilp.gurobi import gurobi_status
from fastcoref.solvers.ilp.solve import Partition, partition

__all__ = ["Partition", "gurobi_status", "partition"]
