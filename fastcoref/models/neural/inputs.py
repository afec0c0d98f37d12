"""What the network reads. Training and inference both take it from here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fastcoref._ext.neural import detection
from fastcoref._ext.neural.profiles import (
    ANCHOR,
    APPOSITION,
    COMPOUND,
    IS_NAME,
    IS_NO_MENTION,
    IS_NOUN,
    IS_PERSON,
    IS_PLURAL,
    IS_SUBJECT,
    IS_UNPARSED,
    NOUN_MODIFIER,
    OBJECT,
    OBLIQUE,
    POSSESSOR,
    ROLE_UNIT,
    SUBJECT,
    TYPE_UNIT,
    Profiles,
)
from fastcoref._ext.text.words import (
    COORDINATOR,
)
from fastcoref.core.clustering import NONE, FloatArray, IntArray, Mentions, int_array
from fastcoref.core.document import Document
from fastcoref.text.lexicon import Lexicon, Tokens

_FLAGS = {
    "upos": {"PROPN": IS_NAME, "NOUN": IS_NOUN},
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

    @cached_property
    def reader(self) -> detection.LabelReader:
        """It knows the flags that each label gives a mention, or that the lack of its layer does."""
        tables = {layer: [flags.get(label, 0) for label in getattr(self, layer)] for layer, flags in _FLAGS.items()}
        for number, relation in enumerate(self.deprels):
            tables["deprels"][number] += ROLE_UNIT * (_ROLES.get(relation) or _ROLES.get(relation.partition(":")[0], 0))
        tables["types"] = [
            number * TYPE_UNIT + IS_PERSON * (kind.lower() in ("person", "per"))
            for number, kind in enumerate(self.types, 1)
        ]
        lacking = {"deprels": IS_UNPARSED, "types": IS_PERSON}
        return detection.LabelReader(
            [len(labels) for labels in self.layers().values()],
            [int_array(tables[layer] or [lacking.get(layer, 0)]) for layer in self.layers()],
            self.deprels.index("expl") if "expl" in self.deprels else NONE,
            "PROPN" in self.upos,  # a model that learned no tags knows names by their capitals
        )

    def read(
        self, scores: FloatArray, tokens: Tokens, anchors: IntArray, parents: IntArray
    ) -> tuple[IntArray, IntArray]:
        """What the anchors' label scores say: their flags, and their best labels with a column for each layer."""
        return self.reader(scores, anchors, parents, tokens.index, tokens.words, tokens.lists)

    def for_mentions(self, relations: IntArray) -> IntArray:
        """These relations, with the unspecified one in place of each that would bar a word from being a mention."""
        barring = self.encode("deprels", [name for name, flags in _FLAGS["deprels"].items() if flags & IS_NO_MENTION])
        is_barred = np.isin(relations, barring[barring != NONE])
        return int_array(np.where(is_barred, self.encode("deprels", ["dep"]), relations))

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
    rows = np.zeros(len(tokens) + 1, dtype=np.int32)
    rows[tokens.document.sentence_starts] = 1
    rows = rows[:-1]
    if relations is not None:
        rows += 2 * (relations + 1)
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
    return Profiles(
        spans,
        tokens.index,
        tokens.words,
        tokens.lists,
        tokens.sentences,
        tokens.quotations,
        tokens.speakers,
        lexicon.vectors,
        np.ascontiguousarray(log_odds, np.float32),
    )


def with_vectors(traits: FloatArray, spans: IntArray, tokens: Tokens, lexicon: Lexicon) -> FloatArray:
    """Some mentions' traits, beside their anchors' vectors."""
    return np.concatenate([traits, lexicon.vectors_of(tokens.words[tokens.index[spans[:, ANCHOR]]])], axis=1)


def given_spans(mentions: Mentions, anchors: IntArray, parents: IntArray, flags: IntArray) -> IntArray:
    """The table that ``profile`` takes. ``parents`` and ``flags`` are the anchors'."""
    return int_array(np.stack([mentions.starts, mentions.ends, anchors, parents, flags], axis=1))


def detected_spans(
    anchors: IntArray, picks: IntArray, flags: IntArray, log_odds: FloatArray
) -> tuple[IntArray, IntArray]:
    """That table from what the pointers picked, and which anchor each row has. No two spans cross or are the same."""
    return detection.detected_spans(anchors, picks, flags, np.ascontiguousarray(log_odds, np.float32))


def tree_parents(document: Document, anchors: IntArray) -> IntArray:
    """The anchors' parents in the document's own tree. As with the pointer, a root is its own parent."""
    assert document.parents is not None
    return np.where(document.parents[anchors] == NONE, anchors, document.parents[anchors])


def flags_of(
    label_scores: FloatArray, labels: Labels, tokens: Tokens, anchors: IntArray, parents: IntArray
) -> IntArray:
    """What the anchors' predicted labels say of them."""
    return labels.read(np.ascontiguousarray(label_scores, np.float32), tokens, int_array(anchors), parents)[0]


def anchors_among(log_odds: FloatArray, threshold: float, tokens: Tokens, start: int = 0) -> IntArray:
    """Which of the tokens from ``start`` on are offered to the ranker as mentions."""
    return detection.anchors_among(np.asarray(log_odds, np.float32), threshold, tokens.index, tokens.lists, start)


def context_tokens(spans: IntArray) -> IntArray:
    """The tokens whose states describe each mention: its anchor, its first and its last."""
    return detection.context_tokens(spans, 0, np.iinfo(np.int32).max).ravel()
