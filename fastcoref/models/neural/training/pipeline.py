"""From documents to a finished model: word lists and vectors, the network, then its settings."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import torch

from fastcoref._ext.text.words import FUNCTION_WORD, PRONOUN
from fastcoref.core.document import Document
from fastcoref.core.errors import FastcorefWarning, InputError
from fastcoref.core.files import PathLike
from fastcoref.models.file import read_record
from fastcoref.models.neural import NeuralModel
from fastcoref.models.neural.devices import check_device
from fastcoref.models.neural.encoders import ENCODERS
from fastcoref.models.neural.inputs import Labels
from fastcoref.models.neural.training import Run
from fastcoref.models.neural.training.examples import Dataset, collect_labels, make_examples
from fastcoref.models.neural.training.fitting import Schedule, fit, repeatable
from fastcoref.models.neural.training.network import Design, Network
from fastcoref.models.neural.training.tuning import tuned
from fastcoref.models.neural.training.vectors import build_lexicon, empty_lexicon, random_lexicon, read_vectors
from fastcoref.models.neural.weights import Weights
from fastcoref.models.registry import DATA, load_model, shipped_vectors
from fastcoref.text.language import Language
from fastcoref.text.lexicon import Lexicon

# An encoder for the shipped vectors that has seen model-labelled syntax, and no coreference at all.
ENGLISH_ENCODER = DATA / "english.encoder"
# Unless the user sets the epochs: the steps to aim at, within the fewest and the most epochs.
_SMALL = (2700, (6, 40), Schedule(0))
_PRETRAINED = (1200, (4, 20), Schedule(0, 0, 1e-3, 6e-4, weight_decay=0.02, dropout=0.05, ranker_dropout=0.15))
_ENGLISH_SHARE = 0.15  # of tokens on the English lists of pronouns and function words; English text has a third


def annotated(train: list[Document], dev: list[Document]) -> tuple[list[Document], list[Document]]:
    train, dev = ([d for d in documents if d.gold is not None and len(d.words)] for documents in (train, dev))
    if not any(len(document.gold.labels) for document in train if document.gold):
        raise InputError("the training documents mark no mentions; give files with coreference annotation")
    return train, dev


def hold_out(train: list[Document], dev: list[Document]) -> tuple[list[Document], list[Document]]:
    """The annotated documents to train and to tune on. Without any for tuning, every tenth is set aside."""
    train, dev = annotated(train, dev)
    if dev:
        return train, dev
    if len(train) < 10:
        message = "too few documents to set some aside, so the model will be untuned; give dev documents"
        warnings.warn(message, FastcorefWarning, stacklevel=4)
    return [document for number, document in enumerate(train) if number % 10 != 9], train[9::10]


def is_english(documents: Sequence[Document]) -> bool:
    english = empty_lexicon(Language.read())
    samples = [english.read(document) for document in documents[:: 1 + len(documents) // 50]]
    listed = np.concatenate([tokens.listed(FUNCTION_WORD) | tokens.listed(PRONOUN) for tokens in samples])
    return bool((listed > 0).mean() > _ENGLISH_SHARE)


def choose_lexicon(
    documents: Sequence[Document], vectors: PathLike | None, language: PathLike | None
) -> tuple[Lexicon, Weights | None]:
    """What the user gave and, for English text, the shipped rest. The shipped vectors come with a trained LSTM."""
    english = is_english(documents)
    lists = Language.read(language) if language else Language.read() if english else Language({})
    if vectors:
        return build_lexicon(lists, *read_vectors(vectors)), None
    if not english:
        return random_lexicon(lists, (word for document in documents for word in document.words)), None
    return Lexicon.from_arrays(lists, shipped_vectors().arrays), read_record(ENGLISH_ENCODER).arrays


def new_network(design: Design, lexicon: Lexicon, labels: Labels, start: Weights | None = None) -> Network:
    """``start`` is the encoder's weights, but for its markers, which depend on the labels."""
    nicknames = () if start is None else load_model("default").to_record().arrays.get("ranker.nicknames", ())
    network = Network(design, lexicon, labels, nicknames)
    if start is not None:
        network.load_state_dict(
            {f"encoder.{name}": torch.tensor(weight) for name, weight in start.items()}, strict=False
        )
    return network


def transformer_design(name: str, device: str) -> Design:
    """On a GPU every layer learns. On a CPU two do, and the top sixth, which serves pretraining most, is left out."""
    from fastcoref.models.neural.encoders.transformer.pretrained import Origin, Pretrained
    from fastcoref.models.neural.encoders.transformer.windows import OVERLAP

    encoder: dict[str, Any] = {
        "name": "transformer.v1",
        "pretrained": {"name": name},
        "overlap": OVERLAP,
        "tight": True,
    }
    if device == "cpu":
        depth = Pretrained(Origin(name)).depth
        encoder["depth"] = depth - depth // 6
        encoder["frozen"] = max(encoder["depth"] - 2, 0)
    return Design(encoder, key=128, word=256, mention=256)


def train_model(
    train: Sequence[Document],
    dev: Sequence[Document],
    lexicon: Lexicon,
    start: Weights | None,
    run: Run,
    design: Design | None = None,
) -> NeuralModel:
    labels, design = collect_labels(train), design or Design()
    examples = make_examples(train, lexicon, labels)
    is_small = ENCODERS[design.encoder["name"]].system != "accurate"
    steps, limits, schedule = _SMALL if is_small else _PRETRAINED
    schedule = replace(schedule, epochs=run.epochs or int(np.clip(steps // len(examples), *limits)), seed=run.seed)
    check_device(run.device)
    with repeatable(run.seed, 1 if is_small else None):
        network = new_network(design, lexicon, labels, start).to(run.device)
        fit(network, [Dataset(examples)], schedule, "training" if run.progress else None)
    return tuned(NeuralModel(network.to_record(about_training(train, schedule))), dev, run.metric, run.device)


def about_training(train: Sequence[Document], schedule: Schedule) -> dict[str, Any]:
    return {"training documents": len(train), "training tokens": sum(len(d.words) for d in train), **asdict(schedule)}
