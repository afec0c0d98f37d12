"""Pairing a response with its key, the metrics, and their confidence intervals."""

from fastcoref.scoring.pairing import score

__all__ = ["score"]  # pickles from the first release look for it here
