"""Confidence intervals from resampling documents."""

from typing import NamedTuple

import numpy as np

from fastcoref.errors import InputError, UsageError
from fastcoref.metrics.scores import Scores, f1_scores

_BATCH = 100


class Interval(NamedTuple):
    """An F1, or a difference of two, with the ends of its 95% interval."""

    value: float
    low: float
    high: float


def bootstrap(scores: Scores, baseline: Scores | None = None, samples: int = 1000, seed: int = 0) -> dict[str, Interval]:
    """Percentile intervals of each metric's F1 and of "conll".

    With a baseline they are of ``scores`` minus ``baseline``, and paired: both get the same samples of documents.
    """
    documents = len(scores.names)
    if samples < 1:
        raise UsageError("the bootstrap needs at least one sample")
    if documents < 2:
        raise InputError("intervals come from resampling documents, so they need at least two")
    if baseline is not None and scores.names != baseline.names:
        raise InputError("a paired interval needs both responses scored on the same documents, in the same order")

    def statistics(weights: np.ndarray) -> dict[str, np.ndarray]:
        f1 = f1_scores(np.tensordot(weights, scores.counts, axes=1))
        if baseline is None:
            return f1
        other = f1_scores(np.tensordot(weights, baseline.counts, axes=1))
        return {name: f1[name] - other[name] for name in f1}

    random, evenly = np.random.default_rng(seed), np.full(documents, 1 / documents)
    batches = [
        statistics(random.multinomial(documents, evenly, size=min(_BATCH, samples - done)))
        for done in range(0, samples, _BATCH)
    ]
    return {
        name: Interval(float(value), *np.percentile(np.concatenate([b[name] for b in batches]), [2.5, 97.5]).tolist())
        for name, value in statistics(np.ones(documents)).items()
    }
