"""Kernels for books/."""
