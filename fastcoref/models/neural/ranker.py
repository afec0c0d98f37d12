"""The cluster ranker's weights, and the compiled pass over a document's mentions."""

from dataclasses import dataclass

import numpy as np

from fastcoref._ext.neural import linker
from fastcoref._ext.neural.layers import aligned
from fastcoref._ext.neural.profiles import TRAITS, Profiles
from fastcoref.core.clustering import FloatArray, IntArray
from fastcoref.models.neural.weights import Weights, floats, linear


@dataclass(frozen=True, eq=False)
class Problem:
    """A document's mentions, ready to be linked."""

    profiles: Profiles
    projections: FloatArray
    persons: IntArray
    parsed: bool


class Ranker:
    def __init__(self, weights: Weights, state_width: int, vector_width: int) -> None:
        self.read_context = linear(weights, "ranker.context", 3 * state_width)
        self._traits = linear(weights, "ranker.traits", TRAITS + vector_width, self.read_context.outputs)
        self._features = aligned(floats(weights, "ranker.features", int(linker.FEATURE_OFFSETS[-1]), None))
        width = self._features.shape[1]
        self._projections = linear(weights, "ranker.projections", self._traits.outputs, linker.PARTS * width + 1)
        self.projection_width = self._projections.outputs
        self._hidden = linear(weights, "ranker.hidden", width)
        self._output = floats(weights, "ranker.output", self._hidden.outputs)
        if width % 64:
            raise ValueError("the ranker's width is not a multiple of 64")

    def project(self, context: FloatArray, traits: FloatArray) -> FloatArray:
        """Each mention's share of the first layer, so that a pair costs only additions."""
        hidden = self._traits(traits)
        hidden += context
        return self._projections(np.maximum(hidden, 0, out=hidden))

    def link(
        self, problem: Problem, bias: float, trace: linker.Trace | None = None
    ) -> tuple[IntArray, IntArray, FloatArray]:
        return linker.link(
            problem.profiles,
            problem.projections,
            problem.persons,
            self._features,
            self._hidden,
            self._output,
            problem.parsed,
            bias,
            trace,
        )

    def support(self, problem: Problem, bias: float, mention: int) -> dict[str, float]:
        """For each feature, how far the link's score falls if it takes its average over the mention's candidates."""
        trace = linker.Trace(mention, mention + 1)
        antecedent = self.link(problem, bias, trace)[1][mention]
        candidates = np.asarray(trace.candidates)[0]
        if antecedent not in candidates[candidates >= 0]:
            return {}
        column = int(np.argmax(candidates == antecedent))
        parts = problem.projections[:, : linker.PARTS * self._hidden.inputs].reshape(
            -1, linker.PARTS, self._hidden.inputs
        )
        own = self._features[np.asarray(trace.features)[0, column]]
        first = (
            own.sum(axis=0)
            + parts[mention, linker.AS_MENTION]
            + parts[antecedent, linker.AS_ANTECEDENT]
            + parts[np.asarray(trace.descriptions)[0, column], linker.AS_DESCRIPTION]
            + parts[mention, linker.MENTION_GATE] * parts[antecedent, linker.ANTECEDENT_GATE]
        )
        average = self._features[np.asarray(trace.features)[0, candidates >= 0]].mean(axis=0)
        variants = np.vstack([first, first - own + average])
        scores = self._hidden(np.maximum(variants, 0), True) @ self._output
        return {name: float(fall) for (name, _), fall in zip(linker.FEATURES, scores[0] - scores[1:], strict=True)}
