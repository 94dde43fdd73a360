"""A Dirichlet prior adds counts. Its mean is the smoothing that naive Bayes rests on."""

from lda_conj.conjugacy import DirichletMultinomial, NaiveBayes, laplace, lidstone, plot_simplex

counts = [4, 0, 1]
post = DirichletMultinomial([1, 1, 1]).update(counts=counts)
print(f"{post} has the mean {post.mean()}")
print(f"Laplace smoothing: {laplace(counts)}; Lidstone with 0.1: {lidstone(counts, 0.1).round(3)}")
print(f"Two categories are a Beta: {DirichletMultinomial([2, 5]).update(counts=[3, 7]).marginal(0)}")

# The columns count the words goal, vote and win.
documents, labels = [[3, 0, 1], [2, 0, 2], [0, 3, 1], [1, 2, 1]], ["sport", "sport", "politics", "politics"]
for predictive, name in [(False, "posterior means"), (True, "the full predictive")]:
    model = NaiveBayes(alpha=1, predictive=predictive).fit(documents, labels)
    print(f"P(politics | vote vote vote) by {name}: {model.predict_proba([[0, 3, 0]])[0, 0]:.3f}")

for alpha in (0.1, 1, 10):
    draws = DirichletMultinomial([alpha] * 3).rvs(10_000, random_state=0)
    print(f"alpha = {alpha:>3}: the largest of three shares averages {draws.max(axis=1).mean():.1f}")

plot_simplex([0.1, 1, 10, [2, 5, 15]], path="simplex.png")
print("Saved simplex.png")
