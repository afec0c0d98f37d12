"""Small things that every PyTorch module here needs."""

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
    return x * ((torch.rand(shape or x.shape, device=x.device) >= rate) / (1 - rate))
