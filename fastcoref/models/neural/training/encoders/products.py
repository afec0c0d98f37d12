"""A learning layer's pretrained matrices, applied in 8 bits both ways. A step on a CPU gets a fifth faster.

They are fixed, so the gradient has only to pass through them, and its rounding errors average out over the steps.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from fastcoref.core.clustering import FloatArray
from fastcoref.models.neural.encoders.transformer.in_onnx import product_in_8_bits
from fastcoref.models.neural.training.tensors import as_array

_Product = Callable[[FloatArray], FloatArray]


def has_matrix_unit() -> bool:
    """Whether the processor multiplies in bfloat16, which then makes a faster step than these products do."""
    can_tell = hasattr(torch.cpu, "get_capabilities")  # older versions cannot
    return can_tell and any(map(torch.cpu.get_capabilities().get, ("amx_bf16", "avx512_bf16")))


class FixedProduct:
    """``x @ matrix.T``, for inputs whose columns have about these ranges."""

    def __init__(self, matrix: FloatArray, ranges: FloatArray) -> None:
        self._forward = product_in_8_bits(matrix, ranges)
        self._backward = product_in_8_bits(matrix.T, np.ones(len(matrix), np.float32))

    def __call__(self, x: Tensor) -> Tensor:
        return _BothWays.apply(x, self._forward, self._backward)


class _BothWays(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, forward: _Product, backward: _Product) -> Tensor:
        context.product = backward
        return torch.from_numpy(forward(as_array(x)))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return torch.from_numpy(context.product(as_array(gradient))), None, None
