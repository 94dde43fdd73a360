"""Predictive distributions of counts, where scipy.stats lacks one or loses accuracy."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special, stats

from lda_conj.conjugacy.checks import Values
from lda_conj.conjugacy.comparison import prob_greater
from lda_conj.conjugacy.distribution import Distribution, Shape
from lda_conj.conjugacy.numerics import invert
from lda_conj.conjugacy.prior import Prior
from lda_conj.conjugacy.proportions import BetaBinomial
from lda_conj.conjugacy.rates import GammaPoisson

MOST_TERMS = 10_000


class _BetaBinomial(type(stats.betabinom)):  # type: ignore[misc]
    """scipy's beta-binomial, with its digits kept at large parameters and its time bounded at many trials."""

    def _logpmf(self, k: Values, n: Values, a: Values, b: Values) -> Values:
        return BetaBinomial(a, b).log_evidence(successes=k, trials=n)

    def _cdf(self, k: Values, n: Values, a: Values, b: Values) -> Values:
        k = np.floor(k)
        if np.max(n) > MOST_TERMS:
            # There are at most k successes when the (k + 1)th smallest of n uniform draws exceeds the chance.
            return prob_greater(BetaBinomial(k + 1, n - k), BetaBinomial(a, b))
        if all(np.ptp(parameter) == 0 for parameter in (n, a, b)):
            terms = self._pmf(np.arange(k.max() + 1), *(np.max(parameter) for parameter in (n, a, b)))
            return terms.cumsum()[k.astype(int)]
        return super()._cdf(k, n, a, b)

    def _sf(self, k: Values, n: Values, a: Values, b: Values) -> Values:
        return self._cdf(n - np.floor(k) - 1, n, b, a)

    def _ppf(self, q: Values, n: Values, a: Values, b: Values) -> Values:
        return invert(lambda k: self.cdf(k, n, a, b), q, np.zeros_like(q), n)


beta_binomial = _BetaBinomial(name="betabinom")


class _NegativeBinomial(stats.rv_discrete):
    """The negative binomial in terms of (1 - p) / p, which keeps its digits when p is near 1."""

    def _logpmf(self, k: Values, shape: Values, odds: Values) -> Values:
        return GammaPoisson(shape, 1).log_evidence(total=k, exposure=odds)

    def _pmf(self, k: Values, shape: Values, odds: Values) -> Values:
        return np.exp(self._logpmf(k, shape, odds))

    def _cdf(self, k: Values, shape: Values, odds: Values) -> Values:
        return special.betaincc(np.floor(k) + 1, shape, odds / (1 + odds))

    def _sf(self, k: Values, shape: Values, odds: Values) -> Values:
        return special.betainc(np.floor(k) + 1, shape, odds / (1 + odds))

    def _ppf(self, q: Values, shape: Values, odds: Values) -> Values:
        return invert(lambda k: self.cdf(k, shape, odds), q, np.zeros_like(q), (1 + shape * odds) / (1 - q))

    def _stats(self, shape: Values, odds: Values) -> tuple[Values, ...]:
        return shape * odds, shape * odds * (1 + odds), None, None

    def _rvs(self, shape: Values, odds: Values, size: Any = None, random_state: Any = None) -> Values:
        return random_state.poisson(random_state.gamma(shape, odds, size), size)


def negative_binomial(shape: Values, odds: Values) -> Any:
    if np.any(odds < 1e-6):
        return _NegativeBinomial(name="nbinom")(shape, odds)
    return stats.nbinom(shape, 1 / (1 + odds))


@dataclass(frozen=True, eq=False)
class Counts(Distribution):
    """The counts per category in a number of trials, when the chances follow `prior`."""

    prior: Prior
    trials: Values
    marginals: Any

    @property
    def _value_ndim(self) -> int:
        return 1

    def _ask(self, method: str, *arguments: Values) -> Values:
        return getattr(self.marginals, method)(*arguments)

    def _draw(self, shape: Shape, rng: np.random.Generator) -> Values:
        return rng.multinomial(self.trials, self.prior._draw(shape, rng))

    def logpdf(self, x: Values) -> Values:
        return np.where(np.sum(x, axis=-1) == self.trials, self.prior.log_evidence(counts=x), -np.inf)[()]

    logpmf = logpdf
    pmf = Distribution.pdf
