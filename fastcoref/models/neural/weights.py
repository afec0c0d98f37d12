"""Named weights, as training/network.py exports them, into compiled layers."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.neural.layers import Linear
from fastcoref.core.clustering import FloatArray

Weights = Mapping[str, NDArray[np.generic]]


def under(weights: Weights, prefix: str) -> dict[str, NDArray[Any]]:
    return {name.removeprefix(prefix): array for name, array in weights.items() if name.startswith(prefix)}


def floats(weights: Weights, name: str, *shape: int | None) -> FloatArray:
    """An array of the given shape, in which None stands for any size above 0."""
    array = weights[name]
    if array.ndim != len(shape) or not all(
        size == (wanted or size) > 0 for size, wanted in zip(array.shape, shape, strict=True)
    ):
        raise ValueError(f"{name} cannot have the shape {array.shape}")
    return np.ascontiguousarray(array, dtype=np.float32)


def linear(weights: Weights, name: str, inputs: int | None, outputs: int | None = None) -> Linear:
    matrix = floats(weights, f"{name}.weight", outputs, inputs)
    return Linear(matrix, floats(weights, f"{name}.bias", len(matrix)))


def finite(setting: Any) -> float:
    if not math.isfinite(value := float(setting)):
        raise ValueError("a setting is not a finite number")
    return value
