"""What a model has learned, on held-out documents, of how often the names in its resolved text are right."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import repeat
from operator import mul


@dataclass(frozen=True)
class Naming:
    """A logistic regression on the signs that ``analysis/rewrite/offers.py`` lists, and the default level."""

    weights: Mapping[str, float]
    level: float

    def __post_init__(self) -> None:
        if not 0 <= self.level <= 1 or not all(abs(weight) < 100 for weight in self.weights.values()):
            raise ValueError("the calibration of names is out of range")

    def probability(self, signs: Mapping[str, float]) -> float:
        log_odds = sum(map(mul, self.weights.values(), map(signs.get, self.weights, repeat(0.0))))
        return 0.5 + 0.5 * math.tanh(log_odds / 2)
