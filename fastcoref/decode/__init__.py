"""Decoders: from scores of pairs to a partition."""

SOLVERS = ("auto", "gurobi", "highs")  # here, so that naming them imports no solver
