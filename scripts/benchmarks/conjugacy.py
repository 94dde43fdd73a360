"""The conjugacy core beside plain numpy and scipy, and NaiveBayes beside MultinomialNB on the corpus."""

import timeit
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import integrate, optimize, special, stats
from sklearn.naive_bayes import MultinomialNB

from benchmarks.common import Options, timed
from lda_conj import Corpus
from lda_conj import conjugacy as cj
from lda_conj.support.figures import paper_figure

# The call, its size, our way, and the plain way, which checks no input. Both return the same numbers.
Case = tuple[str, int, Callable[[], Any], Callable[[], Any] | None]


def run(options: Options) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    cases = [case for size in (1, 1_000_000) for case in (*_proportions(size, rng), *_normals(size, rng))]
    cases += [case for size in (1, 200) for case in _searches(size, rng)]
    cases += [*_fits(rng), *_classifiers(Corpus.read(options.corpus))]
    rows = []
    for call, size, ours, plain in cases:
        seconds, found = _time(ours, options.repeats)
        row = {"call": call, "size": size, "lda_conj_ms": 1000 * seconds}
        if plain:
            plain_seconds, expected = _time(plain, options.repeats)
            difference = np.abs(np.subtract(found, expected)).max()
            row |= {"plain_ms": 1000 * plain_seconds, "speed_up": plain_seconds / seconds, "difference": difference}
        rows.append(row)
    return pd.DataFrame(rows)


def plot(table: pd.DataFrame) -> Figure:
    with paper_figure(7, 1 + 0.24 * len(table)) as figure:
        axes = figure.subplots()
        names = [f"{call}, {size:,}" for call, size in zip(table.call, table["size"], strict=True)]
        axes.plot(table.lda_conj_ms, names, "o", label="lda_conj")
        axes.plot(table.plain_ms, names, "x", label="plain numpy, scipy or scikit-learn")
        axes.set(xscale="log", xlabel="milliseconds", ylim=(len(table), -1))
        axes.grid(alpha=0.3)
        figure.legend(loc="outside upper center", ncols=2)
    return figure


def _time(job: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    """Time a quick job as the best of many runs, and a slow one as the best of `repeats`."""
    seconds, result = timed(job, repeats)
    return min([seconds, *timeit.repeat(job, number=1, repeat=min(int(0.4 / seconds), 200))]), result


def _proportions(size: int, rng: np.random.Generator) -> Iterator[Case]:
    shape = size if size > 1 else None
    a, b, trials = rng.uniform(1, 20, shape), rng.uniform(1, 20, shape), rng.integers(1, 500, shape)
    k = rng.binomial(trials, 0.3)
    prior, data = cj.BetaBinomial(a, b), {"successes": k, "trials": trials}
    mixture = cj.Mixture([cj.BetaBinomial(6, 14), cj.BetaBinomial(14, 6)])

    def weights() -> Any:
        logs = [special.betaln(u + k, v + trials - k) - special.betaln(u, v) for u, v in [(6, 14), (14, 6)]]
        return special.softmax(np.stack(logs, axis=-1), axis=-1)

    yield "Beta update", size, lambda: prior.update(**data).b, lambda: (a + k, b + (trials - k))[1]
    yield "Beta evidence", size, lambda: prior.log_evidence(**data), lambda: stats.betabinom.logpmf(k, trials, a, b)
    yield "Beta cdf", size, lambda: prior.cdf(0.4), lambda: stats.beta.cdf(0.4, a, b)
    yield "Beta draws", size, lambda: prior.rvs(random_state=0), lambda: np.random.default_rng(0).beta(a, b)
    yield "Beta mixture update", size, lambda: mixture.update(**data).weights, weights

    counts = rng.poisson(3, (max(size // 100, 1), 100))
    dirichlet = cj.DirichletMultinomial(rng.uniform(0.1, 2, 100))
    yield (
        "Dirichlet evidence",
        counts.size,
        lambda: dirichlet.log_evidence(counts=counts),
        lambda: stats.dirichlet_multinomial.logpmf(counts, dirichlet.alpha, counts.sum(axis=1)),
    )


def _normals(size: int, rng: np.random.Generator) -> Iterator[Case]:
    x, estimates = rng.normal(3, 2, max(size, 10)), rng.normal(0, 2, size if size > 1 else None)
    joint, effects = cj.NormalInverseGamma(0, 1, 1, 1), cj.spike_and_slab(0, cj.NormalMean(0, 3, noise_sd=1))
    yield (
        "Normal-Inverse-Gamma update",
        len(x),
        lambda: joint.update(x).scale,
        lambda: 1 + len(x) * (x.var() + x.mean() ** 2 / (1 + len(x))) / 2,
    )
    yield (
        "inclusion probabilities",
        size,
        lambda: effects.update(mean=estimates, n=1).inclusion_probability(),
        lambda: special.expit(stats.norm.logpdf(estimates, 0, 10**0.5) - stats.norm.logpdf(estimates)),
    )


def _searches(size: int, rng: np.random.Generator) -> Iterator[Case]:
    """Calls with no closed form. The plain way is scipy's solver or quadrature, once for each prior."""
    a, b = rng.uniform(2, 50, (2, size))
    prior, other = cj.BetaBinomial(a, b), cj.BetaBinomial(8, 7)
    mixture = cj.Mixture([prior, other])

    def shortest(a: float, b: float) -> Any:
        def ends(below: float) -> Any:
            return stats.beta.ppf([below, below + 0.95], a, b)

        return ends(optimize.minimize_scalar(lambda below: np.ptp(ends(below)), bounds=(0, 0.05)).x)

    def greater(a: float, b: float) -> float:
        return integrate.quad(lambda x: stats.beta.pdf(x, a, b) * stats.beta.cdf(x, 8, 7), 0, 1)[0]

    def median(a: float, b: float) -> float:
        return optimize.brentq(lambda x: stats.beta.cdf(x, a, b) + stats.beta.cdf(x, 8, 7) - 1, 0, 1)

    yield "highest-density interval", size, prior.hdi, lambda: np.transpose(list(map(shortest, a, b)))
    yield "prob_greater", size, lambda: cj.prob_greater(prior, other), lambda: list(map(greater, a, b))
    yield "mixture median", size, mixture.median, lambda: list(map(median, a, b))


def _fits(rng: np.random.Generator) -> Iterator[Case]:
    def fit(size: int) -> Case:
        draws = special.expit(rng.standard_t(4, size))
        return "fit_mixture to draws", size, lambda: cj.fit_mixture(draws, cj.BetaBinomial.flat()), None

    def select(n_variables: int) -> Case:
        X = rng.normal(size=(1000, n_variables))
        y = X[:, :5].sum(axis=1) / 5 + rng.normal(size=len(X))
        return "select_variables, 1,000 rows", n_variables, lambda: cj.select_variables(X, y), None

    return iter([fit(1000), fit(1_000_000), select(10), select(1000)])


def _classifiers(corpus: Corpus) -> Iterator[Case]:
    counts = corpus.to_matrix()
    labels = pd.factorize(corpus.metadata["label"])[0] if "label" in corpus.metadata else np.arange(len(corpus)) % 20

    def cases(X: Any, y: Any) -> Iterator[Case]:
        ours, full, theirs = cj.NaiveBayes(), cj.NaiveBayes(predictive=True).fit(X, y), MultinomialNB()
        yield (
            "NaiveBayes fit",
            len(y),
            lambda: ours.fit(X, y).feature_log_prob_,
            lambda: theirs.fit(X, y).feature_log_prob_,
        )
        yield "NaiveBayes predict_proba", len(y), lambda: ours.predict_proba(X), lambda: theirs.predict_proba(X)
        yield "NaiveBayes, full predictive", len(y), lambda: full.predict_proba(X), None

    for step in (max(len(corpus) // 100, 1), 1):
        yield from cases(counts[::step], labels[::step])
