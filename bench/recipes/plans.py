"""The sizes and schedules of the shipped models. The teacher ships as ``accurate``, and its student as ``default``."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bench.recipes.corpora import SCHEMES
from fastcoref.models.neural.encoders.transformer.windows import OVERLAP
from fastcoref.models.neural.features import FIRST_SEARCH
from fastcoref.models.neural.training.fitting import Schedule
from fastcoref.models.neural.training.network import Design


class Plan(NamedTuple):
    design: Design
    stages: Sequence[tuple[Schedule, Mapping[str, float]]]  # each with the share of every dataset in an epoch


_ROBERTA = {"name": "FacebookAI/roberta-base", "revision": "e2da8e2f811d1448a5b465c236feacd80ffbac7b"}
_ENCODER = {"name": "transformer.v1", "pretrained": _ROBERTA, "rank": 64, "depth": 10, "frozen": 4, "overlap": OVERLAP}

TEACHER = Plan(
    Design(_ENCODER, 128, 256, 256, scheme="gum", schemes=SCHEMES),
    [
        (
            # Short epochs, so that an interruption loses little.
            Schedule(24, 400, 9e-4, 7e-4, 0.02, dropout=0.05, ranker_dropout=0.15, link_weight=2),
            {
                "gum": 0.075,
                "short gum": 0.01,
                "ontogum": 0.07,
                "litbank": 0.012,
                "gap": 0.03,
                "tne": 0.007,
                "short craft": 0.011,
                "patterns": 0.007,
            },
        ),
        (
            # Whole long texts, for the ranker alone.
            Schedule(1, 1500, 4e-4, 0, 0.02, dropout=0.1, ranker_dropout=0.2, link_weight=2, seed=1),
            {"gum": 1.5, "ontogum": 1.5, "litbank": 0.3, "gap": 0.2, "tne": 0.15, "craft": 3, "patterns": 0.05},
        ),
    ],
)

# About half of the teacher's candidates, which costs 0.3 at most on dev.
_FEW_CANDIDATES = FIRST_SEARCH | {"nearest_for_pronoun": 16, "nearest": 6, "recent_entities": 6}
_GOLD = {
    "gum": 0.25,
    "short gum": 0.08,
    "ontogum": 0.4,
    "litbank": 0.1,
    "gap": 0.12,
    "tne": 0.08,
    "craft": 0.17,
    "patterns": 0.12,
}
_WITH_GOLD = {name: share / 2 for name, share in _GOLD.items()}

STUDENT = Plan(
    Design(search=_FEW_CANDIDATES, scheme="gum", schemes=SCHEMES),
    [
        (Schedule(16, 1000, dropout=0.2, ranker_dropout=0.2, link_weight=1.5), _GOLD),
        (
            Schedule(14, 1600, 2e-3, 2e-3, 0.05, dropout=0.06, ranker_dropout=0.06, link_weight=2.5, seed=1),
            _WITH_GOLD | {"taught": 0.38, "taught ontonotes": 0.3},
        ),
        (
            Schedule(3, 1600, 5e-4, 5e-4, 0.05, dropout=0.1, ranker_dropout=0.1, link_weight=2.5, seed=2),
            _GOLD | {"taught": 0.2},
        ),
    ],
)
LABELLED_SHARDS = 104
