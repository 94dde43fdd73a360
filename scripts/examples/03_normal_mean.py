"""A normal prior on a normal mean: precisions add, and the posterior mean is weighted by them."""

import numpy as np

from lda_conj.conjugacy import NormalMean

data, noise_sd = [11.2, 8.7, 12.9, 7.2], 2
prior = NormalMean(loc=0, scale=2, noise_sd=noise_sd)
post = prior.update(data)

of_prior, of_data = 1 / prior.var(), len(data) / noise_sd**2
print(f"Precision: {of_prior:g} from the prior + {of_data:g} from the data = {1 / post.var():g}")
weighted = (of_prior * prior.mean() + of_data * np.mean(data)) / (of_prior + of_data)
print(f"Posterior mean {post.mean():g}, precision-weighted mean {weighted:g}")

# Parameters broadcast, so this is five priors.
scales = [0.5, 2, 10, 100, 10_000]
print(f"As the prior widens, the posterior mean goes to the sample mean, {np.mean(data):g}:")
for scale, mean in zip(scales, NormalMean(0, scales, noise_sd).update(data).mean(), strict=True):
    print(f"  prior sd {scale:>6g}: {mean:.4f}")

weak = NormalMean.weak(noise_sd, low=-100, high=100)
print(f"{weak} is weakly informative: it is worth {weak.ess():g} observations,")
print(f"and its density at 100 is still {weak.pdf(100) / weak.pdf(0):.0%} of its peak")
