"""What the reports on the published systems share: scoring a model, rows of scores, and verdicts on claims."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from bench.common import table
from fastcoref.models.base import Options
from fastcoref.models.classic import LinearModel
from fastcoref.models.classic.training.instances import Example
from fastcoref.scoring.metrics import TITLES, Scores, bootstrap, score_clusterings

MEASURES = {"recall": "R", "precision": "P", "f1": "F1"}


def evaluate(model: LinearModel, examples: Iterable[Example], singletons: bool = True, **options: Any) -> Scores:
    """On gold mentions."""
    triples = ((e.document, e.gold, model.decode(e.table, Options(**options))) for e in examples)
    return score_clusterings(triples, singletons=singletons)


def percent(fraction: float) -> str:
    return f"{100 * fraction:.1f}"


def score_header(metrics: Sequence[str]) -> list[str]:
    return [f"{TITLES[metric]} {short}" for metric in metrics for short in MEASURES.values()]


def score_cells(scores: Scores, metrics: Sequence[str]) -> list[str]:
    return [percent(scores[metric][measure]) for metric in metrics for measure in MEASURES]


class Claim(NamedTuple):
    """That one system's F1 is above another's."""

    text: str
    better: Scores
    worse: Scores
    metrics: Sequence[str]


def judge(claims: Iterable[Claim], metrics: Sequence[str]) -> tuple[str, dict[str, Any]]:
    """A table of paired differences with their 95% intervals, and its figures."""
    rows, figures = [], {}
    for claim in claims:
        intervals = bootstrap(claim.better, claim.worse)
        claimed = {metric: intervals[metric] for metric in claim.metrics}
        cells = {
            metric: f"{100 * value:+.1f} [{100 * low:+.1f}, {100 * high:+.1f}]"
            for metric, (value, low, high) in claimed.items()
        }
        above, below = sum(i.low > 0 for i in claimed.values()), sum(i.high < 0 for i in claimed.values())
        verdict = _verdict(above, below, len(claimed))
        rows.append([claim.text, *(cells.get(metric, "") for metric in metrics), verdict])
        figures[claim.text] = {"verdict": verdict} | {metric: i._asdict() for metric, i in claimed.items()}
    return table(["Claim", *(TITLES[metric] for metric in metrics), "Verdict"], rows), figures


def _verdict(above: int, below: int, metrics: int) -> str:
    """From how many intervals lie wholly above 0, and wholly below."""
    if above and below:
        return "mixed"
    if above:
        return "holds" if above == metrics else "holds in part"
    if below:
        return "reversed" if below == metrics else "reversed in part"
    return "no clear difference"
