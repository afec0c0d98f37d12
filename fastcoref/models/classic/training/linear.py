"""Fitting a design's weights."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from fastcoref._ext.classic.arcs import Candidate, Sample
from fastcoref.core.clustering import FloatArray
from fastcoref.core.errors import InputError
from fastcoref.models.classic.design import Design
from fastcoref.models.classic.features import BIN_DISTANCES, FEATURE_SETS, FeatureSet, Subject
from fastcoref.models.classic.training.composite import CompositeLikelihood
from fastcoref.models.classic.training.instances import (
    Example,
    Labeller,
    Problem,
    anaphors,
    differences,
    gather,
    instances,
    links,
)

# About SVM-light's default, which Rahman and Ng (2009) use: one over an instance's squared length.
_SVM_COST = 0.03
_FIRST_WORKING_SET = 100_000
_NEAR_THE_MARGIN = 1.2  # taking these in too saves rounds
_COMPOSITE_PENALTY = 1.0  # as scikit-learn's default for logistic regression


def fit_links(design: Design, examples: Sequence[Example]) -> FloatArray:
    """The weights that score an arc."""
    if design.learner == "composite":
        return _fit_composite(FEATURE_SETS[design.features], examples)
    candidate = Candidate.CLUSTERS if design.candidates == "clusters" else Candidate.MENTIONS
    if design.learner != "ranking-svm":
        return _fit(design, examples, candidate, Sample.ANAPHORS, links)
    joint = design.anaphoricity == "joint"
    sample = Sample.JOINT if joint else Sample.ANAPHORS
    distances = FEATURE_SETS[design.features].columns_where(lambda feature: feature.is_distance)
    return _fit(design, examples, candidate, sample, partial(differences, joint=joint, distances=distances))


def fit_anaphoricity(design: Design, examples: Sequence[Example]) -> FloatArray:
    """The weights that say whether a mention has an antecedent. They see all earlier mentions as one cluster."""
    return _fit(design, examples, Candidate.HISTORY, Sample.COMPLETE, anaphors)


def _fit_composite(features: FeatureSet, examples: Sequence[Example]) -> FloatArray:
    """A distance enters as a count with one weight, as in Venkateshan (2011). With a weight for each bin, C-log
    gives near pairs more than string matches, and no link threshold separates them again."""
    bins = np.flatnonzero(features.columns_where(lambda feature: feature.is_distance)).reshape(-1, len(BIN_DISTANCES))
    as_counts = sparse.eye(len(features.columns), dtype=np.float32, format="lil")
    for columns in bins:
        as_counts[columns, columns] = 0
        as_counts[columns, columns[0]] = BIN_DISTANCES
    as_counts = as_counts.tocsr()
    pairs = instances(examples, features, Candidate.MENTIONS, Sample.COMPLETE)
    counted = (replace(document, features=document.features @ as_counts) for document in pairs)
    weights = CompositeLikelihood(counted, len(features.columns)).fit(_COMPOSITE_PENALTY)
    return (as_counts @ weights).astype(np.float32)


def _fit(
    design: Design, examples: Sequence[Example], candidate: Candidate, sample: Sample, labeller: Labeller
) -> FloatArray:
    features = FEATURE_SETS[design.features]
    problem = gather(instances(examples, features, candidate, sample), labeller, len(features.columns))
    if problem.positive.all() or not problem.positive.any():
        raise InputError(
            "too little to learn from: the training documents need both mentions that corefer and, between them, "
            "mentions that do not; give more documents"
        )
    used = np.ones(len(features.columns), dtype=bool)
    if candidate != Candidate.MENTIONS:  # Rahman and Ng (2009) see only how a cluster relates to the mention
        used = ~features.columns_where(lambda feature: feature.subject == Subject.candidate)
    if design.gives_probabilities:
        everything = np.ones(len(problem.counts), dtype=bool)
        return _solve(LogisticRegression(solver="newton-cholesky"), problem, everything, used)
    return fit_svm(problem, used)


def fit_svm(problem: Problem, used: NDArray[np.bool_]) -> FloatArray:
    """Only instances inside the margin shape an SVM, and of a joint ranker's millions few are. So it is fitted on a
    working set that grows until none is missing: the same optimum, in a fraction of the memory."""
    working = np.zeros(len(problem.counts), dtype=bool)
    for members in np.flatnonzero(problem.positive), np.flatnonzero(~problem.positive):
        working[members[:: 1 + len(working) // _FIRST_WORKING_SET]] = True
    while True:
        weights = _solve(LinearSVC(C=_SVM_COST, dual=False), problem, working, used)
        margins = problem.margins(weights)
        if working[margins < 1].all():
            return weights
        working |= margins < _NEAR_THE_MARGIN


def _solve(
    learner: LogisticRegression | LinearSVC, problem: Problem, rows: NDArray[np.bool_], used: NDArray[np.bool_]
) -> FloatArray:
    learner.set_params(fit_intercept=False)  # each feature has a weight for every value, so it would add nothing
    learner.fit(problem.rows(rows)[:, used], problem.positive[rows], sample_weight=problem.counts[rows])
    weights = np.zeros(len(used), dtype=np.float32)
    weights[used] = learner.coef_[0]
    return weights
