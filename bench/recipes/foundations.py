"""Rebuilds what English models start from: ``python -m bench.recipes.foundations DATA WORDNET OUTPUT``.

That is the word vectors, which released models depend on and which therefore never change, and the encoder that
``fastcoref train default`` begins with. DATA is the folder of corpora that docs/benchmarks.md lays out, and WORDNET
that of WordNet 3.0's database. Needs PyTorch, spaCy and its model en_core_web_lg.
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from bench.recipes import gap, silver
from fastcoref._ext.neural.profiles import FEMININE, MASCULINE
from fastcoref._ext.text.words import hash_words
from fastcoref.core.document import Document
from fastcoref.core.errors import require
from fastcoref.models.base import ModelRecord
from fastcoref.models.file import write_record
from fastcoref.models.neural.training.examples import Dataset, collect_labels, make_examples
from fastcoref.models.neural.training.fitting import Schedule, fit, repeatable
from fastcoref.models.neural.training.network import Design, Network
from fastcoref.models.neural.training.pipeline import ENGLISH_ENCODER
from fastcoref.models.neural.training.vectors import build_lexicon
from fastcoref.models.neural.weights import Weights
from fastcoref.models.registry import VECTORS
from fastcoref.text.english import OPEN_CLASSES
from fastcoref.text.language import Language
from fastcoref.text.lexicon import VECTOR_STEP, Lexicon

_PAGES_PER_NOVEL = 80


def lexicon_from(pipeline: Any) -> Lexicon:
    """The commonest entries of any kind, then words, and from the long tail only what is mostly capitalised: names."""
    vectors = pipeline.vocab.vectors
    spelling: dict[int, str] = {}
    for key, row in vectors.key2row.items():  # in order of frequency; several spellings share a row
        spelling.setdefault(row, pipeline.vocab.strings[key])
    kept = {
        row: word
        for rank, (row, word) in enumerate(spelling.items())
        if rank < 20_000 or (word.replace("-", "").isalpha() and (rank < 97_000 or word.istitle()))
    }
    return with_genders(build_lexicon(Language.read(), list(kept.values()), vectors.data[list(kept)]))


def with_genders(lexicon: Lexicon) -> Lexicon:
    """Spreads the genders of known first names and nouns to all words whose vectors leave little doubt.

    The corpora are too small for the network to learn this from the vectors by itself.
    """
    lists = json.loads(OPEN_CLASSES.read_text(encoding="utf-8"))
    rows = {key: row for row, key in enumerate(lexicon.hashes.tolist(), 1)}
    known = dict.fromkeys(range(1, len(rows), 25), 0)  # nearly any word taken at random has no gender
    for kind in ("nouns", "first_names"):
        for name, gender in (("person", 0), ("male", MASCULINE), ("female", FEMININE)):
            known |= {rows[key]: gender for key in hash_words(lists[kind][name].split()).tolist() if key in rows}
    vectors = lexicon.vectors * np.float32(VECTOR_STEP)
    model = LogisticRegression(max_iter=500, class_weight="balanced").fit(vectors[list(known)], list(known.values()))
    chances = model.predict_proba(vectors)
    genders = np.where(chances.max(axis=1) > 0.75, model.classes_[chances.argmax(axis=1)], 0).astype(np.uint8)
    for name, gender in (("male", MASCULINE), ("female", FEMININE)):
        genders[[rows[key] for key in hash_words(lists["first_names"][name].split()).tolist() if key in rows]] = gender
    genders[0] = 0
    return Lexicon(lexicon.language, lexicon.hashes, lexicon.vectors, genders)


def pretrain(documents: Sequence[Document], lexicon: Lexicon) -> Weights:
    labels = collect_labels(documents)
    with repeatable(0):
        network = Network(Design(), lexicon, labels)
        dataset = Dataset(make_examples(documents, lexicon, labels), links=False)
        fit(network, [dataset], Schedule(3, dropout=0.1), "pretraining")
    weights = {name: weight for name, weight in network.encoder.state_dict().items() if name != "markers"}
    return {name: weight.numpy().astype(np.float16) for name, weight in weights.items()}


def rebuild(data: Path, wordnet: Path, output: Path) -> None:
    pipeline = require("spacy", "rebuilding the English model").load("en_core_web_lg", exclude=["lemmatizer"])
    lexicon = lexicon_from(pipeline)
    wikipedia = silver.passages(snippet.text for snippet in gap.read_snippets(data / "gap" / "gap-development.tsv"))
    print("labelling text with spaCy", file=sys.stderr)
    novels = silver.novel_passages(data / "novels", _PAGES_PER_NOVEL)
    documents = list(silver.label(pipeline, [*wikipedia, *novels, *silver.wordnet_passages(wordnet)]))
    write_record(ModelRecord("encoder", {}, dict(pretrain(documents, lexicon))), output / ENGLISH_ENCODER.name)
    write_record(ModelRecord("vectors", {}, lexicon.to_arrays()), output / VECTORS.name)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    rebuild(*map(Path, sys.argv[1:]))
