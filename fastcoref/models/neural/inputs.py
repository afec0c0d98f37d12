"""What the network reads. Training and inference both take it from here."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.profiles import ANCHOR, END, START, TRAITS, Profiles
from fastcoref._ext.spans import FIRST, LAST, PARENT, untangle
from fastcoref._ext.words import BEGINNING, CAPITAL, COORDINATOR, HASH, SHAPE
from fastcoref.clustering import NONE, FloatArray, IntArray, Mentions, int_array
from fastcoref.document import Document
from fastcoref.text.lexicon import Lexicon, Tokens

RUN = 64  # the most tokens that the recurrent layers read at a stretch
_SURENESS_STEPS = np.array([-0.5, 0.5, 2.0], dtype=np.float32)


@dataclass(frozen=True)
class Labels:
    """The labels that a tagger predicts, in the order of its outputs."""

    upos: Sequence[str]
    xpos: Sequence[str]
    deprels: Sequence[str]
    types: Sequence[str]

    def columns(self) -> dict[str, slice]:
        """Where each layer's scores lie among all of them."""
        result, start = {}, 0
        for layer, labels in vars(self).items():
            result[layer] = slice(start, start + len(labels))
            start += len(labels)
        return result

    def count(self) -> int:
        return sum(map(len, vars(self).values()))

    def encode(self, layer: str, values: Sequence[str]) -> IntArray:
        numbers = {label: number for number, label in enumerate(getattr(self, layer))}
        return int_array([numbers.get(value, NONE) for value in values])


def spelling_rows(words: NDArray[np.uint64], rows: int) -> NDArray[np.intp]:
    """For each word, the rows of the spelling table for its form, shape, endings and beginning."""
    return (words[:, HASH : BEGINNING + 1] % np.uint64(rows)).astype(np.intp)


def known_relations(document: Document, labels: Labels) -> IntArray | None:
    """The document's own dependency labels, if it has a tree in the scheme that the model learned."""
    if document.parents is None or document.deprels is None:
        return None
    relations = labels.encode("deprels", document.deprels)
    return relations if (relations != NONE).sum() > 0.9 * len(relations) else None


def markers(tokens: Tokens, relations: IntArray | None) -> IntArray:
    """Each token's row in the table of markers: whether it starts a sentence, and its relation where that is given."""
    rows = np.zeros(len(tokens), dtype=np.int32) if relations is None else 2 * (relations + 1)
    rows[:1] += 1
    rows[1:] += tokens.sentences[1:] != tokens.sentences[:-1]
    return rows


def run_starts(sentence_starts: IntArray, longest: int = RUN) -> IntArray:
    """Packs whole sentences into runs, and cuts longer ones evenly. Ends with the number of tokens."""
    starts, previous = [0], 0
    for end in sentence_starts[1:].tolist():
        if end - starts[-1] > longest:
            if previous > starts[-1]:
                starts.append(previous)
            pieces = -((previous - end) // longest)
            starts += [previous + piece * (end - previous) // pieces for piece in range(1, pieces)]
        previous = end
    return int_array([*starts, previous] if previous else starts)


def anchors_of(mentions: Mentions, tokens: Tokens) -> IntArray:
    """The word that stands for each mention: its head, or for "A and B", which shares A's head, the conjunction."""
    anchors = mentions.heads.copy()
    coordinators = np.flatnonzero(tokens.listed(COORDINATOR))
    inner_ends: dict[int, int] = {}
    for mention in np.argsort(mentions.ends - mentions.starts, kind="stable").tolist():
        head, end = int(mentions.heads[mention]), int(mentions.ends[mention])
        if head in inner_ends:
            following = np.searchsorted(coordinators, inner_ends[head])
            if following < len(coordinators) and coordinators[following] < end:
                anchors[mention] = coordinators[following]
        inner_ends[head] = end
    return anchors


def profile(spans: IntArray, sureness: FloatArray, tokens: Tokens, lexicon: Lexicon) -> tuple[Profiles, FloatArray]:
    """The mentions' profiles, and their traits and anchors' vectors side by side. Given mentions are infinitely sure."""
    profiles = Profiles(
        spans, tokens.index, tokens.words, tokens.lists, tokens.sentences, tokens.turns, tokens.voices, lexicon.vectors
    )
    profiles.traits[:, TRAITS - 4 : TRAITS - 1] = sureness[:, None] > _SURENESS_STEPS
    profiles.traits[:, TRAITS - 1] = np.isinf(sureness)
    vectors = lexicon.vectors_of(tokens.words[tokens.index[spans[:, ANCHOR]]])
    return profiles, np.concatenate([profiles.traits, vectors], axis=1)


def given_spans(mentions: Mentions, anchors: IntArray, parents: IntArray, is_name: NDArray[np.bool_]) -> IntArray:
    """The table that ``profile`` takes. ``parents`` and ``is_name`` are the anchors'."""
    return int_array(np.stack([mentions.starts, mentions.ends, anchors, parents, is_name], axis=1))


def detected_spans(
    anchors: IntArray, picks: IntArray, is_name: NDArray[np.bool_], sureness: FloatArray
) -> tuple[IntArray, NDArray[np.intp]]:
    """That table from what the pointers picked, and which anchor each row has. No two spans cross or are the same."""
    starts, ends = int_array(picks[:, FIRST]), int_array(picks[:, LAST] + 1)
    untangle(anchors, starts, ends)
    order = np.lexsort((-sureness, -ends, starts))
    table = given_spans(Mentions(starts, ends, anchors), anchors, picks[:, PARENT], is_name)[order]
    is_new = np.ones(len(table), dtype=bool)
    is_new[1:] = (table[1:, :2] != table[:-1, :2]).any(axis=1)
    return table[is_new], order[is_new]


def tree_parents(document: Document, anchors: IntArray) -> IntArray:
    """The anchors' parents in the document's own tree. As with the pointer, a root is its own parent."""
    assert document.parents is not None
    return np.where(document.parents[anchors] == NONE, anchors, document.parents[anchors])


def look_like_names(label_scores: FloatArray, labels: Labels, tokens: Tokens, anchors: IntArray) -> NDArray[np.bool_]:
    """By the predicted part of speech or, for a model that learned none, by a capital letter."""
    if "PROPN" in labels.upos:
        return np.equal(label_scores[:, labels.columns()["upos"]].argmax(axis=1), labels.upos.index("PROPN"))
    return tokens.words[tokens.index[anchors], SHAPE] & np.uint64(CAPITAL) > 0


def context_tokens(spans: IntArray) -> IntArray:
    """The tokens whose states describe each mention: its anchor, its first and its last."""
    return np.stack([spans[:, ANCHOR], spans[:, START], spans[:, END] - 1], axis=1).ravel()
