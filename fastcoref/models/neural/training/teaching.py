"""A trained model's reading of plain text, as examples for another model to learn from."""

from collections.abc import Iterable

import numpy as np
from scipy.special import expit

from fastcoref._ext.neural import linker
from fastcoref._ext.neural.profiles import ANCHOR
from fastcoref._ext.neural.spans import FIRST, LAST, REACH
from fastcoref.core.clustering import NONE, Clustering, FloatArray, IntArray, int_array
from fastcoref.models.base import Options
from fastcoref.models.neural import NeuralModel
from fastcoref.models.neural.encoders import Block
from fastcoref.models.neural.training.examples import OPTIONS, Doubts, Example, innermost_of
from fastcoref.text.lexicon import Tokens


def taught(teacher: NeuralModel, tokens: Tokens, blocks: Iterable[Block]) -> Example:
    """``blocks`` are from the teacher's encoder. The student must have the teacher's labels and lexicon."""
    blocks, pairs = list(blocks), teacher.ranker.pairs
    mentions, detections, problem = teacher.prepare_encoded(tokens, blocks)
    trace = pairs.trace(0, len(mentions))
    entities = pairs.link(problem, teacher.bias(None, Options()), trace)[0]
    picks, log_odds, _, tags = teacher.tagger.tag(tokens, blocks)

    anchors = int_array(detections.spans[:, ANCHOR])
    is_other = np.ones(len(tokens), dtype=bool)
    is_other[anchors] = False
    pointers = int_array(picks - np.arange(len(tokens))[:, None] + REACH)
    pointers[is_other, FIRST] = pointers[is_other, LAST] = tags["types"][is_other] = NONE
    doubts = Doubts(expit(log_odds), *_likeliest(trace, entities))
    return Example(
        tokens, Clustering(mentions, entities), anchors, innermost_of(mentions, len(tokens)), tags, pointers, doubts
    )


def _likeliest(trace: linker.Trace, entities: IntArray) -> tuple[IntArray, FloatArray]:
    """For each mention, the entities with the largest summed shares of its candidates, and those sums."""
    theirs, shares = np.append(entities, NONE)[np.asarray(trace.candidates)], np.array(trace.shares)
    rows = np.arange(len(theirs))
    options, chances = np.zeros((len(theirs), OPTIONS), np.int32), np.zeros((len(theirs), OPTIONS), np.float32)
    for option in range(OPTIONS):
        best = theirs[rows, shares.argmax(axis=1)]
        same = theirs == best[:, None]
        chances[:, option] = shares.sum(axis=1, where=same)
        options[:, option] = np.where(chances[:, option] > 0, best, NONE)
        shares[same] = 0
    return options, chances
