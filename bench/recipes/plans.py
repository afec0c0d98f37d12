"""The sizes and schedules of the shipped models."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bench.recipes.corpora import SCHEMES
from bench.recipes.plain import Sample
from fastcoref.models.neural.encoders.transformer.windows import OVERLAP
from fastcoref.models.neural.features import FIRST_SEARCH
from fastcoref.models.neural.training.fitting import Schedule
from fastcoref.models.neural.training.network import Design


class Plan(NamedTuple):
    design: Design
    stages: Sequence[tuple[Schedule, Mapping[str, float]]]  # each with the share of every dataset in an epoch
    ranker_from: str | None = None  # an earlier plan's stage, whose ranker this one's starts as
    start: str | None = None  # an earlier plan, whose model this one carries on from
    teacher: str | None = None  # an earlier plan, whose model labels the "taught" datasets
    sample: Sample = Sample()  # the text that it labels


_ROBERTA = {"name": "FacebookAI/roberta-base", "revision": "e2da8e2f811d1448a5b465c236feacd80ffbac7b"}
_TRANSFORMER = {"name": "transformer.v1", "pretrained": _ROBERTA, "rank": 64, "depth": 10, "frozen": 8}
_SIX_LAYERS = Design(_TRANSFORMER | {"frozen": 4, "overlap": OVERLAP}, 128, 256, 256, scheme="gum", schemes=SCHEMES)
_SECOND_SAMPLE = Sample(40, seed=1, generated=160)
# About half of the first model's. On dev that costs it 0.3 at most, before it is trained for them.
_FEW_CANDIDATES = FIRST_SEARCH | {"nearest_for_pronoun": 16, "nearest": 6, "recent_entities": 6}
_PUPIL = Design(search=_FEW_CANDIDATES, scheme="gum", schemes=SCHEMES)
_TAUGHT = {
    "taught": 0.4,
    "taught ontonotes": 0.07,
    "gum": 0.35,
    "short gum": 0.05,
    "ontogum": 0.12,
    "litbank": 0.1,
    "gap": 0.2,
    "tne": 0.08,
    "patterns": 0.1,
}
_GOLD = {
    "taught": 0.1,
    "gum": 0.7,
    "short gum": 0.15,
    "ontogum": 0.4,
    "litbank": 0.2,
    "gap": 0.5,
    "tne": 0.15,
    "patterns": 0.3,
}

PLANS = {
    "english-2": Plan(  # not shipped
        Design(scheme="gum", schemes=SCHEMES),
        [
            (
                Schedule(12, 800, dropout=0.2, ranker_dropout=0.25),
                {
                    "gum": 1,
                    "short gum": 0.15,
                    "ontogum": 0.35,
                    "litbank": 0.3,
                    "gap": 0.5,
                    "patterns": 0.04,
                    "tne": 0.2,
                },
            ),
            (
                Schedule(10, 1200, 1.5e-3, 1.5e-3, dropout=0.2, ranker_dropout=0.15, seed=1),
                {
                    "gum": 0.7,
                    "short gum": 0.25,
                    "ontogum": 0.25,
                    "litbank": 0.2,
                    "gap": 0.5,
                    "tne": 0.2,
                    "patterns": 0.3,
                },
            ),
        ],
    ),
    "accurate-1": Plan(  # not shipped
        Design(_TRANSFORMER, key=128, word=256, mention=256, scheme="gum", schemes=SCHEMES),
        [
            (
                # Short epochs, so that an interruption loses five minutes at most.
                Schedule(14, 400, 8e-4, 8e-4, weight_decay=0.02, dropout=0.05, ranker_dropout=0.15),
                {
                    "gum": 0.25,
                    "short gum": 0.02,
                    "ontogum": 0.055,
                    "litbank": 0.03,
                    "gap": 0.1125,
                    "tne": 0.025,
                    "patterns": 0.01,
                },
            ),
        ],
        ranker_from="english-2.1",
    ),
    "accurate-2-draft": Plan(  # not shipped
        _SIX_LAYERS,
        [
            (
                Schedule(48, 400, 5e-4, 6e-4, 0.02, dropout=0.05, ranker_dropout=0.15, link_weight=2, seed=1),
                {
                    "gum": 0.13,
                    "short gum": 0.01,
                    "ontogum": 0.05,
                    "litbank": 0.02,
                    "gap": 0.1,
                    "tne": 0.0225,
                    "patterns": 0.007,
                },
            ),
        ],
        start="accurate-1",
    ),
    "accurate-2": Plan(
        _SIX_LAYERS,
        [
            (
                Schedule(3, 400, 1e-4, 1.5e-4, 0.02, dropout=0.05, ranker_dropout=0.15, link_weight=2, seed=2),
                {"gum": 0.08, "ontogum": 0.03, "gap": 0.05, "tne": 0.01, "patterns": 0.005, "missed": 3},
            ),
        ],
        start="accurate-2-draft",
        teacher="accurate-2-draft",
        sample=_SECOND_SAMPLE,
    ),
    "english-3-draft": Plan(  # not shipped
        _PUPIL,
        [
            (Schedule(18, 1600, 2e-3, 2e-3, 0.05, dropout=0.08, ranker_dropout=0.08, link_weight=2.5, seed=2), _TAUGHT),
            (Schedule(4, 1600, 6e-4, 6e-4, 0.05, dropout=0.15, ranker_dropout=0.15, link_weight=2.5, seed=3), _GOLD),
        ],
        start="english-2",
        teacher="accurate-1",
        sample=Sample(80),
    ),
    "english-3": Plan(
        _PUPIL,
        [
            (
                Schedule(6, 1600, 1e-3, 1e-3, 0.05, dropout=0.08, ranker_dropout=0.08, link_weight=2.5, seed=4),
                _TAUGHT | {"taught": 0.6, "taught ontonotes": 0.1, "missed": 2},
            ),
            (
                Schedule(3, 1600, 5e-4, 5e-4, 0.05, dropout=0.12, ranker_dropout=0.12, link_weight=2.5, seed=5),
                _GOLD | {"taught": 0.25, "missed": 2},
            ),
        ],
        start="english-3-draft",
        teacher="accurate-2-draft",
        sample=_SECOND_SAMPLE,
    ),
}
