"""Confidence intervals from resampling documents."""

from typing import NamedTuple

import numpy as np

from fastcoref.scoring.counts import Counts, f1_scores
from fastcoref.stored import Reduced, reduced

_BATCH = 100


class Interval(NamedTuple):
    """An F1, or a difference of two, with the ends of its 95% interval."""

    value: float
    low: float
    high: float

    def __reduce__(self) -> Reduced:
        return reduced("Interval", self)


def resample(counts: Counts, baseline: Counts | None, samples: int, seed: int) -> dict[str, Interval]:
    """Percentile intervals from each document's counts. A baseline gets the same samples, and is subtracted."""
    documents = len(counts)

    def statistics(weights: np.ndarray) -> dict[str, np.ndarray]:
        f1 = f1_scores(np.tensordot(weights, counts, axes=1))
        if baseline is None:
            return f1
        other = f1_scores(np.tensordot(weights, baseline, axes=1))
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
