"""The log-odds that two profiles are one entity: a small network, on their names and on what surrounds them."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastcoref._ext.neural.names import LIST_FEATURES, NameList
from fastcoref.core.clustering import FloatArray, IntArray, int_array
from fastcoref.core.document import Document
from fastcoref.linking import profile
from fastcoref.linking.profile import Profile
from fastcoref.models.file import read_record
from fastcoref.models.registry import DATA, load_model

WEIGHTS = DATA / "english.linking"
_WITHIN = LIST_FEATURES.index("subsequence")
_AT_ONCE = 20_000  # pairs


def parsed(names: Sequence[str], are_persons: Sequence[bool]) -> NameList:
    """By the parser and the word lists that `default` uses within a document."""
    model: Any = load_model("default")
    lexicon, text = model.tagger.lexicon, "\n\n".join(names)
    tokens = lexicon.read(Document("names", text=text).with_tokens(*lexicon.language.cut(text)))
    ends = tokens.document.offsets[:, 0].searchsorted(np.cumsum([len(name) + 2 for name in names]))
    table = int_array(np.column_stack([np.append(0, ends)[:-1], ends, are_persons]))
    words = tokens.index, tokens.words, tokens.lists, tokens.sentences, tokens.quotations
    return NameList(table, *words, model.ranker.nicknames)


class Comparison:
    """Of any two among some profiles, as they are now."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self._profiles = profiles
        self._names = parsed([each.name for each in profiles], [each.is_person for each in profiles])
        vectors = np.array([each.vector for each in profiles])
        self._sizes = vectors[:, profile.CLUSTERS]
        self._shares = vectors[:, : profile.TOPIC.start] / self._sizes[:, None]
        self._directions, self._lengths = [], []
        for part in (profile.TOPIC, profile.DESCRIBED, profile.COMPANY):
            lengths = np.sqrt(np.einsum("ij,ij->i", vectors[:, part], vectors[:, part]))
            self._directions.append(vectors[:, part] / np.maximum(lengths, 0.1)[:, None])
            self._lengths.append(lengths / self._sizes)
        given = {"": 0}
        self._given = np.array([given.setdefault(each.given, len(given)) for each in profiles])
        self._documents = np.array([each.document for each in profiles])

    def log_odds(self, pairs: IntArray, are_rivals: bool = False) -> FloatArray:
        """Infinite where the aliases or the names' parts decide.

        With ``are_rivals``, the names that one could be short for share its odds, since it is at most one of them.
        """
        odds, shorts = np.zeros(len(pairs), np.float32), np.zeros(len(pairs), np.int32)
        for rows in (slice(start, start + _AT_ONCE) for start in range(0, len(pairs), _AT_ONCE)):
            features, clashes, ordered = self.features(pairs[rows])
            odds[rows] = np.where(clashes, -np.inf, network(features, _weights()))
            shorts[rows] = np.where(features[:, _WITHIN], ordered[:, 0], -1)
        if are_rivals:
            chances = np.exp(np.minimum(odds, 20), dtype=np.float64) * (shorts >= 0)
            others = np.bincount(shorts + 1, chances)[shorts + 1] - chances
            odds -= np.log1p(np.maximum(others, 0)).astype(np.float32)
        one, other = self._given[pairs].T
        return np.where((one > 0) & (other > 0), np.where(one == other, np.inf, -np.inf), odds).astype(np.float32)

    def features(self, pairs: IntArray) -> tuple[FloatArray, NDArray[np.bool_], IntArray]:
        """Also which pairs cannot be one, and each with its shorter name first. A change here needs new weights."""
        of_names, clashes, in_order = self._names.compare(int_array(pairs))
        ordered = int_array(np.where(in_order[:, None], pairs, pairs[:, ::-1]))
        short, full = ordered.T
        a, b, sizes = self._shares[short], self._shares[full], np.log(self._sizes[ordered])
        types = slice(profile.PERSON, profile.PLACE + 1)
        rest = 1 - np.maximum(a[:, types].sum(axis=1), b[:, types].sum(axis=1))
        genders = slice(profile.HE, profile.SHE + 1)
        likeness = [np.einsum("ij,ij->i", each[short], each[full]) for each in self._directions]
        columns = [
            a[:, types],
            b[:, types],
            np.minimum(a[:, types], b[:, types]).sum(axis=1) + rest,
            (a[:, genders] * b[:, genders]).sum(axis=1),
            (a[:, genders] * b[:, genders][:, ::-1]).sum(axis=1),
            np.minimum(np.minimum(a[:, profile.PROMINENCE], b[:, profile.PROMINENCE]), 5),
            np.minimum(sizes, 3),
            *likeness,
            (self._lengths[1][ordered] > 0).all(axis=1),
            self._lengths[2][ordered].min(axis=1) > 0,
            (self._documents[short] == self._documents[full]) & (self._documents[short] > 0),
            [_shared(self._profiles[one], self._profiles[other]) for one, other in ordered.tolist()],
        ]
        return np.column_stack([of_names, *columns]).astype(np.float32, copy=False), clashes, ordered


def _shared(short: Profile, full: Profile) -> float:
    """The share of the one's clusters that have a name which the other's have too, as "the FBI" beside its words."""
    if len(full.names) == 1 == len(short.names):
        return short.names.keys() == full.names.keys()
    common = short.names.keys() & full.names.keys()
    return max((min(short.names[name] / short.size, 3 * full.names[name] / full.size) for name in common), default=0)


def network(features: FloatArray, weights: Mapping[str, Any]) -> FloatArray:
    return np.maximum(features @ weights["hidden"] + weights["hidden_bias"], 0) @ weights["output"] + weights["bias"]


@cache
def _weights() -> Mapping[str, Any]:
    return read_record(WEIGHTS).arrays
