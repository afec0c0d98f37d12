"""The neural systems: an encoder, a tagger that finds mentions, and a cluster ranker that links them."""

from fastcoref.models.neural.model import NeuralModel

__all__ = ["NeuralModel"]
