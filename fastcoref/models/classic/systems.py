"""The table of published systems. A new one is a row here, and at most one new part."""

from dataclasses import replace

from fastcoref.core.errors import UsageError
from fastcoref.models.classic.design import Design

NEURAL = ("default", "accurate")  # ours, which models/neural/training trains

PUBLISHED = {
    # Venkateshan (2011)
    "closest-first": Design("soon", "logistic", "closest-first"),
    "best-first": Design("soon", "logistic", "best-first"),
    "threshold": Design("soon", "logistic", "threshold"),
    "affinity": Design("soon", "logistic", "affinity"),
    "ilp": Design("soon", "logistic", "ilp"),
    "c-log": Design("soon", "composite", "ilp"),
    # Rahman and Ng (2009)
    "mention-pair": Design("rahman-ng", "svm", "closest-first"),
    "entity-mention": Design("rahman-ng", "svm", "closest-first", candidates="clusters"),
    "mention-ranking": Design("rahman-ng", "ranking-svm", "best-first"),
    "cluster-ranking": Design("rahman-ng", "ranking-svm", "best-first", candidates="clusters"),
}
SYSTEMS = (*PUBLISHED, *NEURAL)


def design_of(system: str, features: str | None, anaphoricity: str | None, preference: str | None) -> Design:
    """A system's row, with the parts that the user chose."""
    design = PUBLISHED[system]
    if anaphoricity is not None and design.learner != "ranking-svm":
        raise UsageError(
            f"{system} judges each candidate alone, so it has no anaphoricity step; "
            "that choice is for mention-ranking and cluster-ranking"
        )
    if preference is not None and design.decoder != "affinity":
        raise UsageError(f"a preference is affinity propagation's self-similarity, which {system} does not use")
    chosen = {"features": features, "anaphoricity": anaphoricity, "preference": preference}
    return replace(design, **{part: value for part, value in chosen.items() if value is not None})
