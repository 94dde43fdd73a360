"""Every family h(x) exp(eta . T(x) - A(eta)) has the conjugate prior exp(eta . nu - kappa A(eta))."""

import numpy as np

from lda_conj.conjugacy import BetaBinomial, ExponentialFamily, NaturalPrior, NormalInverseGamma, families

bernoulli = families.Bernoulli()
eta = bernoulli.to_natural(0.75)
print(f"Bernoulli(0.75): eta = logit(p) = {eta:.4f}, A = log(1 + e^eta) = {bernoulli.log_partition(eta):.4f}")

normal = families.Normal()
print(f"Normal with mean 2 and variance 4: T(3) = {normal.statistic(3)}, eta = {normal.to_natural([2, 4])}")

prior = BetaBinomial(2, 5).natural()
print(f"nu gains the sum of T(x), and kappa gains n: {prior} becomes {prior.update([1, 0, 1])}")

# These two samples have the same size, sum and sum of squares.
first, second = (NormalInverseGamma(0, 1, 1, 1).update(data) for data in ([1, 5, 6], [2, 3, 7]))
print(f"The same sufficient statistics give the same posterior: {first == second}")


class Rayleigh(ExponentialFamily):
    """x / theta exp(-x^2 / (2 theta)): the length of a random vector whose two coordinates have variance theta."""

    natural_bounds = (-np.inf, 0)

    def log_base(self, x):
        return np.log(x)

    def statistic(self, x):
        return x**2 / 2

    def log_partition(self, eta):
        return -np.log(-eta)

    def to_natural(self, theta):
        return -1 / theta

    def to_usual(self, eta):
        return -1 / eta


post = NaturalPrior(Rayleigh(), nu=2, kappa=1).update([1, 2, 3])
print(f"A family of our own: {post}, mean {post.mean():.4f}")
