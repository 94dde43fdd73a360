"""What one conjugate prior cannot do, and what its closed-form evidence can."""

from lda_conj.conjugacy import BetaBinomial, Mixture, NormalMean, bayes_factor, fit_mixture, plot_update, student_t

# This coin is biased, but we do not know which way. The nearest single Beta peaks where the belief dips.
belief = Mixture([BetaBinomial(6, 14), BetaBinomial(14, 6)])
single = fit_mixture(belief, BetaBinomial.flat(), n_components=1)
for name, prior in [("Two peaks", belief), ("One Beta", single)]:
    print("{}: density {:.2f} at 0.3, {:.2f} at 0.5, {:.2f} at 0.7".format(name, *prior.pdf([0.3, 0.5, 0.7])))

# The priors say 0 give or take 1, and the data say 10 give or take 1.
normal, heavy = NormalMean(0, 1, noise_sd=1), student_t(df=3, loc=0, scale=1, noise_sd=1)
print(f"A normal prior ends up where neither it nor the data pointed: {normal.update([10]).mean():.2f}")
print(f"A Student-t prior gives way: {heavy.update([10]).mean():.2f}")

factor = bayes_factor(BetaBinomial(14, 6), BetaBinomial(6, 14), successes=7, trials=10)
print(f"7 heads of 10 favour a bias to heads over one to tails by a Bayes factor of {factor:.3f}")

plot_update(normal, [10], path="conflict-normal.png")
plot_update(heavy, [10], path="conflict-student.png")
print("Saved conflict-normal.png and conflict-student.png")
