"""A mixture of conjugate priors stays one: each part updates, and its weight is multiplied by its evidence."""

import numpy as np
from scipy import stats

from lda_conj.conjugacy import (
    BetaBinomial,
    GammaPoisson,
    Mixture,
    fit_mixture,
    plot_update,
    plot_weights,
    robust,
    spike_and_slab,
    student_t,
)

# The first two cases are from Albert, Bayesian Computation with R, sections 3.4 and 3.5.
biased = Mixture([BetaBinomial(6, 14), BetaBinomial(14, 6)], weights=[0.5, 0.5])
print(f"After 7 of 10: {biased.update(successes=7, trials=10):.4g}")
products = biased.weights * np.exp([part.log_evidence(successes=7, trials=10) for part in biased.components])
print(f"Weight x evidence, scaled to sum to 1: {(products / products.sum()).round(4)}")

fair = spike_and_slab(at=0.5, slab=BetaBinomial(10, 10), spike_weight=0.5)
print(
    f"Spike and slab: after 5 of 20, the coin is fair with chance {fair.update(successes=5, trials=20).weights[0]:.4f}"
)

heavy = student_t(df=3, loc=0, scale=1, noise_sd=1)
print(f"Heavy tails from normals: density {heavy.pdf(20):.4g} at 20, against Student's {stats.t.pdf(20, 3):.4g}")

lognormal, rates = stats.lognorm(0.5), np.linspace(0, 6, 200)
fitted = fit_mixture(lognormal, GammaPoisson.weak(), n_components=3)
error = np.abs(fitted.cdf(rates) - lognormal.cdf(rates)).max()
print(f"Three Gammas match a log-normal's CDF to within {error:.3f}")

history = robust(BetaBinomial(15, 50), weight=0.2)
for successes in (5, 14):
    vague = history.update(successes=successes, trials=20).weights[1]
    print(f"Robust prior: after {successes} of 20, the vague part has weight {vague:.3f}")

plot_update(fair, successes=5, trials=20, path="spike-and-slab.png")
plot_weights(history, successes=14, trials=20, path="robust-weights.png")
print("Saved spike-and-slab.png and robust-weights.png")
