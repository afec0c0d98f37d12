"""What scoring gives back."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from fastcoref.core.errors import InputError
from fastcoref.core.numbers import check_whole
from fastcoref.scoring.counts import METRICS, Counts, f1_scores, measures
from fastcoref.scoring.intervals import Interval, resample
from fastcoref.stored import Stored

TITLES = dict(
    zip((*METRICS, "conll"), ("MUC", "B3", "CEAF-m", "CEAF-e", "BLANC", "LEA", "Mentions", "CoNLL"), strict=True)
)
_MEASURES = ("recall", "precision", "f1")


class Scores(Stored, Mapping[str, Any]):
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

    def intervals(self, baseline: "Scores | None" = None, samples: int = 1000, seed: int = 0) -> dict[str, Interval]:
        """95% bootstrap intervals of each metric's F1 and of "conll", from resampling the documents.

        With a baseline they are of this F1 minus the baseline's, and paired: both get the same samples.
        """
        check_whole("samples", samples, most=1_000_000)
        check_whole("seed", seed, 0)
        if len(self.names) < 2:
            raise InputError("intervals come from resampling documents, so they need at least two")
        if baseline is not None and self.names != baseline.names:
            raise InputError("a paired interval needs both responses scored on the same documents, in the same order")
        return resample(self.counts, None if baseline is None else baseline.counts, samples, seed)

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
