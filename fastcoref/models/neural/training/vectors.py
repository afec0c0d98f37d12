"""Word vectors for a new model: cut to the network's width and stored a byte a component."""

from collections import Counter
from collections.abc import Iterable, Sequence
from io import TextIOWrapper

import numpy as np

from fastcoref._ext.text.words import hash_words
from fastcoref.core.clustering import FloatArray
from fastcoref.core.errors import InputError
from fastcoref.core.files import PathLike
from fastcoref.io.inputs import open_binary
from fastcoref.text.language import Language
from fastcoref.text.lexicon import Lexicon

WIDTH = 128
MOST_WORDS = 135_000
_FEWEST_USES = 3  # rarer words go without a vector, so that the model also learns to read words that it does not know
_NORM = 330  # of a stored vector: as large as leaves nearly every component within a byte


def build_lexicon(language: Language, words: Sequence[str], vectors: FloatArray) -> Lexicon:
    """From words in order of frequency. Of those that differ only in case or accents, the first is kept."""
    hashes = hash_words(words)
    kept = np.sort(np.unique(hashes, return_index=True)[1])[:MOST_WORDS]
    centred = vectors[kept] - vectors[kept].mean(axis=0)
    # Frequent words count for more in the choice of directions, as they do in text.
    weighted = centred / np.sqrt(np.arange(len(kept), dtype=np.float32) + 5000)[:, None]
    directions = np.linalg.eigh(weighted.T @ weighted)[1][:, ::-1][:, :WIDTH]
    reduced = centred @ directions
    reduced /= (reduced.std(axis=0) + 1e-9) ** 0.6  # the first few directions would drown the others
    reduced *= _NORM / np.maximum(np.linalg.norm(reduced, axis=1, keepdims=True), 1e-9)
    table = np.zeros((len(kept) + 1, WIDTH), dtype=np.int8)
    table[1:, : reduced.shape[1]] = np.clip(np.rint(reduced), -127, 127)
    return Lexicon(language, hashes[kept], table)


def random_lexicon(language: Language, tokens: Iterable[str]) -> Lexicon:
    """For want of real vectors. These mean nothing, but they tell the ranker at once which word it has before it; from
    spelling alone it learns agreement late or never. On GUM dev, without the English data, they add 2.7 CoNLL."""
    counts = Counter(map(str.lower, tokens))
    words = [word for word, count in counts.most_common(MOST_WORDS) if count >= _FEWEST_USES]
    if not words:
        return empty_lexicon(language)
    return build_lexicon(language, words, np.random.default_rng(0).normal(size=(len(words), WIDTH)).astype(np.float32))


def empty_lexicon(language: Language) -> Lexicon:
    return Lexicon(language, np.zeros(0, dtype=np.uint64), np.zeros((1, 16), dtype=np.int8))


def read_vectors(path: PathLike) -> tuple[list[str], FloatArray]:
    """The text format of word2vec, GloVe and fastText: a word and its numbers on each line, frequent words first."""
    words: list[str] = []
    rows: list[FloatArray] = []
    with open_binary(path) as stream, TextIOWrapper(stream, "utf-8-sig", "replace", newline="\n") as lines:
        for number, line in enumerate(lines, 1):
            word, *values = line.rstrip().replace("\t", " ").split(" ")
            if not word or (number == 1 and len(values) == 1):  # blank, or a header with the table's size
                continue
            try:
                row = np.array(values, dtype=np.float32)
            except ValueError:
                row = np.zeros(0, dtype=np.float32)
            if not len(row) or not np.isfinite(row).all() or (rows and len(row) != len(rows[0])):
                raise InputError.at(path, number, "expected a word and as many numbers as on the other lines")
            words.append(word)
            rows.append(row)
            if len(words) == 2 * MOST_WORDS:
                break
    if not rows:
        raise InputError.at(path, None, "holds no word vectors; give a text file with a word and its numbers a line")
    return words, np.stack(rows)
