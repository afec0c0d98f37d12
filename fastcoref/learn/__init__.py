"""Training any system on an annotated corpus."""

import os
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING

from fastcoref.document import Document
from fastcoref.errors import FastcorefWarning, InputError, UsageError
from fastcoref.files import PathLike
from fastcoref.io import read
from fastcoref.learn.systems import DEFAULT, SYSTEMS, design_of
from fastcoref.models.registry import load_model
from fastcoref.resolver import Resolver

if TYPE_CHECKING:
    from fastcoref.models.neural.tagger import Tagger

Corpus = PathLike | Document | Iterable[PathLike | Document]

TUNING_METRICS = ("conll", "muc", "b3", "ceafm", "ceafe", "blanc", "lea", "none")


def train(
    system: str,
    train: Corpus,
    dev: Corpus | None = None,
    *,
    features: str | None = None,
    anaphoricity: str | None = None,
    preference: str | None = None,
    tune: str | None = None,
    detector: PathLike | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    vectors: PathLike | None = None,
    language: PathLike | None = None,
    progress: bool = False,
) -> Resolver:
    """Train a system on annotated documents, given as paths or as documents from ``fastcoref.read``.

    Args:
        system: "default", or a published system from docs/methods.md.
        dev: held-out documents to tune on. Without them, some of the training documents serve.
        features: "soon", "rahman-ng" or "full", in place of the system's own.
        anaphoricity: "joint" (the default) or "pipeline", for the two rankers.
        preference: for "affinity", the rule that gives each mention its self-similarity.
        tune: the metric for which thresholds and γ are chosen: "conll" by default, "none" for the method as printed.
        detector: a model of the system "default", whose tagger and mention detector the new model will carry.
        epochs, seed, vectors, language: for "default" only, which takes none of the five above.
        progress: show progress on stderr.
    """
    if system not in SYSTEMS:
        raise UsageError(f"there is no system {system!r}; choose from {', '.join(SYSTEMS)}")
    if system == DEFAULT:
        _refuse(
            "the published systems: default is a network with its own features, tuning and detector",
            features=features, anaphoricity=anaphoricity, preference=preference, tune=tune, detector=detector,
        )  # fmt: skip
        from fastcoref.learn.neural import train_default

        corpora = _annotated(train), [] if dev is None else _annotated(dev)
        return Resolver(
            train_default(
                *corpora, progress=progress, seed=seed or 0, epochs=epochs, vectors=vectors, language=language
            )
        )

    _refuse(
        f"the system default: {system} is a linear model, solved to its optimum on built-in features",
        epochs=epochs, seed=seed, vectors=vectors, language=language,
    )  # fmt: skip
    design = design_of(system, features, anaphoricity, preference)
    if tune is not None and tune not in TUNING_METRICS:
        raise UsageError(f"tune must be one of {', '.join(TUNING_METRICS)}, not {tune!r}")
    tagger = None if detector is None else _tagger_of(detector)
    corpora = _annotated(train), [] if dev is None else _annotated(dev)
    from fastcoref.learn.published import train_published  # scikit-learn takes a second to import

    metric = None if tune == "none" else tune or "conll"
    return Resolver(train_published(system, design, *corpora, metric, tagger, progress))


def _refuse(owner: str, **settings: object) -> None:
    for name, value in settings.items():
        if value is not None:
            raise UsageError(f"the setting {name} is for {owner}")


def _tagger_of(name_or_path: PathLike) -> "Tagger":
    model = load_model(name_or_path)
    if not hasattr(model, "tagger"):
        raise UsageError(f"{name_or_path} is a {model.system} model; a detector comes from `fastcoref train default`")
    return model.tagger


def _annotated(corpus: Corpus) -> list[Document]:
    """The documents of a corpus, which must mark coreference somewhere."""
    items = [corpus] if isinstance(corpus, str | bytes | os.PathLike) or not isinstance(corpus, Iterable) else corpus
    documents: list[Document] = []
    for item in items:
        if not isinstance(item, str | os.PathLike | Document):
            raise InputError(f"cannot train on {type(item).__name__}: give paths, or documents from `fastcoref.read`")
        documents += [item] if isinstance(item, Document) else read(item)
    if not documents:
        raise InputError("there are no documents to learn from or tune on")
    annotated = [document for document in documents if document.gold is not None]
    if not any(gold.labels.max(initial=-1) + 1 < len(gold.labels) for d in annotated if (gold := d.gold)):
        place = documents[0].name if documents[0].source is None else documents[0].source.path
        others = f" and {len(documents) - 1} more documents" if len(documents) > 1 else ""
        raise InputError.at(f"{place}{others}", None, "no coreference is marked; training needs an annotated corpus")
    if len(annotated) < len(documents):
        warnings.warn(
            f"{len(documents) - len(annotated)} of {len(documents)} documents have no coreference layer and are left out",
            FastcorefWarning,
            stacklevel=3,
        )
    return annotated
