"""The published systems' model: a weight for each value of each feature, and a decoder."""

from fastcoref.models.classic.model import LinearModel

__all__ = ["LinearModel"]
