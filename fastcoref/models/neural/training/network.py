"""The tagger and the ranker in PyTorch, for training. models/neural runs the same weights without it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from fastcoref._ext.neural import linker
from fastcoref._ext.neural.profiles import TRAITS
from fastcoref._ext.neural.spans import DISTANCE_BINS, DISTANCES, FIRST, LAST, POINTERS, REACH
from fastcoref._ext.text.words import WordTable
from fastcoref.core.clustering import FloatArray, IntArray
from fastcoref.models.base import ModelRecord
from fastcoref.models.neural import NeuralModel
from fastcoref.models.neural.completion import completed
from fastcoref.models.neural.encoders import ENCODERS, FIRST_ENCODER
from fastcoref.models.neural.features import FIRST_SEARCH, FeatureSet, all_features
from fastcoref.models.neural.inputs import Labels
from fastcoref.models.neural.ranker import PairScorer, rules_for
from fastcoref.models.neural.training.encoders import TrainableEncoder
from fastcoref.models.neural.training.tensors import as_array, as_tensors, beside, drop
from fastcoref.models.neural.training.tuning import UNTUNED
from fastcoref.text.lexicon import Lexicon

IMPOSSIBLE = -1e4
_BAND = 2 * REACH + 1


@dataclass(frozen=True)
class Design:
    """What a network is made of."""

    encoder: Mapping[str, Any] = field(default_factory=FIRST_ENCODER.copy)  # a name in ENCODERS, and its options
    # The widths of the layers:
    key: int = 64
    word: int = 128
    mention: int = 128
    pair: int = 64
    link: int = 32
    features: Sequence[str] = field(default_factory=all_features)
    search: Mapping[str, int] = field(default_factory=FIRST_SEARCH.copy)
    scheme: str | None = None  # the name of the main corpus's annotation scheme
    # Other schemes. Each gets biases of its own, which absorb where it differs.
    schemes: Sequence[str] = ()


class Tagger(nn.Module):
    """For each token: whether it anchors a mention, its labels, and pointers to that mention's ends and its parent."""

    distances: Tensor

    def __init__(self, design: Design, width: int, labels: Labels) -> None:
        super().__init__()
        self.keys = nn.Linear(width, design.key)  # the first is also the log-odds of being an anchor
        self.hidden = nn.Linear(width, design.word)
        self.queries = nn.Linear(design.word, POINTERS * (design.key + DISTANCES))
        self.labels = nn.Linear(design.word, max(labels.count(), 1))
        self.schemes = nn.Parameter(torch.zeros(len(design.schemes), design.word))
        self.register_buffer("distances", torch.eye(DISTANCES)[:, DISTANCE_BINS.tolist()], persistent=False)

    def forward(
        self, states: Tensor, sentences: IntArray, schemes: IntArray, dropout: float
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Anchor log-odds (tokens), label scores (tokens, labels), pointer scores (tokens, POINTERS, 2 * REACH + 1)."""
        keys = self.keys(states)
        hidden = drop((self.hidden(states) + _biases(self.schemes, schemes)).relu(), dropout / 2)
        queries, by_distance = self.queries(hidden).view(len(states), POINTERS, -1).split([keys.shape[1], DISTANCES], 2)
        around = beside(keys, np.pad(sentences, REACH, constant_values=-1)).unfold(0, _BAND, 1)
        barred = (around != around[:, REACH, None])[:, None].repeat(1, POINTERS, 1)
        barred[:, FIRST, REACH + 1 :] = barred[:, LAST, :REACH] = True
        scores = _banded_products(queries, keys) + by_distance @ self.distances
        return keys[:, 0], self.labels(hidden), scores + barred * IMPOSSIBLE


def _biases(table: Tensor, schemes: IntArray) -> Tensor | float:
    """Scheme 0, the main one, has none."""
    if not schemes.any():
        return 0.0
    return beside(table, np.eye(len(table) + 1, dtype=np.float32)[schemes, 1:]) @ table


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


class Pairs(NamedTuple):
    """The candidates that the compiled pass proposed. All but ``used`` have a row for each pair."""

    used: NDArray[np.bool_]  # (mentions, most candidates)
    antecedents: IntArray
    descriptions: IntArray
    features: NDArray[np.int16]

    @classmethod
    def of(cls, trace: linker.Trace, first: int = 0) -> "Pairs":
        """``first`` is the number of the trace's first mention within its batch."""
        candidates = np.asarray(trace.candidates)
        used = candidates >= 0
        descriptions, features = np.asarray(trace.descriptions)[used], np.asarray(trace.features)[used]
        return cls(used, candidates[used] + np.int32(first), descriptions + np.int32(first), features)


class Ranker(nn.Module):
    def __init__(self, design: Design, width: int, vector_width: int) -> None:
        super().__init__()
        self.context = nn.Linear(3 * width, design.mention)
        self.traits = nn.Linear(TRAITS + vector_width, design.mention)
        self.projections = nn.Linear(design.mention, linker.PARTS * design.pair + 1)
        self.features = nn.Parameter(torch.randn(FeatureSet(design.features).values, design.pair) * 0.05)
        self.hidden = nn.Linear(design.pair, design.link)
        self.output = nn.Parameter(torch.randn(design.link) * 0.3)
        self.schemes = nn.Parameter(torch.zeros(len(design.schemes), design.mention))

    def project(self, context: Tensor, traits: FloatArray, schemes: IntArray, dropout: float) -> Tensor:
        own, vectors = beside(context, traits).split([TRAITS, traits.shape[1] - TRAITS], 1)
        hidden = self.context(drop(context, dropout / 2)) + self.traits(torch.cat([own, drop(vectors, dropout)], 1))
        return self.projections(drop((hidden + _biases(self.schemes, schemes)).relu(), dropout))

    def forward(self, projections: Tensor, pairs: Pairs) -> Tensor:
        """Scores (mentions, candidates + 1), with "new entity" last."""
        places = beside(projections, np.flatnonzero(pairs.used))
        mention, antecedent = places // pairs.used.shape[1], beside(places, pairs.antecedents)
        *parts, new = projections.split(self.features.shape[1], 1)
        first = (
            _FeatureSum.apply(self.features, beside(places, pairs.features).long())
            + parts[linker.AS_MENTION].index_select(0, mention)
            + parts[linker.AS_ANTECEDENT].index_select(0, antecedent)
            + parts[linker.AS_DESCRIPTION].index_select(0, beside(places, pairs.descriptions))
            + parts[linker.MENTION_GATE].index_select(0, mention)
            * parts[linker.ANTECEDENT_GATE].index_select(0, antecedent)
        )
        scores = self.hidden(first.relu()).relu() @ self.output
        table = new.new_full((pairs.used.size,), IMPOSSIBLE).index_copy(0, places, scores)
        return torch.cat([table.view(pairs.used.shape), new], 1)


class _FeatureSum(torch.autograd.Function):
    """embedding_bag, with a matrix product for the gradient in place of PyTorch's much slower sort."""

    @staticmethod
    def forward(context: Any, table: Tensor, features: Tensor) -> Tensor:
        context.features, context.rows = features, len(table)
        return functional.embedding_bag(features, table, mode="sum")

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        count, each = context.features.shape
        if gradient.is_cuda:
            return gradient.new_zeros(count, context.rows).scatter_(1, context.features, 1.0).T @ gradient, None
        entries = (np.ones(count * each, np.float32), context.features.numpy().ravel(), np.arange(count + 1) * each)
        return torch.from_numpy(csr_array(entries, shape=(count, context.rows)).T @ gradient.numpy()), None


class Network(nn.Module):
    def __init__(
        self,
        design: Design,
        lexicon: Lexicon,
        labels: Labels,
        nicknames: ArrayLike = (),
        encoder: TrainableEncoder | None = None,
    ) -> None:
        super().__init__()
        self.design, self.lexicon, self.labels = design, lexicon, labels
        trainable = resolve_name(ENCODERS[design.encoder["name"]].learns)
        self.encoder: TrainableEncoder = encoder or trainable(design.encoder, lexicon, labels.marker_count())
        self.tagger = Tagger(design, self.encoder.width, labels)
        self.ranker = Ranker(design, self.encoder.width, lexicon.vectors.shape[1])
        self._nicknames = np.array(nicknames, dtype=np.uint64)
        self._nickname_table = WordTable(self._nicknames)
        rules = rules_for(lexicon.language)
        self._ranker_settings = {"features": list(design.features), "rules": rules, "search": dict(design.search)}

    @classmethod
    def of(cls, model: NeuralModel) -> "Network":
        """The reverse of ``to_record``, in the model's main scheme alone."""
        record, lexicon, labels = completed(model.to_record()), model.tagger.lexicon, model.tagger.labels
        settings, arrays = record.settings.get("encoder", FIRST_ENCODER), record.arrays
        ranker = record.settings["ranker"]
        trainable = resolve_name(ENCODERS[settings["name"]].learns)
        key, word, mention, link = (
            len(arrays[f"{layer}.bias"]) for layer in ("tagger.keys", "tagger.hidden", "ranker.traits", "ranker.hidden")
        )
        design = Design(
            settings, key, word, mention, model.ranker.pairs.width, link, ranker["features"], ranker["search"]
        )
        encoder = trainable.restored(settings, arrays, lexicon, labels.marker_count())
        network = cls(design, lexicon, labels, arrays.get("ranker.nicknames", ()), encoder)
        network._ranker_settings = dict(ranker)
        heads = (name for name, _ in network.named_parameters() if name in arrays and not name.startswith("encoder."))
        network.load_state_dict(as_tensors({name: arrays[name] for name in heads}), strict=False)
        return network

    def pair_scorer(self) -> PairScorer:
        """The compiled ranker, with the weights as they stand."""
        names = ("ranker.features", "ranker.hidden.weight", "ranker.hidden.bias", "ranker.output")
        weights = {name: as_array(self.get_parameter(name)) for name in names}
        return PairScorer(self._ranker_settings, weights, self._nickname_table)

    def to_record(self, about: Mapping[str, Any], schemes: Sequence[str] = ()) -> ModelRecord:
        """An untuned model, which can also answer in these of its other schemes."""
        encoder, arrays = self.encoder.export()
        for name, value in self.named_parameters():
            if name.endswith(".schemes"):
                rows = {f"{name}.{scheme}": value[self.design.schemes.index(scheme)] for scheme in schemes}
                arrays |= {row: as_array(biases).astype(np.float16) for row, biases in rows.items()}
            elif not name.startswith("encoder."):
                arrays[name] = as_array(value).astype(np.float16)
        settings: dict[str, Any] = {
            "language": self.lexicon.language.lists,
            "labels": self.labels.layers(),
            "encoder": {"name": self.design.encoder["name"], **encoder},
            "ranker": self._ranker_settings,
            "scheme": self.design.scheme,
            "schemes": {scheme: {} for scheme in schemes},
            "about": dict(about),
        }
        arrays |= {"ranker.nicknames": self._nicknames, **self.lexicon.to_arrays()}
        return completed(ModelRecord("neural", settings | UNTUNED, arrays))
