"""The `LDA` estimator, which joins the parts."""

from lda_conj.model.estimator import LDA

__all__ = ["LDA"]
