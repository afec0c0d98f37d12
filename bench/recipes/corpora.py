"""The annotated text that the shipped models learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bench.recipes import gap, patterns
from fastcoref.core.clustering import Mentions
from fastcoref.core.document import Document
from fastcoref.io import read, with_marked_mentions
from fastcoref.io.formats.characters import with_mentions
from fastcoref.models.neural.inputs import Labels
from fastcoref.models.neural.training.examples import Dataset, make_examples, partly_annotated
from fastcoref.text.heads import find_heads
from fastcoref.text.language import Language
from fastcoref.text.lexicon import Lexicon

SCHEMES = ("ontonotes", "litbank")  # beside GUM's
_GENERATED = 30_000  # texts
_SHORT = 100  # tokens: users bring far shorter texts than the corpora have


def datasets(data: Path, gum: Sequence[Document], lexicon: Lexicon, labels: Labels) -> dict[str, Dataset]:
    """GUM sets the scheme. The others mark only some kinds of mention, so they teach no detection."""
    language = lexicon.language
    snippets = gap.read_snippets(data / "gap" / "gap-development.tsv")
    news = make_examples(map(with_marked_mentions, read(data / "tne" / "train.jsonl.gz")), lexicon, labels)
    return {
        "gum": Dataset(make_examples(gum, lexicon, labels)),
        "short gum": Dataset(make_examples(gum, lexicon, labels, _SHORT)),
        "ontogum": Dataset(
            make_examples(ontogum(data, "train", gum), lexicon, labels), mentions=False, scheme="ontonotes"
        ),
        "litbank": partly_annotated(make_examples(read(data / "litbank" / "conll"), lexicon, labels), scheme="litbank"),
        "gap": partly_annotated(make_examples(gap.as_documents(snippets, language), lexicon, labels)),
        "tne": partly_annotated(news),
        "patterns": partly_annotated(make_examples(generated(data, language), lexicon, labels)),
    }


def ontogum(data: Path, part: str, gum: Sequence[Document]) -> Iterator[Document]:
    """GUM's documents, with their sentences, trees and speakers, and with OntoGUM's clusters in place of their own."""
    by_length = {(len(document.words), *document.words[:3]): document for document in gum}
    for other in read(data / "ontogum" / f"{part}.conll.gz"):
        document = by_length.get((len(other.words), *other.words[:3]))
        if document is not None and other.gold is not None:
            starts, ends = other.gold.mentions.starts, other.gold.mentions.ends
            mentions = Mentions(starts, ends, find_heads(document, starts, ends))
            yield replace(document, gold=replace(other.gold, mentions=mentions))


def generated(data: Path, language: Language) -> Iterator[Document]:
    for text, marked in patterns.texts(_GENERATED, 0, data / "nicknames.csv"):
        entities = [entity or 100 + start for start, _, entity in marked]  # each empty "it" stands alone
        document = language.tokenise(Document("generated", text=text))
        yield with_mentions(document, [mention[:2] for mention in marked], entities)
