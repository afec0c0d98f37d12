"""The transformer in PyTorch: for a GPU, and for training."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor
from torch.nn import functional

from fastcoref.core.clustering import FloatArray
from fastcoref.models.neural.encoders.transformer.pretrained import PRODUCTS, Architecture
from fastcoref.models.neural.encoders.transformer.windows import Packed


def states_of(
    packed: Packed,
    weights: Mapping[str, Tensor],
    architecture: Architecture,
    dropout: float = 0,
    observe: Callable[[str, int, Tensor], None] | None = None,
) -> Tensor:
    """``observe`` is shown the input of each product, with the name of its part and the number of its layer."""
    device, width = weights["pieces"].device, weights["pieces"].shape[1]
    pieces, markers, positions, windows, edges = (torch.from_numpy(array).to(device) for array in packed)
    layers = {
        name: weight.unbind()
        for name, weight in weights.items()
        if name.startswith(PRODUCTS) and name.endswith(("weight", "bias"))
    }

    def product(x: Tensor, part: str, n: int) -> Tensor:
        if observe:
            observe(part, n, x)
        return functional.linear(x, layers[f"{part}_weight"][n], layers[f"{part}_bias"][n])

    def add_and_norm(x: Tensor, inner: Tensor, part: str, n: int) -> Tensor:
        x = x + functional.dropout(product(inner, part, n), dropout)
        scale, shift = layers[f"{part}_norm_weight"][n], layers[f"{part}_norm_bias"][n]
        return functional.layer_norm(x, (width,), scale, shift, architecture.epsilon)

    x = weights["pieces"][pieces] + weights["positions"][positions] + functional.embedding(markers, weights["markers"])
    x = functional.layer_norm(x, (width,), weights["norm_weight"], weights["norm_bias"], architecture.epsilon)
    x = functional.dropout(x, dropout)
    mask = torch.where(windows[:, None, :, None] == windows[:, None, None, :], 0, -torch.inf)
    mask = mask.to(weights["attend_weight"].dtype)
    with torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
        for n in range(len(weights["attend_weight"])):
            by_head = product(x, "attend", n).unflatten(2, (3, architecture.heads, -1)).permute(2, 0, 3, 1, 4)
            query, key, value = by_head.unbind()
            attended = functional.scaled_dot_product_attention(query, key, value, mask).transpose(1, 2).flatten(2)
            x = add_and_norm(x, attended, "mix", n)
            x = add_and_norm(x, functional.gelu(product(x, "expand", n)), "contract", n)
        words = x.flatten(0, 1).index_select(0, edges.flatten()).view(2, -1, width).mean(0)
        return functional.linear(words, weights["output_weight"], weights["output_bias"]).float().tanh()


def for_products(matrices: Tensor) -> Tensor:
    return matrices.bfloat16() if matrices.is_cuda else matrices


class TorchRuntime:
    windows_at_once = 32

    def __init__(self, weights: Mapping[str, FloatArray], architecture: Architecture, device: str) -> None:
        self._architecture = architecture
        self._weights = {name: torch.tensor(weight, device=device) for name, weight in weights.items()}
        self._weights |= {f"{part}_weight": for_products(self._weights[f"{part}_weight"]) for part in PRODUCTS}

    def __call__(self, packed: Packed) -> FloatArray:
        with torch.inference_mode():
            return states_of(packed, self._weights, self._architecture).cpu().numpy()
