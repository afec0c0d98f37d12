"""Small things that every PyTorch module here needs."""

import math
from collections.abc import Mapping
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor


def beside(other: Tensor, array: NDArray[Any]) -> Tensor:
    """The array as a tensor on the other's device."""
    return torch.from_numpy(array).to(other.device)


def as_tensors(arrays: Mapping[str, NDArray[Any]]) -> dict[str, Tensor]:
    return {name: torch.tensor(array, dtype=torch.float32) for name, array in arrays.items()}


def as_array(tensor: Tensor) -> NDArray[Any]:
    return tensor.detach().cpu().numpy()


def drop(x: Tensor, rate: float, shape: tuple[int, ...] | None = None) -> Tensor:
    """Dropout. PyTorch's own draws its mask several times more slowly on a CPU."""
    if not rate:
        return x
    shape = shape or x.shape
    # One draw gives eight bytes.
    bits = torch.empty(-(-math.prod(shape) // 8), dtype=torch.int64, device=x.device).random_(-(2**63), None)
    dropped = max(round(256 * rate), 1)
    return x * ((bits.view(torch.uint8)[: math.prod(shape)].view(shape) >= dropped) * (256 / (256 - dropped)))
