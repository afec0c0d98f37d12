"""Training the neural systems. Only this package needs PyTorch."""

from dataclasses import dataclass

from fastcoref.core.document import Document
from fastcoref.core.errors import UsageError, require
from fastcoref.core.files import PathLike
from fastcoref.models.neural import NeuralModel
from fastcoref.models.registry import load_model

ENGLISH_TRANSFORMER = "FacebookAI/roberta-base"


@dataclass(frozen=True)
class Run:
    """What the user chose, whichever way training begins."""

    epochs: int | None = None  # None: by the size of the corpus
    seed: int = 0
    metric: str = "conll"
    device: str = "cpu"
    progress: bool = False


def train_afresh(
    system: str,
    train: list[Document],
    dev: list[Document],
    run: Run,
    vectors: PathLike | None = None,
    language: PathLike | None = None,
    encoder: PathLike | None = None,
) -> NeuralModel:
    """``vectors`` and ``language`` are files of word vectors and word lists; English text has both already."""
    require("torch", f"training the {system} system")
    from fastcoref.models.neural.training import pipeline

    train, dev = pipeline.hold_out(train, dev)
    lexicon, lstm = pipeline.choose_lexicon(train, vectors, language)
    if system == "default":
        return pipeline.train_model(train, dev, lexicon, lstm, run)
    if encoder is None and not pipeline.is_english(train):
        raise UsageError(
            f"the text is not English, and {ENGLISH_TRANSFORMER} knows no other language; "
            "name an encoder that does, such as FacebookAI/xlm-roberta-base"
        )
    design = pipeline.transformer_design(str(encoder or ENGLISH_TRANSFORMER), run.device)
    return pipeline.train_model(train, dev, lexicon, None, run, design)


def train_further(
    system: str, start: PathLike, train: list[Document], dev: list[Document], run: Run, partial: bool | None
) -> NeuralModel:
    require("torch", f"training the {system} system")
    from fastcoref.models.neural.training.adapting import adapted

    model = load_model(start)
    if not isinstance(model, NeuralModel) or model.system != system:
        raise UsageError(f"{start} is a model of the system {model.system}; start from one of {system}")
    return adapted(model, str(start), train, dev, run, partial)
