"""Scoring and decoding one document."""

import math
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.classic.arcs import Arcs, Candidate, Choice
from fastcoref.core.clustering import NONE, Clustering, FloatArray, IntArray, Mentions, number_by_appearance
from fastcoref.core.document import Document
from fastcoref.core.errors import UsageError
from fastcoref.core.files import PathLike
from fastcoref.core.notes import IN_WINDOWS
from fastcoref.models.base import FromLaterRelease, ModelRecord, Options
from fastcoref.models.classic.dense import DenseDecoder, log_probability, preferences
from fastcoref.models.classic.design import DECODERS, DENSE_DECODERS, Design
from fastcoref.models.classic.features import FEATURE_SETS, REACH, WHOLE_DOCUMENT, FeatureSet
from fastcoref.models.classic.mentions.encode import MentionTable, encode
from fastcoref.models.classic.mentions.lexicon import lexicon
from fastcoref.models.classic.mentions.syntax import has_tags_and_tree
from fastcoref.models.classic.weights import by_name, from_names, strongest
from fastcoref.models.registry import load_model
from fastcoref.solvers.windows import partition_in_windows
from fastcoref.text import foreign

if TYPE_CHECKING:
    from fastcoref.models.neural.tagger import Tagger

KIND = "linear"
VERSION = 1
THESIS_GAMMA = 6.0
_CHOICES = {"closest-first": Choice.CLOSEST, "best-first": Choice.BEST, "threshold": Choice.EVERY}
_LARGEST_BIAS = 1e6  # decides every link already, and sums of it stay finite in float32
_DETECTOR = "detector/"


@dataclass(eq=False)
class LinearModel:
    system: str
    design: Design
    weights: FloatArray  # one for each of the feature set's columns
    anaphoricity: FloatArray | None = None  # likewise, of the classifier that says if a mention has an antecedent
    thresholds: dict[str, float] = field(default_factory=dict)  # by decoder; 0 where there is none
    gamma: float = THESIS_GAMMA
    detector: "Tagger | None" = None  # None: the shipped model's

    @property
    def features(self) -> FeatureSet:
        return FEATURE_SETS[self.design.features]

    def check(self, options: Options) -> None:
        decoder = options.decoder or self.design.decoder
        if decoder not in DECODERS:
            raise UsageError(f"there is no decoder {decoder!r}; this model takes {', '.join(self.design.decoders)}")
        if objection := self.design.objection(decoder):
            raise UsageError(f"{self.system} cannot be decoded by {decoder}: {objection}")
        if options.agreement and decoder not in DENSE_DECODERS:
            raise UsageError(f"agreement constrains a whole partition, as ilp and affinity make; {decoder} does not")
        if decoder != "ilp" and (options.solver, options.time_limit) != (Options.solver, Options.time_limit):
            raise UsageError(f"a solver and its time limit are for the decoder ilp; {decoder} solves no ILP")
        if (options.scheme, options.device) != (Options.scheme, Options.device):
            raise UsageError(
                f"{self.system} answers as its training corpus does, on the CPU; leave scheme and device out"
            )

    def tokenise(self, document: Document) -> Document:
        return (self.detector or tagger_of("default")).tokenise(document)

    def cluster(self, document: Document, mentions: Mentions | None, options: Options) -> Clustering:
        clustering = self.decode(mention_table(document, mentions, self.detector), options)
        is_read_as_english = self.detector is None and mentions is None and not has_tags_and_tree(document)
        if is_read_as_english and foreign.is_foreign(tagger_of("default").lexicon.read(document)):
            return replace(clustering, notes=(foreign.NOTE,))
        return clustering

    def decode(self, table: MentionTable, options: Options) -> Clustering:
        decoder = options.decoder or self.design.decoder
        bias = min(max(options.link_bias, -_LARGEST_BIAS), _LARGEST_BIAS)
        threshold = self.thresholds.get(decoder, 0.0) - bias
        arcs = self.features.arcs(table)
        notes = []
        if len(table.rows) > WHOLE_DOCUMENT:
            notes.append(f"{IN_WINDOWS}: {decoder} worked in windows of {REACH} mentions, joined by earlier links")
        if decoder in DENSE_DECODERS:
            dense = DenseDecoder(options, math.ceil(len(table.rows) / REACH))
            labels = number_by_appearance(self._partition(table, arcs, decoder, threshold, dense))
            notes += dense.notes
        else:
            candidate = Candidate.CLUSTERS if self.design.candidates == "clusters" else Candidate.MENTIONS
            floors = np.full(len(table.rows), threshold)
            if self.design.anaphoricity == "pipeline":  # the classifier decides whether, the ranker only where
                floors = np.where(self._anaphoricity(arcs, len(floors)) > threshold, -np.inf, np.inf)
            labels, antecedents, scores = arcs.link(self.weights, candidate, _CHOICES[decoder], floors)
        if decoder in ("threshold", *DENSE_DECODERS):  # these join a mention to its entity through no one link
            antecedents, scores = arcs.best_within(self.weights, labels)
        probabilities = None
        if self.design.gives_probabilities:
            probabilities = np.where(antecedents == NONE, np.float32(np.nan), np.exp(log_probability(scores)))
        return Clustering(table.mentions, labels, antecedents, probabilities, notes=tuple(notes))

    def _anaphoricity(self, arcs: Arcs, size: int) -> FloatArray:
        """Each mention's log-odds, or margin, of having an antecedent."""
        if self.anaphoricity is None:
            return np.zeros(size, dtype=np.float32)
        return arcs.link(self.anaphoricity, Candidate.HISTORY, Choice.BEST, np.full(size, -np.inf))[2]

    def _partition(
        self, table: MentionTable, arcs: Arcs, decoder: str, threshold: float, dense: DenseDecoder
    ) -> IntArray:
        size = len(table.rows)
        anaphoricity = self._anaphoricity(arcs, size) if decoder == "affinity" else np.zeros(size, dtype=np.float32)

        def solve(some: NDArray[np.intp]) -> IntArray:
            rows, scores = table.rows[some], self.features.arcs(table, some).matrix(self.weights)
            if decoder == "ilp":
                return dense.ilp(scores - np.float32(threshold), rows)
            similarity = log_probability(scores)
            np.fill_diagonal(similarity, 0)
            preference = preferences(self.design.preference, similarity, self.gamma, rows, anaphoricity[some])
            return dense.affinity(similarity, preference + threshold, rows)

        if size <= WHOLE_DOCUMENT:
            return solve(np.arange(size)) if size > 1 else np.zeros(size, dtype=np.int32)
        _, antecedents, scores = arcs.link(self.weights, Candidate.MENTIONS, Choice.BEST, np.full(size, threshold))
        return partition_in_windows(antecedents, scores, REACH, solve)

    def evidence(self, document: Document, mentions: Mentions | None, options: Options, mention: int) -> list[str]:
        table = mention_table(document, mentions, self.detector)
        clustering = self.decode(table, options)
        assert clustering.antecedents is not None
        antecedent = clustering.antecedents[mention]
        if antecedent == NONE:
            return []
        members = np.array([antecedent], dtype=np.intp)
        if self.design.candidates == "clusters":
            members = np.flatnonzero(clustering.labels[:mention] == clustering.labels[mention])
        return strongest(self.features, self.weights, self.features.arcs(table).describe(members, mention))

    def describe(self) -> dict[str, Any]:
        facts: dict[str, Any] = {
            "system": self.system,
            "features": f"{self.features.name} ({len(self.features.features)})",
            "learner": self.design.learner,
            "candidates": self.design.candidates,
            "decoder": self.design.decoder,
            "link thresholds": ", ".join(f"{name} {value:g}" for name, value in self.thresholds.items()) or "0",
            "mention detector": "the shipped model's" if self.detector is None else "its own",
        }
        if self.design.learner == "ranking-svm":
            facts["anaphoricity"] = self.design.anaphoricity
        if "affinity" in self.design.decoders:
            facts |= {"preference": self.design.preference, "gamma": self.gamma}
        return facts

    def to_record(self) -> ModelRecord:
        settings = {
            "version": VERSION,
            "system": self.system,
            "design": asdict(self.design),
            "thresholds": self.thresholds,
            "gamma": self.gamma,
            "weights": by_name(self.features, self.weights),
            "anaphoricity": None if self.anaphoricity is None else by_name(self.features, self.anaphoricity),
        }
        if self.detector is None:
            return ModelRecord(KIND, settings, {})
        detector = self.detector.to_record()
        settings["detector"] = {"kind": detector.kind, "settings": detector.settings}
        return ModelRecord(KIND, settings, {_DETECTOR + name: array for name, array in detector.arrays.items()})

    @classmethod
    def from_record(cls, record: ModelRecord) -> "LinearModel":
        settings = record.settings
        if settings["version"] > VERSION:
            raise FromLaterRelease(f"version {settings['version']} of the linear models")
        design = Design(**settings["design"])
        features = FEATURE_SETS[design.features]
        thresholds = {str(name): float(value) for name, value in settings["thresholds"].items()}
        gamma = float(settings["gamma"])
        if not all(abs(value) < _LARGEST_BIAS for value in thresholds.values()) or not 1e-6 < gamma < math.inf:
            raise ValueError("a tuned value is out of range")
        if objection := design.objection(design.decoder):
            raise ValueError(objection)
        anaphoricity = from_names(features, settings["anaphoricity"]) if design.needs_anaphoricity else None
        detector = None
        if stored := settings.get("detector"):
            from fastcoref.models.neural.tagger import Tagger

            arrays = {name.removeprefix(_DETECTOR): array for name, array in record.arrays.items()}
            detector = Tagger.from_record(ModelRecord(stored["kind"], stored["settings"], arrays))
        lexicon()  # read now, so that the first document is as quick as the rest
        weights = from_names(features, settings["weights"])
        return cls(str(settings["system"]), design, weights, anaphoricity, thresholds, gamma, detector)


def tagger_of(name_or_path: PathLike) -> "Tagger":
    model = load_model(name_or_path)
    if not hasattr(model, "tagger") or model.system == "accurate":
        raise UsageError(f"{name_or_path} is a {model.system} model; a detector comes from `fastcoref train default`")
    return model.tagger


def mention_table(document: Document, mentions: Mentions | None, detector: "Tagger | None") -> MentionTable:
    """The rows of the given mentions, or of detected ones. The tagger is loaded only if there is work for it."""
    if mentions is None or (len(mentions) and not has_tags_and_tree(document)):
        annotated, mentions = (detector or tagger_of("default")).annotate(document, mentions)
        if not has_tags_and_tree(document):  # the file's own tags, in whichever column, beat the tagger's
            document = replace(annotated, upos=document.upos) if document.xpos else annotated
    return encode(document, mentions)
