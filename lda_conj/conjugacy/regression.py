"""Spike-and-slab variable selection in linear regression, by collapsed Gibbs sampling."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from lda_conj.conjugacy import checks
from lda_conj.conjugacy.checks import Values
from lda_conj.conjugacy.proportions import BetaBinomial


class Selection(NamedTuple):
    inclusion: Values  # Each variable's posterior probability of being in the model.
    coefficients: Values  # Posterior means over all models, in the units of the data.
    intercept: float
    draws: Values  # Kept sweeps x variables: which were in.


def select_variables(
    X: Values,
    y: Values,
    *,
    inclusion: float | BetaBinomial | None = None,
    slab_scale: float = 1.0,
    n_sweeps: int = 2000,
    random_state: Any = 0,
) -> Selection:
    """Find which columns of `X` belong in a linear model of `y`.

    With the columns standardised, each coefficient is 0 or else N(0, slab_scale x sigma). The intercept and log sigma
    have flat priors. All of these are integrated out, and the chain moves over subsets alone. `inclusion` is each
    variable's prior chance of being in, or a Beta prior on that chance; the default, a flat one, allows for the
    number of variables tried. The first tenth of the sweeps is dropped.
    """
    X, y = checks.finite("X", X), checks.finite("y", y)
    checks.require(X.ndim == 2 and X.size and y.shape == X.shape[:1], "X must be a table with a row for each y.")
    checks.require(np.ptp(y) > 0, "y is constant, so there is nothing to explain.")
    checks.require(np.ptp(X, axis=0) > 0, "X has a constant column; drop it, as the intercept is always included.")
    checks.require(checks.counts("n_sweeps", n_sweeps) > 0, "n_sweeps must be at least 1.")
    centres, scales = X.mean(axis=0), X.std(axis=0)
    conditionals = _conditionals((X - centres) / scales, y - y.mean(), checks.positive("slab_scale", slab_scale))
    n_variables, rng = X.shape[1], np.random.default_rng(random_state)
    prior_log_odds = _prior_log_odds(BetaBinomial.flat() if inclusion is None else inclusion, n_variables)

    @lru_cache(maxsize=1_000_000 // n_variables + 1)  # The chain keeps returning to the same few subsets.
    def state(subset: bytes) -> tuple[Values, Values]:
        included = np.frombuffer(subset, bool)
        log_factors, means = conditionals(np.flatnonzero(included))
        return special.expit(log_factors + prior_log_odds[included.sum() - included]), means

    included, draws = np.zeros(n_variables, bool), []
    totals = np.zeros((2, n_variables))
    for sweep in range(int(n_sweeps)):
        uniform, position = rng.random(n_variables), 0
        # The conditionals hold until a variable changes, so the scan jumps from one change to the next.
        while (changes := np.flatnonzero(((uniform < state(included.tobytes())[0]) != included)[position:])).size:
            position += changes[0] + 1
            included[position - 1] ^= True
        if sweep >= n_sweeps // 10:
            totals += state(included.tobytes())  # Averaging the conditionals is less noisy than counting draws.
            draws.append(included.copy())
    chances, means = totals / len(draws)
    return Selection(chances, means / scales, float(y.mean() - centres @ (means / scales)), np.array(draws))


def _prior_log_odds(inclusion: float | BetaBinomial, n_variables: int) -> Values:
    """Return the prior log odds that a variable is in, by how many of the others are."""
    if isinstance(inclusion, BetaBinomial):
        inclusion._require_proper()
        return special.logit(inclusion.update(successes=np.arange(n_variables), trials=n_variables - 1).mean())
    return np.full(n_variables, special.logit(checks.probability("inclusion", inclusion)))


def _conditionals(X: Values, y: Values, slab_scale: float) -> Callable[[Values], tuple[Values, Values]]:
    """Return a function of a subset: each variable's log Bayes factor given the others, and the mean coefficients."""
    (n, n_variables), ridge, with_y, squares = X.shape, slab_scale**-2, y @ X, y @ y

    @lru_cache(maxsize=20_000_000 // n_variables + 1)
    def products(column: int) -> Values:
        return X[:, column] @ X

    def given(subset: Values) -> tuple[Values, Values]:
        rows = np.reshape([products(column) for column in subset], (-1, n_variables))
        inverse = np.linalg.inv(rows[:, subset] + ridge * np.eye(len(subset)))
        means = np.zeros(n_variables)
        means[subset] = inverse @ with_y[subset]
        residual = max(squares - means @ with_y, 1e-15 * squares)
        # For each variable: its precision given the others, and the squares that it explains beyond them.
        precision = np.maximum(n + ridge - (rows * (inverse @ rows)).sum(axis=0), ridge)
        explained = (with_y - means[subset] @ rows) ** 2 / precision
        precision[subset] = 1 / inverse.diagonal()
        explained[subset] = means[subset] ** 2 * precision[subset]
        without = np.full(n_variables, residual)
        without[subset] += explained[subset]
        left = np.maximum(1 - explained / without, 1e-300)
        return -(np.log(precision / ridge) + (n - 1) * np.log(left)) / 2, means

    return given
