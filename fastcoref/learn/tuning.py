"""Choosing each decoder's link threshold, and affinity propagation's γ, on held-out documents."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from fastcoref.learn.instances import Example
from fastcoref.metrics import Scores, score_clusterings
from fastcoref.models.base import Options
from fastcoref.models.linear import LinearModel
from fastcoref.models.linear.dense import DIVIDED_BY_GAMMA, TIME_RAN_OUT

# Both run from few links to many.
GAMMAS = (64.0, 32.0, 24.0, 16.0, 12.0, 10.0, 8.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.5, 1.0, 0.75, 0.5, 0.25)
_STEPS = range(20, -25, -1)
_STEP_SIZE = {"logistic": 0.25, "composite": 0.1, "svm": 0.1, "ranking-svm": 0.1}  # their scores differ in scale
_HOPELESS = 0.01  # so far below the best F1 so far, more links will not win it back
_SECONDS_A_DOCUMENT = 0.5  # a threshold whose ILPs take longer is no use, whatever it scores


def evaluate(model: LinearModel, examples: Sequence[Example], options: Options) -> Scores:
    return score_clusterings((e.document, e.gold, model.decode(e.table, options)) for e in examples)


def tune(model: LinearModel, examples: Sequence[Example], metric: str, decoder: str) -> LinearModel:
    """The model with the setting at which this decoder has the best F1, on gold mentions with singletons counted."""
    if decoder == "affinity":
        if model.design.preference not in DIVIDED_BY_GAMMA:
            return model
        return _best(GAMMAS, lambda gamma: replace(model, gamma=gamma), examples, metric, Options(decoder=decoder))
    thresholds = [round(step * _STEP_SIZE[model.design.learner], 2) for step in _STEPS]
    options = Options(decoder=decoder, time_limit=_SECONDS_A_DOCUMENT)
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
        model, triples = with_value(value), []
        for example in examples:
            triples.append((example.document, example.gold, model.decode(example.table, options)))
            if any(TIME_RAN_OUT in note for note in triples[-1][2].notes):
                return with_value(best_values[len(best_values) // 2])
        f1 = score_clusterings(triples).f1(metric)
        if f1 < best_f1 - _HOPELESS:
            break
        if f1 >= best_f1:
            best_f1, best_values = f1, [*best_values, value] if f1 == best_f1 else [value]
    return with_value(best_values[len(best_values) // 2])
