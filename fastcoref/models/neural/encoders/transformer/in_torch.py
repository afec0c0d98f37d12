"""The transformer in PyTorch: for a GPU, and for training."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor
from torch.nn import functional

from fastcoref.core.clustering import FloatArray
from fastcoref.models.neural.encoders.transformer.pretrained import PRODUCTS, Architecture
from fastcoref.models.neural.encoders.transformer.windows import Packed

Observer = Callable[[str, int, Tensor], None]  # is shown each product's part, the number of its layer, and its input


def states_of(
    packed: Packed,
    weights: Mapping[str, Tensor],
    architecture: Architecture,
    dropout: float = 0,
    observe: Observer | None = None,
) -> Tensor:
    device, width = weights["pieces"].device, weights["pieces"].shape[1]
    pieces, markers, positions, windows, edges = (torch.from_numpy(array).to(device) for array in packed)
    x = weights["pieces"][pieces] + weights["positions"][positions] + functional.embedding(markers, weights["markers"])
    x = functional.layer_norm(x, (width,), weights["norm_weight"], weights["norm_bias"], architecture.epsilon)
    mask = torch.where(windows[:, None, :, None] == windows[:, None, None, :], 0, -torch.inf)
    mask = mask.to(weights["attend_weight"].dtype)

    def attend(heads: Tensor) -> Tensor:
        return functional.scaled_dot_product_attention(heads[0], heads[1], heads[2], mask)

    return through_layers(functional.dropout(x, dropout), attend, edges, weights, architecture, dropout, observe)


def through_layers(
    x: Tensor,
    attend: Callable[[Tensor], Tensor],
    edges: Tensor,
    weights: Mapping[str, Tensor],
    architecture: Architecture,
    dropout: float,
    observe: Observer | None = None,
) -> Tensor:
    """From rows of pieces to the states of words. ``attend`` gets queries, keys and values, stacked and by head."""
    width = x.shape[2]
    layers = {name: weight.unbind() for name, weight in weights.items() if name.startswith(PRODUCTS)}

    def product(x: Tensor, part: str, n: int) -> Tensor:
        if observe:
            observe(part, n, x)
        y = functional.linear(x, layers[f"{part}_weight"][n], layers[f"{part}_bias"][n])
        if f"{part}_up" not in layers:
            return y
        narrow = x @ layers[f"{part}_down"][n].T
        return torch.addmm(y.flatten(0, 1), narrow.flatten(0, 1), layers[f"{part}_up"][n]).view_as(y)

    def add_and_norm(x: Tensor, inner: Tensor, part: str, n: int) -> Tensor:
        x = x + functional.dropout(product(inner, part, n), dropout)
        scale, shift = layers[f"{part}_norm_weight"][n], layers[f"{part}_norm_bias"][n]
        return functional.layer_norm(x, (width,), scale, shift, architecture.epsilon)

    with torch.autocast(x.device.type, torch.bfloat16, enabled=weights["attend_weight"].dtype == torch.bfloat16):
        for n in range(len(weights["attend_weight"])):
            heads = product(x, "attend", n).unflatten(2, (3, architecture.heads, -1)).permute(2, 0, 3, 1, 4)
            x = add_and_norm(x, attend(heads).transpose(1, 2).flatten(2), "mix", n)
            x = add_and_norm(x, functional.gelu(product(x, "expand", n)), "contract", n)
        words = x.flatten(0, 1).index_select(0, edges.flatten()).view(2, -1, width).mean(0)
        return functional.linear(words, weights["output_weight"], weights["output_bias"]).float().tanh()


def for_products(matrices: Tensor) -> Tensor:
    """In bfloat16 where the device multiplies in it. Elsewhere, as on a V100 or T4, PyTorch refuses it or is slow."""
    if matrices.is_cuda:
        has_bfloat16 = torch.cuda.get_device_capability(matrices.device)[0] >= 8
    else:  # older versions cannot tell
        known: Mapping[str, object] = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
        has_bfloat16 = bool(known.get("amx_bf16") or known.get("avx512_bf16"))
    return matrices.bfloat16() if has_bfloat16 else matrices


class TorchRuntime:
    windows_at_once = 32

    def __init__(self, weights: Mapping[str, FloatArray], architecture: Architecture, device: str) -> None:
        self._architecture = architecture
        self._weights = {name: torch.tensor(weight, device=device) for name, weight in weights.items()}
        self._weights |= {f"{part}_weight": for_products(self._weights[f"{part}_weight"]) for part in PRODUCTS}

    def __call__(self, packed: Packed) -> FloatArray:
        with torch.inference_mode():
            return states_of(packed, self._weights, self._architecture).cpu().numpy()
