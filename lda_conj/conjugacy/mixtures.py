"""Mixtures of conjugate priors: each component updates, and its weight is multiplied by its evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Self

import numpy as np
from scipy import special

from lda_conj.conjugacy import checks
from lda_conj.conjugacy.checks import Values
from lda_conj.conjugacy.distribution import Blend, Shape
from lda_conj.conjugacy.numerics import leading, minimise, stacked
from lda_conj.conjugacy.prior import Data, Pair, Prior, show


@dataclass(frozen=True, eq=False, repr=False)
class Spike(Prior):
    """Certainty that the parameter equals `at`, with the likelihood of the pair `like`. It has no density."""

    at: Values
    like: Prior

    def __post_init__(self) -> None:
        if not isinstance(self.like, Prior):
            raise TypeError("A spike takes its likelihood from a prior, such as BetaBinomial(2, 5).")
        at = np.array(self._pair._parameter("at", self.at))
        at.flags.writeable = False
        object.__setattr__(self, "at", at[()])

    def __format__(self, spec: str) -> str:
        return f"Spike(at={show(self.at, spec)})"

    def __eq__(self, other: object) -> bool:
        same = isinstance(other, Spike) and np.array_equal(self.at, other.at)
        return same and self._pair._shares_likelihood(other._pair)  # type: ignore[attr-defined]

    def __hash__(self) -> int:
        return hash((self.at + 0.0).tobytes())

    @property
    def _pair(self) -> Pair:
        return self.like._pair

    @property
    def _value_ndim(self) -> int:
        return self._pair._value_ndim

    def _absorb(self, data: Data) -> Self:
        return self

    def _log_evidence(self, data: Data) -> Values:
        return self._pair._log_likelihood(self.at, data)

    def _prior_weight(self, data: Data) -> Values:
        return 1.0

    def _ess(self, method: str) -> Values:
        return np.inf

    def predictive(self, *arguments: Values, **design: Values) -> Any:
        return self._pair._sampling(self.at, *arguments, **design)

    def mode(self) -> Values:
        return self.at

    def logpdf(self, x: Values) -> Values:
        shape = np.shape(self.at - checks.numbers("x", x))
        return np.full(shape[: len(shape) - self._value_ndim], -np.inf)[()]

    def _ask(self, method: str, *arguments: Values) -> Values:
        x = arguments[0] if arguments else 0
        if method in ("cdf", "sf"):
            return 1.0 * ((x >= self.at) == (method == "cdf"))
        return (method != "var") * self.at + np.zeros_like(x)

    def _draw(self, shape: Shape, rng: np.random.Generator) -> Values:
        return np.broadcast_to(self.at, shape + (self.at.shape[-1:] if self._value_ndim else ())).copy()


class Mixture(Blend, Prior):
    """A weighted sum of proper priors of one pair, which answers the same calls as each of them.

    The weights are scaled to sum to 1, and are equal if left out. A mixture among the components is replaced by its
    own. `pdf` leaves out point spikes, at which `cdf` jumps.
    """

    def __init__(self, components: Sequence[Prior], weights: Values = None) -> None:
        components = list(components)
        if not components or not all(isinstance(part, Prior) for part in components):
            raise TypeError("A mixture needs a list of one or more priors, such as BetaBinomial(2, 5).")
        for part in components:
            checks.require(part.is_proper, "An improper component has no evidence to weigh it by; use a proper one.")
            if not components[0]._pair._shares_likelihood(part._pair):
                raise ValueError(
                    f"Components must be of one family, with the same known constants, but {components[0]._pair} "
                    f"and {part._pair} are not."
                )
        weights = checks.non_negative("weights", np.ones(len(components)) if weights is None else weights)
        checks.require(weights.shape[-1:] == (len(components),), "weights needs one value for each component.")
        checks.require(weights.sum(axis=-1) > 0, "The weights sum to zero, so they cannot be normalised.")
        with np.errstate(divide="ignore"):
            logs = np.moveaxis(special.log_softmax(np.log(weights), axis=-1), -1, 0)
        flat = [
            (piece, log + share) for part, log in zip(components, logs, strict=True) for piece, share in pieces(part)
        ]
        super().__init__([piece for piece, _ in flat], stacked([log for _, log in flat], -1))

    def __format__(self, spec: str) -> str:
        parts = ", ".join(format(part, spec) for part in self.components)
        return f"Mixture([{parts}], weights={show(self.weights, spec)})"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Mixture)
            and self.components == other.components
            and np.array_equal(self.log_weights, other.log_weights)
        )

    def __hash__(self) -> int:
        return hash(self.components)

    @classmethod
    def _of(cls, components: Sequence[Prior], log_weights: Values) -> Self:
        """Build from an unscaled log weight for each component, without checks."""
        logs = stacked(list(log_weights))  # Sums run far faster along a first axis than along a short last one.
        logs -= logs.max(axis=0)
        logs -= np.log(np.exp(logs).sum(axis=0))
        mixture = cls.__new__(cls)
        Blend.__init__(mixture, components, np.moveaxis(logs, 0, -1))
        return mixture

    @property
    def _pair(self) -> Pair:
        return self.components[0]._pair

    def inclusion_probability(self) -> Values:
        """Return the weight of the slab: of everything but component 0."""
        return self.weights[..., 1:].sum(axis=-1)

    def predictive(self, *arguments: Values, **design: Values) -> Blend:
        return Blend([part.predictive(*arguments, **design) for part in self.components], self.log_weights)

    def _absorb(self, data: Data) -> Self:
        if data.listed and not np.size(data.nu):
            return self
        data = data.pooled()  # What the components' evidence has in common does not move the weights.
        logs = [log_weight + part._log_evidence(data) for part, log_weight in pieces(self)]
        possible = reduce(np.maximum, logs) > -np.inf
        checks.require(possible, "These data are impossible under every component with weight.")
        return self._of([part._absorb(data) for part in self.components], logs)

    def _log_evidence(self, data: Data) -> Values:
        return self._log_average(part._log_evidence(data) for part in self.components)

    def _prior_weight(self, data: Data) -> Values:
        shares = stacked([part._prior_weight(data) for part in self.components], -1)
        return (self._absorb(data).weights * shares).sum(axis=-1)

    def mode(self) -> Values:
        """Return the density's highest peak or, if point spikes hold half the weight or more, the heaviest of them."""
        spikes = [(part.at, np.exp(log_weight)) for part, log_weight in pieces(self) if isinstance(part, Spike)]
        smooth = [(part, log_weight) for part, log_weight in pieces(self) if not isinstance(part, Spike)]
        spiked = sum(weight for _, weight in spikes) >= 0.5
        mode = 0.0 if np.all(spiked) else self._climb(smooth) if self._value_ndim else self._search()
        for at, weight in spikes:
            heaviest = spiked & (weight == reduce(np.maximum, (other for _, other in spikes)))
            mode = np.where(heaviest[(..., *[None] * self._value_ndim)], at, mode)
        return np.asarray(mode)[()]

    def _search(self) -> Values:
        shape = self._array_shape
        levels = leading(np.linspace(0.001, 0.999, 33), len(shape))
        grid = [part.ppf(levels) + np.zeros(shape) for part in self.components]
        grid += [np.full((1, *shape), bound) for bound in self._pair._bounds if np.isfinite(bound)]
        return minimise(lambda x: -self.logpdf(x), np.concatenate(grid))

    def _climb(self, smooth: Sequence[tuple[Any, Values]]) -> Values:
        """Climb from the centre of every component by expectation-maximisation, and return the highest point."""
        parts = [part for part, _ in smooth]
        theta = stacked([*(part._centre() for part in parts), self.mean()])[:-1]
        for _ in range(1000):
            shares = special.softmax(stacked([log + part.logpdf(theta) for part, log in smooth]), axis=0)
            theta, last = self._pair._peak(parts, shares), theta
            if np.allclose(theta, last, rtol=1e-13, atol=0):
                break
        return np.take_along_axis(theta, self.logpdf(theta).argmax(axis=0)[None, ..., None], axis=0)[0]

    def _ess(self, method: str) -> Values:
        if method == "moment":
            checks.require(np.isfinite(self.var()), "This mixture has no finite variance to match; update it first.")
            return self._pair._matching(self.mean(), self.var())._ess(method)
        smooth = not self._value_ndim and not any(isinstance(part, Spike) for part in self.components)
        checks.require(smooth, "ELIR for a mixture needs one parameter and no point spike; use method='moment'.")
        return self._average(part._ess(method) for part in self.components) - self._disagreement()

    def _disagreement(self) -> Values:
        """Return the information lost in mixing: the variance of the components' scores, in observations.

        The integral is Gauss-Legendre between the quantiles of all components, so none is too narrow to be seen.
        """
        shape = self._array_shape
        levels = leading(special.expit(np.arange(-34.0, 35)), len(shape))
        edges = np.sort(np.concatenate([part.ppf(levels) + np.zeros(shape) for part in self.components]), axis=0)
        nodes, weights = (leading(values, edges.ndim) for values in np.polynomial.legendre.leggauss(8))
        half = np.diff(edges, axis=0) / 2
        theta = edges[:-1] + half * (1 + nodes)
        with np.errstate(all="ignore"):  # Nodes that round to a bound have no weight to speak of.
            masses = np.exp(self.log_weights + stacked([part.logpdf(theta) for part in self.components], -1))
            scores = stacked([part._score(theta) for part in self.components], -1)
            scores -= (masses * scores).sum(axis=-1, keepdims=True) / masses.sum(axis=-1, keepdims=True)
            terms = weights * half * (masses * scores**2).sum(axis=-1) / self._pair.family.fisher_information(theta)
        return np.nansum(terms, axis=(0, 1))


def pieces(prior: Any) -> list[tuple[Any, Values]]:
    """Return a prior's components with their log weights. A single prior is its own only component."""
    if isinstance(prior, Blend):
        return list(zip(prior.components, np.moveaxis(prior.log_weights, -1, 0), strict=True))
    return [(prior, 0.0)]


def robust(prior: Prior, weight: Values = 0.2, vague: Prior | None = None) -> Mixture:
    """Give `weight` to a vague last component, which takes over when the data conflict with `prior`."""
    weight = checks.probability("weight", weight)
    return Mixture([prior, prior._pair._vague(prior) if vague is None else vague], stacked([1 - weight, weight], -1))


def spike_and_slab(at: Values, slab: Prior, spike_weight: Values = 0.5, spike_sd: Values = None) -> Mixture:
    """Mix `slab` with a spike, which is component 0: a point, or with `spike_sd` a narrow prior of the same pair."""
    weight = checks.probability("spike_weight", spike_weight)
    point = Spike(at, slab)
    spike = point if spike_sd is None else slab._pair._matching(point.at, checks.positive("spike_sd", spike_sd) ** 2)
    return Mixture([spike, slab], stacked([weight, 1 - weight], -1))
