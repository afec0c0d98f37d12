"""Recall, precision and F1 from counts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastcoref.metrics.counts import TALLIES, Counts

METRICS = ("muc", "b3", "ceafm", "ceafe", "blanc", "lea", "mentions")
TITLES = dict(zip((*METRICS, "conll"), ("MUC", "B3", "CEAF-m", "CEAF-e", "BLANC", "LEA", "Mentions", "CoNLL"), strict=True))
_MEASURES = ("recall", "precision", "f1")


def _ratio(numerator: NDArray[np.float64], denominator: NDArray[np.float64]) -> NDArray[np.float64]:
    return numerator / np.where(denominator == 0, 1, denominator)  # 0/0 is 0, as in the reference scorer


def measures(counts: Counts) -> dict[str, NDArray[np.float64]]:
    """For each tally and for BLANC, an array whose last axis is recall, precision and F1."""
    recall, precision = _ratio(counts[..., 0], counts[..., 1]), _ratio(counts[..., 2], counts[..., 3])
    table = np.stack([recall, precision, _ratio(2 * recall * precision, recall + precision)], axis=-1)
    figures = {name: table[..., index, :] for index, name in enumerate(TALLIES)}
    # BLANC averages over the kinds of pair that the key has.
    kinds = (counts[..., [TALLIES.index("links"), TALLIES.index("non-links")], 1] > 0).sum(axis=-1, keepdims=True)
    figures["blanc"] = _ratio(figures["links"] + figures["non-links"], kinds)
    return figures


def f1_scores(counts: Counts) -> dict[str, NDArray[np.float64]]:
    """The F1 of each metric, and the CoNLL mean."""
    figures = measures(counts)
    f1 = {name: figures[name][..., 2] for name in METRICS}
    return f1 | {"conll": (f1["muc"] + f1["b3"] + f1["ceafe"]) / 3}


class Scores(Mapping[str, Any]):
    """``scores["muc"]["f1"]``, ``scores["conll"]`` and so on, as fractions. Counts are summed over the documents."""

    def __init__(self, names: Sequence[str], counts: Counts, match: str, singletons: bool) -> None:
        self.names = tuple(names)
        self.counts = counts  # (documents, TALLIES, 4)
        self.match = match
        self.singletons = singletons
        total = counts.sum(axis=0)
        figures = measures(total)
        self._figures: dict[str, Any] = {
            name: dict(zip(_MEASURES, figures[name].tolist(), strict=True)) for name in METRICS
        }
        self._figures["conll"] = float(f1_scores(total)["conll"])

    def __getitem__(self, metric: str) -> Any:
        return self._figures[metric]

    def __iter__(self) -> Iterator[str]:
        return iter(self._figures)

    def __len__(self) -> int:
        return len(self._figures)

    def f1(self, metric: str) -> float:
        """The F1 of a metric, or the mean for "conll"."""
        return float(self["conll"] if metric == "conll" else self[metric]["f1"])

    def per_document(self) -> list[tuple[str, "Scores"]]:
        """Each document's name and its own scores."""
        return [
            (name, Scores([name], self.counts[index : index + 1], self.match, self.singletons))
            for index, name in enumerate(self.names)
        ]

    @property
    def setting(self) -> str:
        documents = f"{len(self.names):,} document{'' if len(self.names) == 1 else 's'}"
        return f"{self.match} match, {'with' if self.singletons else 'without'} singletons, {documents}"

    def __repr__(self) -> str:
        return f"<Scores: CoNLL {100 * self['conll']:.2f}; {self.setting}>"

    def __str__(self) -> str:
        lines = [self.setting, f"{'':<8}{'Recall':>10}{'Precision':>10}{'F1':>10}"]
        for name in METRICS:
            lines.append(f"{TITLES[name]:<8}" + "".join(f"{100 * value:10.2f}" for value in self[name].values()))
        return "\n".join([*lines, f"{TITLES['conll']:<8}{100 * self['conll']:30.2f}"])
