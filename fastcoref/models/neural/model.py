"""A neural system as a Model: encoder, tagger, rules and ranker, in that order."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.neural.profiles import ANCHOR
from fastcoref.core import limits
from fastcoref.core.clustering import NONE, Clustering, IntArray, Mentions, int_array
from fastcoref.core.document import Document
from fastcoref.core.errors import LimitError, UsageError
from fastcoref.core.naming import Naming
from fastcoref.models.base import ModelRecord, Options
from fastcoref.models.neural import inputs
from fastcoref.models.neural.encoders import Block
from fastcoref.models.neural.ranker import Problem, Ranker
from fastcoref.models.neural.tagger import Detections, Tagger, detected_mentions
from fastcoref.models.neural.weights import finite
from fastcoref.text.lexicon import Tokens


class NeuralModel:
    def __init__(self, record: ModelRecord, like: "NeuralModel | None" = None) -> None:
        """``like`` is a model with the same lexicon and encoder, which are then shared."""
        self._record = record
        self.tagger: Tagger = Tagger(record.settings, record.arrays, like.tagger if like else None)
        self.system, settings = self.tagger.system, record.settings
        self.ranker = Ranker(settings, record.arrays, self.tagger.encoder.width, self.tagger.lexicon.vectors.shape[1])
        self._biases = {source: finite(settings["link_bias"][source]) for source in ("detected", "given")}
        self._slope, self._intercept, self._by_rule = (
            finite(settings["calibration"][key]) for key in ("slope", "intercept", "by_rule")
        )
        if not 0 <= self._by_rule <= 1:
            raise ValueError("a probability lies outside 0 to 1")
        self._naming = Naming(**settings["naming"]) if settings.get("naming") else None
        self._about = dict(settings["about"])
        self.scheme: str | None = settings.get("scheme")
        self._other_schemes = dict(settings.get("schemes", {}))
        self.schemes = [self.scheme, *self._other_schemes] if self.scheme else []
        self._in_scheme: dict[str, NeuralModel] = {}

    @classmethod
    def from_record(cls, record: ModelRecord) -> "NeuralModel":
        return cls(record)

    def to_record(self) -> ModelRecord:
        return self._record

    def describe(self) -> dict[str, Any]:
        lexicon = self.tagger.lexicon
        return {
            "language": lexicon.language.lists.get("name", "unnamed"),
            "word vectors": len(lexicon.hashes),
            "entity types": ", ".join(self.tagger.labels.types) or "none",
            **({"schemes": ", ".join(self.schemes)} if self.schemes else {}),
            **({"min_probability": self._naming.level} if self._naming else {}),
            **self._about,
        }

    def check(self, options: Options) -> None:
        if options.decoder is not None:
            raise UsageError(
                f"the {self.system} system scores entities as it builds them, so it has no pair scores for a decoder; "
                "leave the decoder out, or train a pairwise system such as `ilp`"
            )
        if (options.solver, options.time_limit) != (Options.solver, Options.time_limit):
            raise UsageError(
                f"a solver and a time limit belong to the decoder `ilp`, which the {self.system} system does not use"
            )
        if options.agreement:
            raise UsageError(
                f"agreement constraints belong to `ilp` and `affinity`; the {self.system} system learns agreement"
            )
        self.in_scheme(options.scheme)
        self.tagger.encoder.load(options.device)

    def in_scheme(self, scheme: str | None) -> "NeuralModel":
        if scheme is None or scheme == self.scheme:
            return self
        if scheme not in self._other_schemes:
            raise UsageError(
                f"this model answers in the scheme of its training corpus, and has not learned {scheme!r} by name; "
                "leave the scheme out, or use `default` or `accurate`"
            )
        if scheme not in self._in_scheme:
            self._in_scheme[scheme] = NeuralModel(record_in_scheme(self._record, scheme), self)
        return self._in_scheme[scheme]

    def tokenise(self, document: Document) -> Document:
        return self.tagger.tokenise(document)

    def cluster(self, document: Document, mentions: Mentions | None, options: Options) -> Clustering:
        model = self.in_scheme(options.scheme)
        return model.decide(*model.prepare(document, mentions, options.device), model.bias(mentions, options))

    def prepare(
        self, document: Document, given: Mentions | None, device: str = "cpu"
    ) -> tuple[Mentions, Detections, Problem]:
        """All the work that does not depend on the link bias."""
        tokens = self.tagger.lexicon.read(document)
        relations = inputs.known_relations(document, self.tagger.labels)
        if given is not None:
            given = self.tagger.with_heads(tokens, given, device)
        return self.prepare_encoded(tokens, self.tagger.encode(tokens, relations, device), relations is not None, given)

    def prepare_encoded(
        self, tokens: Tokens, blocks: Iterable[Block], parsed: bool = False, given: Mentions | None = None
    ) -> tuple[Mentions, Detections, Problem]:
        lexicon, pairs = self.tagger.lexicon, self.ranker.pairs
        parts, contexts, count = [], [], 0
        for part, states in self.tagger.find(tokens, blocks, parsed, given):
            parts.append(part)
            contexts.append(self.ranker.read_context(states))
            if (count := count + len(states)) > limits.MAX_MENTIONS:
                raise LimitError(
                    f"{tokens.document.name}: more than {limits.MAX_MENTIONS:,} mentions in one document; split it"
                )
        detections = Detections.join(parts)
        profiles = inputs.profile(detections.spans, detections.log_odds, tokens, lexicon)
        projections = np.empty((count, self.ranker.projection_width), dtype=np.float32)
        while contexts:  # block by block and each freed in turn, for these are the bulk of a book's memory
            rows = slice(count - len(contexts[-1]), count)
            traits = inputs.with_vectors(profiles.traits[rows], detections.spans[rows], tokens, lexicon)
            projections[rows], count = self.ranker.project(contexts.pop(), traits), rows.start
        classes = pairs.features.classes_of(detections.spans, tokens)
        persons = pairs.rules.persons(profiles, detections.spans, tokens)
        mentions = detected_mentions(detections.spans, tokens) if given is None else given
        return mentions, detections, Problem(profiles, projections, classes, persons, parsed)

    def decide(self, mentions: Mentions, detections: Detections, problem: Problem, bias: float) -> Clustering:
        firsts, antecedents, log_odds = self.ranker.pairs.link(problem, bias)
        labels = int_array(np.cumsum(firsts == np.arange(len(firsts))) - 1)[firsts]
        calibrated = 0.5 + 0.5 * np.tanh((self._slope * log_odds + self._intercept) / 2)
        probabilities = np.where(np.isinf(log_odds), self._by_rule, calibrated).astype(np.float32)
        names = self.tagger.labels.types
        types = [names[number] for number in detections.types.tolist()] if names else None
        clustering = Clustering(
            mentions, labels, antecedents, probabilities, types, tags=self._tags(detections), naming=self._naming
        )
        return clustering.take(self.kept(detections, firsts))

    def _tags(self, detections: Detections) -> dict[int, str] | None:
        names = self.tagger.labels.xpos
        if "PRP$" not in names:  # not the Penn Treebank's
            return None
        return dict(
            zip(detections.spans[:, ANCHOR].tolist(), map(names.__getitem__, detections.tags.tolist()), strict=True)
        )

    def evidence(self, document: Document, mentions: Mentions | None, options: Options, mention: int) -> list[str]:
        if (model := self.in_scheme(options.scheme)) is not self:
            return model.evidence(document, mentions, options, mention)
        _, detections, problem = self.prepare(document, mentions, options.device)
        bias = self.bias(mentions, options)
        firsts, antecedents, log_odds = self.ranker.pairs.link(problem, bias)
        mention = int(self.kept(detections, firsts)[mention])
        if antecedents[mention] == NONE:
            return []
        if np.isinf(log_odds[mention]):
            return ["a name that recurs in this text, or the speaker of a quotation"]
        support = self.ranker.pairs.support(problem, bias, mention)
        strongest = sorted(support, key=support.__getitem__, reverse=True)[:4]
        reasons = [f"{name} ({support[name]:+.1f})" for name in strongest if support[name] > 0.1]
        return reasons or ["the two mentions' words and contexts"]

    def bias(self, mentions: Mentions | None, options: Options) -> float:
        return self._biases["detected" if mentions is None else "given"] + options.link_bias

    def kept(self, detections: Detections, firsts: IntArray) -> NDArray[np.intp]:
        """The ranker is offered doubtful mentions too. One stays only if it was linked."""
        stands_alone = np.isinf(detections.log_odds) if self.scheme == "ontonotes" else detections.log_odds > 0
        return np.flatnonzero(stands_alone | (np.bincount(firsts)[firsts] > 1))


def record_in_scheme(record: ModelRecord, scheme: str) -> ModelRecord:
    """A scheme other than the main one has its own tuned settings, and shifts the biases of two hidden layers."""
    shifted = {
        f"{part}.{layer}.bias": np.add(
            record.arrays[f"{part}.{layer}.bias"], record.arrays[f"{part}.schemes.{scheme}"], dtype=np.float32
        )
        for part, layer in (("tagger", "hidden"), ("ranker", "traits"))
    }
    settings = {**record.settings, **record.settings["schemes"][scheme], "scheme": scheme, "schemes": {}}
    return ModelRecord(record.kind, settings, record.arrays | shifted)
