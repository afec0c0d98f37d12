"""Names for what ``_ext/classic/pair_features.pxi`` computes, in its order.

A model file keys its weights by these names. Features may be added or reordered in a later release; a name, once
released, keeps its meaning.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.classic.arcs import Arcs
from fastcoref.models.classic.mentions.encode import MentionTable
from fastcoref.models.classic.mentions.schema import Determiner, Form, Gender, Kind, Number, Role, SemanticClass

WHOLE_DOCUMENT = 1000  # up to so many mentions, every earlier mention is a candidate
REACH = 250  # in a longer document, so many are, which keeps time linear

QUANTIFIERS = ("ALL", "MOST-TRUE", "MOST-FALSE")  # NONE is the reference, with weight 0

Subject = IntEnum("Subject", "candidate mention pair")


@dataclass(frozen=True)
class Feature:
    source: str  # S and Soon's group in Venkateshan (2011), R and its number in Rahman and Ng (2009), or X for ours
    name: str
    values: tuple[str, ...] = ("no", "yes")
    subject: Subject = Subject.pair

    @property
    def is_distance(self) -> bool:
        return self.values[-1].endswith(_DISTANCE[-1])


def _names(values: Iterable[IntEnum]) -> tuple[str, ...]:
    return tuple(value.name for value in values)


def _joined(*domains: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map("/".join, product(*domains)))


_FLAG = Feature.values
_COMPARISON = ("not applicable", "incompatible", "compatible")
_DISTANCE = ("0", "1", "2", "3", "4-5", "6-9", "10-19", "20+")
BIN_DISTANCES = (0, 1, 2, 3, 4, 7, 14, 40)  # a typical count for each
_ANIMACY = ("unknown", "animate", "inanimate")
_SPEECH_ROLE = ("other", "i", "you", "we")
_KIND, _FORM, _NUMBER, _GENDER = _names(Kind), _names(Form), _names(Number), _names(Gender)
_CLASS, _DETERMINER, _ROLE = _names(SemanticClass), _names(Determiner), _names(Role)

_FEATURES = (
    # Type
    Feature("S2", "candidate is a pronoun", _FLAG, Subject.candidate),
    Feature("S2", "mention is a pronoun", _FLAG, Subject.mention),
    Feature("S9", "both are names"),
    Feature("R1", "candidate pronoun", _FLAG, Subject.candidate),
    Feature("R6", "mention pronoun", _FLAG, Subject.mention),
    Feature("R10", "mention pronoun form", _FORM, Subject.mention),
    Feature("R18", "pronoun match", _COMPARISON),
    Feature("R23", "both pronouns", _COMPARISON),
    Feature("R24", "both names", _COMPARISON),
    Feature("R35", "pronoun of mention/candidate", _joined(_FLAG, _FLAG)),
    Feature("R39", "pronoun form of mention/candidate", _joined(_FORM, _FORM)),
    # Agreement
    Feature("S6", "same number"),
    Feature("S8", "both male or both female", _COMPARISON),
    Feature("R4", "mention number", _NUMBER, Subject.mention),
    Feature("R5", "mention gender", _GENDER, Subject.mention),
    Feature("R19", "number", _COMPARISON),
    Feature("R20", "gender", _COMPARISON),
    Feature("R21", "number and gender", _COMPARISON),
    Feature("R33", "number of mention/candidate", _joined(_NUMBER, _NUMBER)),
    Feature("R34", "gender of mention/candidate", _joined(_GENDER, _GENDER)),
    # Meaning
    Feature("S7", "semantic classes agree"),
    Feature("R8", "mention semantic class", _CLASS, Subject.mention),
    Feature("R9", "mention animacy", _ANIMACY, Subject.mention),
    Feature("R22", "animacy", _COMPARISON),
    Feature("R30", "semantic class", _COMPARISON),
    Feature("R37", "semantic class of mention/candidate", _joined(_CLASS, _CLASS)),
    Feature("R38", "animacy of mention/candidate", _joined(_ANIMACY, _ANIMACY)),
    # Syntax
    Feature("S4", "candidate is definite", _FLAG, Subject.candidate),
    Feature("S4", "mention is definite", _FLAG, Subject.mention),
    Feature("S5", "candidate is demonstrative", _FLAG, Subject.candidate),
    Feature("S5", "mention is demonstrative", _FLAG, Subject.mention),
    Feature("R2", "candidate subject", _FLAG, Subject.candidate),
    Feature("R3", "candidate nested", _FLAG, Subject.candidate),
    Feature("R7", "mention nested", _FLAG, Subject.mention),
    Feature("R36", "nesting of mention/candidate", _joined(_FLAG, _FLAG)),
    # Matches
    Feature("S3", "same words but for articles"),
    Feature("S10", "one is an alias"),
    Feature("S11", "one is an appositive"),
    Feature("R11", "head match"),
    Feature("R12", "string match"),
    Feature("R13", "substring match"),
    Feature("R14", "pronoun string match"),
    Feature("R15", "name string match"),
    Feature("R16", "non-pronoun string match"),
    Feature("R25", "same maximal phrase"),
    Feature("R26", "one spans the other"),
    Feature("R27", "indefinite and no appositive"),
    Feature("R28", "apposition"),
    Feature("R29", "copula"),
    Feature("R31", "alias"),
    # Placement
    Feature("S1", "sentences apart", _DISTANCE),
    Feature("R32", "sentence distance", _DISTANCE),
    Feature("R17", "modifier match", _COMPARISON),
    Feature("X", "candidate role", _ROLE, Subject.candidate),
    Feature("X", "mention role", _ROLE, Subject.mention),
    Feature("X", "mention kind/determiner", _joined(_KIND, _DETERMINER), Subject.mention),
    Feature("X", "mention kind/candidate kind/head match", _joined(_KIND, _KIND, _FLAG)),
    Feature("X", "mention determiner/head match", _joined(_DETERMINER, _FLAG)),
    Feature("X", "mention kind/sentence distance", _joined(_KIND, _DISTANCE)),
    Feature("X", "mention kind/mentions between", _joined(_KIND, _DISTANCE)),
    Feature("X", "mention person/candidate person/same speaker", _joined(_SPEECH_ROLE, _SPEECH_ROLE, _FLAG)),
    Feature("X", "reflexive/same governor", _joined(_FLAG, _FLAG)),
    Feature("X", "modifiers of one head word", _COMPARISON),
)
_BITS = {"S": 1, "R": 2, "X": 4}  # how the kernel is told of each source


@dataclass(frozen=True)
class FeatureSet:
    name: str
    sources: str

    @cached_property
    def features(self) -> list[Feature]:
        return [feature for feature in _FEATURES if feature.source[0] in self.sources]

    @cached_property
    def slots(self) -> list[tuple[Feature, str]]:
        return [(feature, value) for feature in self.features for value in feature.values]

    @cached_property
    def columns(self) -> list[str]:
        """A name for each weight."""
        return [f"{feature.name}={value}:{quantifier}" for quantifier in QUANTIFIERS for feature, value in self.slots]

    def columns_where(self, test: Callable[[Feature], bool]) -> NDArray[np.bool_]:
        return np.tile([test(feature) for feature, _ in self.slots], len(QUANTIFIERS))

    def arcs(self, table: MentionTable, only: slice | NDArray[np.intp] = slice(None)) -> Arcs:
        """The arcs between a document's mentions, or between some of them."""
        rows = table.rows[only]
        reach = WHOLE_DOCUMENT if len(rows) <= WHOLE_DOCUMENT else REACH
        return Arcs(rows, table.word_ids, sum(_BITS[source] for source in self.sources), reach)


FEATURE_SETS = {
    name: FeatureSet(name, sources) for name, sources in {"soon": "S", "rahman-ng": "R", "full": "SRX"}.items()
}
