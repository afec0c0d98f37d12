"""Quantised layers, span pointers and the cluster ranker's pass."""
