"""The cluster ranker's weights, and the compiled pass over a document's mentions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastcoref._ext.neural import gathering, linker
from fastcoref._ext.neural.layers import aligned
from fastcoref._ext.neural.profiles import TRAITS, Profiles
from fastcoref._ext.text.words import WordTable
from fastcoref.core.clustering import FloatArray, IntArray
from fastcoref.core.constraints import Constraints
from fastcoref.models.neural.features import FIRST_FEATURES, FIRST_SEARCH, FeatureSet
from fastcoref.models.neural.ontonotes import Unlinked
from fastcoref.models.neural.rules import FIRST_RULES, Rules
from fastcoref.models.neural.weights import Weights, floats, linear
from fastcoref.text.lexicon import VECTOR_STEP, Lexicon, Tokens

FIRST_SETTINGS = {"features": FIRST_FEATURES, "rules": FIRST_RULES, "search": FIRST_SEARCH}


@dataclass(eq=False, slots=True)
class Problem:
    """A document's mentions, ready to be linked."""

    profiles: Profiles
    projections: FloatArray
    classes: IntArray
    persons: IntArray
    parsed: bool
    constraints: Constraints | None = None  # ``rules.reconciled`` makes these and the persons agree
    notes: tuple[str, ...] = ()  # for the result
    unlinked: Unlinked | None = None  # in OntoNotes' scheme


class PairScorer:
    """The part of the ranker that works on pairs. Training builds one from its weights at every step."""

    def __init__(self, settings: Mapping[str, Any], weights: Weights, nicknames: WordTable) -> None:
        self.features, self.rules = FeatureSet(settings["features"]), Rules(settings["rules"])
        self._weights = aligned(floats(weights, "ranker.features", self.features.values, None))
        self.width = self._weights.shape[1]
        self._hidden = linear(weights, "ranker.hidden", self.width)
        self._output = floats(weights, "ranker.output", self._hidden.outputs)
        self._linker = linker.Linker(
            self.features.compiled,
            [row.size for row in self.features.classes],
            self._weights,
            self._hidden,
            self._output,
            self.rules.numbers,
            dict(settings["search"]),
            nicknames,
        )

    def link(
        self,
        problem: Problem,
        bias: float,
        trace: linker.Trace | None = None,
        rivals: linker.Rivals | None = None,
        grounds: linker.Grounds | None = None,
    ) -> tuple[IntArray, IntArray, FloatArray]:
        known = problem.constraints
        return self._linker.link(
            problem.profiles,
            problem.projections,
            problem.classes,
            problem.persons,
            problem.parsed,
            bias,
            trace,
            (known.groups, known.families, known.apart) if known else None,
            rivals,
            grounds,
        )

    def trace(self, first: int, last: int) -> linker.Trace:
        return self._linker.trace(first, last)

    def grounds(self, mentions: int) -> linker.Grounds:
        return self._linker.grounds(mentions)

    def support(self, grounds: linker.Grounds, mention: int) -> dict[str, float]:
        """For each feature, how far the link's score falls if it takes its average over the mention's candidates."""
        if (seen := grounds.of(mention)) is None:
            return {}
        sums, features, chosen = seen
        own, average = self._weights[features[chosen]], self._weights[features].mean(axis=0)
        first = own.sum(axis=0) + sums
        variants = np.vstack([first, first - own + average])
        scores = self._hidden(np.maximum(variants, 0), True) @ self._output
        return dict(zip(self.features.names, (scores[0] - scores[1:]).tolist(), strict=True))


class Ranker:
    def __init__(self, settings: Mapping[str, Any], weights: Weights, state_width: int, vector_width: int) -> None:
        nicknames = WordTable(np.asarray(weights.get("ranker.nicknames", ()), dtype=np.uint64))
        self.pairs = PairScorer(settings.get("ranker", FIRST_SETTINGS), weights, nicknames)
        self.read_context = linear(weights, "ranker.context", 3 * state_width)
        self._traits = linear(weights, "ranker.traits", TRAITS + vector_width, self.read_context.outputs)
        self._projections = linear(
            weights, "ranker.projections", self._traits.outputs, linker.PARTS * self.pairs.width + 1
        )
        self.projection_width = self._projections.outputs

    def project(
        self,
        context: FloatArray,
        traits: FloatArray,
        spans: IntArray,
        tokens: Tokens,
        lexicon: Lexicon,
        out: FloatArray,
    ) -> None:
        """Each mention's share of the first layer, so that a pair costs only additions."""
        words = tokens.index, tokens.words, lexicon.vectors
        gathering.project(self._traits, self._projections, context, traits, spans, *words, VECTOR_STEP, out)
