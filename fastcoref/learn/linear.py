"""Fitting a design's weights."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from fastcoref._ext.arcs import Candidate, Sample
from fastcoref.clustering import FloatArray
from fastcoref.errors import InputError
from fastcoref.features.sets import FEATURE_SETS, Subject
from fastcoref.learn.composite import CompositeLikelihood
from fastcoref.learn.instances import Example, Labeller, anaphors, differences, gather, instances, links
from fastcoref.models.linear.design import Design

_SVM_COST = 0.03  # about SVM-light's default, which the talk uses: one over an instance's squared length
_COMPOSITE_PENALTY = 1.0  # as scikit-learn's default for logistic regression


def fit_links(design: Design, examples: Sequence[Example]) -> FloatArray:
    """The weights that score an arc."""
    if design.learner == "composite":
        features = FEATURE_SETS[design.features]
        pairs = instances(examples, features, Candidate.MENTIONS, Sample.COMPLETE)
        return CompositeLikelihood(pairs, len(features.columns)).fit(_COMPOSITE_PENALTY).astype(np.float32)
    candidate = Candidate.CLUSTERS if design.candidates == "clusters" else Candidate.MENTIONS
    if design.learner != "ranking-svm":
        return _fit(design, examples, candidate, Sample.ANAPHORS, links)
    joint = design.anaphoricity == "joint"
    sample = Sample.JOINT if joint else Sample.ANAPHORS
    return _fit(design, examples, candidate, sample, partial(differences, joint=joint))


def fit_anaphoricity(design: Design, examples: Sequence[Example]) -> FloatArray:
    """The weights that say whether a mention has an antecedent. They see all earlier mentions as one cluster."""
    return _fit(design, examples, Candidate.HISTORY, Sample.COMPLETE, anaphors)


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
    used = problem.features.getnnz(axis=0) > 0
    if candidate != Candidate.MENTIONS:  # the talk describes a cluster only by how it relates to the mention
        used &= ~features.columns_about(Subject.candidate)
    # Each feature has a weight for every value, so an intercept would add nothing.
    if design.gives_probabilities:
        learner = LogisticRegression(fit_intercept=False, solver="liblinear", tol=1e-6)
    else:
        learner = LinearSVC(C=_SVM_COST, fit_intercept=False, dual=False)
    learner.fit(problem.features[:, used], problem.positive, sample_weight=problem.counts)
    weights = np.zeros(len(used), dtype=np.float32)
    weights[used] = learner.coef_[0]
    return weights
