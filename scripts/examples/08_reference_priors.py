"""Jeffreys' priors, improper priors, and checking a prior by simulating data from it."""

import numpy as np

from lda_conj.conjugacy import (
    BetaBinomial,
    NormalInverseGamma,
    NormalMean,
    NormalVariance,
    families,
    plot_predictive_check,
)

print(f"For a chance: {BetaBinomial.jeffreys()}")
print(f"For a normal mean, flat: {NormalMean.jeffreys(noise_sd=1)}")
print(f"For a scale, 1 / sigma: {NormalVariance.jeffreys()}")

# Both densities are on (mean, sigma). On (mean, sigma^2), it is the reference prior that reads 1 / sigma^2.
data = [1.2, -0.7, 2.9, 0.3, 1.3]
for name, prior in [
    ("Jeffreys for both, 1 / sigma^2", NormalInverseGamma.jeffreys()),
    ("Reference, 1 / sigma (the t interval)", NormalInverseGamma.reference()),
]:
    print("{}: the mean is {:.3f} to {:.3f}".format(name, *prior.update(data).marginal(0).interval(0.95)))

# Invariance: Jeffreys' prior on the chance, carried over to the log odds, is Jeffreys' rule applied to the log odds.
bernoulli, log_odds, step = families.Bernoulli(), np.array([-3.0, 0, 2]), 1e-3
carried = bernoulli.jeffreys_density(bernoulli.to_usual(log_odds)) * bernoulli.usual_slope(log_odds)
information = np.diff([bernoulli.log_partition(log_odds + k * step) for k in (-1, 0, 1)], 2, axis=0)[0] / step**2
print(f"On the log odds, carried over: {carried.round(4)}; derived afresh: {np.sqrt(information).round(4)}")

try:
    NormalMean.jeffreys(noise_sd=1).log_evidence(data)
except ValueError as error:
    print(error)

# A vague prior is not always a harmless one.
for prior in (BetaBinomial(0.01, 0.01), BetaBinomial.jeffreys()):
    simulated = prior.predictive(trials=20).rvs(10_000, random_state=0)
    print(f"{prior} gives 0 or 20 successes of 20 in {np.isin(simulated, [0, 20]).mean():.0%} of simulations")

plot_predictive_check(BetaBinomial(2, 8), observed=13, trials=20, path="prior-check.png")
print("Saved prior-check.png")
