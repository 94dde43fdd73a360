"""The array functions behind the studies, against slow twins and known answers."""

from itertools import permutations

import numpy as np
import pytest
from scipy import signal, sparse, stats

from lda_conj.analysis.agreement import compare_runs, match_topics, recurring_words, row_shares
from lda_conj.analysis.convergence import effective_sample_size, r_hat
from lda_conj.analysis.sparsity import length_bands, row_sparsity


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array, sparse.coo_matrix])
def test_sparsity_equals_the_definitions(kind):
    counts = np.random.default_rng(0).poisson(0.6, (60, 5)) * [1, 2, 3, 4, 50]
    counts[[0, 30, 59]] = 0
    for row, measured in zip(counts, np.transpose(row_sparsity(kind(counts))), strict=True):
        if not row.any():
            assert np.isnan(measured).all()
            continue
        hoyer = (5**0.5 - row.sum() / np.linalg.norm(row)) / (5**0.5 - 1)
        expected = [np.count_nonzero(row), np.exp(stats.entropy(row)), row.max() / row.sum(), hoyer]
        assert measured == pytest.approx(expected)


def test_sparsity_at_its_extremes():
    measured = np.transpose(row_sparsity([[0, 9, 0, 0], [3, 3, 3, 3]]))
    np.testing.assert_allclose(measured, [[1, 1, 1, 1], [4, 4, 0.25, 0]], atol=1e-12)
    assert row_sparsity([[7]]).hoyer == [1]
    assert np.isnan(row_sparsity([[0, 0]])).all()


def test_length_bands_keep_equal_lengths_together_and_skip_empty_documents():
    assert [list(band) for band in length_bands(np.arange(9))] == [[1, 2], [3, 4], [5, 6], [7, 8]]
    assert [list(band) for band in length_bands(np.array([5, 5, 0, 5, 5, 9]))] == [[0, 1, 3, 4], [5]]


@pytest.mark.parametrize("seed", range(5))
def test_the_match_is_the_best_of_all_permutations(seed):
    a, b = np.random.default_rng(seed).dirichlet(np.full(12, 0.3), (2, 5))
    best = min(permutations(range(5)), key=lambda order: ((a**0.5 - b[list(order)] ** 0.5) ** 2).sum())
    assert tuple(match_topics(a, b)) == best


def test_agreement_follows_a_topic_through_renumbering():
    first = row_shares(np.array([[6, 4, 0, 0, 0, 0], [0, 0, 7, 3, 0, 0], [0, 0, 0, 0, 9, 1]]))
    second = row_shares(np.array([[0, 0, 7, 3, 0, 0], [3, 0, 0, 0, 7, 0], [5, 5, 0, 0, 0, 0]]))
    match, overlap = compare_runs([first, second])
    assert match[0, 1].tolist() == [2, 0, 1] and match[1, 0].tolist() == [1, 2, 0]
    assert overlap[0, 1] == pytest.approx([0.9, 1, 0.7]) and overlap[1, 0] == pytest.approx([1, 0.7, 0.9])
    found = recurring_words(np.array([[[0, 1], [2, 3], [4, 5]], [[2, 3], [4, 0], [0, 1]]]), match)
    assert found[0, 1].tolist() == [[True, True], [True, True], [True, False]]
    assert found[1, 0].tolist() == [[True, True], [True, False], [True, True]]


def test_empty_topics_do_not_count_as_agreeing():
    shares = row_shares(np.array([[3, 1], [0, 0]]))
    match, overlap = compare_runs([shares, shares])
    assert overlap[0, 1].tolist() == [1, 0]
    assert recurring_words(np.array([[[0, 1], [-1, -1]]] * 2), match)[0, 1].sum(axis=1).tolist() == [2, 0]


@pytest.mark.parametrize("correlation", [0, 0.5, 0.9])
def test_effective_sample_size_of_an_autoregression(correlation):
    draws = signal.lfilter([1], [1, -correlation], np.random.default_rng(1).normal(size=(4, 20_000)))
    expected = draws.size * (1 - correlation) / (1 + correlation)
    assert effective_sample_size(draws) == pytest.approx(expected, rel=0.1)
    assert r_hat(draws) == pytest.approx(1, abs=0.005)


def test_r_hat_notices_a_shift_a_wider_chain_and_a_common_drift():
    noise = np.random.default_rng(2).normal(size=(4, 500))
    assert r_hat(noise) < 1.01
    assert r_hat(noise + np.c_[[0, 0, 0, 2]]) > 1.2
    assert r_hat(noise * np.c_[[1, 1, 1, 5]]) > 1.2
    assert r_hat(noise + np.linspace(0, 4, 500)) > 1.2
    assert effective_sample_size(noise + np.c_[[0, 5, 10, 15]]) < 10


@pytest.mark.filterwarnings("error")
def test_traces_that_say_nothing_give_nan():
    for draws in (np.ones((3, 50)), np.arange(6.0).reshape(2, 3), np.empty((2, 0))):
        assert np.isnan(r_hat(draws)) and np.isnan(effective_sample_size(draws))
