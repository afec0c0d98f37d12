"""Names for what ``_ext/pair_features.pxi`` computes, in its order.

A model file keys its weights by these names. Features may be added or reordered in a later release; a name, once
released, keeps its meaning.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.arcs import Arcs
from fastcoref.mentions.encode import MentionTable
from fastcoref.mentions.schema import Animacy, Determiner, Form, Gender, Kind, Number, Role, SemanticClass

WHOLE_DOCUMENT = 1000  # up to so many mentions, every earlier mention is a candidate
REACH = 250  # in a longer document, so many are, which keeps time linear

QUANTIFIERS = ("ALL", "MOST-TRUE", "MOST-FALSE")  # NONE is the reference, with weight 0

Subject = IntEnum("Subject", "candidate mention pair")


@dataclass(frozen=True)
class Feature:
    name: str
    values: tuple[str, ...]
    subject: Subject = Subject.pair


def _names(values: Iterable[IntEnum]) -> tuple[str, ...]:
    return tuple(value.name for value in values)


def _joined(*domains: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map("/".join, product(*domains)))


def _flags(*names: str, subject: Subject = Subject.pair) -> list[Feature]:
    return [Feature(name, _FLAG, subject) for name in names]


def _comparisons(*names: str) -> list[Feature]:
    return [Feature(name, _COMPARISON) for name in names]


_FLAG = ("no", "yes")
_COMPARISON = ("not applicable", "incompatible", "compatible")
_DISTANCE = ("0", "1", "2", "3", "4-5", "6-9", "10-19", "20+")
_SPEECH_ROLE = ("other", "i", "you", "we")
_OF_MENTION = {
    "number": _names(Number),
    "gender": _names(Gender),
    "pronoun": _FLAG,
    "nested": _FLAG,
    "semantic class": _names(SemanticClass),
    "animacy": _names(Animacy),
    "pronoun form": _names(Form),
}

_SOON = [
    Feature("sentences apart", _DISTANCE),
    *_flags("candidate is a pronoun", subject=Subject.candidate),
    *_flags("mention is a pronoun", subject=Subject.mention),
    *_flags("same words but for articles"),
    *_flags("candidate is definite", subject=Subject.candidate),
    *_flags("mention is definite", subject=Subject.mention),
    *_flags("candidate is demonstrative", subject=Subject.candidate),
    *_flags("mention is demonstrative", subject=Subject.mention),
    *_flags("same number", "same branch of classes"),
    *_comparisons("both male or both female"),
    *_flags("both are names", "one is an alias", "one is an appositive"),
]
_RAHMAN_NG = [
    *_flags("candidate pronoun", "candidate subject", "candidate nested", subject=Subject.candidate),
    *(Feature(f"mention {name}", values, Subject.mention) for name, values in _OF_MENTION.items()),
    *_flags("head match", "string match", "substring match", "pronoun string match", "name string match"),
    *_flags("non-pronoun string match"),
    *_comparisons("modifier match", "pronoun match", "number", "gender", "number and gender", "animacy"),
    *_comparisons("both pronouns", "both names"),
    *_flags("same maximal phrase", "one spans the other", "indefinite and no appositive", "apposition", "copula"),
    *_comparisons("semantic class"),
    *_flags("alias"),
    Feature("sentence distance", _DISTANCE),
    *(Feature(f"{name} of mention/candidate", _joined(values, values)) for name, values in _OF_MENTION.items()),
]
_EXTRAS = [
    Feature("candidate role", _names(Role), Subject.candidate),
    Feature("mention role", _names(Role), Subject.mention),
    Feature("mention kind/determiner", _joined(_names(Kind), _names(Determiner)), Subject.mention),
    Feature("mention kind/candidate kind/head match", _joined(_names(Kind), _names(Kind), _FLAG)),
    Feature("mention determiner/head match", _joined(_names(Determiner), _FLAG)),
    Feature("mention kind/sentence distance", _joined(_names(Kind), _DISTANCE)),
    Feature("mention kind/mentions between", _joined(_names(Kind), _DISTANCE)),
    Feature("mention person/candidate person/same speaker", _joined(_SPEECH_ROLE, _SPEECH_ROLE, _FLAG)),
    Feature("reflexive/same governor", _joined(_FLAG, _FLAG)),
    *_comparisons("modifiers of one head word"),
]


@dataclass(frozen=True)
class FeatureSet:
    name: str
    code: int  # in the kernel
    features: tuple[Feature, ...]

    @cached_property
    def slots(self) -> list[tuple[Feature, str]]:
        return [(feature, value) for feature in self.features for value in feature.values]

    @cached_property
    def columns(self) -> list[str]:
        """A name for each weight."""
        return [f"{feature.name}={value}:{quantifier}" for quantifier in QUANTIFIERS for feature, value in self.slots]

    def columns_about(self, subject: Subject) -> NDArray[np.bool_]:
        return np.tile([feature.subject == subject for feature, _ in self.slots], len(QUANTIFIERS))

    def arcs(self, table: MentionTable, only: slice | NDArray[np.intp] = slice(None)) -> Arcs:  # noqa: B008 (immutable)
        """The arcs between a document's mentions, or between some of them."""
        rows = table.rows[only]
        return Arcs(rows, table.word_ids, self.code, WHOLE_DOCUMENT if len(rows) <= WHOLE_DOCUMENT else REACH)


FEATURE_SETS = {
    feature_set.name: feature_set
    for feature_set in (
        FeatureSet("soon", 1, tuple(_SOON)),
        FeatureSet("rahman-ng", 2, tuple(_RAHMAN_NG)),
        FeatureSet("full", 3, (*_SOON, *_RAHMAN_NG, *_EXTRAS)),
    )
}
