"""Training a published system: encode, fit, tune."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from tqdm import tqdm

from fastcoref.core.document import Document
from fastcoref.models.classic.design import Design
from fastcoref.models.classic.model import LinearModel, mention_table
from fastcoref.models.classic.training.instances import Example
from fastcoref.models.classic.training.linear import fit_anaphoricity, fit_links
from fastcoref.models.classic.training.tuning import tune

if TYPE_CHECKING:
    from fastcoref.models.neural.tagger import Tagger

_STAND_INS_FOR_DEV = 30  # training documents to tune on. A linear model fits them hardly better than new ones.


def examples(documents: Iterable[Document], detector: "Tagger | None" = None) -> list[Example]:
    return [
        Example(document, gold, mention_table(document, gold.mentions, detector))
        for document in documents
        if (gold := document.gold) is not None
    ]


def fit(system: str, design: Design, train: Sequence[Example], detector: "Tagger | None" = None) -> LinearModel:
    """The system as printed: every threshold is 0."""
    anaphoricity = fit_anaphoricity(design, train) if design.needs_anaphoricity else None
    return LinearModel(system, design, fit_links(design, train), anaphoricity, detector=detector)


def train_published(
    system: str,
    design: Design,
    train: Sequence[Document],
    dev: Sequence[Document],
    metric: str | None,
    detector: "Tagger | None",
    progress: bool,
) -> LinearModel:
    """Every decoder that the model can take is tuned, so that each may be chosen when resolving."""
    with tqdm(total=2 + len(design.decoders), desc="encoding", disable=None if progress else True, leave=False) as bar:

        def begin(step: str) -> None:
            bar.update()
            bar.set_description(step)

        train_examples = examples(train, detector)
        begin("fitting")
        model = fit(system, design, train_examples, detector)
        if metric is not None:
            held_out = examples(dev, detector) or train_examples[:: -(-len(train_examples) // _STAND_INS_FOR_DEV)]
            for decoder in design.decoders:
                begin(f"tuning {decoder}")
                model = tune(model, held_out, metric, decoder)
    return model
