"""C-log: the composite likelihood of Venkateshan (2011), equation 5.7.

Given the gold clusters of all other mentions, a mention joins one of them or stands alone. That is a softmax in which
a cluster scores the sum of its members' pair scores, and standing alone scores 0.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize

from fastcoref.models.classic.training.instances import DistinctRows, Instances

Vector = NDArray[np.float64]

_ROUNDS = 12
_ROUND_SETTINGS = {"maxiter": 15, "ftol": 1e-8}
_BLOCK = 20_000  # rows made dense at a time
_NEGLIGIBLE = 1e-2  # the root of an expected count, below which a row is left out of the whitening
_ID_BITS = 32  # an entry packs a mention above the id of a distinct sum


class CompositeLikelihood:
    """The sums of features over each cluster are taken once, here; they do not depend on the weights."""

    def __init__(self, documents: Iterable[Instances], n_columns: int) -> None:
        """``documents`` hold every pair of mentions."""
        distinct = DistinctRows(n_columns)
        choices, repeats, sizes = [], [], []
        self._gold_sum = np.zeros(n_columns)
        for document in documents:
            if len(document.labels) < 2:
                continue
            self._gold_sum += 2 * (document.coreferent @ document.features)  # a link counts at both its ends
            mentions, sums = _cluster_sums(document)
            # One entry for each mention and distinct sum: its singleton rivals mostly look alike.
            entries, counts = np.unique(mentions.astype(np.int64) << _ID_BITS | distinct.add(sums), return_counts=True)
            choices.append((entries % (1 << _ID_BITS)).astype(np.int32))
            repeats.append(counts.astype(np.float32))
            sizes.append(np.bincount(entries >> _ID_BITS))
        self._sums = sparse.vstack(distinct.blocks, format="csr", dtype=np.float64)
        self._choices, self._repeats = np.concatenate(choices), np.concatenate(repeats)
        self._sizes = np.concatenate(sizes)
        self._firsts = np.cumsum(self._sizes) - self._sizes

    def loss(self, weights: Vector) -> tuple[float, Vector]:
        """The negative log composite likelihood, and its gradient."""
        log_partition, expected = self._expectation(weights)
        return log_partition - float(weights @ self._gold_sum), expected @ self._sums - self._gold_sum

    def _expectation(self, weights: Vector) -> tuple[float, Vector]:
        """The sum of the log denominators, and how often each distinct sum is expected to be chosen."""
        scores = (self._sums @ weights)[self._choices]
        peaks = np.maximum(np.maximum.reduceat(scores, self._firsts), 0)
        odds = np.exp(scores - np.repeat(peaks, self._sizes)) * self._repeats
        totals = np.add.reduceat(odds, self._firsts) + np.exp(-peaks)
        odds /= np.repeat(totals, self._sizes)
        expected = np.bincount(self._choices, odds, self._sums.shape[0]).astype(np.float64, copy=False)
        return float((peaks + np.log(totals)).sum()), expected

    def fit(self, penalty: float) -> Vector:
        """The weights that minimise the loss plus ``penalty`` × half their squared norm, by L-BFGS.

        Sums over large clusters are huge and nearly collinear, so L-BFGS crawls in the plain coordinates. Each round
        runs it in coordinates that whiten the features as the current weights see them.
        """
        used = np.flatnonzero(self._sums.getnnz(axis=0))
        weights = np.zeros(self._sums.shape[1])

        def objective(step: Vector, origin: Vector, basis: Vector) -> tuple[float, Vector]:
            at = origin + basis @ step
            loss, gradient = self.loss(at)
            return loss + penalty * float(at @ at) / 2, (gradient + penalty * at) @ basis

        for _ in range(_ROUNDS):
            eigenvalues, eigenvectors = np.linalg.eigh(self._second_moment(weights, used))
            basis = np.zeros((len(weights), len(used)))
            basis[used] = eigenvectors / np.sqrt(np.maximum(eigenvalues, 0) + penalty)
            result = minimize(
                objective, np.zeros(len(used)), (weights, basis), "L-BFGS-B", jac=True, options=_ROUND_SETTINGS
            )
            weights = weights + basis @ result.x
            if result.success:
                break
        return weights

    def _second_moment(self, weights: Vector, used: NDArray[np.intp]) -> Vector:
        expected = np.sqrt(self._expectation(weights)[1])
        moment = np.zeros((len(used), len(used)))
        likely = np.flatnonzero(expected > _NEGLIGIBLE)
        for start in range(0, len(likely), _BLOCK):
            rows = likely[start : start + _BLOCK]
            block = self._sums[rows][:, used].toarray() * expected[rows, None]
            moment += block.T @ block
        return moment


def _cluster_sums(document: Instances) -> tuple[NDArray[np.integer], sparse.csr_matrix]:
    """For each mention and each cluster that has another member: the mention, and the sum of its pairs' features."""
    size = len(document.labels)
    mentions = np.append(document.mentions, document.candidates)
    others = np.append(document.candidates, document.mentions)
    options, rows = np.unique(mentions * size + document.labels[others], return_inverse=True)
    pairs = np.tile(np.arange(len(document.mentions)), 2)
    return options // size, sparse.csr_matrix((np.ones(len(rows), dtype=np.float32), (rows, pairs))) @ document.features
