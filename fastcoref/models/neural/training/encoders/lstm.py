"""The twin of encoders/lstm.py."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from fastcoref._ext.text.words import VECTOR_ROW
from fastcoref.models.neural.encoders.lstm import RUN, spelling_rows
from fastcoref.models.neural.inputs import run_starts
from fastcoref.models.neural.training.encoders import Batch
from fastcoref.models.neural.training.tensors import as_array, as_tensors, beside, drop
from fastcoref.models.neural.weights import Weights, under
from fastcoref.text.lexicon import VECTOR_STEP, Lexicon

_SIZES = {"spelling_rows": 8191, "spelling": 32, "token": 80, "state": 96}
_SHORT = 24  # tokens. Such runs go apart from the others, which spares them most of their padding
_STRIDE = 8  # grids come in few sizes, because PyTorch compiles its LSTM for each


class _Grid:
    """The short runs or the others, a row each."""

    def __init__(self, lengths: NDArray[np.integer], is_short: bool, like: Tensor) -> None:
        chosen = np.flatnonzero((lengths <= _SHORT) == is_short)
        ends, lengths = (
            np.pad(each[chosen], (0, -len(chosen) % (_STRIDE // 2)))[:, None] for each in (lengths.cumsum(), lengths)
        )
        steps = np.arange(lengths.max() + -lengths.max() % _STRIDE)
        live, cells = steps < lengths, np.arange(len(ends))[:, None] * len(steps)
        self.tokens, self._shape = (ends - lengths + steps)[live], live.shape
        forward, backward = (ends - lengths + steps, cells + steps), (ends - 1 - steps, cells + lengths - 1 - steps)
        self._ways = [
            (beside(like, (rows * live).ravel()), beside(like, back[live])) for rows, back in (forward, backward)
        ]

    def swept(self, x: Tensor, *sweeps: nn.Module) -> Tensor:
        """The states of its ``tokens``, from a sweep in each direction."""
        halves = [
            sweep(x.index_select(0, rows).view(*self._shape, -1))[0].flatten(0, 1).index_select(0, places)
            for sweep, (rows, places) in zip(sweeps, self._ways, strict=True)
        ]
        return torch.cat(halves, 1)


class TrainableLstm(nn.Module):
    vectors: Tensor

    def __init__(self, options: Mapping[str, Any], lexicon: Lexicon, markers: int) -> None:
        super().__init__()
        rows, spelling, token, state = (options.get(name, size) for name, size in _SIZES.items())
        self.width = 2 * state
        self.register_buffer("vectors", torch.tensor(lexicon.vectors), persistent=False)
        self.spelling = nn.Parameter(torch.randn(rows, spelling) * 0.05)
        self.word = nn.Linear(lexicon.vectors.shape[1] + spelling, token)
        self.markers = nn.Parameter(torch.randn(markers, token) * 0.05)
        # Two one-way layers instead of a two-way one: padding then always trails, and the fast kernel applies.
        widths = (token, token, 2 * state, 2 * state)
        self.sweeps = nn.ModuleList(nn.LSTM(width, state, batch_first=True) for width in widths)

    @classmethod
    def restored(cls, settings: Mapping[str, Any], weights: Weights, lexicon: Lexicon, markers: int) -> "TrainableLstm":
        own = under(weights, "encoder.") | {"markers": weights["tagger.markers"]}
        state = len(own["sweeps.0.bias"]) // 4
        sizes = (*own["spelling"].shape, own["markers"].shape[1], state)
        encoder = cls(dict(zip(_SIZES, sizes, strict=True)), lexicon, markers)
        for name in (f"sweeps.{sweep}" for sweep in range(len(encoder.sweeps))):
            weight = own.pop(f"{name}.weight")
            own[f"{name}.weight_ih_l0"], own[f"{name}.weight_hh_l0"] = weight[:, :-state], weight[:, -state:]
            own[f"{name}.bias_ih_l0"] = own[f"{name}.bias_hh_l0"] = own.pop(f"{name}.bias").astype(np.float32) / 2
        encoder.load_state_dict(as_tensors(own))
        return encoder

    def forward(self, batch: Batch, dropout: float, random: np.random.Generator | None) -> Tensor:
        words = np.concatenate([tokens.words[tokens.index] for tokens, _ in batch])
        count, spelling = len(words), beside(self.vectors, spelling_rows(words, len(self.spelling)))
        parts = drop(functional.embedding(spelling, self.spelling), dropout, (*spelling.shape, 1)).sum(1)
        vectors = self.vectors[beside(parts, words[:, VECTOR_ROW].astype(np.int64))] * VECTOR_STEP
        vectors = drop(vectors, dropout / 4, (count, 1))  # as if the word were unknown
        markers = beside(parts, np.concatenate([markers for _, markers in batch]))
        x = self.word(drop(torch.cat([vectors, parts], 1), dropout / 2)) + self.markers.index_select(0, markers)

        longest = RUN if random is None else int(random.integers(RUN - 16, RUN + 9))
        lengths = np.concatenate([np.diff(run_starts(tokens.document.sentence_starts, longest)) for tokens, _ in batch])
        grids = [_Grid(lengths, is_short, x) for is_short in (True, False) if ((lengths <= _SHORT) == is_short).any()]
        order = beside(x, np.argsort(np.concatenate([grid.tokens for grid in grids])))
        for layer in range(0, len(self.sweeps), 2):
            states = [grid.swept(x, self.sweeps[layer], self.sweeps[layer + 1]) for grid in grids]
            x = drop(torch.cat(states).index_select(0, order), dropout)
        return x

    def export(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        weights = {f"encoder.{name}": as_array(value) for name, value in self.state_dict().items()}
        weights["tagger.markers"] = weights.pop("encoder.markers")
        for sweep in range(len(self.sweeps)):
            name = f"encoder.sweeps.{sweep}"
            given, recurrent = weights.pop(f"{name}.weight_ih_l0"), weights.pop(f"{name}.weight_hh_l0")
            weights[f"{name}.weight"] = np.concatenate([given, recurrent], axis=1)
            weights[f"{name}.bias"] = weights.pop(f"{name}.bias_ih_l0") + weights.pop(f"{name}.bias_hh_l0")
        return {}, {name: weight.astype(np.float16) for name, weight in weights.items()}
