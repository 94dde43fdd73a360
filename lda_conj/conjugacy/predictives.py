"""Predictive distributions of counts, where scipy.stats lacks one or loses accuracy."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from lda_conj.conjugacy.checks import Values
from lda_conj.conjugacy.comparison import prob_greater
from lda_conj.conjugacy.distribution import Distribution, Shape
from lda_conj.conjugacy.numerics import invert
from lda_conj.conjugacy.prior import Prior
from lda_conj.conjugacy.proportions import BetaBinomial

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
