"""Training the default system. Only this package needs PyTorch."""

from collections.abc import Iterable

from fastcoref.core.document import Document
from fastcoref.core.errors import require
from fastcoref.core.files import PathLike
from fastcoref.models.neural import NeuralModel


def train_default(
    train: Iterable[Document],
    dev: Iterable[Document] | None,
    *,
    progress: bool = True,
    seed: int = 0,
    epochs: int | None = None,
    vectors: PathLike | None = None,
    language: PathLike | None = None,
    tune: str = "conll",
) -> NeuralModel:
    """``vectors`` and ``language`` are files of word vectors and word lists; English text has both already."""
    require("torch", "training the default system")
    from fastcoref.models.neural.training.pipeline import choose_lexicon, hold_out, train_model

    train_documents, dev_documents = hold_out(list(train), list(dev or ()))
    lexicon, start = choose_lexicon(train_documents, vectors, language)
    return train_model(
        train_documents, dev_documents, lexicon, start, epochs=epochs, seed=seed, progress=progress, tune=tune
    )
