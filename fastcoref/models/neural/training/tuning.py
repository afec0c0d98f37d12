"""The settings of a trained network, chosen on dev: thresholds, and the calibration of its probabilities."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from fastcoref.core.clustering import NONE, Clustering, Mentions, int_array
from fastcoref.core.document import Document
from fastcoref.models.base import ModelRecord
from fastcoref.models.neural import NeuralModel
from fastcoref.models.neural.ranker import Problem
from fastcoref.models.neural.tagger import Detections
from fastcoref.models.neural.training.naming import fit_naming
from fastcoref.scoring.alignment import Aligner
from fastcoref.scoring.metrics import score_clusterings

UNTUNED: dict[str, Any] = {
    "mention_threshold": -1.0,
    "link_bias": {"detected": 0.5, "given": 0.5},
    "calibration": {"slope": 1.0, "intercept": 0.0, "by_rule": 0.9},
}
_MENTION_THRESHOLDS = (-1.5, -1.0, -0.5, 0.0)
_MARK = 0.0  # a probability that the ranker never gives a link, to tell the rules' links from its own
_BIASES = np.arange(-1.0, 2.3, 0.25)


Prepared = tuple[Mentions, Detections, Problem]


def tuned(
    record: ModelRecord, dev: Sequence[Document], metric: str, device: str = "cpu", **dev_by_scheme: Sequence[Document]
) -> NeuralModel:
    model = NeuralModel(record)
    settings = {**record.settings, **_settings(model, dev, metric, device)}
    settings["schemes"] = {
        scheme: _settings(model.in_scheme(scheme), dev_by_scheme.get(scheme, ()), metric, device)
        for scheme in record.settings["schemes"]
    }
    return NeuralModel(replace(record, settings=settings), model)


def _settings(model: NeuralModel, dev: Sequence[Document], metric: str, device: str) -> dict[str, Any]:
    def model_with(**settings: Any) -> NeuralModel:
        return NeuralModel(replace(model.to_record(), settings={**model.to_record().settings, **settings}), model)

    if not dev:
        return {}
    tokens = [model.tagger.lexicon.read(without_layers(document)) for document in dev]
    encoded = [(each, list(model.tagger.encode(each, None, device))) for each in tokens]  # once: this is the slow part

    def detected(threshold: float) -> list[Prepared]:
        detector = model_with(mention_threshold=threshold)
        return [detector.prepare_encoded(*each) for each in encoded]

    trials = {value: _best_bias(model, dev, detected(value), metric) for value in _MENTION_THRESHOLDS}
    threshold = max(trials, key=trials.__getitem__)
    given = [model.prepare(document, document.gold.mentions, device) for document in dev if document.gold is not None]
    biases = {"detected": trials[threshold][1], "given": _best_bias(model, dev, given, metric)[1]}
    marking = model_with(calibration={**UNTUNED["calibration"], "by_rule": _MARK})
    answers = [marking.decide(*parts, biases["detected"]) for parts in detected(threshold)]
    settings = {"mention_threshold": threshold, "link_bias": biases, "calibration": _calibration(dev, answers)}
    calibrated = model_with(**settings)
    answers = [calibrated.decide(*parts, biases["detected"]) for parts in detected(threshold)]
    return settings | {"naming": fit_naming(dev, answers)}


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


def _calibration(dev: Sequence[Document], answers: Sequence[Clustering]) -> dict[str, float]:
    """Platt's scaling of the ranker's log-odds, and the plain rate of success of links that a rule made."""
    judged = list(map(judged_links, dev, answers))
    probabilities, right = map(np.concatenate, zip(*judged, strict=True))
    by_rule = probabilities == np.float32(_MARK)
    calibration = {**UNTUNED["calibration"], "by_rule": float((right[by_rule].sum() + 9) / (by_rule.sum() + 10))}
    if min(right[~by_rule].sum(), (~right[~by_rule]).sum()) >= 10:
        ranked = np.clip(probabilities[~by_rule], 1e-6, 1 - 1e-6)
        line = LogisticRegression().fit(np.log(ranked / (1 - ranked))[:, None], right[~by_rule])
        calibration |= {"slope": float(line.coef_[0, 0]), "intercept": float(line.intercept_[0])}
    return calibration
