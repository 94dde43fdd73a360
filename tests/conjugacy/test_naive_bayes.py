"""Smoothing and the classifier."""

import numpy as np
import pytest
from pytest import approx
from scipy import sparse, special, stats
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils.estimator_checks import check_estimator

from lda_conj import conjugacy as cj


@pytest.fixture
def labelled(rng):
    classes = rng.choice(3, 60, p=[0.6, 0.3, 0.1])
    counts = rng.poisson(rng.gamma(0.5, 1, (3, 25))[classes])
    counts[5] = 0
    return counts, np.array(["sport", "arts", "뉴스"])[classes]


def test_smoothing():
    assert cj.laplace([3, 0, 1]) == approx([4 / 7, 1 / 7, 2 / 7])
    assert cj.lidstone(sparse.csr_array([[3, 0], [0, 0]]), 0.5) == approx(np.array([[7 / 8, 1 / 8], [0.5, 0.5]]))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.coo_matrix])
@pytest.mark.parametrize("options", [{}, {"alpha": np.linspace(0.1, 2, 25)}, {"class_prior": [0.2, 0.3, 0.5]}])
def test_matches_multinomial_nb(labelled, form, options, rng):
    X, y = form(labelled[0]), labelled[1]
    for weights in (None, rng.random(60)):
        ours, theirs = (kind(**options).fit(X, y, weights) for kind in (cj.NaiveBayes, MultinomialNB))
        assert ours.predict_joint_log_proba(X) == approx(theirs.predict_joint_log_proba(X))
        assert ours.predict_proba(X) == approx(theirs.predict_proba(X))
        assert np.array_equal(ours.predict(X), theirs.predict(X))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_full_predictive_matches_scipy(labelled, form):
    X, y = labelled
    model = cj.NaiveBayes(0.5, predictive=True).fit(form(X), y)
    logs = [
        np.log(np.mean(y == label))
        + stats.dirichlet_multinomial.logpmf(X, 0.5 + X[y == label].sum(axis=0), X.sum(axis=1))
        for label in model.classes_
    ]
    assert model.predict_proba(form(X)) == approx(special.softmax(logs, axis=0).T)
    assert model.predict_proba(form(X[5:6]))[0] == approx(model.class_count_ / 60)
    assert model.posterior_.mean() == approx(np.exp(model.feature_log_prob_))


@pytest.mark.parametrize("predictive", [False, True])
def test_follows_the_estimator_protocol(predictive):
    results = check_estimator(cj.NaiveBayes(predictive=predictive), on_skip=None, on_fail=None)
    assert [result["check_name"] for result in results if result["status"] == "failed"] == []
