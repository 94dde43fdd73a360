"""Comparing two priors: which explains the data better, and which parameter is greater."""

from typing import Any

import numpy as np
from scipy import special

from lda_conj.conjugacy import checks
from lda_conj.conjugacy.checks import Values
from lda_conj.conjugacy.mixtures import Spike, pieces
from lda_conj.conjugacy.normal import NormalMean
from lda_conj.conjugacy.numerics import leading
from lda_conj.conjugacy.prior import Prior
from lda_conj.conjugacy.proportions import BetaBinomial, DirichletMultinomial
from lda_conj.conjugacy.rates import GammaPrior

# The tanh-sinh rule on (0, 1), which is not troubled by infinite slopes at the ends.
_STEPS = np.linspace(-3, 3, 73)
_NODES = special.expit(np.pi * np.sinh(_STEPS))
_WEIGHTS = special.softmax(np.log(np.cosh(_STEPS) * _NODES * _NODES[::-1]))


def log_bayes_factor(prior: Prior, other: Prior, /, data: Values = None, **summary: Values) -> Values:
    """Return the log of the evidence for `prior` over the evidence for `other`."""
    # The same keywords can stand for different data, or leave out different constants, under two likelihoods.
    comparable = data is not None or prior._pair._shares_likelihood(other._pair)
    checks.require(comparable, "These priors have different likelihoods; give the observations, not their summary.")
    return prior.log_evidence(data, **summary) - other.log_evidence(data, **summary)


def bayes_factor(prior: Prior, other: Prior, /, data: Values = None, **summary: Values) -> Values:
    """Return the evidence for `prior` over the evidence for `other`."""
    with np.errstate(over="ignore"):
        return np.exp(log_bayes_factor(prior, other, data, **summary))


def prob_greater(a: Prior, b: Prior, margin: Values = 0.0) -> Values:
    """Return P(a - b > margin) for independent parameters; for vectors, coordinate by coordinate."""
    if not isinstance(a, Prior) or not isinstance(b, Prior):
        raise TypeError("prob_greater compares two priors; against a fixed number, use prior.sf(number).")
    checks.require(a._value_ndim == b._value_ndim, "One prior is on a vector and one on a number; compare marginals.")
    a._require_proper()
    b._require_proper()
    margin, axes = checks.finite("margin", margin), (..., *[None] * a._value_ndim)
    terms = (np.exp(u + v)[axes] * _greater(x, y, margin) for x, u in pieces(a) for y, v in pieces(b))
    return np.clip(sum(terms), 0, 1)


def _greater(a: Any, b: Any, margin: Values) -> Values:
    if isinstance(b, Spike):
        return a.sf(b.at + margin)
    if isinstance(a, Spike):
        return b.cdf(a.at - margin)
    if isinstance(a, NormalMean) and isinstance(b, NormalMean):
        return special.ndtr((a.loc - b.loc - margin) / np.hypot(a.scale, b.scale))
    if isinstance(a, GammaPrior) and isinstance(b, GammaPrior) and not margin.any():
        return special.betainc(b.shape, a.shape, b.rate / (a.rate + b.rate)) + margin
    a, b = (prior.marginal() if isinstance(prior, DirichletMultinomial) else prior for prior in (a, b))
    if isinstance(a, BetaBinomial) and isinstance(b, BetaBinomial):
        # Floats are dense near 0 and sparse near 1, so where the mass lies near 1, compare the chances of failure.
        flip = a.b + b.b < a.a + b.a
        a, b = (BetaBinomial(np.where(flip, y.b, x.a), np.where(flip, y.a, x.b)) for x, y in [(a, b), (b, a)])
        tied = (a.cdf(1e-300) * b.cdf(1e-300) + a.sf(1 - 1e-15) * b.sf(1 - 1e-15)) * (margin == 0)
        checks.require(tied < 1e-5, "Both priors lie within rounding of 0 or 1; use larger Beta parameters.")
    # The wider one's CDF is smooth across the narrower one's quantiles.
    a_is_wider = np.subtract(*a.interval(0.5)) <= np.subtract(*b.interval(0.5))
    over_b = _integrate(a, b, margin) if np.any(a_is_wider) else 0
    over_a = 0 if np.all(a_is_wider) else 1 - _integrate(b, a, -margin)
    return np.where(a_is_wider, over_b, over_a)


def _integrate(a: Prior, b: Prior, margin: Values) -> Values:
    """Average P(a > b + margin) over the quantiles of b, between those at which it is exactly 1 and exactly 0."""
    low, high = (b.cdf(a.ppf(q) - margin) for q in (0, 1))
    total = 0
    for chunk in np.array_split(np.arange(len(_NODES)), np.clip(low.size // 1000, 1, len(_NODES))):
        quantiles = b.ppf(np.minimum(low + (high - low) * leading(_NODES[chunk], low.ndim), 1))
        total += np.tensordot(_WEIGHTS[chunk], a.sf(quantiles + margin), 1)
    return low + (high - low) * total
