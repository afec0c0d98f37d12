"""What a model has learned, on held-out documents, of how often its answers are right."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import repeat
from operator import mul

Weights = Mapping[str, float]  # of a logistic regression, by feature


@dataclass(frozen=True)
class Calibration:
    """A result keeps its model's, and so needs no model. Where ``pairs`` or ``turns`` is None, ``default``'s serves."""

    weights: Weights | None = None  # for a name in resolved text: analysis/rewrite/candidates.py has the features
    level: float = 0.0  # the default threshold for those
    pairs: Mapping[str, Weights] | None = None  # for any two mentions: analysis/pairs.py
    turns: Weights | None = None  # for a link that the layout makes: models/revise/participants.py

    def __post_init__(self) -> None:
        tables = [self.weights or {}, self.turns or {}, *(self.pairs or {}).values()]
        if not 0 <= self.level <= 1 or not all(abs(weight) < 100 for table in tables for weight in table.values()):
            raise ValueError("a calibration is out of range")


def probability(weights: Weights, features: Mapping[str, float]) -> float:
    total = sum(map(mul, weights.values(), map(features.get, weights, repeat(0.0))))
    return 0.5 + 0.5 * math.tanh(total / 2)


def log_odds(chance: float) -> float:
    """As a feature, and so within bounds."""
    chance = 0.999 if chance > 0.999 else 0.001 if chance < 0.001 else chance
    return math.log(chance / (1 - chance))
