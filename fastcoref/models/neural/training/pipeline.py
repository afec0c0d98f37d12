"""From documents to a finished default model: word lists and vectors, the network, then its settings."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from fastcoref._ext.text.words import FUNCTION_WORD, PRONOUN
from fastcoref.core.document import Document
from fastcoref.core.errors import FastcorefWarning, InputError
from fastcoref.core.files import PathLike
from fastcoref.models.base import ModelRecord
from fastcoref.models.file import read_record
from fastcoref.models.neural import NeuralModel
from fastcoref.models.neural.inputs import Labels
from fastcoref.models.neural.training.examples import collect_labels, make_examples
from fastcoref.models.neural.training.fitting import fit
from fastcoref.models.neural.training.losses import Lesson, Loss
from fastcoref.models.neural.training.network import Network, Sizes
from fastcoref.models.neural.training.tuning import UNTUNED, tuned
from fastcoref.models.neural.training.vectors import build_lexicon, empty_lexicon, random_lexicon, read_vectors
from fastcoref.models.neural.weights import Weights
from fastcoref.models.registry import SHIPPED
from fastcoref.text.language import ENGLISH, Language
from fastcoref.text.lexicon import Lexicon

# An encoder for the shipped vectors that has seen model-labelled syntax, and no coreference at all.
ENGLISH_ENCODER = ENGLISH.with_name("english.encoder")
DROPOUT = 0.25
_STEPS = 2700  # unless the user sets the epochs; scores on GUM dev level off well before
_EPOCHS = (6, 40)  # fewest and most
_ENGLISH_SHARE = 0.15  # of tokens on the English lists of pronouns and function words; English text has a third


def hold_out(train: list[Document], dev: list[Document]) -> tuple[list[Document], list[Document]]:
    """The annotated documents to train and to tune on. Without any for tuning, every tenth is set aside."""
    train, dev = ([d for d in documents if d.gold is not None and len(d.words)] for documents in (train, dev))
    if not any(len(document.gold.labels) for document in train if document.gold):
        raise InputError("the training documents mark no mentions; give files with coreference annotation")
    if dev:
        return train, dev
    if len(train) < 10:
        message = "too few documents to set some aside, so the model will be untuned; give dev documents"
        warnings.warn(message, FastcorefWarning, stacklevel=4)
    return [document for number, document in enumerate(train) if number % 10 != 9], train[9::10]


def choose_lexicon(
    documents: Sequence[Document], vectors: PathLike | None, language: PathLike | None
) -> tuple[Lexicon, Weights | None]:
    """What the user gave and, for English text, the shipped rest. The shipped vectors come with a trained encoder."""
    english = empty_lexicon(Language.read())
    samples = [english.read(document) for document in documents[:: 1 + len(documents) // 50]]
    listed = np.concatenate([tokens.listed(FUNCTION_WORD) | tokens.listed(PRONOUN) for tokens in samples])
    is_english = (listed > 0).mean() > _ENGLISH_SHARE
    lists = Language.read(language) if language else english.language if is_english else Language({})
    if vectors:
        return build_lexicon(lists, *read_vectors(vectors)), None
    if not is_english:
        return random_lexicon(lists, (word for document in documents for word in document.words)), None
    return Lexicon.from_arrays(lists, read_record(SHIPPED["default"]).arrays), read_record(ENGLISH_ENCODER).arrays


@contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """One thread and a seed of our own; the caller's settings come back afterwards. More threads gain little here."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def new_network(lexicon: Lexicon, labels: Labels, start: Weights | None = None) -> Network:
    network = Network(Sizes(lexicon.vectors.shape[1]), labels)
    if start is not None:
        network.encoder.load_state_dict({name: torch.tensor(weight) for name, weight in start.items()})
    return network


def train_model(
    train: Sequence[Document],
    dev: Sequence[Document],
    lexicon: Lexicon,
    start: Weights | None,
    *,
    epochs: int | None = None,
    seed: int = 0,
    progress: bool = True,
    tune: str = "conll",
    extra: Sequence[tuple[Sequence[Document], Lesson]] = (),
) -> NeuralModel:
    """``extra`` is further corpora, each with a lesson that says what it teaches and has no examples yet."""
    labels = collect_labels(train)
    lessons = [
        replace(lesson, examples=make_examples(documents, lexicon, labels))
        for documents, lesson in [(train, Lesson()), *extra]
    ]
    epochs = epochs or int(np.clip(_STEPS // len(lessons[0].examples), *_EPOCHS))
    with repeatable(seed):
        network = new_network(lexicon, labels, start)
        fit(Loss(network, lexicon, labels, DROPOUT, seed), lessons, epochs, "training" if progress else None)
    about = {"training documents": len(train), "training tokens": sum(len(d.words) for d in train), "epochs": epochs}
    return tuned(as_record(network, lexicon, labels, about), dev, tune)


def as_record(network: Network, lexicon: Lexicon, labels: Labels, about: dict[str, Any]) -> ModelRecord:
    arrays: dict[str, Any] = {name: weight.astype(np.float16) for name, weight in network.export().items()}
    arrays |= lexicon.to_arrays()
    settings = {"language": lexicon.language.lists, "labels": vars(labels), "about": about, **UNTUNED}
    return ModelRecord("neural", settings, arrays)
