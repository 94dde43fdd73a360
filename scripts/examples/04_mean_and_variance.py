"""Normal data with both parameters unknown: one belief, written on the precision or on the variance."""

from lda_conj.conjugacy import NormalGamma, NormalInverseGamma

data = [1.2, -0.7, 2.9, 0.3, 1.3]
on_precision = NormalGamma(loc=0, kappa=1, shape=2, rate=2).update(data)
on_variance = NormalInverseGamma(loc=0, kappa=1, shape=2, scale=2).update(data)
print(f"{on_precision:.4g}\n{on_variance:.4g}")

# Coordinate 0 is the mean, whose marginal is a Student-t. Coordinate 1 is the precision or the variance.
for post in (on_precision, on_variance):
    print("95% interval for the mean: {:.3f} to {:.3f}".format(*post.marginal(0).interval(0.95)))

low, high = on_precision.marginal(1).interval(0.95)
print(f"For the variance, from the precision: {1 / high:.3f} to {1 / low:.3f}")
print("For the variance, directly: {:.3f} to {:.3f}".format(*on_variance.marginal(1).interval(0.95)))
print("For the next observation: {:.3f} to {:.3f}".format(*on_variance.predictive().interval(0.95)))
