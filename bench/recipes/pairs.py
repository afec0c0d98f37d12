"""Fits the weights behind ``Result.probability`` on GUM dev, and reports their calibration on GUM test.

python -m bench.recipes.pairs [--keep] [MODEL]      # --keep only reports, on the weights that are there
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

import fastcoref
from bench.common import data_folder, report, table
from fastcoref.analysis.pairs import Pairs
from fastcoref.core.clustering import NONE, int_array
from fastcoref.models.neural.training.tuning import without_layers
from fastcoref.scoring.alignment import Aligner

WEIGHTS = Path(fastcoref.__file__).parent / "data" / "pairs.json"
_NEAR, _FAR = 15, 10  # each mention is paired with so many just before it, and so many drawn from further back
_BINS = np.array([0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 1])


def judged_pairs(model: str, part: str) -> Iterator[tuple[Pairs, int, int, bool]]:
    """A pair is right if the annotation has both mentions, matched by head, in one entity."""
    resolver, random = fastcoref.load(model), np.random.default_rng(0)
    for document in fastcoref.read(data_folder() / "gum" / part):
        clustering = resolver.resolve(without_layers(document))._clustering
        aligner, count = Aligner(document, document.gold, by_head=True), len(clustering.labels)
        key = aligner.side(document.gold, True)
        response = aligner.side(replace(clustering, labels=int_array(np.arange(count))), True)
        in_key, in_response = aligner.match(key, response)
        entities = np.full(count, NONE)
        entities[response.labels[in_response]] = key.labels[in_key]
        pairs = Pairs(document, clustering)
        for later in range(count):
            near = max(later - _NEAR, 0)
            for earlier in [*random.permutation(near)[:_FAR].tolist(), *range(near, later)]:
                yield pairs, earlier, later, entities[earlier] == entities[later] != NONE


def fit(model: str) -> None:
    rows: dict[str, list[tuple[dict[str, float], bool]]] = {}
    for pairs, earlier, later, right in judged_pairs(model, "dev"):
        case, signs = pairs.signs(earlier, later)
        rows.setdefault(case, []).append((signs, right))
    weights = {}
    for case, examples in sorted(rows.items()):
        inputs, targets = [list(signs.values()) for signs, _ in examples], [right for _, right in examples]
        line = LogisticRegression(fit_intercept=False, max_iter=1000).fit(inputs, targets)
        weights[case] = dict(zip(examples[0][0], line.coef_[0].round(3).tolist(), strict=True))
    WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")


def measure(model: str) -> None:
    judged = [(pairs.probability(one, other), right) for pairs, one, other, right in judged_pairs(model, "test")]
    stated, right = np.array(judged).T
    bins = np.minimum(np.digitize(stated, _BINS), len(_BINS) - 1) - 1
    rows = [
        [f"{_BINS[n]:g} to {_BINS[n + 1]:g}", int(inside.sum()), *(round(x[inside].mean(), 3) for x in (stated, right))]
        for n in np.unique(bins)
        for inside in [bins == n]
    ]
    report("pairs", table(["Probability", "Pairs", "Mean stated", "Share right"], rows), rows)


if __name__ == "__main__":
    name = next((argument for argument in sys.argv[1:] if argument != "--keep"), "default")
    if "--keep" not in sys.argv:
        fit(name)
    measure(name)
