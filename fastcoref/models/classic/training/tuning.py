"""Choosing each decoder's link threshold, and affinity propagation's γ, on held-out documents."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from fastcoref.core.notes import TIME_RAN_OUT
from fastcoref.models.base import Options
from fastcoref.models.classic import LinearModel
from fastcoref.models.classic.dense import DIVIDED_BY_GAMMA
from fastcoref.models.classic.features import WHOLE_DOCUMENT
from fastcoref.models.classic.training.instances import Example
from fastcoref.scoring.metrics import score_clusterings

# Both run from few links to many.
GAMMAS = (64.0, 32.0, 24.0, 16.0, 12.0, 10.0, 8.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.5, 1.0, 0.75, 0.5, 0.25)
_STEPS = range(20, -25, -1)
_STEP_SIZE = {"logistic": 0.25, "composite": 0.1, "svm": 0.1, "ranking-svm": 0.1}  # their scores differ in scale
_EARLY_STOP_MARGIN = 0.01  # so far below the best F1 so far, more links will not win it back
_SECONDS_PER_DOCUMENT = 0.5  # a threshold whose ILPs take longer is no use, whatever it scores


def tune(model: LinearModel, examples: Sequence[Example], metric: str, decoder: str) -> LinearModel:
    """The model with the setting at which this decoder has the best F1, on gold mentions with singletons counted."""
    if decoder == "affinity":
        if model.design.preference not in DIVIDED_BY_GAMMA:
            return model
        return _best(GAMMAS, lambda gamma: replace(model, gamma=gamma), examples, metric, Options(decoder=decoder))
    thresholds = [round(step * _STEP_SIZE[model.design.learner], 2) for step in _STEPS]
    longest = max(len(example.table.rows) for example in examples)
    options = Options(decoder=decoder, time_limit=_SECONDS_PER_DOCUMENT * max(1, longest / WHOLE_DOCUMENT))
    return _best(
        thresholds,
        lambda value: replace(model, thresholds=model.thresholds | {decoder: value}),
        examples,
        metric,
        options,
    )


def _best(
    values: Sequence[float],
    with_value: Callable[[float], LinearModel],
    examples: Sequence[Example],
    metric: str,
    options: Options,
) -> LinearModel:
    """Of equally good values, the middle one. Stopping early keeps clear of the dense ILPs of low thresholds."""
    best_f1, best_values = -1.0, [values[0]]
    for value in values:
        f1 = _f1(with_value(value), examples, metric, options)
        if f1 is None or f1 < best_f1 - _EARLY_STOP_MARGIN:
            break
        if f1 > best_f1:
            best_f1, best_values = f1, []
        if f1 == best_f1:
            best_values.append(value)
    return with_value(best_values[len(best_values) // 2])


def _f1(model: LinearModel, examples: Sequence[Example], metric: str, options: Options) -> float | None:
    """None if the ILPs are too hard. One that runs out of time may only have had to start the solver."""
    triples, unsolved = [], 0
    for example in examples:
        response = model.decode(example.table, options)
        unsolved += any(TIME_RAN_OUT in note for note in response.notes)
        if unsolved > 1:
            return None
        triples.append((example.document, example.gold, response))
    return score_clusterings(triples).f1(metric)
