"""Training any system on an annotated corpus."""

import os
import warnings
from collections.abc import Iterable, Mapping

from fastcoref.core.document import Document
from fastcoref.core.errors import FastcorefWarning, InputError, UsageError
from fastcoref.core.files import PathLike, check_local
from fastcoref.core.numbers import check_whole
from fastcoref.io import read, with_marked_mentions
from fastcoref.models.base import Options
from fastcoref.models.classic.model import tagger_of
from fastcoref.models.classic.systems import NEURAL, SYSTEMS, design_of
from fastcoref.resolver import Resolver, check_values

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
    start: PathLike | None = None,
    partial: bool | None = None,
    encoder: PathLike | None = None,
    device: str | None = None,
    progress: bool = False,
) -> Resolver:
    """Train a system on annotated documents, given as paths or as documents from ``fastcoref.read``.

    Args:
        system: "default", "accurate", or a published system from docs/methods.md.
        dev: held-out documents to tune on. Without them, some of the training documents serve.
        features: "soon", "rahman-ng" or "full", in place of the system's own.
        anaphoricity: "joint" (the default) or "pipeline", for the two rankers.
        preference: for "affinity", the rule that gives each mention its self-similarity.
        tune: the metric for which thresholds and γ are chosen: "conll" by default, "none" for the method as printed.
        detector: a model of the system "default", whose tagger and mention detector the new model will carry.
        epochs, seed, vectors, language: for the two neural systems, which of those above take ``dev`` and ``tune``.
        start: a model of the same neural system, by name or path, whose weights training carries on from.
        partial: with ``start``, whether the corpus leaves much of its coreference unmarked. None: judge from it.
        encoder: for "accurate", a pretrained encoder: its name on the Hugging Face Hub, or its folder.
        device: for "accurate", "cuda" to train on a GPU.
        progress: show progress on stderr.
    """
    if system not in SYSTEMS:
        raise UsageError(f"there is no system {system!r}; choose from {', '.join(SYSTEMS)}")
    if tune is not None and tune not in TUNING_METRICS:
        raise UsageError(f"tune must be one of {', '.join(TUNING_METRICS)}, not {tune!r}")
    metric = tune or "conll"
    for what, path in (("word vectors", vectors), ("word lists", language), ("an encoder's folder", encoder)):
        check_local(path, what)
    for_published = {"features": features, "anaphoricity": anaphoricity, "preference": preference, "detector": detector}
    fresh = {"vectors": vectors, "language": language, "encoder": encoder}
    for_neural = {"epochs": epochs, "seed": seed, "start": start, "partial": partial, **fresh, "device": device}
    if system in NEURAL:
        _refuse(for_published, f"the published systems: {system} is a network with its own features and detector")
        if system == "default":
            _refuse({"encoder": encoder, "device": device}, "the system accurate: default has its own small encoder")
        if start is None:
            _refuse({"partial": partial}, "training with a start: from nothing, all coreference must be marked")
        else:
            _refuse(fresh, "training from nothing: the start brings its own")
        if metric == "none":
            raise UsageError(f"{system} has no printed form to fall back on, so it is always tuned; name a metric")
        for name, value, least in (("epochs", epochs, 1), ("seed", seed, 0)):
            if value is not None:
                check_whole(name, value, least, 2**63 - 1)
        check_values(Options(device=device or "cpu"))
        from fastcoref.models.neural.training import Run, train_afresh, train_further

        run = Run(epochs and int(epochs), int(seed or 0), metric, device or "cpu", progress)
        if start is not None:
            return Resolver(train_further(system, start, *_corpora(train, dev), run, partial))
        return Resolver(train_afresh(system, *_corpora(train, dev), run, vectors, language, encoder))

    _refuse(
        for_neural,
        f"the system default, or accurate: {system} is a linear model, solved to its optimum on built-in features",
    )
    design = design_of(system, features, anaphoricity, preference)
    tagger = None if detector is None else tagger_of(detector)
    corpora = _corpora(train, dev)
    from fastcoref.models.classic.training.published import train_published  # scikit-learn takes a second to import

    return Resolver(train_published(system, design, *corpora, None if metric == "none" else metric, tagger, progress))


def _refuse(settings: Mapping[str, object], owner: str) -> None:
    for name, value in settings.items():
        if value is not None:
            raise UsageError(f"the setting {name} is for {owner}")


def _corpora(train: Corpus, dev: Corpus | None) -> tuple[list[Document], list[Document]]:
    return _annotated(train), _annotated(dev) if dev else []


def _annotated(corpus: Corpus) -> list[Document]:
    """The documents of a corpus, which must mark coreference somewhere."""
    items = [corpus] if isinstance(corpus, str | bytes | os.PathLike) or not isinstance(corpus, Iterable) else corpus
    documents: list[Document] = []
    for item in items:
        if not isinstance(item, str | os.PathLike | Document):
            raise InputError(f"cannot train on {type(item).__name__}: give paths, or documents from `fastcoref.read`")
        documents += map(with_marked_mentions, [item] if isinstance(item, Document) else read(item))
    if not documents:
        raise InputError("there are no documents to learn from or tune on")
    annotated = [document for document in documents if document.gold is not None]
    if not any(gold.labels.max(initial=-1) + 1 < len(gold.labels) for d in annotated if (gold := d.gold)):
        place = documents[0].name if documents[0].source is None else documents[0].source.path
        others = f" and {len(documents) - 1} more documents" if len(documents) > 1 else ""
        raise InputError.at(f"{place}{others}", None, "no coreference is marked; training needs an annotated corpus")
    if len(annotated) < len(documents):
        warnings.warn(
            f"{len(documents) - len(annotated)} of {len(documents)} documents mark no coreference and are left out",
            FastcorefWarning,
            stacklevel=4,
        )
    return annotated
