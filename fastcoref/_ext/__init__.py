"""Cython kernels: arrays in, arrays out, no GIL. Each checks its arguments before it trusts an index."""
