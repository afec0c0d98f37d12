"""A system as features × learner × decoder, and which of those mixes have a meaning."""

from dataclasses import dataclass

from fastcoref.core.errors import UsageError
from fastcoref.models.classic.dense import PREFERENCES
from fastcoref.models.classic.features import FEATURE_SETS

LEARNERS = ("logistic", "composite", "svm", "ranking-svm")
DECODERS = ("closest-first", "best-first", "threshold", "affinity", "ilp")
DENSE_DECODERS = ("affinity", "ilp")
ANAPHORICITY = ("joint", "pipeline")


@dataclass(frozen=True)
class Design:
    features: str
    learner: str
    decoder: str
    candidates: str = "mentions"  # or "clusters"
    anaphoricity: str = "joint"  # for a ranker: who decides that a mention starts an entity
    preference: str = "pronoun-floor"  # for affinity propagation

    def __post_init__(self) -> None:
        for name, choices in {
            "features": tuple(FEATURE_SETS),
            "learner": LEARNERS,
            "decoder": DECODERS,
            "candidates": ("mentions", "clusters"),
            "anaphoricity": ANAPHORICITY,
            "preference": PREFERENCES,
        }.items():
            if getattr(self, name) not in choices:
                raise UsageError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")

    @property
    def gives_probabilities(self) -> bool:
        return self.learner in ("logistic", "composite")

    @property
    def needs_anaphoricity(self) -> bool:
        return self.anaphoricity == "pipeline" or self.preference == "anaphoricity"

    @property
    def decoders(self) -> list[str]:
        return [decoder for decoder in DECODERS if self.objection(decoder) is None]

    def objection(self, decoder: str) -> str | None:
        """Why this model's scores mean nothing to a decoder, if they do not."""
        if self.learner == "ranking-svm" and decoder != "best-first":
            return "a ranker's scores only order one mention's candidates, so it can only take the best"
        if self.candidates == "clusters" and decoder not in ("closest-first", "best-first"):
            return "that decoder needs a score for each pair, and this model scores a mention against a cluster"
        if decoder == "affinity" and not self.gives_probabilities:
            return (
                "its similarities are log probabilities, which an SVM does not give "
                f"(`fastcoref train affinity --features {self.features}` does)"
            )
        return None
