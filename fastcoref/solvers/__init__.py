"""Affinity propagation and the transitivity ILP. They know only matrices."""

SOLVERS = ("auto", "gurobi", "highs")  # here, so that naming them imports no solver
