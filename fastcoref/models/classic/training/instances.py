"""Training instances, from the same compiled loop that decodes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csr_matrix

from fastcoref._ext.classic.arcs import Candidate, Sample
from fastcoref.core.clustering import Clustering, IntArray, number_by_appearance
from fastcoref.core.document import Document
from fastcoref.models.classic.features import WHOLE_DOCUMENT, FeatureSet
from fastcoref.models.classic.mentions.encode import MentionTable


@dataclass(frozen=True)
class Example:
    """An annotated document, with its gold mentions encoded."""

    document: Document
    gold: Clustering
    table: MentionTable


@dataclass(frozen=True)
class Instances:
    """The arcs of one document, by mention and nearest first."""

    features: csr_matrix
    mentions: IntArray
    candidates: IntArray  # for a group, its latest member
    labels: IntArray  # the gold entity of each mention

    @property
    def coreferent(self) -> NDArray[np.bool_]:
        return self.labels[self.mentions] == self.labels[self.candidates]


def instances(
    examples: Sequence[Example], features: FeatureSet, candidate: Candidate, sample: Sample
) -> Iterator[Instances]:
    """A long document is cut into pieces, so that memory does not grow with the square of its length."""
    for example in examples:
        for start in range(0, len(example.table.rows), WHOLE_DOCUMENT):
            piece = slice(start, start + WHOLE_DOCUMENT)
            labels = number_by_appearance(example.gold.labels[piece])
            arcs, columns, ends = features.arcs(example.table, piece).instances(labels, candidate, sample)
            ones = np.ones(len(columns), dtype=np.int8)
            matrix = csr_matrix((ones, columns, ends), shape=(len(arcs), len(features.columns)))
            yield Instances(matrix, arcs[:, 0], arcs[:, 1], labels)


class DistinctRows:
    """Stores each row once, however often it is added. Categorical features repeat so much that this makes the
    learners many times smaller and quicker, with the same optimum."""

    def __init__(self, n_columns: int) -> None:
        # A row's hash is its product with these, modulo 2**64, so the order of its columns does not matter.
        self._salt = np.random.default_rng(0).integers(1, 2**63, n_columns, dtype=np.int64)
        self._ids: dict[int, int] = {}
        self.blocks: list[csr_matrix] = []  # stacking them would need twice their memory

    def add(self, rows: csr_matrix, tags: NDArray[np.integer] | int = 0) -> NDArray[np.int32]:
        """Each row's index, counted through ``blocks``. Equal rows with different tags stay apart."""
        hashes, firsts, inverse = np.unique(
            rows.astype(np.int64) @ self._salt + tags, return_index=True, return_inverse=True
        )
        known = len(self._ids)
        ids = np.array([self._ids.setdefault(key, len(self._ids)) for key in hashes.tolist()], dtype=np.int32)
        self.blocks.append(rows[firsts[ids >= known]])
        return ids[inverse]


@dataclass(frozen=True)
class Problem:
    """A binary classification: distinct instances, and how often each occurs."""

    blocks: list[csr_matrix]
    positive: NDArray[np.bool_]
    counts: NDArray[np.float64]

    def rows(self, chosen: NDArray[np.bool_]) -> csr_matrix:
        parts = np.split(chosen, list(accumulate(block.shape[0] for block in self.blocks[:-1])))
        return sparse.vstack([block[part] for block, part in zip(self.blocks, parts, strict=True)], format="csr")

    def margins(self, weights: NDArray[np.floating]) -> NDArray[np.floating]:
        return np.concatenate([block @ weights for block in self.blocks]) * np.where(self.positive, 1, -1)


Labeller = Callable[[Instances], tuple[csr_matrix, NDArray[np.bool_]]]


def gather(documents: Iterable[Instances], labeller: Labeller, n_columns: int) -> Problem:
    distinct = DistinctRows(n_columns)
    ids, positive_ids = [], []
    for features, positive in map(labeller, documents):
        ids.append(distinct.add(features, positive.astype(np.int64)))
        positive_ids.append(ids[-1][positive])
    counts = np.bincount(np.concatenate(ids)).astype(np.float64)
    return Problem(distinct.blocks, np.bincount(np.concatenate(positive_ids), minlength=len(counts)) > 0, counts)


def links(document: Instances) -> tuple[csr_matrix, NDArray[np.bool_]]:
    """For a classifier of arcs."""
    return document.features, document.coreferent


def anaphors(document: Instances) -> tuple[csr_matrix, NDArray[np.bool_]]:
    """For the anaphoricity classifier, which sees one instance a mention."""
    _, firsts = np.unique(document.labels, return_index=True)
    return document.features, ~np.isin(document.mentions, firsts)


def differences(document: Instances, joint: bool, distances: NDArray[np.bool_]) -> tuple[csr_matrix, NDArray[np.bool_]]:
    """For a ranker: an anaphor's true candidate minus each false one, which must come out positive.

    In Soon's sample the true candidate is always the farthest, so a ranker would learn to prefer distance. The columns
    in ``distances`` are therefore left out of these differences.

    A joint ranker also has the null candidate. Its only features are the mention's own (4 to 10 of Rahman and Ng,
    2009), and every other candidate has those too, so their weights carry the difference and the null candidate is a
    row of zeros. Against it, a true candidate must be positive, and every candidate of a mention that starts an entity
    negative.
    """
    features, true = document.features, document.coreferent
    true_row = np.full(len(document.labels), -1)
    true_row[document.mentions[true]] = np.flatnonzero(true)
    negatives = np.flatnonzero(~true & (true_row[document.mentions] >= 0))
    # A linear SVM without intercept is indifferent to the sign of an instance, but its solver wants both classes.
    ahead = document.mentions[negatives] % 2 == 0
    winners = true_row[document.mentions[negatives]]
    margins = features[np.where(ahead, winners, negatives)] - features[np.where(ahead, negatives, winners)]
    margins.data[distances[margins.indices]] = 0
    margins.eliminate_zeros()
    if not joint:
        return margins, ahead
    against_null = np.flatnonzero(true | (true_row[document.mentions] < 0))
    return sparse.vstack([margins, features[against_null]], format="csr"), np.append(ahead, true[against_null])
