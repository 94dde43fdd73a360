"""A Gamma prior on a rate, with Poisson counts and with exponential waiting times."""

import numpy as np

from lda_conj.conjugacy import GammaExponential, GammaPoisson

counts = [3, 0, 2, 5, 4]
prior = GammaPoisson(shape=2, rate=1)
post = prior.update(counts)
print(f"Counts add their sum to the shape, and their number to the rate: {post}")

weight = prior.prior_weight(counts)
average = weight * prior.mean() + (1 - weight) * np.mean(counts)
print(f"The posterior mean is {post.mean():.4f}")
print(f"{weight:.4f} x prior mean + {1 - weight:.4f} x sample mean = {average:.4f}")

times = [0.4, 1.7, 0.9]
print(f"Times add their number to the shape, and their sum to the rate: {GammaExponential(2, 1).update(times)}")
