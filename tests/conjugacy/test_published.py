"""Published values, to their printed digits.

Sources: Albert, Bayesian Computation with R, sections 3.3 to 3.5; the LearnBayes vignette; the RBesT 1.9-0 manual.
"""

import numpy as np

from lda_conj import conjugacy as cj
from lda_conj.conjugacy import BetaBinomial as Beta


def printed(values, digits=7):
    return [float(f"{value:.{digits}g}") for value in np.atleast_1d(values)]


def test_albert_biased_coin():
    post = cj.Mixture([Beta(6, 14), Beta(14, 6)], [0.5, 0.5]).update(successes=7, trials=10)
    assert post.weights.round(8).tolist() == [0.09269663, 0.90730337]


def test_albert_fair_coin():
    prior = cj.spike_and_slab(at=0.5, slab=Beta(10, 10), spike_weight=0.5)
    assert printed(cj.bayes_factor(*prior.components, successes=5, trials=20)) == [0.3893163]
    assert printed(prior.update(successes=5, trials=20).weights[0]) == [0.2802215]


def test_albert_normal_prior():
    post = cj.NormalMean(100, 12.16, noise_sd=15).update(mean=[110, 125, 140], n=4)
    assert printed(post.mean()) == [107.2442, 118.1105, 128.9768]
    assert printed(post.std()) == [6.383469] * 3


def test_albert_student_prior():
    post = cj.student_t(2, 100, 6.849349, noise_sd=15).update(mean=[110, 125, 140], n=4)
    assert printed(post.mean()) == [105.2921, 118.0841, 135.4134]


def test_learnbayes_predictive():
    assert printed(Beta(2.95, 10.82).predictive(trials=20).cdf(8)) == [0.9181962]


def test_rbest_posterior_mixture():
    post = cj.Mixture([Beta(4, 10), Beta(1, 1)]).update(successes=18, trials=20)
    assert post.weights.round(9).tolist() == [0.002672948, 0.997327052]


def test_rbest_effective_sample_size():
    prior = cj.robust(Beta(10, 2), weight=0.2)
    assert printed(prior.ess("elir"), 6) == [7.65152]
    assert printed(prior.ess("moment")) == [3.161034]


def test_rbest_difference():
    assert printed(cj.prob_greater(Beta(11, 4), Beta(8, 7))) == [0.8817696]
