"""The default model in PyTorch, for training. models/neural runs the same weights without it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from fastcoref._ext.neural import linker
from fastcoref._ext.neural.profiles import TRAITS
from fastcoref._ext.neural.spans import DISTANCE_BINS, DISTANCES, FIRST, LAST, POINTERS, REACH
from fastcoref.core.clustering import FloatArray, IntArray
from fastcoref.models.neural.inputs import Labels

IMPOSSIBLE = -1e4
_BAND = 2 * REACH + 1


@dataclass(frozen=True)
class Sizes:
    vector: int
    spelling_rows: int = 8191
    spelling: int = 32
    token: int = 80
    state: int = 96
    key: int = 64
    word: int = 128
    mention: int = 128
    pair: int = 64
    link: int = 32


def drop(x: Tensor, rate: float, shape: tuple[int, ...] | None = None) -> Tensor:
    """Dropout. PyTorch's own draws its mask several times more slowly on a CPU."""
    if not rate:
        return x
    return x * ((torch.rand(shape or x.shape) >= rate) / (1 - rate))


class Encoder(nn.Module):
    """Words to states in context: two bidirectional LSTM layers."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.spelling = nn.Parameter(torch.randn(sizes.spelling_rows, sizes.spelling) * 0.05)
        self.word = nn.Linear(sizes.vector + sizes.spelling, sizes.token)
        widths = (sizes.token, sizes.token, 2 * sizes.state, 2 * sizes.state)
        # Two one-way layers instead of a two-way one: padding then always trails, and the fast kernel applies.
        self.sweeps = nn.ModuleList(nn.LSTM(width, sizes.state, batch_first=True) for width in widths)

    def forward(self, vectors: Tensor, spelling: Tensor, markers: Tensor, runs: IntArray, rate: float) -> Tensor:
        count = len(vectors)
        parts = drop(functional.embedding(spelling, self.spelling), rate, (*spelling.shape, 1)).sum(1)
        vectors = drop(vectors, rate / 4, (count, 1))  # as if the word were unknown
        x = self.word(drop(torch.cat([vectors, parts], 1), rate / 2)) + markers

        lengths = np.diff(runs)
        steps = np.arange(lengths.max())
        live = steps < lengths[:, None]
        forward, backward = runs[:-1, None] + steps, runs[1:, None] - 1 - steps
        for layer in range(0, len(self.sweeps), 2):
            halves = []
            for sweep, grid in zip(self.sweeps[layer : layer + 2], (forward, backward), strict=True):
                place = np.empty(count, dtype=np.int64)
                place[grid[live]] = np.flatnonzero(live)
                rows = x.index_select(0, torch.from_numpy(np.where(live, grid, 0).ravel()))
                states = sweep(rows.view(*grid.shape, -1))[0]
                halves.append(states.flatten(0, 1).index_select(0, torch.from_numpy(place)))
            x = drop(torch.cat(halves, 1), rate)
        return x


class Tagger(nn.Module):
    """For each token: whether it anchors a mention, its labels, and pointers to that mention's ends and its parent."""

    def __init__(self, sizes: Sizes, labels: Labels) -> None:
        super().__init__()
        self.markers = nn.Parameter(torch.randn(2 * len(labels.deprels) + 2, sizes.token) * 0.05)
        self.keys = nn.Linear(2 * sizes.state, sizes.key)  # the first is also the log-odds of being an anchor
        self.hidden = nn.Linear(2 * sizes.state, sizes.word)
        self.queries = nn.Linear(sizes.word, POINTERS * (sizes.key + DISTANCES))
        self.labels = nn.Linear(sizes.word, max(labels.count(), 1))

    def forward(self, states: Tensor, sentences: IntArray, rate: float) -> tuple[Tensor, Tensor, Tensor]:
        """Anchor log-odds (tokens), label scores (tokens, labels), pointer scores (tokens, POINTERS, 2 * REACH + 1)."""
        keys = self.keys(states)
        hidden = drop(self.hidden(states).relu(), rate / 2)
        queries, by_distance = self.queries(hidden).view(len(states), POINTERS, -1).split([keys.shape[1], DISTANCES], 2)
        distances = torch.from_numpy(np.eye(DISTANCES, dtype=np.float32)[:, DISTANCE_BINS])
        around = np.lib.stride_tricks.sliding_window_view(np.pad(sentences, REACH, constant_values=-1), _BAND)
        barred = np.repeat((around != sentences[:, None])[:, None], POINTERS, axis=1)
        barred[:, FIRST, REACH + 1 :] = barred[:, LAST, :REACH] = True
        scores = _banded_products(queries, keys) + by_distance @ distances
        return keys[:, 0], self.labels(hidden), scores + torch.from_numpy(barred * np.float32(IMPOSSIBLE))


def _banded_products(queries: Tensor, keys: Tensor, block: int = 32) -> Tensor:
    """Each token's queries times the keys within REACH of it, as one batch of small matrix products."""
    count, width = keys.shape
    padding, window = -count % block, block + 2 * REACH
    blocks = functional.pad(queries, (0, 0, 0, 0, 0, padding)).view(-1, block, POINTERS, width).transpose(1, 2)
    nearby = functional.pad(keys, (0, 0, REACH, REACH + padding)).unfold(0, window, block)
    products = (blocks.flatten(1, 2) @ nearby).view(-1, POINTERS, block * window)
    # Rows one longer than they were written shift each by one more place, which lines the diagonals up.
    bands = functional.pad(products, (0, block)).view(-1, POINTERS, block, window + 1)[..., :_BAND]
    return bands.transpose(1, 2).reshape(-1, POINTERS, _BAND)[:count]


class Ranker(nn.Module):
    """Scores the candidates that the compiled pass proposes."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.context = nn.Linear(6 * sizes.state, sizes.mention)
        self.traits = nn.Linear(TRAITS + sizes.vector, sizes.mention)
        self.projections = nn.Linear(sizes.mention, linker.PARTS * sizes.pair + 1)
        self.features = nn.Parameter(torch.randn(int(linker.FEATURE_OFFSETS[-1]), sizes.pair) * 0.05)
        self.hidden = nn.Linear(sizes.pair, sizes.link)
        self.output = nn.Parameter(torch.randn(sizes.link) * 0.3)
        # Absorbs where other corpora's guidelines differ from the main one's. Not needed after training.
        self.schemes = nn.Parameter(torch.zeros(3, sizes.mention))

    def project(self, context: Tensor, traits: FloatArray, scheme: int, rate: float) -> Tensor:
        own, vectors = torch.from_numpy(traits).split([TRAITS, traits.shape[1] - TRAITS], 1)
        hidden = self.context(drop(context, rate / 2)) + self.traits(torch.cat([own, drop(vectors, rate)], 1))
        if scheme:
            hidden = hidden + self.schemes[scheme]
        return self.projections(drop(hidden.relu(), rate))

    def forward(self, projections: Tensor, trace: linker.Trace) -> Tensor:
        """Scores (mentions, candidates + 1), with "new entity" last."""
        candidates = np.asarray(trace.candidates)
        used = candidates >= 0
        mention = torch.from_numpy(np.nonzero(used)[0])
        antecedent = torch.from_numpy(candidates[used])
        description = torch.from_numpy(np.asarray(trace.descriptions)[used])
        features = torch.from_numpy(np.asarray(trace.features)[used].astype(np.int64))
        *parts, new = projections.split(self.features.shape[1], 1)
        first = (
            _FeatureSum.apply(self.features, features)
            + parts[linker.AS_MENTION].index_select(0, mention)
            + parts[linker.AS_ANTECEDENT].index_select(0, antecedent)
            + parts[linker.AS_DESCRIPTION].index_select(0, description)
            + parts[linker.MENTION_GATE].index_select(0, mention)
            * parts[linker.ANTECEDENT_GATE].index_select(0, antecedent)
        )
        scores = self.hidden(first.relu()).relu() @ self.output
        return torch.cat([torch.full(used.shape, IMPOSSIBLE).masked_scatter(torch.from_numpy(used), scores), new], 1)


class _FeatureSum(torch.autograd.Function):
    """embedding_bag, with a sparse product for the gradient in place of PyTorch's much slower sort."""

    @staticmethod
    def forward(context: Any, table: Tensor, features: Tensor) -> Tensor:
        count, each = features.shape
        entries = (np.ones(count * each, dtype=np.float32), features.numpy().ravel(), np.arange(count + 1) * each)
        context.incidence = csr_array(entries, shape=(count, len(table)))
        return functional.embedding_bag(features, table, mode="sum")

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return torch.from_numpy(context.incidence.T @ gradient.numpy()), None


class Network(nn.Module):
    def __init__(self, sizes: Sizes, labels: Labels) -> None:
        super().__init__()
        self.encoder = Encoder(sizes)
        self.tagger = Tagger(sizes, labels)
        self.ranker = Ranker(sizes)

    def export(self) -> dict[str, FloatArray]:
        """The weights under the names that models/neural reads."""
        weights = {name: value.detach().numpy().copy() for name, value in self.state_dict().items()}
        del weights["ranker.schemes"]
        for sweep in range(len(self.encoder.sweeps)):
            name = f"encoder.sweeps.{sweep}"
            given, recurrent = weights.pop(f"{name}.weight_ih_l0"), weights.pop(f"{name}.weight_hh_l0")
            weights[f"{name}.weight"] = np.concatenate([given, recurrent], axis=1)
            weights[f"{name}.bias"] = weights.pop(f"{name}.bias_ih_l0") + weights.pop(f"{name}.bias_hh_l0")
        return weights
