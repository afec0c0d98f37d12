"""Weights by the names of their features: for the model file, and for people."""

import numpy as np

from fastcoref.core.clustering import FloatArray, IntArray
from fastcoref.models.classic.features import QUANTIFIERS, FeatureSet, Subject

_LARGEST_WEIGHT = 1e4
_REASONS = 5
_SHARES = dict(zip(QUANTIFIERS, ("", " (most of the cluster)", " (some of the cluster)"), strict=True))


def by_name(features: FeatureSet, weights: FloatArray) -> dict[str, float]:
    return {name: weight for name, weight in zip(features.columns, weights.tolist(), strict=True) if weight}


def from_names(features: FeatureSet, named: dict[str, float]) -> FloatArray:
    """A feature that is newer than the model has no weight in it, and so changes nothing."""
    if unknown := sorted(set(named) - set(features.columns)):
        raise ValueError(f"this release has no feature {unknown[0]!r}: if a later one wrote it, upgrade")
    if not all(abs(weight) < _LARGEST_WEIGHT for weight in named.values()):
        raise ValueError("a weight is out of range")
    return np.array([named.get(name, 0.0) for name in features.columns], dtype=np.float32)


def strongest(features: FeatureSet, weights: FloatArray, columns: IntArray) -> list[str]:
    """What raised an arc's score most, each against the mean of its feature's learned values."""
    gains = []
    for column in columns.tolist():
        quantifier, slot = divmod(column, len(features.slots))
        feature, value = features.slots[slot]
        first = column - feature.values.index(value)
        learned = weights[first : first + len(feature.values)]
        gain = float(weights[column] - learned.sum() / max(np.count_nonzero(learned), 1))
        if gain > 0 and feature.subject != Subject.mention and value not in ("no", "not applicable"):
            reason = feature.name if value == "yes" else f"{feature.name}: {value}"
            gains.append((gain, reason + _SHARES[QUANTIFIERS[quantifier]]))
    return [reason for _, reason in sorted(gains, reverse=True)[:_REASONS]]
