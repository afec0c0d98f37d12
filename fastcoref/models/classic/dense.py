"""The two global decoders of Venkateshan (2011), on a matrix of pair scores."""

import time
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from fastcoref.core.clustering import FloatArray, IntArray
from fastcoref.core.notes import NOT_CONVERGED, TIME_RAN_OUT
from fastcoref.models.base import Options
from fastcoref.models.classic.mentions.schema import Gender, Kind, Number, Rows

# Each of the first four is a step beyond the one before (section 4.3.3). The last is its future work (6.2).
PREFERENCES = ("global-mean", "column-mean", "gamma", "pronoun-floor", "anaphoricity")
DIVIDED_BY_GAMMA = PREFERENCES[2:]
# Low enough that no pronoun stands alone, yet a long chain of "I" or "you" can still afford an exemplar of its own.
PRONOUN_FLOOR = -6.0
_FAIR_SHARES = 8  # a window may take so many times its share of the time left, so a hard one cannot starve the rest


def log_probability(log_odds: FloatArray) -> FloatArray:
    return np.minimum(log_odds, 0) - np.log1p(np.exp(-np.abs(log_odds)))


def disagreements(rows: Rows) -> NDArray[np.intp]:
    """(k, 2) pairs whose numbers, or whose genders, are both known and differ."""
    differ = np.zeros((len(rows), len(rows)), dtype=bool)
    for values, unknown in (rows["number"], Number.unknown.value), (rows["gender"], Gender.unknown.value):
        differ |= (values[:, None] != values) & (values[:, None] != unknown) & (values != unknown)
    return np.argwhere(np.triu(differ))


def preferences(name: str, similarity: FloatArray, gamma: float, rows: Rows, anaphoricity: FloatArray) -> FloatArray:
    """Each mention's similarity to itself. ``similarity`` has zeros on its diagonal."""
    if name == "anaphoricity":
        return log_probability(-anaphoricity) / gamma
    means = similarity.sum(axis=0) / max(len(rows) - 1, 1)
    if name == "global-mean":
        return np.full_like(means, means.mean())
    if name in DIVIDED_BY_GAMMA:
        means /= gamma
    if name == "pronoun-floor":
        means[rows["kind"] == Kind.pronoun] = PRONOUN_FLOOR
    return means


@dataclass
class DenseDecoder:
    """Decodes one document, in one matrix or several, and keeps its time budget and notes."""

    options: Options
    windows_left: int
    notes: dict[str, None] = field(default_factory=dict)
    seconds_spent: float = 0.0

    def ilp(self, weights: FloatArray, rows: Rows) -> IntArray:
        from fastcoref.solvers.ilp import partition

        budget = self.options.time_limit
        seconds = max(budget - self.seconds_spent, 0) * min(1, _FAIR_SHARES / max(self.windows_left, 1))
        start = time.perf_counter()
        result = partition(weights, self.options.solver, seconds, cannot_link=self._apart(rows))
        self.seconds_spent += time.perf_counter() - start
        self.windows_left -= 1
        if not result.optimal:
            self.notes[f"{TIME_RAN_OUT} ({budget:g} s): the clusters are valid, but not proven optimal"] = None
        return result.labels

    def affinity(self, similarity: FloatArray, preference: FloatArray, rows: Rows) -> IntArray:
        from fastcoref.solvers.affinity import affinity_propagation  # numba takes 0.4 s to import

        result = affinity_propagation(similarity, preference, cannot_link=self._apart(rows))
        if not result.converged:
            self.notes[f"{NOT_CONVERGED} after {result.n_iter} iterations"] = None
        return result.labels

    def _apart(self, rows: Rows) -> NDArray[np.intp] | tuple[()]:
        return disagreements(rows) if self.options.agreement else ()
