"""The settings of a trained network, chosen on dev: thresholds, and the calibration of its probabilities."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from fastcoref._ext.neural.profiles import AT_FORM
from fastcoref.core.clustering import NONE, Clustering, Mentions, int_array
from fastcoref.core.document import Document
from fastcoref.models.neural import NeuralModel
from fastcoref.models.neural.ranker import Problem
from fastcoref.models.neural.tagger import Detections
from fastcoref.models.neural.training.naming import fit_naming
from fastcoref.scoring.alignment import Aligner
from fastcoref.scoring.metrics import score_clusterings

UNTUNED: dict[str, Any] = {
    "mention_threshold": -1.0,
    "link_bias": {"detected": 0.5, "given": 0.5},
    "calibration": {"slope": 1.0, "intercept": 0.0},
}
_MENTION_THRESHOLDS = (-1.5, -1.0, -0.5, 0.0)
_BIASES = np.arange(-1.0, 2.3, 0.25)


Prepared = tuple[Mentions, Detections, Problem]


def tuned(
    model: NeuralModel, dev: Sequence[Document], metric: str, device: str = "cpu", **dev_by_scheme: Sequence[Document]
) -> NeuralModel:
    schemes = {
        scheme: _settings(model.in_scheme(scheme), dev_by_scheme.get(scheme, ()), metric, device)
        for scheme in model.to_record().settings["schemes"]
    }
    return model.changed(**_settings(model, dev, metric, device), schemes=schemes)


def _settings(model: NeuralModel, dev: Sequence[Document], metric: str, device: str) -> dict[str, Any]:
    if not dev:
        return {}
    tokens = [model.tagger.lexicon.read(without_layers(document)) for document in dev]
    encoded = [(each, list(model.tagger.encode(each, None, device))) for each in tokens]  # once: this is the slow part

    def detected(threshold: float) -> list[Prepared]:
        detector = model.changed(mention_threshold=threshold)
        return [detector.prepare_encoded(*each) for each in encoded]

    trials = {value: _best_bias(model, dev, detected(value), metric) for value in _MENTION_THRESHOLDS}
    threshold = max(trials, key=trials.__getitem__)
    given = [model.prepare(document, document.gold.mentions, device) for document in dev if document.gold is not None]
    biases = {"detected": trials[threshold][1], "given": _best_bias(model, dev, given, metric)[1]}
    settings = {"mention_threshold": threshold, "link_bias": biases}
    return settings | probability_settings(model, dev, detected(threshold), biases["detected"])


def probability_settings(
    model: NeuralModel, dev: Sequence[Document], prepared: list[Prepared], bias: float
) -> dict[str, Any]:
    unscaled = model.changed(calibration=UNTUNED["calibration"])
    calibration = fit_scaling(dev, [unscaled.decide(*parts, bias) for parts in prepared])
    calibrated = model.changed(calibration=calibration)
    answers = [calibrated.decide(*parts, bias) for parts in prepared]
    return {"calibration": calibration, "naming": fit_naming(dev, answers)}


def without_layers(document: Document) -> Document:
    """Only what a user with tokenised text has: words, sentences and speakers."""
    return replace(
        document, lemmas=None, upos=None, xpos=None, feats=None, deprels=None, parents=None, constituents=None,
        named_entities=None, gold=None,
    )  # fmt: skip


def _best_bias(
    model: NeuralModel, dev: Sequence[Document], prepared: list[Prepared], metric: str
) -> tuple[float, float]:
    """The best score and its bias. Both customary ways of scoring count, and neighbouring biases smooth out noise."""
    keys = [(document, document.gold) for document in dev if document.gold is not None]
    figures = []
    for bias in _BIASES:
        triples = [(*key, model.decide(*parts, bias)) for key, parts in zip(keys, prepared, strict=True)]
        both = (score_clusterings(triples, "head", singletons=False), score_clusterings(triples, "exact"))
        figures.append(sum(scores.f1(metric) for scores in both))
    smooth = np.convolve(figures, [1, 1, 1], mode="valid")
    return float(smooth.max()), float(_BIASES[1 + smooth.argmax()])


def judged_links(document: Document, clustering: Clustering) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Each link's probability, and whether the gold annotation has its two mentions, matched by head, in one entity."""
    assert document.gold is not None and clustering.antecedents is not None and clustering.probabilities is not None
    aligner = Aligner(document, document.gold, by_head=True)
    numbered = replace(clustering, labels=int_array(np.arange(len(clustering.labels))))  # the aligner reorders
    key, response = aligner.side(document.gold, True), aligner.side(numbered, True)
    in_key, in_response = aligner.match(key, response)
    entities = np.full(len(clustering.labels), NONE)
    entities[response.labels[in_response]] = key.labels[in_key]
    linked = np.flatnonzero(clustering.antecedents != NONE)
    right = (entities[linked] != NONE) & (entities[linked] == entities[clustering.antecedents[linked]])
    return clustering.probabilities[linked].astype(np.float64), right


def fit_scaling(dev: Sequence[Document], answers: Sequence[Clustering], of_names: bool = False) -> dict[str, float]:
    """Platt's scaling of the log-odds of the ranker, or of the scorer of names."""
    judged = []
    for document, answer in zip(dev, answers, strict=True):
        assert answer.attributes is not None
        is_name = answer.attributes[answer.antecedents != NONE, AT_FORM] != NONE
        judged.append([values[is_name == of_names] for values in judged_links(document, answer)])
    probabilities, right = map(np.concatenate, zip(*judged, strict=True))
    if min(right.sum(), (~right).sum()) < 10:
        return UNTUNED["calibration"]
    probabilities = np.clip(probabilities, 1e-6, 1 - 1e-6)
    line = LogisticRegression().fit(np.log(probabilities / (1 - probabilities))[:, None], right)
    return {"slope": float(line.coef_[0, 0]), "intercept": float(line.intercept_[0])}
