"""The matrices on which the ILP solvers are timed: log-odds between the gold mentions of GUM's test documents."""

from typing import NamedTuple

import numpy as np

import fastcoref
from bench.common import data_folder
from fastcoref.core.clustering import FloatArray
from fastcoref.models.classic.features import WHOLE_DOCUMENT
from fastcoref.models.classic.systems import PUBLISHED
from fastcoref.models.classic.training.published import examples, fit

_PASSAGE = 80  # mentions; the thesis's 85 test documents have about so many each
_HARDER = 1.25  # added to each weight, which gives components of over 100 mentions and fractional LPs
_DENSE_SHARES = 0.2, 0.3, 0.5  # of the weights that are positive, as in documents that C-log collapses


class Sets(NamedTuple):
    passages: list[FloatArray]
    whole: list[FloatArray]
    hard: list[FloatArray]
    dense: list[FloatArray]


def make_sets() -> Sets:
    train, test = (examples(list(fastcoref.read(data_folder() / "gum" / part)), None) for part in ("train", "test"))
    model = fit("ilp", PUBLISHED["ilp"], train)
    whole = [model.features.arcs(each.table, slice(WHOLE_DOCUMENT)).matrix(model.weights) for each in test]
    passages = [
        weights[np.ix_(rows, rows)]
        for weights in whole
        for rows in np.array_split(np.arange(len(weights)), max(round(len(weights) / _PASSAGE), 1))
    ]
    dense = [
        weights - np.float32(np.quantile(weights, 1 - share))
        for weights, share in zip(whole, _DENSE_SHARES, strict=False)
    ]
    return Sets(passages, whole, [weights + _HARDER for weights in whole], dense)
