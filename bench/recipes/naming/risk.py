"""The weights for the risk of a name, and each shipped model's scaling of them.

There is too little annotation to fit fifty weights, and none of long documents in most genres. So they are fitted to
how often `accurate` agrees with the names of `default`. The annotated text then sets two numbers for each model.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

import fastcoref
from bench.recipes import sources
from bench.recipes.naming import texts
from fastcoref.core.clustering import FloatArray
from fastcoref.io import read, with_marked_mentions
from fastcoref.models.neural.training.naming import Judged, judged, key_of, scaled, spans_of
from fastcoref.resolver import Resolver


def learned(data: Path) -> FloatArray:
    student, teacher = fastcoref.load("default"), fastcoref.load("accurate")
    return fitted((student.resolve(text), teacher.resolve(text)) for _, text in texts.documents(data))


def fitted(answers: Iterable[tuple[fastcoref.Result, fastcoref.Result]]) -> FloatArray:
    """The teacher's verdict counts for less where it doubts its own link. The last weight is the constant."""
    rows = []
    for own, taught in answers:
        sure = {mention.start: mention.probability for cluster in taught.clusters for mention in cluster}
        for each in judged(own._table, key_of(taught.text, spans_of(taught.document, taught._clustering))):
            chances = np.array([sure.get(start) or 0.65 for start in each.starts])
            rows.append((each.features, np.where(each.right, (1 + chances) / 2, 0.6 * (1 - chances))))
    features, right = map(np.concatenate, zip(*rows, strict=True))
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-3
    line = LogisticRegression(C=0.02, max_iter=1000)
    line.fit(np.tile((features - mean) / spread, (2, 1)), np.repeat([1, 0], len(right)), np.append(right, 1 - right))
    weights = line.coef_[0] / spread
    return np.append(weights, line.intercept_[0] - weights @ mean).astype(np.float32)


def setting(resolver: Resolver, data: Path) -> dict[str, Any] | None:
    """A model's "naming", from the raw text of GUM's licensed dev genres and of CRAFT's whole dev articles."""
    return scaled(list(_annotated(resolver, data)))


def _annotated(resolver: Resolver, data: Path) -> Iterator[Judged]:
    articles = map(with_marked_mentions, read(sources.licensed(data, "craft") / "dev.jsonl.gz"))
    for document in [*sources.gum(data, "dev"), *articles]:
        assert document.gold is not None and document.text is not None
        key = key_of(document.text, spans_of(document, document.gold))
        yield from judged(resolver.resolve(document.text)._table, key)
