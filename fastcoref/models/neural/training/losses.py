"""One example's loss. The ranker learns from the mentions and entities that the network produces as it stands."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from fastcoref._ext.neural import linker
from fastcoref._ext.neural.layers import Linear
from fastcoref._ext.neural.profiles import ANCHOR, COMMON, END, GOVERNOR, NAME, START, Profiles
from fastcoref._ext.neural.spans import PARENT, REACH
from fastcoref._ext.text.words import HAS_SYMBOL, SHAPE
from fastcoref.core.clustering import NONE, FloatArray, IntArray, int_array
from fastcoref.models.neural import inputs
from fastcoref.models.neural.inputs import Labels
from fastcoref.models.neural.training.examples import Example
from fastcoref.models.neural.training.network import IMPOSSIBLE, Network, Ranker
from fastcoref.text.lexicon import Lexicon, Tokens

_ANCHOR_LOG_ODDS = -1.0  # above which a token is a mention for the ranker to train on
_RANKER_DROPOUT = 0.3  # it has far fewer examples than the tagger, and soon knows them by heart
_TAG_WEIGHTS = {"upos": 0.3, "xpos": 0.3, "deprels": 0.5, "types": 0.5}
_POINTER_WEIGHTS = torch.tensor([1.0, 1.0, 0.5])
# How often an example comes as users may bring it, so that one model serves them all.
_WITH_MENTIONS, _WITH_TREE, _WITH_MENTIONS_AND_TREE, _WITHOUT_SPEAKERS = 0.3, 0.12, 0.75, 0.35


@dataclass(frozen=True)
class Lesson:
    """Examples, and what they can teach."""

    examples: Sequence[Example] = ()
    share: float = 1.0  # of the examples that one epoch takes
    mentions: bool = True  # all of them are marked, in the model's scheme
    tags: bool = True
    links: bool = True
    scheme: int = 0  # its row in Ranker.schemes


class Loss:
    def __init__(self, network: Network, lexicon: Lexicon, labels: Labels, dropout: float, seed: int) -> None:
        self.network, self.lexicon, self.labels, self.dropout = network, lexicon, labels, dropout
        self.random = np.random.default_rng(seed)

    def __call__(self, example: Example, lesson: Lesson) -> Tensor:
        tokens = self._disguise(example.tokens)
        given = lesson.mentions and self.random.random() < _WITH_MENTIONS
        relations = None
        if lesson.links and self.random.random() < (_WITH_MENTIONS_AND_TREE if given else _WITH_TREE):
            relations = inputs.known_relations(tokens.document, self.labels)
        states = self._encode(tokens, relations)
        with torch.set_grad_enabled(lesson.tags):
            outputs = self.network.tagger(states, tokens.sentences, self.dropout * lesson.tags)
        loss = self._tagging(example, lesson, *outputs) if lesson.tags else states[0, 0] * 0
        if lesson.links:
            spans, sureness, entities = self._mentions(example, given, *(output.detach().numpy() for output in outputs))
            if relations is not None:
                spans[:, GOVERNOR] = inputs.tree_parents(tokens.document, spans[:, ANCHOR])
            if len(spans) > 1:
                profiles = inputs.profile(spans, sureness, tokens, self.lexicon)
                traits = inputs.with_vectors(profiles.traits, spans, tokens, self.lexicon)
                context = states.index_select(0, torch.from_numpy(inputs.context_tokens(spans)))
                ranker = self.network.ranker
                projections = ranker.project(context.view(len(spans), -1), traits, lesson.scheme, _RANKER_DROPOUT)
                linking = _linking(ranker, projections, profiles, entities, relations is not None, lesson.mentions)
                loss = loss + linking
        return loss / 1000  # a typical example's tokens

    def _disguise(self, tokens: Tokens) -> Tokens:
        """As raw text would be: no speakers, and some sentences with no full stop run on into the next."""
        if self.random.random() >= _WITHOUT_SPEAKERS:
            return tokens
        sentence_starts = tokens.document.sentence_starts
        last_words = tokens.words[tokens.index[sentence_starts[1:-1] - 1], SHAPE] & np.uint64(HAS_SYMBOL) == 0
        runs_on = last_words & (self.random.random(len(last_words)) < 0.5)
        document = replace(tokens.document, sentence_starts=np.delete(sentence_starts, np.flatnonzero(runs_on) + 1))
        return replace(
            tokens, document=document, sentences=document.sentence_of_tokens(), voices=np.zeros_like(tokens.voices)
        )

    def _encode(self, tokens: Tokens, relations: IntArray | None) -> Tensor:
        encoder, words = self.network.encoder, tokens.words[tokens.index]
        longest = int(self.random.integers(inputs.RUN - 16, inputs.RUN + 9))
        return encoder(
            torch.from_numpy(self.lexicon.vectors_of(words)),
            torch.from_numpy(inputs.spelling_rows(words, len(encoder.spelling))),
            self.network.tagger.markers.index_select(0, torch.from_numpy(inputs.markers(tokens, relations))),
            inputs.run_starts(tokens.document.sentence_starts, longest),
            self.dropout,
        )

    def _tagging(self, example: Example, lesson: Lesson, anchors: Tensor, labels: Tensor, pointers: Tensor) -> Tensor:
        is_anchor = torch.zeros(len(anchors))
        is_anchor[torch.from_numpy(example.anchors)] = 1
        loss = 2 * lesson.mentions * functional.binary_cross_entropy_with_logits(anchors, is_anchor, reduction="sum")
        for layer, columns in self.labels.columns().items():
            if columns.stop > columns.start:
                loss = loss + _TAG_WEIGHTS[layer] * _cross_entropy(labels[:, columns], example.tags[layer]).sum()
        by_pointer = _cross_entropy(pointers.flatten(0, 1), example.pointers.ravel()).view(len(anchors), -1)
        return loss + by_pointer.sum(0) @ _POINTER_WEIGHTS

    def _mentions(
        self, example: Example, given: bool, log_odds: FloatArray, labels: FloatArray, pointers: FloatArray
    ) -> tuple[IntArray, FloatArray, IntArray]:
        """Spans, how sure each is, and its gold entity or NONE."""
        gold = example.gold
        anchors = example.anchors if given else inputs.anchors_among(log_odds, _ANCHOR_LOG_ODDS, example.tokens)
        picks = int_array(pointers[anchors].argmax(axis=2) - REACH + anchors[:, None])
        flags = inputs.flags_of(labels[anchors], self.labels, example.tokens, anchors, picks[:, PARENT])
        if given:
            spans = inputs.given_spans(gold.mentions, anchors, picks[:, PARENT], flags)
            return spans, np.full(len(spans), np.inf, dtype=np.float32), gold.labels
        spans, _ = inputs.detected_spans(anchors, picks, flags, log_odds[anchors])
        # A detected mention stands for the gold one that it lies in, if it holds that one's head.
        around = example.innermost[spans[:, ANCHOR]]
        heads = np.append(example.anchors, NONE)[around]
        matches = (spans[:, START] <= heads) & (heads < spans[:, END])
        return spans, log_odds[spans[:, ANCHOR]], np.where(matches, np.append(gold.labels, NONE)[around], NONE)


def _cross_entropy(scores: Tensor, targets: IntArray) -> Tensor:
    return functional.cross_entropy(scores, torch.from_numpy(targets).long(), ignore_index=NONE, reduction="none")


def _linking(
    ranker: Ranker, projections: Tensor, profiles: Profiles, entities: IntArray, parsed: bool, complete: bool
) -> Tensor:
    """Minus the log of the summed probability of each mention's right choices."""
    trace = linker.Trace(0, len(entities))
    hidden = Linear(ranker.hidden.weight.detach().numpy(), ranker.hidden.bias.detach().numpy())
    features, output = ranker.features.detach().numpy(), ranker.output.detach().numpy()
    free = np.full(len(entities), NONE, dtype=np.int32)
    linker.link(profiles, projections.detach().numpy(), free, features, hidden, output, parsed, 0.0, trace)

    candidates = np.asarray(trace.candidates)
    theirs = np.append(entities, NONE)[candidates]
    right = (theirs == entities[:, None]) & (theirs != NONE)
    right = np.column_stack([right, ~right.any(axis=1)])
    scores = ranker(projections, trace)
    if complete:
        return (scores.logsumexp(1) - (scores + _barring(~right)).logsumexp(1)).sum()
    # Partly annotated text says nothing about the other mentions, and an unlabelled pronoun may be a right choice.
    groups = profiles.groups()
    unknown = (theirs == NONE) & ((groups != COMMON) & (groups != NAME))[candidates]
    scores = scores + _barring(np.pad(unknown, ((0, 0), (0, 1))))
    return (scores.logsumexp(1) - (scores + _barring(~right)).logsumexp(1))[torch.from_numpy(entities != NONE)].sum()


def _barring(barred: NDArray[np.bool_]) -> Tensor:
    return torch.from_numpy(barred * np.float32(IMPOSSIBLE))
