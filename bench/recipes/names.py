"""Learns the scorer of names.

Each round resolves the corpora with the scorer so far, and learns from every pair that was scored. So the scorer sees
the very pairs that it will meet, those that the ranker proposes included.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

import fastcoref
from bench.recipes import sources
from fastcoref._ext.neural.names import FEATURES
from fastcoref._ext.neural.profiles import AT_FORM, AT_NAME_END, AT_NAME_START
from fastcoref.core.clustering import NONE, IntArray, Mentions
from fastcoref.core.document import Document
from fastcoref.io import with_marked_mentions
from fastcoref.models.base import Options
from fastcoref.models.neural import NeuralModel
from fastcoref.models.neural.training.fitting import repeatable
from fastcoref.models.neural.training.tuning import without_layers

CASTS = Path(__file__).parent / "casts.txt"
_ROUNDS, _HIDDEN, _STEPS, _BATCH = 3, 32, 1500, 1024
_CHAPTER = 30_000  # characters
_DECAY, _PULL = 2e-3, 2e-3  # on the hidden layer, and towards the prior
# Where the linear weights start, and are drawn back to. The corpora have too few juniors and namesakes to teach these.
_PRIOR = {
    "constant": -2.5, "same form": 5, "same words": 3.5, "subsequence": 2.5, "acronym": 5, "nickname": 3,
    "like spelling": 2.5, "initial": 1, "given names differ": -3, "surnames differ": -2, "middle names differ": -5,
    "numbers differ": -4, "generations differ": -6, "one has a generation": -6, "genders differ": -2,
    "titles' genders differ": -4, "titles differ": -1, "ranks differ": -3, "wife's name": -2, "coordinated": -4,
    "converse": -2, "speaks of": -1, "only an ending added": 3, "ranker's log-odds": 1.5, "share of calls answered": 7,
    "both habitual, with no relation": -2, "both habitual, with two titles": -2, "both habitual, with one title": -6,
    "only classifiers added": 1.5, "only bearer": 1.5, "pet name": 4.5, "same stem": 1.5,
    "after a link": -3, "nested": -2, "share of uses apart": -2,
}  # fmt: skip
_SHARES = {"gum": 1.0, "litbank": 1.0, "news": 0.25, "novels": 0.5}  # what a pair counts for


class Text(NamedTuple):
    corpus: str
    document: Document
    spans: dict[tuple[int, int], int]  # entities by token span; or
    names: dict[str, int]  # by name


def annotated(corpus: str, documents: Iterable[Document]) -> Iterator[Text]:
    for document in documents:
        assert document.gold is not None
        mentions = document.gold.mentions
        spans = zip(mentions.starts.tolist(), mentions.ends.tolist(), strict=True)
        yield Text(corpus, without_layers(document), dict(zip(spans, document.gold.labels.tolist(), strict=True)), {})


def novels(model: NeuralModel, data: Path) -> Iterator[Text]:
    casts = dict(re.findall(r"^(\d+):(.*(?:\n .*)*)", CASTS.read_text(encoding="utf-8"), re.M))
    for path in sources.novels(data):
        entities = casts[path.name.partition("_")[0]].split(";")
        names = {_plain(name): row for row, each in enumerate(entities) for name in re.split(r",(?! Jr)", each)}
        whole = path.read_text(encoding="utf-8")
        parts = (whole[start : start + _CHAPTER] for start in range(_CHAPTER, len(whole), 6 * _CHAPTER))
        yield from (
            Text("novels", model.tokenise(Document(path.stem, text=text)), {}, names) for text in (whole, *parts)
        )


def _plain(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.lower()))


def entities_of(text: Text, mentions: Mentions, attributes: IntArray) -> dict[int, int]:
    """By named mention. A corpus may leave out its article, its 's or what follows its name; but the "Leeds" of
    "Leeds Castle" must not get the castle's entity."""
    found, words = {}, text.document.words
    for mention in np.flatnonzero(attributes[:, AT_FORM] != NONE).tolist():
        start, end = attributes[mention, [AT_NAME_START, AT_NAME_END]].tolist()
        first, last = mentions.starts.item(mention), mentions.ends.item(mention)
        if text.names:
            entity = text.names.get("i" if start == NONE else _plain(" ".join(words[start:end])))
        else:
            starts, ends = (first, *range(first + 1, start + 1)), (last, *range(last - 1, max(end, first + 1) - 1, -1))
            entity = next((text.spans[span] for span in product(starts, ends) if span in text.spans), None)
        if entity is not None:
            found[mention] = entity
    return found


def examples(model: NeuralModel, text: Text) -> Iterator[tuple[list[float], float, float]]:
    """Features, the share of the two forms' uses that corefer, and a weight."""
    model.identifier.log = log = []
    mentions, detections, problem = model.prepare(text.document, None)
    model.decide(mentions, detections, problem, model.bias(None, Options()))
    model.identifier.log, attributes = None, problem.profiles.attributes
    entities, uses = entities_of(text, mentions, attributes), defaultdict[int, Counter[int]](Counter)
    for mention, entity in entities.items():
        uses[attributes[mention, AT_FORM]][entity] += 1
    repeats = Counter((one, other) for one, other, mention, _ in log if mention != NONE)
    for one, other, mention, features in log:
        own = uses[one] if mention == NONE else Counter([entities[mention]] if mention in entities else [])
        same, pairs = (
            sum(count * uses[other][entity] for entity, count in own.items()),
            own.total() * uses[other].total(),
        )
        if one == other:
            same, pairs = same - own.total(), pairs - own.total()
        if pairs:
            rarer = min(uses[one].total(), uses[other].total())  # a mistake costs more between common forms
            weight = (1 + np.log(rarer)) * (rarer**0.25 if one != other else 1)
            weight /= 1 if mention == NONE else repeats[one, other]
            yield features, same / pairs, weight * _SHARES[text.corpus]


def _log_odds(features: torch.Tensor, weights: torch.Tensor, output: torch.Tensor) -> torch.Tensor:
    sums = features @ weights
    return sums[:, 0] + sums[:, 1:].relu() @ output


def starting_weights() -> dict[str, np.ndarray]:
    weights = np.random.default_rng(0).normal(0, 0.1, (len(FEATURES), 1 + _HIDDEN)).astype(np.float32)
    weights[:, 0] = [_PRIOR.get(name, 0) for name in FEATURES]
    return {"names.weights": weights, "names.output": np.zeros(_HIDDEN, np.float32)}


def fit(rows: list[tuple[list[float], float, float]]) -> dict[str, np.ndarray]:
    features, targets, importance = (torch.tensor(np.array(column, np.float32)) for column in zip(*rows, strict=True))
    weights, output = (torch.tensor(array, requires_grad=True) for array in starting_weights().values())
    prior, optimiser = weights[:, 0].detach().clone(), torch.optim.Adam([weights, output], 0.02)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.01, _STEPS)
    with repeatable(0, 1):
        for batch in torch.multinomial(importance, _STEPS * _BATCH, replacement=True).view(_STEPS, _BATCH):
            loss = torch.binary_cross_entropy_with_logits(_log_odds(features[batch], weights, output), targets[batch])
            penalty = _DECAY * (weights[:, 1:].square().sum() + output.square().sum())
            optimiser.zero_grad()
            (loss.mean() + penalty + _PULL * (weights[:, 0] - prior).square().sum()).backward()
            optimiser.step()
            schedule.step()
    return {"names.weights": weights.detach().numpy(), "names.output": output.detach().numpy()}


def calibration(rows: list[tuple[list[float], float, float]], arrays: dict[str, np.ndarray]) -> str:
    features, targets, _ = (np.array(column, np.float32) for column in zip(*rows, strict=True))
    stated = _log_odds(*map(torch.tensor, (features, *arrays.values()))).sigmoid().numpy()
    bins = np.digitize(stated, [0.1, 0.3, 0.5, 0.7, 0.9])
    return "; ".join(
        f"{(bins == n).sum()} pairs at {stated[bins == n].mean():.2f} are {targets[bins == n].mean():.2f} right"
        for n in np.unique(bins)
    )


def learned(model: NeuralModel, data: Path) -> dict[str, np.ndarray]:
    news = map(with_marked_mentions, fastcoref.read(sources.licensed(data, "tne") / "train.jsonl.gz"))
    texts = [
        *annotated("gum", sources.gum(data, "train")),
        *annotated("litbank", fastcoref.read(sources.licensed(data, "litbank") / "conll")),
        *annotated("news", news),
        *novels(model, data),
    ]
    dev, rows, arrays = list(annotated("gum", sources.gum(data, "dev"))), [], starting_weights()
    for _ in range(_ROUNDS):
        model = model.changed(arrays=arrays)
        rows = rows[len(rows) // 2 :: 2] + [row for text in texts for row in examples(model, text)]
        arrays = fit(rows)
        on_dev = [row for text in dev for row in examples(model.changed(arrays=arrays), text)]
        print(f"{len(rows):,} pairs. On dev, {calibration(on_dev, arrays)}")
    return arrays
