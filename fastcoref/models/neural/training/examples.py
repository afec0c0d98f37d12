"""Annotated documents as training examples: cut to a handy length, with their targets as arrays."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.neural.spans import FIRST, LAST, PARENT, POINTERS, REACH
from fastcoref._ext.text.words import CHARACTER_KINDS, CLITIC, COORDINATOR, ENDS_NOUN_GROUP, HAS_SYMBOL, SHAPE
from fastcoref.core.clustering import NONE, Clustering, FloatArray, IntArray, Mentions, int_array
from fastcoref.core.document import Document
from fastcoref.models.neural.inputs import Labels, anchors_of, run_starts
from fastcoref.text.lexicon import Lexicon, Tokens

LONGEST_EXAMPLE = 1600  # tokens
OPTIONS = 3
_MOST_LABELS = 64  # of one layer; rich tag sets have thousands


class Doubts(NamedTuple):
    """A teacher's probabilities, which are learned in place of its choices."""

    anchors: FloatArray  # per token
    entities: IntArray  # (mentions, OPTIONS): the likeliest ones for each to join, or NONE
    chances: FloatArray  # of those; the rest is that of a new entity


@dataclass(frozen=True, eq=False)
class Example:
    tokens: Tokens
    gold: Clustering  # with every head known
    anchors: IntArray  # per gold mention
    innermost: IntArray  # per token: the smallest gold mention around it, or NONE
    tags: dict[str, IntArray]  # per layer and token: the label's number, or NONE
    pointers: IntArray  # (tokens, POINTERS): REACH + the distance to the target, or NONE
    doubts: Doubts | None = None
    unsure: NDArray[np.bool_] | None = None  # per token: it may anchor a mention that the corpus does not mark

    def filled_from(self, other: "Example") -> "Example":
        """With the tags and parents of another reading of the same tokens, wherever this one has none."""
        tags = {layer: int_array(np.where(own == NONE, other.tags[layer], own)) for layer, own in self.tags.items()}
        pointers = self.pointers.copy()
        np.copyto(pointers[:, PARENT], other.pointers[:, PARENT], where=pointers[:, PARENT] == NONE)
        return replace(self, tags=tags, pointers=pointers)


@dataclass(frozen=True)
class Dataset:
    """Examples, and what they can teach."""

    examples: Sequence[Example] = ()
    share: float = 1.0  # of the examples that one epoch takes
    mentions: bool = True  # all of them are marked, singletons too
    phrases: bool = False  # its mentions have no heads. If not all are marked, those that it links teach detection
    tags: bool = True
    links: bool = True
    all_links: bool = True  # so a mention that is not marked corefers with nothing
    scheme: str | None = None  # one of Design.schemes, if not the main one


def partly_annotated(examples: Sequence[Example], share: float = 1.0, scheme: str | None = None) -> Dataset:
    """Text in which only some kinds of mention are marked teaches their links, and nothing else."""
    return Dataset(examples, share, mentions=False, tags=False, all_links=False, scheme=scheme)


def collect_labels(documents: Sequence[Document]) -> Labels:
    def commonest(layers: Iterable[Sequence[str] | None]) -> list[str]:
        counts = Counter(label for layer in layers for label in layer or () if label)
        return sorted(label for label, _ in counts.most_common(_MOST_LABELS))

    return Labels(
        commonest(document.upos for document in documents),
        commonest(document.xpos for document in documents),
        commonest(document.deprels for document in documents),
        commonest(document.gold.types for document in documents if document.gold),
    )


def make_examples(
    documents: Iterable[Document], lexicon: Lexicon, labels: Labels, longest: int = LONGEST_EXAMPLE
) -> list[Example]:
    pieces = (piece for document in documents for piece in _pieces(document.with_text(), longest))
    return [_example(lexicon.read(piece), labels) for piece in pieces]


def _pieces(document: Document, longest: int) -> Iterator[Document]:
    count = len(document.words)
    even_length = count // (count // longest + 1) + longest // 16
    for start, end in pairwise(run_starts(document.sentence_starts, even_length).tolist()):
        yield document if end - start == count else _cut(document, start, end)


def _cut(document: Document, start: int, end: int) -> Document:
    assert document.gold is not None and document.offsets is not None
    first = int(np.searchsorted(document.sentence_starts, start, side="right")) - 1
    last = int(np.searchsorted(document.sentence_starts, end))
    gold = document.gold.take(
        np.flatnonzero((document.gold.mentions.starts >= start) & (document.gold.mentions.ends <= end))
    )

    def moved(indices: IntArray) -> IntArray:
        return int_array(np.where((indices >= start) & (indices < end), indices - start, NONE))

    def part(layer: Sequence[str] | None, low: int = start, high: int = end) -> Sequence[str] | None:
        return None if layer is None else layer[low:high]

    mentions = Mentions(gold.mentions.starts - start, gold.mentions.ends - start, moved(gold.mentions.heads))
    return Document(
        document.name,
        document.words[start:end],
        int_array(np.clip(document.sentence_starts[first : last + 1], start, end) - start),
        document.text,
        document.offsets[start:end],
        speakers=part(document.speakers, first, last),
        addressees=part(document.addressees, first, last),
        upos=part(document.upos),
        xpos=part(document.xpos),
        deprels=part(document.deprels),
        parents=None if document.parents is None else moved(document.parents[start:end]),
        gold=replace(gold, mentions=mentions),
    )


def _example(tokens: Tokens, labels: Labels) -> Example:
    document, count = tokens.document, len(tokens)
    assert document.gold is not None
    gold = document.gold.take(np.flatnonzero(document.gold.mentions.ends > document.gold.mentions.starts))
    starts, ends = gold.mentions.starts, gold.mentions.ends
    widest_first = np.argsort(starts - ends, kind="stable")
    innermost = innermost_of(gold.mentions, count)
    gold = replace(gold, mentions=Mentions(starts, ends, _complete_heads(gold.mentions, innermost, tokens)))
    anchors = anchors_of(gold.mentions, tokens)

    tags = {layer: np.full(count, NONE, dtype=np.int32) for layer in labels.layers()}
    for layer in ("upos", "xpos", "deprels"):
        if getattr(document, layer) is not None:
            tags[layer] = labels.encode(layer, getattr(document, layer))
    if gold.types is not None:
        tags["types"][anchors] = labels.encode("types", gold.types)

    position = np.arange(count)
    targets = np.full((count, POINTERS), NONE)
    # Of two mentions that share an anchor, only one can be found: the smaller, which is written last.
    targets[anchors[widest_first], FIRST] = starts[widest_first]
    targets[anchors[widest_first], LAST] = ends[widest_first] - 1
    for conjunction, start, end in _unmarked_coordinations(gold.mentions, tokens):
        if targets[conjunction, FIRST] == NONE:
            targets[conjunction, [FIRST, LAST]] = start, end - 1
    if document.parents is not None:
        targets[:, PARENT] = np.where(document.parents == NONE, position, document.parents)
    distances = targets - position[:, None]
    reachable = (targets != NONE) & (abs(distances) <= REACH) & (tokens.sentences[targets] == tokens.sentences[:, None])
    return Example(tokens, gold, anchors, innermost, tags, int_array(np.where(reachable, distances + REACH, NONE)))


def innermost_of(mentions: Mentions, count: int) -> IntArray:
    innermost, starts, ends = np.full(count, NONE, dtype=np.int32), mentions.starts.tolist(), mentions.ends.tolist()
    for mention in np.argsort(mentions.starts - mentions.ends, kind="stable").tolist():
        innermost[starts[mention] : ends[mention]] = mention
    return innermost


def _unmarked_coordinations(mentions: Mentions, tokens: Tokens) -> Iterator[tuple[int, int, int]]:
    """The conjunction, start and end of "A and B" wherever the tree joins two mentions so: targets for the pointers."""
    parents = tokens.document.parents
    if parents is None:
        return
    by_head = {head: mention for mention, head in enumerate(mentions.heads.tolist())}
    for conjunction in np.flatnonzero(tokens.listed(COORDINATOR)).tolist():
        last = int(parents[conjunction])
        if last > conjunction and last in by_head and (first := int(parents[last])) < conjunction and first in by_head:
            yield conjunction, int(mentions.starts[by_head[first]]), int(mentions.ends[by_head[last]])


def _complete_heads(mentions: Mentions, innermost: IntArray, tokens: Tokens) -> IntArray:
    """Where a corpus names no head: the mention's last own word before a preposition, relative word or comma."""
    heads = mentions.heads.copy()
    is_sign = tokens.words[tokens.index, SHAPE] & np.uint64(CHARACTER_KINDS) == HAS_SYMBOL
    skipped, ends_group = is_sign | (tokens.listed(CLITIC) > 0), tokens.listed(ENDS_NOUN_GROUP)
    for mention in np.flatnonzero((heads < mentions.starts) | (heads >= mentions.ends)).tolist():
        start, head = int(mentions.starts[mention]), NONE
        for token in range(start, mentions.ends[mention]):
            if innermost[token] == mention:
                if ends_group[token] and token > start:
                    break
                if not skipped[token]:
                    head = token
        heads[mention] = start if head == NONE else head
    return heads
