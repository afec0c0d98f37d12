"""The annotated text that `multilingual` learns from."""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bench.recipes import gap, sources
from bench.recipes.corpora import text_records
from bench.recipes.multilingual import german
from bench.recipes.multilingual.treebanks import as_written
from bench.recipes.sources import licensed
from bench.recipes.swaps import Swapper
from fastcoref.core.clustering import NONE, int_array
from fastcoref.core.document import Document
from fastcoref.io import read
from fastcoref.models.neural.inputs import Labels
from fastcoref.models.neural.training.examples import Dataset, collect_labels, make_examples, partly_annotated
from fastcoref.text.language import Language
from fastcoref.text.lexicon import Lexicon

WORDS = Path(__file__).with_name("words.json")
SCHEMES = ("narc", "ancora", "democrat", "openboek", "gerdracor", "french litbank")  # beside GUM's
_LONGEST = 700  # tokens of an example: a step then has several languages
# These mark about what GUM marks. Half of their text is taught as GUM's, or the model would have to guess how a
# language looks in the scheme in which it answers.
_NEAR_GUM = ("narc", "ancora", "democrat", "openboek", "gerdracor")
_GERMAN_ARTICLES = frozenset("der die das dem den des ein eine einen einem einer eines".split())  # noqa: SIM905
_RELATIVES, _ENDINGS = ("welch", "dessen", "deren", "denen"), ("e", "en", "em", "es")

Unsure = Callable[[Document], NDArray[np.bool_]]


def labels_of(data: Path, language: Language) -> Labels:
    return collect_labels([as_written(document, language) for document in sources.gum(data, "train")])


def treebank(data: Path, language: Language, code: str, *parts: str) -> list[Document]:
    folder = licensed(data, f"languages/{code}")
    return [as_written(document, language) for part in parts for document in read(folder / f"{part}.conllu.gz")]


def dev(data: Path, language: Language) -> list[Document]:
    """The licensed dev parts that mark about what GUM marks, singletons too."""
    english = [as_written(each, language) for each in sources.gum(data, "dev")[::2]]
    french = text_records(licensed(data, "languages/fr") / "dev.jsonl.gz", language)
    return [*english, *treebank(data, language, "no", "dev"), *french]


def datasets(data: Path, lexicon: Lexicon, labels: Labels) -> dict[str, list[Dataset]]:
    language, french, swap = lexicon.language, licensed(data, "languages/fr"), Swapper(lexicon, 0)

    def corpus(documents: Iterable[Document], like: Dataset, unsure: Unsure | None = None) -> list[Dataset]:
        examples = make_examples(documents, lexicon, labels, _LONGEST)
        own = replace(
            like, examples=[replace(each, unsure=unsure and unsure(each.tokens.document)) for each in examples]
        )
        return [own, replace(own, scheme=None)] if like.scheme in _NEAR_GUM else [own]

    snippets = gap.as_documents(gap.read_snippets(licensed(data, "gap") / "gap-development.tsv"), language)
    dutch = (replace(each, xpos=None) for each in read(licensed(data, "dutch/train")))
    plays = text_records(licensed(data, "languages/de/train.jsonl.gz"), language)
    novels = text_records(french / "train-novels.jsonl.gz", language)
    headless = Dataset(phrases=True, tags=False)
    return {
        "english": corpus((as_written(each, language) for each in sources.gum(data, "train")), Dataset()),
        "gap": [partly_annotated(make_examples([*map(swap, snippets)], lexicon, labels))],
        "norwegian": corpus(treebank(data, language, "no", "train", "train-nynorsk"), Dataset(scheme="narc")),
        "spanish": corpus(treebank(data, language, "es", "train"), Dataset(scheme="ancora"), _is_nominal),
        "french": corpus(text_records(french / "train.jsonl.gz", language), replace(headless, scheme="democrat")),
        "french novels": corpus(novels, replace(headless, mentions=False, all_links=False, scheme="french litbank")),
        "german": corpus(map(_with_german_heads, plays), Dataset(scheme="gerdracor"), _is_capitalised),
        "german patterns": corpus(german.documents(600, language), Dataset(tags=False)),
        "dutch": corpus(dutch, replace(headless, scheme="openboek")),
    }


def _is_nominal(document: Document) -> NDArray[np.bool_]:
    """AnCora leaves out what is mentioned once."""
    return np.isin(np.array(document.upos), ["NOUN", "PROPN", "NUM", ""])


def _is_capitalised(document: Document) -> NDArray[np.bool_]:
    """So does GerDraCor, and a German noun has a capital."""
    return np.array([word.istitle() and word.lower() not in _GERMAN_ARTICLES for word in document.words])


def _with_german_heads(document: Document) -> Document:
    """A head is a lone word, or the first noun. As in GUM, verbs, relative pronouns and "sich" are no mentions."""
    assert document.gold is not None
    words, gold, heads = list(document.words), document.gold, []
    is_noun, pronouns = _is_capitalised(document), _pronouns()
    for start, end in zip(gold.mentions.starts.tolist(), gold.mentions.ends.tolist(), strict=True):
        first = words[start].lower()
        if end - start == 1 and first in pronouns:
            is_relative = words[start - 1] == "," and (first in _GERMAN_ARTICLES or first.startswith(_RELATIVES))
            heads.append(NONE if is_relative or first == "sich" else start)
        else:  # every line of verse has a capital too, so a word before a noun is taken for an adjective
            nouns = [
                token
                for token in range(start, end)
                if (is_noun[token] or words[token].isupper()) and words[token].lower() not in pronouns
            ]
            heads.append(
                next((each for each in nouns if each + 1 not in nouns or not words[each].endswith(_ENDINGS)), NONE)
            )
    gold = replace(gold, mentions=replace(gold.mentions, heads=int_array(heads)))
    return replace(document, gold=gold.take(np.flatnonzero(gold.mentions.heads != NONE)))


@cache
def _pronouns() -> set[str]:
    return {word for group in json.loads(WORDS.read_bytes())["pronouns"].values() for word in group}
