"""The annotated text that the shipped models learn from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bench.recipes import gap, patterns, sources
from bench.recipes.sources import licensed
from bench.recipes.swaps import Swapper
from fastcoref.core.clustering import Mentions
from fastcoref.core.document import Document
from fastcoref.io import read, with_marked_mentions
from fastcoref.io.formats.characters import with_mentions
from fastcoref.models.neural.inputs import Labels
from fastcoref.models.neural.training.examples import (
    LONGEST_EXAMPLE,
    Dataset,
    Example,
    make_examples,
    partly_annotated,
)
from fastcoref.text.heads import find_heads
from fastcoref.text.language import Language
from fastcoref.text.lexicon import Lexicon

SCHEMES = ("ontonotes", "litbank")  # beside GUM's
_GENERATED = 60_000  # texts
_SHORT = 100  # tokens: users bring far shorter texts than the corpora have
_WHOLE = 100_000


def datasets(data: Path, lexicon: Lexicon, labels: Labels) -> dict[str, Dataset]:
    """GUM sets the scheme. The others mark only some kinds of mention."""
    language, swap = lexicon.language, Swapper(lexicon, 0)

    def examples(documents: Iterable[Document], swapped: int = 0, longest: int = LONGEST_EXAMPLE) -> list[Example]:
        """With so many swapped copies of each."""
        texts = [document.with_text() for document in documents]
        return make_examples([*texts, *(swap(text) for text in texts * swapped)], lexicon, labels, longest)

    gum = sources.gum(data, "train")
    snippets = gap.as_documents(gap.read_snippets(licensed(data, "gap") / "gap-development.tsv"), language)
    news, science = (list(text_records(licensed(data, name) / "train.jsonl.gz", language)) for name in ("tne", "craft"))
    in_craft = Dataset(mentions=False, phrases=True, tags=False)
    return {
        "gum": Dataset(examples(gum * 2) + examples(map(swap, gum * 2))),
        "short gum": Dataset(examples(gum, 1, _SHORT)),
        "ontogum": Dataset(examples(ontogum(data, "train", gum)), mentions=False, scheme="ontonotes"),
        "litbank": partly_annotated(examples(read(licensed(data, "litbank") / "conll"), 1, _WHOLE), scheme="litbank"),
        "gap": partly_annotated(examples(snippets, 3)),
        "tne": partly_annotated(examples(news, 1)),
        "craft": replace(in_craft, examples=examples(science, 0, _WHOLE)),
        "short craft": replace(in_craft, examples=examples(science)),
        "patterns": replace(partly_annotated(examples(generated(data, language))), phrases=True),
    }


def text_records(path: Path, language: Language) -> Iterator[Document]:
    """Text records, in the tokens that a model would cut them into."""
    for record in map(with_marked_mentions, read(path)):
        assert record.gold is not None and record.offsets is not None
        starts, ends = record.offsets[record.gold.mentions.starts, 0], record.offsets[record.gold.mentions.ends - 1, 1]
        document = language.tokenise(Document(record.name, text=record.text))
        yield with_mentions(document, list(zip(starts, ends, strict=True)), record.gold.labels.tolist())


def ontogum(data: Path, part: str, gum: Sequence[Document]) -> Iterator[Document]:
    """These documents of GUM, with their sentences, trees and speakers, but OntoGUM's clusters."""
    by_length = {(len(document.words), *document.words[:3]): document for document in gum}
    for other in read(data / "ontogum" / f"{part}.conll.gz"):
        document = by_length.get((len(other.words), *other.words[:3]))
        if document is not None and other.gold is not None:
            starts, ends = other.gold.mentions.starts, other.gold.mentions.ends
            mentions = Mentions(starts, ends, find_heads(document, starts, ends))
            yield replace(document, gold=replace(other.gold, mentions=mentions))


def generated(data: Path, language: Language) -> Iterator[Document]:
    for text, marked in patterns.texts(_GENERATED, 0, licensed(data, "nicknames.csv")):
        entities = [entity or 100 + start for start, _, entity in marked]  # each empty "it" stands alone
        document = language.tokenise(Document("generated", text=text))
        yield with_mentions(document, [mention[:2] for mention in marked], entities)
