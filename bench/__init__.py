"""Benchmarks and experiments. Run each as ``python -m bench.NAME``."""
