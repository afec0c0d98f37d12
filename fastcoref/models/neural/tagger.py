"""The front end: tokens, tags and mentions. The neural models build on it, and it fills in for the others."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.neural.profiles import ANCHOR, END, GOVERNOR, SPAN_COLUMNS, START
from fastcoref._ext.neural.spans import DISTANCES, FIRST, LAST, PARENT, POINTERS, REACH, point
from fastcoref._ext.text.words import COORDINATOR
from fastcoref.core.clustering import NONE, FloatArray, IntArray, Mentions, int_array
from fastcoref.core.document import Document
from fastcoref.models.base import ModelRecord
from fastcoref.models.neural import encoders, inputs
from fastcoref.models.neural.encoders import Block, Encoder
from fastcoref.models.neural.inputs import Labels
from fastcoref.models.neural.weights import finite, linear
from fastcoref.text.language import Language
from fastcoref.text.lexicon import Lexicon, Tokens

_SETTINGS = ("language", "labels", "mention_threshold", "encoder")


@dataclass(frozen=True, eq=False)
class Detections:
    """Some mentions, in order, with what the tagger makes of each."""

    spans: IntArray  # the columns of profiles.Span
    log_odds: FloatArray  # log-odds of being a mention
    types: NDArray[np.intp]
    tags: NDArray[np.intp]  # of the anchors, among the labels of xpos

    @classmethod
    def join(cls, parts: list["Detections"]) -> "Detections":
        nothing = cls(np.zeros((0, SPAN_COLUMNS), np.int32), np.zeros(0, np.float32), *np.zeros((2, 0), np.intp))
        columns = zip(*(vars(part).values() for part in [nothing, *parts]), strict=True)
        return cls(*map(np.concatenate, columns))


class Tagger:
    def __init__(self, settings: dict[str, Any], arrays: dict[str, NDArray[Any]], like: "Tagger | None" = None) -> None:
        """``like`` is a tagger with the same lexicon and encoder, which are then shared."""
        self._settings = {name: settings[name] for name in _SETTINGS if name in settings}
        self._arrays = {name: array for name, array in arrays.items() if not name.startswith("ranker.")}
        self.labels = Labels(**{layer: list(map(str, labels)) for layer, labels in settings["labels"].items()})
        self.lexicon: Lexicon = like.lexicon if like else Lexicon.from_arrays(Language(settings["language"]), arrays)
        encoder = settings.get("encoder", encoders.FIRST_ENCODER)
        self.encoder: Encoder = (
            like.encoder if like else encoders.build(encoder, arrays, self.lexicon, self.labels.marker_count())
        )
        self.system = encoders.ENCODERS[encoder["name"]].system
        self._threshold = finite(settings["mention_threshold"])
        self._keys = linear(arrays, "tagger.keys", self.encoder.width)
        self._hidden = linear(arrays, "tagger.hidden", self.encoder.width)
        self._queries = linear(
            arrays, "tagger.queries", self._hidden.outputs, POINTERS * (self._keys.outputs + DISTANCES)
        )
        self._labels = linear(arrays, "tagger.labels", self._hidden.outputs, max(self.labels.count(), 1))

    @classmethod
    def from_record(cls, record: ModelRecord) -> "Tagger":
        return cls(record.settings, record.arrays)

    def to_record(self) -> ModelRecord:
        return ModelRecord("tagger", self._settings, self._arrays)

    def tokenise(self, document: Document) -> Document:
        return self.lexicon.language.tokenise(document)

    def encode(self, tokens: Tokens, relations: IntArray | None, device: str = "cpu") -> Iterator[Block]:
        return self.encoder.blocks(tokens, inputs.markers(tokens, relations), device)

    def annotate(self, document: Document, mentions: Mentions | None = None) -> tuple[Document, Mentions]:
        """The document with the layers that it lacked, and its mentions with heads: those given, or else detected.

        Each parent is a local guess, so they need not form a tree.
        """
        tokens = self.lexicon.read(document)
        relations = inputs.known_relations(document, self.labels)
        picks, log_odds, flags, tags = self.tag(tokens, self.encode(tokens, relations))
        if mentions is None:
            anchors = int_array(np.flatnonzero(log_odds > 0))
            spans, _ = inputs.detected_spans(anchors, picks[anchors], flags[anchors], log_odds[anchors])
            mentions = detected_mentions(spans, tokens)
        else:
            mentions = _with_heads(mentions, picks, log_odds)
        layers: dict[str, Any] = {
            layer: [getattr(self.labels, layer)[number] for number in tags[layer].tolist()]
            for layer in ("upos", "xpos", "deprels")
            if getattr(document, layer) is None and getattr(self.labels, layer)
        }
        if document.parents is None and self.labels.deprels:
            layers["parents"] = int_array(np.where(picks[:, PARENT] == np.arange(len(picks)), NONE, picks[:, PARENT]))
        return replace(document, **layers), mentions

    def with_heads(self, tokens: Tokens, mentions: Mentions, device: str) -> Mentions:
        if (mentions.heads != NONE).all():
            return mentions
        return _with_heads(mentions, *self.tag(tokens, self.encode(tokens, None, device))[:2])

    def find(
        self, tokens: Tokens, blocks: Iterable[Block], parsed: bool, given: Mentions | None
    ) -> Iterator[tuple[Detections, FloatArray]]:
        """Block by block: mentions, and the states at their anchors, first and last words. Given ones have heads."""
        given_anchors = None if given is None else inputs.anchors_of(given, tokens)
        for start, states in blocks:
            keys, last = self._keys(states), start + len(states) - 1
            if given is None or given_anchors is None:
                anchors = inputs.anchors_among(keys[:, 0], self._threshold, tokens, start)
                picks, scores = self._examine(tokens, start, states, keys, anchors)
                flags = inputs.flags_of(scores, self.labels, tokens, anchors, picks[:, PARENT])
                spans, rows = inputs.detected_spans(anchors, picks, flags, keys[anchors - start, 0])
                log_odds, scores = keys[spans[:, ANCHOR] - start, 0], scores[rows]
            else:
                rows = np.arange(*np.searchsorted(given.starts, [start, last + 1]))
                anchors = given_anchors[rows]
                # A mention may run on into the next block, whose states are not at hand.
                picks, scores = self._examine(tokens, start, states, keys, np.minimum(anchors, last))
                flags = inputs.flags_of(scores, self.labels, tokens, anchors, picks[:, PARENT])
                spans = inputs.given_spans(given.take(rows), anchors, picks[:, PARENT], flags)
                log_odds = np.full(len(spans), np.inf, dtype=np.float32)
            if parsed:
                spans[:, GOVERNOR] = inputs.tree_parents(tokens.document, spans[:, ANCHOR])
            context = states.take(np.minimum(inputs.context_tokens(spans), last) - start, axis=0)
            yield (
                Detections(spans, log_odds, self.labels.best("types", scores), self.labels.best("xpos", scores)),
                context.reshape(len(spans), 3 * states.shape[1]),
            )

    def _examine(
        self, tokens: Tokens, start: int, states: FloatArray, keys: FloatArray, anchors: IntArray
    ) -> tuple[IntArray, FloatArray]:
        """The pointers' picks and the label scores of some tokens of a block."""
        inside = anchors - np.int32(start)
        hidden = self._hidden(states.take(inside, axis=0), True)
        picks = point(keys, self._queries(hidden), inside, tokens.sentences[start : start + len(states)])
        return picks + np.int32(start), self._labels(hidden)

    def tag(
        self, tokens: Tokens, blocks: Iterable[Block]
    ) -> tuple[IntArray, FloatArray, IntArray, dict[str, IntArray]]:
        """For every token: its pointers' picks, its log-odds of being an anchor, its flags and its labels."""
        flags = np.empty(len(tokens), np.int32)
        picks, log_odds = np.empty((len(tokens), POINTERS), np.int32), np.empty(len(tokens), np.float32)
        tags = {layer: np.empty(len(tokens), np.int32) for layer in self.labels.layers()}
        for start, states in blocks:
            keys, block = self._keys(states), np.arange(start, start + len(states), dtype=np.int32)
            picks[block], scores = self._examine(tokens, start, states, keys, block)
            log_odds[block] = keys[:, 0]
            flags[block] = inputs.flags_of(scores, self.labels, tokens, block, picks[block, PARENT])
            for layer, numbers in tags.items():
                numbers[block] = self.labels.best(layer, scores)
        return picks, log_odds, flags, tags


def detected_mentions(spans: IntArray, tokens: Tokens) -> Mentions:
    """A mention's head is its anchor, but "A and B" has the head of A, which comes next in the order."""
    starts, ends, heads = (spans[:, column].copy() for column in (START, END, ANCHOR))
    for mention in np.flatnonzero(tokens.lists[tokens.index[heads[:-1]], COORDINATOR])[::-1].tolist():
        if ends[mention + 1] <= heads[mention]:
            heads[mention] = heads[mention + 1]
    return Mentions(starts, ends, heads)


def _with_heads(mentions: Mentions, picks: IntArray, log_odds: FloatArray) -> Mentions:
    """An unknown head is the likeliest anchor in the span, favouring one whose pointers find the span's own ends."""
    heads = mentions.heads.copy()
    likelihood = -np.logaddexp(0, -log_odds)
    for mention in np.flatnonzero(heads == NONE).tolist():
        start, end = int(mentions.starts[mention]), int(mentions.ends[mention])
        words = slice(start, min(end, start + REACH))
        fit = 2.0 * (picks[words, FIRST] == start) + 2.0 * (picks[words, LAST] == end - 1)
        heads[mention] = start + np.argmax(likelihood[words] + fit)
    return Mentions(mentions.starts, mentions.ends, heads)
