"""Kernels for the core types."""
