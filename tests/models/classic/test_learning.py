"""The learners, against enumeration, finite differences and scikit-learn on the instances as they come."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression

from fastcoref._ext.classic.arcs import Candidate, Sample
from fastcoref.models.base import Options
from fastcoref.models.classic.features import FEATURE_SETS
from fastcoref.models.classic.systems import PUBLISHED
from fastcoref.models.classic.training.composite import CompositeLikelihood
from fastcoref.models.classic.training.instances import Instances, differences, instances
from fastcoref.models.classic.training.linear import fit_links
from fastcoref.models.classic.training.published import examples, fit
from fastcoref.models.classic.training.tuning import GAMMAS, tune
from fastcoref.scoring.metrics import score_clusterings
from tests.models.classic.support import random_document, story

SOON = FEATURE_SETS["soon"]


def all_pairs(labels, seed, columns=4):
    pairs = np.array([(k, j) for k in range(len(labels)) for j in range(k)], dtype=np.int32).reshape(-1, 2)
    features = np.random.default_rng(seed).integers(0, 2, (len(pairs), columns)).astype(np.float32)
    return Instances(sparse.csr_matrix(features), pairs[:, 0], pairs[:, 1], np.array(labels, dtype=np.int32))


def enumerated_loss(document, weights):
    """Equation 5.7 as printed: all settings of one mention's edges, kept if the whole graph is transitive."""
    size, loss = len(document.labels), 0.0
    scores = np.zeros((size, size))
    scores[document.mentions, document.candidates] = document.features @ weights
    scores += scores.T
    gold = document.labels[:, None] == document.labels
    for i in range(size):
        consistent = []
        for edges in itertools.product((False, True), repeat=size - 1):
            y = gold.copy()
            y[i] = y[:, i] = np.insert(edges, i, True)
            if all(y[a, c] for a, b, c in itertools.permutations(range(size), 3) if y[a, b] and y[b, c]):
                consistent.append(scores[i] @ y[i])
        loss += logsumexp(consistent) - scores[i] @ gold[i]
    return loss


TINY = [[0], [0, 0], [0, 1], [0, 1, 0, 2], [0, 0, 0, 1, 1], [0, 1, 2, 3], [0, 1, 1, 0, 2, 1]]


@pytest.mark.parametrize("scale", [0.0, 1.0, 300.0])
def test_c_log_equals_enumeration(scale):
    documents = [all_pairs(labels, seed) for seed, labels in enumerate(TINY)]
    weights = scale * np.random.default_rng(0).normal(size=4)
    expected = sum(enumerated_loss(document, weights) for document in documents)
    assert CompositeLikelihood(documents, 4).loss(weights)[0] == pytest.approx(expected)


def test_c_log_gradient_equals_finite_differences():
    size = len(SOON.columns)
    pairs = instances(examples(map(random_document, range(3))), SOON, Candidate.MENTIONS, Sample.COMPLETE)
    likelihood, weights = CompositeLikelihood(pairs, size), np.random.default_rng(1).normal(size=size) / 5
    steps = np.eye(size) * 1e-5
    numeric = [(likelihood.loss(weights + step)[0] - likelihood.loss(weights - step)[0]) / 2e-5 for step in steps]
    np.testing.assert_allclose(likelihood.loss(weights)[1], numeric, atol=1e-4)


def test_c_log_reaches_the_optimum():
    pairs = instances(examples(map(story, range(10))), SOON, Candidate.MENTIONS, Sample.COMPLETE)
    likelihood = CompositeLikelihood(pairs, len(SOON.columns))
    weights = likelihood.fit(1.0)
    assert np.abs(likelihood.loss(weights)[1] + weights).max() < 0.02 < np.abs(weights).max()


def test_counting_distinct_instances_changes_no_weight():
    corpus = examples(map(story, range(8)))
    documents = list(instances(corpus, SOON, Candidate.MENTIONS, Sample.ANAPHORS))
    features, labels = sparse.vstack([d.features for d in documents]), np.concatenate([d.coreferent for d in documents])
    plain = LogisticRegression(fit_intercept=False, tol=1e-9, max_iter=2000).fit(features.astype(float), labels)
    np.testing.assert_allclose(fit_links(PUBLISHED["best-first"], corpus), plain.coef_[0], atol=5e-3)


def test_an_svm_on_a_working_set_equals_one_on_all_instances(monkeypatch):
    corpus = examples(map(story, range(8)))
    whole = fit_links(PUBLISHED["mention-ranking"], corpus)
    monkeypatch.setattr("fastcoref.models.classic.training.linear._FIRST_WORKING_SET", 20)
    np.testing.assert_allclose(fit_links(PUBLISHED["mention-ranking"], corpus), whole, atol=2e-3)
    assert np.abs(whole).max() > 0.1


@pytest.mark.parametrize("joint", [False, True])
def test_a_ranker_learns_from_differences(joint):
    # m0 and m2 corefer. Column 3 is a distance, which the sample would teach the wrong way round.
    rows = {(1, 0): [1, 0, 0, 1], (2, 1): [0, 1, 0, 1], (2, 0): [0, 0, 1, 0]}
    mentions, candidates = np.array(list(rows)).T
    document = Instances(sparse.csr_matrix(list(rows.values())), mentions, candidates, np.array([0, 1, 0]))
    features, positive = differences(document, joint, np.array([False, False, False, True]))
    must_be_positive = sorted((features.toarray() * np.where(positive, 1, -1)[:, None]).tolist())
    against_null = [[-1, 0, 0, -1], [0, 0, 1, 0]] if joint else []
    assert must_be_positive == sorted([[0, -1, 1, 0], *against_null])


def f1(model, corpus, metric):
    return score_clusterings((e.document, e.gold, model.decode(e.table, Options())) for e in corpus).f1(metric)


@pytest.mark.parametrize("metric", ["conll", "muc", "blanc"])
def test_tuning_finds_the_best_setting_for_the_metric(metric):
    train, dev = examples(map(story, range(10))), examples(map(story, range(10, 16)))
    model = fit("best-first", PUBLISHED["best-first"], train)
    tried = [f1(replace(model, thresholds={"best-first": t}), dev, metric) for t in np.arange(-5, 5, 0.25)]
    assert f1(tune(model, dev, metric, "best-first"), dev, metric) == max(tried) > min(tried)
    model = replace(model, design=PUBLISHED["affinity"])
    tried = [f1(replace(model, gamma=gamma), dev, metric) for gamma in GAMMAS]
    assert f1(tune(model, dev, metric, "affinity"), dev, metric) == max(tried) > min(tried)
