"""Pairing a response with its key, the metrics, and their confidence intervals."""
