"""The Dirichlet-Multinomial and the two priors on a normal's mean and spread."""

import itertools

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats

from lda_conj import conjugacy as cj

DATA = np.array([1.2, -0.7, 2.9, 0.3, 1.1])
ALPHA = np.array([2, 3.5, 1.5])


def test_normal_inverse_gamma_matches_quadrature():
    mean, log_variance = np.meshgrid(np.linspace(-25, 27, 700), np.linspace(-4, 8, 200))
    variance = np.exp(log_variance)
    joint = stats.invgamma.pdf(variance, 3, scale=2) * stats.norm.pdf(mean, 0.5, np.sqrt(variance / 2))
    joint *= stats.norm.pdf(DATA[:, None, None], mean, np.sqrt(variance)).prod(axis=0)
    masses = joint * variance * (52 / 699) * (12 / 199)
    evidence, prior = masses.sum(), cj.NormalInverseGamma(0.5, 2, 3, 2)
    post, masses = prior.update(DATA), masses / evidence
    assert prior.log_evidence(DATA) == approx(np.log(evidence))
    assert post.mean() == approx([(masses * x).sum() for x in (mean, variance)])
    assert post.var() == approx([(masses * (x - (masses * x).sum()) ** 2).sum() for x in (mean, variance)], 1e-5)
    assert post.pdf([mean[70, 350], variance[70, 350]]) == approx(joint[70, 350] / evidence)
    assert post.predictive().pdf(2) == approx((masses * stats.norm.pdf(2, mean, np.sqrt(variance))).sum())
    assert post.predictive(n=4).cdf(2) == approx((masses * stats.norm.cdf(2, mean, np.sqrt(variance / 4))).sum())
    weight = prior.prior_weight(DATA)
    assert post.loc == approx(weight * 0.5 + (1 - weight) * DATA.mean())
    assert repr(prior.update(mean=DATA.mean(), sd=DATA.std(ddof=1), n=5)) == repr(post)
    assert post.ess("moment") == approx([7, 11])


def test_normal_gamma_is_the_same_belief_on_the_precision():
    priors = cj.NormalGamma(0.5, 2, 3, 2), cj.NormalInverseGamma(0.5, 2, 3, 2)
    on_precision, on_variance = (prior.update(DATA) for prior in priors)
    assert priors[0].log_evidence(DATA) == approx(priors[1].log_evidence(DATA))
    assert on_precision.pdf([1, 0.5]) == approx(on_variance.pdf([1, 2]) * 2**2)
    assert on_precision.ppf(0.1)[1] == approx(1 / on_variance.ppf(0.9)[1])
    assert on_precision.predictive().interval(0.9) == approx(on_variance.predictive().interval(0.9))


PRIORS = [
    [cj.NormalInverseGamma(0.5, 2, 5, 4), cj.NormalInverseGamma(1, 3, 6, 3)],
    [cj.NormalGamma(0.5, 2, 5, 4), cj.NormalGamma(1, 3, 6, 3)],
    [cj.DirichletMultinomial(ALPHA), cj.DirichletMultinomial([6, 3, 4])],
]
PRIORS = [prior for parts in PRIORS for prior in (parts[0], cj.Mixture(parts))]


@pytest.mark.parametrize("prior", PRIORS, ids=repr)
def test_summaries_match_draws(prior):
    draws = prior.rvs(40_000, random_state=0)
    assert prior.mean() == approx(draws.mean(axis=0), abs=0.015)
    assert prior.std() == approx(draws.std(axis=0), rel=0.05)
    (low, high), (start, end) = prior.hdi(0.8), prior.interval(0.8)
    assert ((low < draws) & (draws < high)).mean(axis=0) == approx(0.8, abs=0.01)
    assert (draws < start).mean(axis=0) == approx(0.1, abs=0.01)
    assert np.all(high - low <= end - start + 1e-9)


@pytest.mark.parametrize("prior", PRIORS, ids=repr)
def test_joint_mode(prior):
    whole = (lambda x: [*x, 1 - x.sum()]) if len(prior.mean()) == 3 else list
    options = {"xatol": 1e-8, "fatol": 1e-13}
    best = optimize.minimize(lambda x: -prior.logpdf(whole(x)), prior.mean()[:2], method="Nelder-Mead", options=options)
    assert prior.mode() == approx(whole(best.x), abs=1e-6)


@pytest.mark.parametrize("prior", PRIORS, ids=repr)
def test_vector_pieces_and_chain_rule(prior, rng):
    for cut in (0, 1, 7, 12):
        data = rng.integers(0, 3, 12)
        first, whole = prior.update(data[:cut]), prior.update(data)
        assert first.update(data[cut:]).logpdf(whole.mean()) == approx(whole.logpdf(whole.mean()))
        assert prior.log_evidence(data[:cut]) + first.log_evidence(data[cut:]) == approx(prior.log_evidence(data))


@pytest.mark.parametrize("prior", PRIORS, ids=repr)
def test_vector_priors_broadcast(prior, rng):
    data = rng.integers(0, 3, (2, 9))
    for call in ("mean", "mode", "median"):
        assert getattr(prior.update(data), call)() == approx(np.array([getattr(prior.update(x), call)() for x in data]))
    assert prior.log_evidence(data) == approx([prior.log_evidence(x) for x in data])
    assert prior.update(data).rvs(5).shape == (5, 2, len(prior.mean()))


def test_dirichlet_matches_scipy():
    prior = cj.DirichletMultinomial(ALPHA)
    table = np.array([counts for counts in itertools.product(range(5), repeat=3) if sum(counts) == 4])
    predictive, expected = prior.predictive(trials=4), stats.dirichlet_multinomial(ALPHA, 4)
    assert prior.update(counts=[4, 0, 1]) == prior.update([0, 2, 0, 0, 0]) == cj.DirichletMultinomial([6, 3.5, 2.5])
    assert prior.logpdf([0.2, 0.5, 0.3]) == approx(stats.dirichlet.logpdf([0.2, 0.5, 0.3], ALPHA))
    assert prior.log_evidence([1, 1, 0]) == approx(np.log(3.5 / 7 * 4.5 / 8 * 2 / 9))
    assert prior.log_likelihood([0.2, 0.5, 0.3], [1, 1, 0]) == approx(np.log(0.5 * 0.5 * 0.2))
    assert predictive.pmf(table) == approx(expected.pmf(table))
    assert predictive.pmf([1, 1, 1]) == 0
    assert predictive.var() == approx(expected.var())
    assert predictive.rvs(20_000, 0).var(axis=0) == approx(expected.var(), rel=0.05)
    assert prior.ess() == approx(7) == prior.ess("moment")
    assert prior.prior_weight(counts=[1, 1, 1]) == approx(0.7)


def test_two_categories_are_a_beta():
    dirichlet, beta = cj.DirichletMultinomial([2, 5]), cj.BetaBinomial(2, 5)
    assert dirichlet.update(counts=[3, 7]).marginal(0) == beta.update(successes=3, trials=10)
    assert dirichlet.log_evidence(counts=[3, 7]) == approx(beta.log_evidence(successes=3, trials=10))


def test_tiny_concentrations_give_corners_not_nan():
    draws = cj.DirichletMultinomial([1e-5, 3e-5]).rvs(4000, 0)
    assert draws.sum(axis=1) == approx(1)
    assert np.mean(draws[:, 1] > 0.999) == approx(0.75, abs=0.03)


def test_a_point_spike_on_a_vector():
    fair = np.ones(3) / 3
    prior = cj.spike_and_slab(fair, cj.DirichletMultinomial(ALPHA))
    spike, slab = stats.multinomial.pmf([4, 5, 3], 12, fair), stats.dirichlet_multinomial.pmf([4, 5, 3], ALPHA, 12)
    post = prior.update(counts=[4, 5, 3])
    assert post.weights[0] == approx(spike / (spike + slab))
    assert post.mode() == approx(fair)
    assert prior.predictive(trials=12).pmf([4, 5, 3]) == approx((spike + slab) / 2)
    assert prior.predictive(trials=12).rvs(5000, 0).mean(axis=0) == approx(12 * prior.mean(), abs=0.1)
