"""What priors and predictives answer, under the names that scipy.stats uses."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from lda_conj.conjugacy import checks
from lda_conj.conjugacy.checks import Values
from lda_conj.conjugacy.numerics import invert, leading, minimise, stacked

Shape = tuple[int, ...]


class Distribution(ABC):
    """A distribution, or an array of them.

    If one value has several coordinates, they lie along the last axis. Draws, the density and the mode are then
    joint, and the other calls answer for each coordinate's marginal.
    """

    @property
    def _value_ndim(self) -> int:
        return 0

    @abstractmethod
    def _ask(self, method: str, *arguments: Values) -> Values:
        """Answer one of scipy.stats' calls: cdf, sf, ppf, mean or var."""

    @abstractmethod
    def _draw(self, shape: Shape, rng: np.random.Generator) -> Values:
        """Draw values for all of `shape`, which ends with `_array_shape`."""

    @property
    def _array_shape(self) -> Shape:
        shape = np.shape(self.mean())
        return shape[: len(shape) - self._value_ndim]

    @abstractmethod
    def logpdf(self, x: Values) -> Values: ...

    def pdf(self, x: Values) -> Values:
        return np.exp(self.logpdf(x))

    def cdf(self, x: Values) -> Values:
        return self._ask("cdf", checks.numbers("x", x))

    def sf(self, x: Values) -> Values:
        return self._ask("sf", checks.numbers("x", x))

    def ppf(self, q: Values) -> Values:
        return self._ask("ppf", checks.probability("q", q))

    def mean(self) -> Values:
        return self._ask("mean")

    def var(self) -> Values:
        return self._ask("var")

    def std(self) -> Values:
        return np.sqrt(self.var())

    def median(self) -> Values:
        return self.ppf(0.5)

    def interval(self, level: float = 0.95) -> tuple[Values, Values]:
        """Return the equal-tailed interval."""
        tail = (1 - checks.probability("level", level)) / 2
        return self.ppf(tail), self.ppf(1 - tail)

    def hdi(self, level: float = 0.95) -> tuple[Values, Values]:
        """Return the highest-density interval: the shortest single interval that holds `level`."""
        checks.require(0 < level < 1, "level must lie strictly between 0 and 1.")
        return self._hdi(level)

    def _hdi(self, level: float) -> tuple[Values, Values]:
        def ends(below: Values) -> Values:
            return self.ppf(np.stack([below, np.minimum(below + level, 1)]))

        zeros = np.zeros_like(self.median())
        grid = leading(np.linspace(0, 1 - level, 33), zeros.ndim) + zeros
        low, high = ends(minimise(lambda below: np.diff(ends(below), axis=0)[0], grid))
        return low, high

    def rvs(self, size: int | Shape | None = None, random_state: Any = None) -> Values:
        """Draw values. An array of distributions gives `size` draws from each, along new first axes."""
        shape = () if size is None else tuple(np.atleast_1d(size))
        return np.asarray(self._draw(shape + self._array_shape, np.random.default_rng(random_state)))[()]


class Blend(Distribution):
    """A weighted sum of distributions, ours or scipy's. The components lie along the last axis of `log_weights`."""

    def __init__(self, components: Sequence[Any], log_weights: Values) -> None:
        self._components = tuple(components)
        self._log_weights = np.asarray(log_weights)
        self._log_weights.flags.writeable = False

    @property
    def components(self) -> tuple[Any, ...]:
        return self._components

    @property
    def log_weights(self) -> Values:
        """The weights are kept as logarithms, so that one too small for a float can come back."""
        return self._log_weights

    @property
    def weights(self) -> Values:
        return np.exp(self.log_weights)

    @property
    def _value_ndim(self) -> int:
        return getattr(self.components[0], "_value_ndim", 0)

    def _average(self, values: Iterable[Values]) -> Values:
        """Weigh one value per component. An infinite value counts for nothing if its weight is zero."""
        weights = np.moveaxis(self.weights, -1, 0)[(..., *[None] * self._value_ndim)]
        return sum(weight * np.where(weight > 0, value, 0) for weight, value in zip(weights, values, strict=True))

    def _log_average(self, logs: Iterable[Values]) -> Values:
        terms = zip(np.moveaxis(self.log_weights, -1, 0), logs, strict=True)
        return reduce(np.logaddexp, (weight + np.where(weight > -np.inf, log, 0) for weight, log in terms))

    def _ask(self, method: str, *arguments: Values) -> Values:
        if method == "var":
            mean = self.mean()
            centre = np.where(np.isfinite(mean), mean, 0)
            return self._average(part.var() + (part.mean() - centre) ** 2 for part in self.components)
        answers = (getattr(part, method)(*arguments) for part in self.components)
        if method == "ppf":
            (q,) = arguments
            bounds = stacked([*answers, self._average([0] * len(self.components))])[:-1]
            low, high = bounds.min(axis=0), bounds.max(axis=0)
            return invert(self.cdf, q, np.where(q == 1, high, low), high)
        return self._average(answers) if method == "mean" else np.minimum(self._average(answers), 1)

    def logpdf(self, x: Values) -> Values:
        return self._log_average(part.logpdf(x) for part in self.components)

    def logpmf(self, x: Values) -> Values:
        return self._log_average(part.logpmf(x) for part in self.components)

    def pmf(self, x: Values) -> Values:
        return np.exp(self.logpmf(x))

    def _draw(self, shape: Shape, rng: np.random.Generator) -> Values:
        def draw(part: Any, size: Shape) -> Values:
            return np.asarray(part._draw(size, rng) if isinstance(part, Distribution) else part.rvs(size, rng))

        uniform = rng.random(shape)
        edges = np.moveaxis(self.weights, -1, 0).cumsum(axis=0)
        chosen = sum((uniform >= edge / edges[-1] for edge in edges[:-1]), np.zeros(shape, int))
        values, alone = np.array(draw(self.components[0], shape)), not self._array_shape
        for index, part in enumerate(self.components[1:], 1):
            here = chosen == index
            values[here] = draw(part, (here.sum(),)) if alone else draw(part, shape)[here]
        return values
