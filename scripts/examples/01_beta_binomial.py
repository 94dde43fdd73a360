"""A Beta prior and binomial data: successes add to a, and failures to b."""

from lda_conj.conjugacy import BetaBinomial, plot_update

post = BetaBinomial(1, 1).update(successes=7, trials=10)
print(f"Beta(1, 1) and 7 of 10: {post}, mean {post.mean():.4f}")

prior = BetaBinomial(2, 5)
post = prior.update(successes=3, trials=10)
print(f"Beta(2, 5) and 3 of 10: {post}, mean {post.mean():.4f}")
print("95% equal-tailed interval: {:.3f} to {:.3f}".format(*post.interval(0.95)))
print("95% highest-density interval: {:.3f} to {:.3f}".format(*post.hdi(0.95)))

# Each posterior is the prior for the next outcome.
belief = prior
for outcome in [0, 1, 0, 0, 1, 0, 0, 0, 1, 0]:
    belief = belief.update([outcome])
print(f"One outcome at a time gives the same posterior: {belief == post}")

plot_update(prior, successes=3, trials=10, path="beta-binomial.png")
print("Saved beta-binomial.png")
