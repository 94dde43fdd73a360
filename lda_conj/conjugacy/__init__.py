"""Conjugate priors: posteriors, predictives, evidence and mixtures."""

from importlib import import_module
from typing import Any

# Names load on first use: the sampler needs `tables` alone, and only the classifier needs scikit-learn.
_NAMES = {
    "approximation": ["fit_mixture", "student_t"],
    "comparison": ["bayes_factor", "log_bayes_factor", "prob_greater"],
    "families": ["ExponentialFamily"],
    "mixtures": ["Mixture", "Spike", "robust", "spike_and_slab"],
    "naive_bayes": ["NaiveBayes"],
    "natural": ["NaturalPrior"],
    "normal": ["NormalMean", "NormalVariance"],
    "normal_joint": ["NormalGamma", "NormalInverseGamma"],
    "plots": ["plot_predictive_check", "plot_simplex", "plot_update", "plot_weights"],
    "prior": ["Prior"],
    "proportions": ["BetaBernoulli", "BetaBinomial", "DirichletMultinomial", "laplace", "lidstone"],
    "rates": ["GammaExponential", "GammaGamma", "GammaPoisson"],
    "regression": ["select_variables"],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
