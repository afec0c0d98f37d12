"""Rebuilds the shipped English model: ``python -m fastcoref.learn.neural.english DATA``.

DATA is the folder of corpora that docs/benchmarks.md lays out. Needs PyTorch, spaCy and its model en_core_web_lg.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fastcoref.document import Document
from fastcoref.errors import require
from fastcoref.io import read
from fastcoref.learn.neural import gap, silver
from fastcoref.learn.neural.examples import collect_labels, make_examples
from fastcoref.learn.neural.fitting import fit
from fastcoref.learn.neural.losses import Lesson, Loss
from fastcoref.learn.neural.training import ENGLISH_ENCODER, new_network, repeatable, train_model
from fastcoref.learn.neural.vectors import build_lexicon
from fastcoref.models.base import ModelRecord
from fastcoref.models.file import write_record
from fastcoref.models.neural.weights import Weights
from fastcoref.models.registry import SHIPPED
from fastcoref.text.language import Language
from fastcoref.text.lexicon import Lexicon

_PAGES_PER_NOVEL = 80
_EPOCHS = 20
_CREDITS = "GUM, LitBank and GAP; word vectors by Explosion. The model card has their licences."


def lexicon_from(pipeline: Any) -> Lexicon:
    """The commonest entries of any kind, then words, and from the long tail only what is mostly capitalised: names."""
    vectors, spelling = pipeline.vocab.vectors, {}
    for key, row in vectors.key2row.items():  # in order of frequency; several spellings share a row
        spelling.setdefault(row, pipeline.vocab.strings[key])
    kept = {
        row: word
        for rank, (row, word) in enumerate(spelling.items())
        if rank < 20_000 or (word.replace("-", "").isalpha() and (rank < 97_000 or word.istitle()))
    }
    return build_lexicon(Language.read(), list(kept.values()), vectors.data[list(kept)])


def pretrain(documents: Sequence[Document], lexicon: Lexicon) -> Weights:
    labels = collect_labels(documents)
    lesson = Lesson(make_examples(documents, lexicon, labels), links=False)
    with repeatable(0):
        network = new_network(lexicon, labels)
        fit(Loss(network, lexicon, labels, 0.1, 0), [lesson], 2, "pretraining")
    return {name: weight.numpy().astype(np.float16) for name, weight in network.encoder.state_dict().items()}


def finish(data: Path, lexicon: Lexicon, encoder: Weights) -> ModelRecord:
    """GUM sets the scheme. LitBank and GAP add links only, for they mark only some kinds of mention."""
    snippets = gap.read_snippets(data / "gap" / "gap-development.tsv")
    extra = [
        (list(read(data / "litbank" / "conll")), Lesson(share=0.2, tags=False, scheme=1)),
        (list(gap.as_documents(snippets, lexicon.language)), Lesson(share=0.35, tags=False)),
    ]
    train, dev = (list(read(data / "gum" / part)) for part in ("train", "dev"))
    record = train_model(train, dev, lexicon, encoder, epochs=_EPOCHS, extra=extra).to_record()
    return replace(record, settings={**record.settings, "about": {"trained on": _CREDITS}})


def rebuild(data: Path) -> None:
    pipeline = require("spacy", "rebuilding the English model").load("en_core_web_lg", exclude=["lemmatizer"])
    lexicon = lexicon_from(pipeline)
    wikipedia = silver.passages(snippet.text for snippet in gap.read_snippets(data / "gap" / "gap-development.tsv"))
    print("labelling text with spaCy", file=sys.stderr)
    documents = list(silver.label(pipeline, [*wikipedia, *silver.novel_passages(data / "novels", _PAGES_PER_NOVEL)]))
    encoder = pretrain(documents, lexicon)
    record = finish(data, lexicon, encoder)
    write_record(ModelRecord("encoder", {}, dict(encoder)), ENGLISH_ENCODER)
    write_record(record, SHIPPED["default"])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    rebuild(Path(sys.argv[1]))
