"""The Dirichlet-Multinomial on count tables, and learning its prior, as the sampler uses them."""

import itertools
import math

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats

from lda_conj.conjugacy import learning, tables
from lda_conj.conjugacy.tables import Tally

ALPHA = np.array([0.1, 0.4, 1.5, 0.7])


def urn(sequence, alpha):
    """The probability of a sequence of categories, one draw at a time."""
    weights, chance = np.array(alpha, float), 1.0
    for category in sequence:
        chance *= weights[category] / weights.sum()
        weights[category] += 1
    return chance


def draw_table(rng, n_rows, alpha=ALPHA):
    return rng.multinomial(rng.integers(0, 40, n_rows), rng.dirichlet(alpha, n_rows))


def tallies(table, symmetric=False):
    rows, columns = np.nonzero(table)
    return Tally.of(table[rows, columns], None if symmetric else columns), Tally.of(table.sum(axis=1))


def scipy_evidence(table, alpha):
    return stats.dirichlet_multinomial.logpmf(table, alpha, table.sum(axis=1)).sum()


def test_evidence_and_mean_follow_the_urn(rng):
    table = draw_table(rng, 12)
    table[0] = 0
    sequences = [np.repeat(range(4), row) for row in table]
    expected = np.log([urn(sequence, ALPHA) for sequence in sequences])
    assert tables.log_evidence(table, ALPHA) == approx(expected)
    assert tables.tallied_log_evidence(*tallies(table), ALPHA, ALPHA.sum()) == approx(expected.sum())
    symmetric = sum(np.log(urn(sequence, [0.3] * 4)) for sequence in sequences)
    assert tables.log_evidence(table, 0.3).sum() == approx(symmetric)
    assert tables.tallied_log_evidence(*tallies(table, True), 0.3, 1.2) == approx(symmetric)
    following = [urn([*sequences[1], category], ALPHA) / urn(sequences[1], ALPHA) for category in range(4)]
    assert tables.posterior_mean(table, ALPHA)[1] == approx(following)


@pytest.mark.parametrize("start", [1e-8, 0.3, 50, 1e5, 1e9, 1e15])
def test_log_rising_is_a_sum_of_logarithms(start):
    steps = [0, 1, 2, 30, 500]
    expected = [math.fsum(math.log(start + i) for i in range(n)) for n in steps]
    assert tables.log_rising(start, steps) == approx(expected, rel=1e-9)


def test_credible_intervals_hold_their_share_of_draws(rng):
    counts = np.array([5, 0, 2, 9])
    draws = rng.dirichlet(counts + ALPHA, 40_000)
    low, high = tables.credible_interval(counts, 16, ALPHA, ALPHA.sum(), level=0.8)
    assert np.mean([draws < low, draws > high], axis=1) == approx(0.1, abs=0.007)
    assert tables.credible_interval(3, 3, 0.5, 0.5) == (1, 1)
    with pytest.raises(ValueError, match="level"):
        tables.credible_interval(counts, 16, ALPHA, ALPHA.sum(), level=95)


@pytest.mark.parametrize("alpha", [ALPHA, [0.2, 0.2, 3], [0.5]])
def test_expected_active_matches_enumeration(alpha):
    lengths = [3, 0, 1, 5, 3]
    expected = [
        sum(urn(sequence, alpha) * len(set(sequence)) for sequence in itertools.product(range(len(alpha)), repeat=n))
        for n in lengths
    ]
    assert tables.expected_active(alpha, lengths) == approx(expected)


@pytest.mark.parametrize("scale", [1, 10**7])  # Small cells are counted, and large ones sorted.
def test_tallies_count_cells_however_the_rows_are_split(scale, rng):
    table = draw_table(rng, 200) * scale
    whole = Tally.merge([tallies(table)[0]])
    cells, times = np.unique(
        [(size, k) for row in table for k, size in enumerate(row) if size], axis=0, return_counts=True
    )
    assert np.array_equal(whole, [cells[:, 1], cells[:, 0], times])
    assert np.array_equal(Tally.merge(tallies(part)[0] for part in np.split(table, [0, 7, 90])), whole)
    assert not Tally.merge([whole, -whole]).times.any()


def test_symmetric_learning_finds_the_mode_of_the_log_value(rng):
    table = draw_table(rng, 30, [0.3] * 4)
    best = optimize.minimize_scalar(lambda u: np.exp(u) - u - scipy_evidence(table, np.full(4, np.exp(u))), (-2, 0))
    for start in (1e-3, 50):
        assert learning.learn_symmetric(*tallies(table, True), start, 4, steps=500) == approx(np.exp(best.x), 1e-5)


@pytest.mark.parametrize("pull", [0, 5])
def test_asymmetric_learning_finds_the_posterior_mode(pull, rng):
    def cost(logs):
        alpha = np.exp(logs)
        hyperprior = np.log(alpha.sum()) - alpha.sum() / 4 + pull * np.log(alpha / alpha.sum()).sum()
        return -scipy_evidence(table, alpha) - hyperprior

    table = draw_table(rng, 60)
    best = np.exp(optimize.minimize(cost, np.zeros(4)).x)
    assert learning.learn_asymmetric(*tallies(table), np.ones(4), pull, steps=500) == approx(best, 1e-4)


def test_learning_recovers_a_planted_prior_and_survives_an_unused_category(rng):
    table = np.pad(draw_table(rng, 20_000), [(0, 0), (0, 1)])
    learned = learning.learn_asymmetric(*tallies(table), np.ones(5), pull=1, steps=200)
    assert learned[:4] == approx(ALPHA, rel=0.05)
    assert learning.SMALLEST_PRIOR <= learned[4] < 1e-3
