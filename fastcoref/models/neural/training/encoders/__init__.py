"""The encoders' twins in PyTorch."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from fastcoref.core.clustering import IntArray
from fastcoref.models.neural.weights import Weights
from fastcoref.text.lexicon import Lexicon, Tokens

Batch = Sequence[tuple[Tokens, IntArray]]  # each example's tokens and their markers


class TrainableEncoder(Protocol):
    """A ``torch.nn.Module``."""

    width: int

    def __init__(self, options: Mapping[str, Any], lexicon: Lexicon, markers: int) -> None: ...

    @classmethod
    def restored(cls, settings: Mapping[str, Any], weights: Weights, lexicon: Lexicon, markers: int) -> Any:
        """The reverse of ``export``, for training that starts from a stored model."""

    def __call__(self, batch: Batch, dropout: float, random: np.random.Generator | None) -> Tensor:
        """The states of all the examples' tokens, end to end. With ``random``, it may vary how it cuts the text."""

    def export(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """The settings and arrays that the running encoder is built from. No array's name starts with "ranker."."""
