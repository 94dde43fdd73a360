"""Doubt about a Poisson rate makes the next count negative binomial, with more variance than mean."""

import numpy as np
from scipy import stats

from lda_conj.conjugacy import GammaPoisson

post = GammaPoisson(shape=2, rate=1).update([3, 0, 7])
a, b, predictive = post.shape, post.rate, post.predictive()

rng = np.random.default_rng(0)
simulated = rng.poisson(post.rvs(200_000, random_state=rng))
print("count  predictive  nbinom(a, b / (b + 1))  simulated")
for count in range(6):
    formula = stats.nbinom.pmf(count, a, b / (b + 1))
    print(f"{count:5}  {predictive.pmf(count):10.3f}  {formula:22.3f}  {np.mean(simulated == count):9.3f}")

print(f"Mean {predictive.mean():g}, variance {predictive.var():g}")
print(f"mean x (1 + 1 / b) = {predictive.mean() * (1 + 1 / b):g}")
