"""The default system: a recurrent tagger that finds mentions, and a cluster ranker that links them."""

from fastcoref.models.neural.model import NeuralModel

__all__ = ["NeuralModel"]
