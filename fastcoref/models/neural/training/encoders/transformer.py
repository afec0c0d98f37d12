"""The twin of encoders/transformer. The pretrained matrices stay as they are, and low-rank adapters learn."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from fastcoref.models.neural.encoders.transformer.in_torch import for_products, states_of, through_layers
from fastcoref.models.neural.encoders.transformer.pretrained import PRODUCTS, Origin, Pretrained
from fastcoref.models.neural.encoders.transformer.windows import Cutter, Overlap, pack
from fastcoref.models.neural.training.encoders import Batch
from fastcoref.models.neural.training.encoders.frozen_layers import FrozenLayers
from fastcoref.models.neural.training.tensors import as_array, as_tensors, drop
from fastcoref.models.neural.weights import Weights, under
from fastcoref.text.lexicon import Lexicon

_INNER_DROPOUT = 0.1  # as in pretraining
_MEASURED = 0.05  # the share of steps at which the ranges are measured


class TrainableTransformer(nn.Module):
    """Options: ``pretrained`` (the fields of an Origin), and if wanted ``overlap``, ``tight``, ``rank``, ``width``,
    ``depth`` and ``frozen``. Only the first ``depth`` layers are used, and the first ``frozen`` of those do not learn.
    """

    def __init__(self, options: Mapping[str, Any], lexicon: Lexicon, markers: int) -> None:
        super().__init__()
        pretrained = Pretrained(Origin(**options["pretrained"]))
        self._origin, self._architecture = pretrained.origin, pretrained.architecture
        cutting = Overlap.of(options), bool(options.get("tight"))
        self._cutter = Cutter(pretrained.tokeniser, pretrained.architecture.longest, *cutting)
        depth, self._frozen = options.get("depth", pretrained.depth), options.get("frozen", 0)
        weights = pretrained.weights(depth)
        inner, rank = weights["pieces"].shape[1], options.get("rank", 64)
        self._lower: FrozenLayers | None = None
        if self._frozen:
            lower = {name: own[: self._frozen] if name.startswith(PRODUCTS) else own for name, own in weights.items()}
            weights = {name: own[self._frozen :] for name, own in weights.items() if name.startswith(PRODUCTS)}
            self._lower = FrozenLayers(lower, self._architecture, self._cutter)
        for name, weight in weights.items():
            if "norm" in name or name.endswith("bias"):
                self.register_parameter(name, nn.Parameter(torch.tensor(weight)))
            else:
                self.register_buffer(name, torch.from_numpy(np.require(weight, requirements="W")), persistent=False)
        for part in PRODUCTS:
            layers, outputs, inputs = self.get_buffer(f"{part}_weight").shape
            self.register_parameter(f"{part}_up", nn.Parameter(torch.zeros(layers, rank, outputs)))
            self.register_parameter(f"{part}_down", nn.Parameter(torch.randn(layers, rank, inputs) * inputs**-0.5))
            self.register_buffer(f"{part}_ranges", torch.zeros(depth, inputs))
        self.width: int = options.get("width", inner + -inner % 16)
        self.markers = nn.Parameter(torch.zeros(1 + markers, inner))
        self.output_weight = nn.Parameter(torch.eye(self.width, inner))
        self.output_bias = nn.Parameter(torch.zeros(self.width))

    @classmethod
    def restored(
        cls, settings: Mapping[str, Any], weights: Weights, lexicon: Lexicon, markers: int
    ) -> "TrainableTransformer":
        own = under(weights, "encoder.")
        for name in [name for name in own if f"{name}_steps" in own]:
            own[name] = own[name] * own.pop(f"{name}_steps")
        depth, (learning, rank, _) = len(own["mix_ranges"]), own["mix_up"].shape
        sizes = {"rank": rank, "width": len(own["output_bias"]), "depth": depth, "frozen": depth - learning}
        encoder = cls({**settings, **sizes}, lexicon, markers)
        encoder.load_state_dict(as_tensors(own))
        return encoder

    def forward(self, batch: Batch, dropout: float, random: np.random.Generator | None) -> Tensor:
        weights: dict[str, Tensor] = {**dict(self.named_buffers()), **dict(self.named_parameters())}
        measure = random is None or random.random() < _MEASURED or not self.get_buffer("mix_ranges").any()
        common = (self._architecture, min(dropout, _INNER_DROPOUT), self._measure if measure else None)
        if self._lower is not None:
            ranges = {part: self.get_buffer(f"{part}_ranges")[: self._frozen] for part in PRODUCTS}
            below = self._lower.read(batch, ranges, self.output_bias.device)
            for name in (f"{part}_weight" for part in PRODUCTS):
                weights[name] = for_products(weights[name])
                self.register_buffer(name, weights[name], persistent=False)
            return drop(through_layers(below.pieces, below.attend, below.edges, weights, *common), dropout)
        for part in PRODUCTS:  # with every layer learning there is a GPU, where few large products are quicker
            own, up, down = (for_products(weights.pop(f"{part}_{kind}")) for kind in ("weight", "up", "down"))
            weights[f"{part}_weight"] = torch.baddbmm(own, up.mT, down)
        stretch = 1.0 if random is None else random.uniform(0.4, 1.4)
        packed = pack([window for text in batch for window in self._cutter.windows(*text, stretch)])
        return drop(states_of(packed, weights, *common), dropout)

    def _measure(self, part: str, layer: int, x: Tensor) -> None:
        """The largest that each input of a product has lately been, which the 8-bit runtime needs to know."""
        ranges = self.get_buffer(f"{part}_ranges")[self._frozen + layer]
        ranges.copy_(torch.maximum(0.7 * ranges, x.detach().abs().amax((0, 1))))

    def export(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        arrays: dict[str, NDArray[Any]] = {}
        for name, value in self.state_dict().items():
            weight = as_array(value)
            if name.endswith(("_up", "_down")):
                steps = np.maximum(np.abs(weight).max(axis=2, keepdims=True), 1e-12) / np.float32(127)
                arrays |= {name: np.rint(weight / steps).astype(np.int8), f"{name}_steps": steps}
            else:
                arrays[name] = weight.astype(np.float16)
        settings = {
            "pretrained": asdict(self._origin),
            "overlap": list(self._cutter.overlap),
            "tight": self._cutter.is_tight,
        }
        return settings, {f"encoder.{name}": array for name, array in arrays.items()}
