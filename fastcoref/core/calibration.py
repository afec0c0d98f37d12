"""What a model has learned, on held-out documents, of how often its answers are right."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from operator import mul
from typing import Any

Weights = Mapping[str, float]  # of a logistic regression, by feature

LEVEL = 0.8  # from which a name is written, so that about one in twenty is wrong


@dataclass(frozen=True)
class Calibration:
    """A result keeps its model's, and so needs no model. Where ``pairs`` or ``turns`` is None, ``default``'s serves."""

    scaling: Sequence[float] | None = None  # slope and intercept, for a name's log-odds: analysis/rewrite/risk.py
    level: float = 0.0  # the default threshold for a name's probability
    pairs: Mapping[str, Weights] | None = None  # for any two mentions: analysis/pairs.py
    turns: Weights | None = None  # for a link that the layout makes: models/revise/participants.py

    def __post_init__(self) -> None:
        tables = [self.turns or {}, *(self.pairs or {}).values()]
        slope, intercept = self.scaling or (1, 0)
        numbers = [slope, intercept, *(weight for table in tables for weight in table.values())]
        if not 0 <= self.level <= 1 or not all(abs(number) < 100 for number in numbers):
            raise ValueError("a calibration is out of range")


def upgraded(stored: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a stored calibration. Before model file 4 and pickle 3, a name had a regression of its own."""
    fields = {name: value for name, value in stored.items() if name != "weights"}
    return fields | {"scaling": (1.0, 0.0), "level": LEVEL} if stored.get("weights") else fields


def probability(weights: Weights, features: Mapping[str, float]) -> float:
    total = sum(map(mul, weights.values(), map(features.get, weights, repeat(0.0))))
    return 0.5 + 0.5 * math.tanh(total / 2)


def log_odds(chance: float) -> float:
    """As a feature, and so within bounds."""
    chance = 0.999 if chance > 0.999 else 0.001 if chance < 0.001 else chance
    return math.log(chance / (1 - chance))
