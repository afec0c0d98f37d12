"""Exact correlation clustering: a compiled front, then an ILP solver for what it leaves. See docs/solvers.md."""

from fastcoref.decode.ilp.gurobi import gurobi_status
from fastcoref.decode.ilp.solve import Partition, partition

__all__ = ["Partition", "gurobi_status", "partition"]
