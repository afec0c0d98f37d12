"""What OntoNotes never links. The models learn mostly from corpora that do link it, so a rule takes it out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.neural.profiles import ANCHOR, APPOSITION, AT_GROUP, COMMON, COMPOUND, END, START, Profiles
from fastcoref.core.clustering import NONE, IntArray, int_array
from fastcoref.core.editor import STAY
from fastcoref.models.neural.features import roles_of
from fastcoref.text import english
from fastcoref.text.lexicon import Tokens

_VERBS = english.COPULAS - {"'s"}  # which may be an owner's
_BETWEEN = frozenset(["also", "now", "still", "not", "just", "once", "currently"])


class Unlinked(NamedTuple):
    """By mention."""

    always: NDArray[np.bool_]  # appositions, nouns in compounds, and small bare numbers, as of citations
    predicates: NDArray[np.bool_]  # descriptions after a copula: these only if linked within their sentence
    sentences: IntArray

    @classmethod
    def of(cls, spans: IntArray, profiles: Profiles, tokens: Tokens) -> "Unlinked":
        words, starts = tokens.document.words, spans[:, START].tolist()

        def follows_copula(start: int) -> bool:
            start -= start > 0 and words[start - 1].lower() in _BETWEEN
            return start > 0 and words[start - 1].lower() in _VERBS

        roles, is_common = roles_of(spans), profiles.attributes[:, AT_GROUP] == COMMON
        is_number = np.fromiter((words[start].isdecimal() and len(words[start]) < 3 for start in starts), bool)
        is_number &= spans[:, END] - spans[:, START] == 1
        always = (roles == APPOSITION) | (is_common & (roles == COMPOUND)) | is_number
        predicates = is_common & np.fromiter(map(follows_copula, starts), bool)
        return cls(always, predicates, tokens.sentences[spans[:, ANCHOR]])

    def moves(self, antecedents: IntArray) -> IntArray:
        """For core/editor.py: each stands alone, and the rest of its entity stays together."""
        is_local = (antecedents != NONE) & (self.sentences[antecedents] == self.sentences)
        alone = len(antecedents) + np.arange(len(antecedents))
        return int_array(np.where(self.always | (self.predicates & is_local), alone, STAY))
