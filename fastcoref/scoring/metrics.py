"""MUC, B³, CEAF, BLANC, LEA and mention F1, as the CoNLL reference scorer and the CorefUD scorer define them."""

from collections.abc import Iterable

import numpy as np

from fastcoref.core.clustering import Clustering
from fastcoref.core.document import Document
from fastcoref.core.errors import UsageError
from fastcoref.scoring.alignment import Aligner
from fastcoref.scoring.counts import METRICS, TALLIES, count
from fastcoref.scoring.intervals import Interval
from fastcoref.scoring.scores import TITLES, Scores

__all__ = ["MATCHES", "METRICS", "TITLES", "Interval", "Scores", "bootstrap", "score_clusterings"]

MATCHES = ("exact", "head")
bootstrap = Scores.intervals  # bootstrap(scores, baseline=None, samples=1000, seed=0)


def score_clusterings(
    pairs: Iterable[tuple[Document, Clustering, Clustering]], match: str = "exact", singletons: bool = True
) -> Scores:
    """Score (document, key, response) triples. Heads that a side does not know come from the document."""
    if match not in MATCHES:
        raise UsageError(f"match must be one of {', '.join(MATCHES)}, not {match!r}")
    names, counts = [], []
    for document, key, response in pairs:
        aligner = Aligner(document, key, by_head=match == "head")
        key_side, response_side = aligner.side(key, singletons), aligner.side(response, singletons)
        names.append(document.name)
        counts.append(count(key_side.labels, response_side.labels, *aligner.match(key_side, response_side)))
    return Scores(names, np.array(counts, dtype=np.float64).reshape(-1, len(TALLIES), 4), match, singletons)
