"""What the network reads. Training and inference both take it from here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.neural.profiles import (
    ANCHOR,
    APPOSITION,
    COMPOUND,
    END,
    IS_NAME,
    IS_NO_MENTION,
    IS_PERSON,
    IS_PLURAL,
    IS_SUBJECT,
    IS_UNPARSED,
    NEUTER,
    NOUN_MODIFIER,
    OBJECT,
    OBLIQUE,
    POSSESSOR,
    ROLE_UNIT,
    START,
    SUBJECT,
    TRAIT_DETECTOR,
    TRAIT_GIVEN,
    TYPE_UNIT,
    Profiles,
)
from fastcoref._ext.neural.spans import FIRST, LAST, PARENT, untangle
from fastcoref._ext.text.words import (
    CAPITAL,
    CHARACTER_KINDS,
    COORDINATOR,
    HAS_SYMBOL,
    PRONOUN,
    SHAPE,
    TITLE,
    VECTOR_ROW,
    WEATHER,
)
from fastcoref.core.clustering import NONE, FloatArray, IntArray, Mentions, int_array
from fastcoref.core.document import Document
from fastcoref.text.lexicon import Lexicon, Tokens

_COORDINATION_ALLOWANCE = np.float32(2.5)
# An "it" counts as empty, as in "it is hard to say why", if that is half as likely as its best reading. This makes no
# difference to scores on dev, and a name put in for an empty "it" does more harm than a pronoun left alone.
_EXPLETIVE_ALLOWANCE = np.float32(0.7)
_FLAGS = {
    "upos": {"PROPN": IS_NAME},
    "xpos": {"NNS": IS_PLURAL, "NNPS": IS_PLURAL, "CC": IS_PLURAL},
    # No mention: the later words of a name, and the title before it.
    "deprels": {"nsubj": IS_SUBJECT, "flat": IS_NO_MENTION, "nmod:desc": IS_NO_MENTION},
}
_ROLES = {
    "nsubj": SUBJECT,
    "obj": OBJECT,
    "iobj": OBJECT,
    "obl": OBLIQUE,
    "nmod:poss": POSSESSOR,
    "appos": APPOSITION,
    "nmod": NOUN_MODIFIER,
    "compound": COMPOUND,
}
_LOG_ODDS_STEPS = np.array([-0.5, 0.5, 2.0], dtype=np.float32)


@dataclass(frozen=True)
class Labels:
    """The labels that a tagger predicts, in the order of its outputs."""

    upos: Sequence[str]
    xpos: Sequence[str]
    deprels: Sequence[str]
    types: Sequence[str]

    def layers(self) -> dict[str, Sequence[str]]:
        return {"upos": self.upos, "xpos": self.xpos, "deprels": self.deprels, "types": self.types}

    def marker_count(self) -> int:
        """How many values ``markers`` gives."""
        return 2 * len(self.deprels) + 2

    @cached_property
    def columns(self) -> dict[str, slice]:
        """Where each layer's scores lie among all of them."""
        result, start = {}, 0
        for layer, labels in self.layers().items():
            result[layer] = slice(start, start + len(labels))
            start += len(labels)
        return result

    def count(self) -> int:
        return sum(map(len, self.layers().values()))

    def best(self, layer: str, scores: FloatArray) -> NDArray[np.intp]:
        """The number of each row's best label; 0 if the layer has none."""
        scores = scores[:, self.columns[layer]]
        return scores.argmax(axis=1) if scores.shape[1] else np.zeros(len(scores), dtype=np.intp)

    @cached_property
    def flags(self) -> dict[str, IntArray]:
        """For each layer, the flags that each of its labels gives a mention, or that the lack of the layer does."""
        tables = {layer: [flags.get(label, 0) for label in getattr(self, layer)] for layer, flags in _FLAGS.items()}
        for number, relation in enumerate(self.deprels):
            tables["deprels"][number] += ROLE_UNIT * (_ROLES.get(relation) or _ROLES.get(relation.partition(":")[0], 0))
        tables["types"] = [
            number * TYPE_UNIT + IS_PERSON * (kind.lower() in ("person", "per"))
            for number, kind in enumerate(self.types, 1)
        ]
        lacking = {"deprels": IS_UNPARSED, "types": IS_PERSON}
        return {layer: int_array(table or [lacking.get(layer, 0)]) for layer, table in tables.items()}

    def encode(self, layer: str, values: Sequence[str]) -> IntArray:
        numbers = {label: number for number, label in enumerate(getattr(self, layer))}
        return int_array([numbers.get(value, NONE) for value in values])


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


def run_starts(sentence_starts: IntArray, longest: int) -> IntArray:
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


def profile(spans: IntArray, log_odds: FloatArray, tokens: Tokens, lexicon: Lexicon) -> Profiles:
    """The mentions' profiles. Given mentions are infinitely sure."""
    profiles = Profiles(
        spans,
        tokens.index,
        tokens.words,
        tokens.lists,
        tokens.sentences,
        tokens.turns,
        tokens.paragraphs,
        tokens.speakers,
        lexicon.vectors,
    )
    profiles.traits[:, TRAIT_DETECTOR:TRAIT_GIVEN] = log_odds[:, None] > _LOG_ODDS_STEPS
    profiles.traits[:, TRAIT_GIVEN] = np.isinf(log_odds)
    return profiles


def with_vectors(traits: FloatArray, spans: IntArray, tokens: Tokens, lexicon: Lexicon) -> FloatArray:
    """Some mentions' traits, beside their anchors' vectors."""
    return np.concatenate([traits, lexicon.vectors_of(tokens.words[tokens.index[spans[:, ANCHOR]]])], axis=1)


def given_spans(mentions: Mentions, anchors: IntArray, parents: IntArray, flags: IntArray) -> IntArray:
    """The table that ``profile`` takes. ``parents`` and ``flags`` are the anchors'."""
    return int_array(np.stack([mentions.starts, mentions.ends, anchors, parents, flags], axis=1))


def detected_spans(
    anchors: IntArray, picks: IntArray, flags: IntArray, log_odds: FloatArray
) -> tuple[IntArray, NDArray[np.intp]]:
    """That table from what the pointers picked, and which anchor each row has. No two spans cross or are the same."""
    starts, ends = int_array(picks[:, FIRST]), int_array(picks[:, LAST] + 1)
    untangle(anchors, starts, ends)
    order = np.lexsort((-log_odds, -ends, starts))
    order = order[flags[order] & IS_NO_MENTION == 0]
    table = given_spans(Mentions(starts, ends, anchors), anchors, picks[:, PARENT], flags)[order]
    kept = np.ones(len(order), dtype=bool)
    kept[1:] = (table[1:, START] != table[:-1, START]) | (table[1:, END] != table[:-1, END])
    return table[kept], order[kept]


def tree_parents(document: Document, anchors: IntArray) -> IntArray:
    """The anchors' parents in the document's own tree. As with the pointer, a root is its own parent."""
    assert document.parents is not None
    return np.where(document.parents[anchors] == NONE, anchors, document.parents[anchors])


def flags_of(
    label_scores: FloatArray, labels: Labels, tokens: Tokens, anchors: IntArray, parents: IntArray
) -> IntArray:
    """What the anchors' predicted labels say of them. A model that learned no tags knows names by their capitals."""
    flags = np.zeros(len(anchors), dtype=np.int32)
    for layer, by_label in labels.flags.items():
        flags |= by_label[labels.best(layer, label_scores)]
    if "expl" in labels.deprels:
        relations = label_scores[:, labels.columns["deprels"]]
        is_empty = relations[:, labels.deprels.index("expl")] + _EXPLETIVE_ALLOWANCE > relations.max(axis=1)
        flags[is_empty] |= IS_NO_MENTION
    words = tokens.index[anchors]
    shapes = tokens.words[words, SHAPE].astype(np.int32)
    # The corpora have too little weather to teach "it was raining", and no emoji, which would pass for names.
    is_weather = (tokens.lists[words, PRONOUN] == NEUTER) & (tokens.lists[tokens.index[parents], WEATHER] > 0)
    is_unknown_sign = (shapes & CHARACTER_KINDS == HAS_SYMBOL) & (tokens.words[words, VECTOR_ROW] == 0)
    flags[is_weather | is_unknown_sign] |= IS_NO_MENTION
    if "PROPN" not in labels.upos:
        flags[shapes & CAPITAL > 0] |= IS_NAME
    # The tagger may take both the title and the name for the other's dependent, and the name must not be lost.
    flags[(flags & IS_NAME > 0) & (tokens.lists[tokens.index[anchors - 1], TITLE] > 0)] &= ~IS_NO_MENTION
    return flags


def anchors_among(log_odds: FloatArray, threshold: float, tokens: Tokens, start: int = 0) -> IntArray:
    """Which of the tokens from ``start`` on are offered to the ranker as mentions.

    Corpora mark "A and B" only where something refers back to it, so its own words can never make it likely.
    """
    is_coordinator = tokens.lists[tokens.index[start : start + len(log_odds)], COORDINATOR]
    return int_array(np.flatnonzero(log_odds + _COORDINATION_ALLOWANCE * is_coordinator > threshold) + start)


def context_tokens(spans: IntArray) -> IntArray:
    """The tokens whose states describe each mention: its anchor, its first and its last."""
    return np.stack([spans[:, ANCHOR], spans[:, START], spans[:, END] - 1], axis=1).ravel()
