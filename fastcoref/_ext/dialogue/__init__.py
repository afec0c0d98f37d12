"""Kernels for who speaks each quotation."""
