"""Who speaks each quotation, and to whom: a conditional random field whose states are such pairs."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.core.entities import tabulate
from fastcoref._ext.dialogue.scene import Scene
from fastcoref._ext.dialogue.turn_taking import marginals
from fastcoref.core.clustering import Clustering, FloatArray, IntArray
from fastcoref.core.dialogue import Dialogue
from fastcoref.core.editor import Editor
from fastcoref.text.lexicon import Tokens

_BLOCK = 20_000  # turns, whose tables take 23 MB
_SCENE, _BOOK = 2_000, 20_000  # tokens


@dataclass(frozen=True, eq=False)
class Speakers:
    """The stage for one document. ``turns`` and ``quotations`` are those of its ``Profiles``.

    ``roles`` and ``moves`` have one set of weights for scenes and one for books, where someone who has spoken twice is
    a minor character. A text between the two lengths gets a blend.
    """

    roles: FloatArray
    moves: FloatArray
    tokens: Tokens
    turns: IntArray
    quotations: IntArray

    def scene(self, clustering: Clustering, hidden: NDArray[np.uint8] | None = None) -> Scene:
        assert clustering.attributes is not None
        tokens, mentions = self.tokens, (clustering.attributes, clustering.labels)
        words = tokens.index, tokens.words, tokens.lists, tokens.sentences, tokens.quotations
        return Scene(*words, self.turns, *mentions, tabulate(clustering.labels, clustering.attributes), hidden)

    def __call__(self, editor: Editor) -> None:
        """In a quotation, "I" becomes its speaker and "you" its addressee. The "she" of "said she" is its speaker."""
        scene, mentions = self.scene(editor.clustering), editor.clustering.mentions
        blend = min(max(math.log(len(self.tokens) / _SCENE) / math.log(_BOOK / _SCENE), 0), 1)
        speaking, hearing, steps = scene.potentials(self.roles, self.moves, blend)
        for start in range(0, len(steps), _BLOCK):
            rows = slice(start, start + _BLOCK)
            speaking[rows], hearing[rows] = marginals(scene.people[rows], speaking[rows], hearing[rows], steps[rows])[
                :2
            ]
        speakers, addressees, probabilities, moves, stated = scene.decide(speaking, hearing)
        spans, turns = np.full((len(mentions) + 1, 2), -1, np.int32), self.quotations[:, 2]
        spans[:-1, 0], spans[:-1, 1] = mentions.starts, mentions.ends
        editor.dialogue = Dialogue(
            self.quotations[:, :2], spans[speakers[turns]], probabilities[turns], spans[addressees[turns]]
        )
        editor.move(moves, stated, "who speaks a quotation, and to whom")
