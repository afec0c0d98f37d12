"""The sizes and schedules of the shipped models and their teacher."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fastcoref.models.neural.training.fitting import Schedule
from fastcoref.models.neural.training.network import Design


class Plan(NamedTuple):
    design: Design
    stages: Sequence[tuple[Schedule, Mapping[str, float]]]  # each with the share of every dataset in an epoch
    threads: int | None = None
    ranker_from: str | None = None  # an earlier plan, whose ranker this one's starts as


PLANS: dict[str, Plan] = {}
