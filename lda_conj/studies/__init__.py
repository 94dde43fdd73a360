"""Many fits of one corpus: the effect of the priors, the number of topics, and whether topics recur."""

from lda_conj.studies.priors import AlphaStudy, alpha_study
from lda_conj.studies.seeds import Stability, stability
from lda_conj.studies.topic_count import KStudy, choose_k

__all__ = ["AlphaStudy", "KStudy", "Stability", "alpha_study", "choose_k", "stability"]
