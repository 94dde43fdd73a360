"""The attributes of a fitted model, worked out from the chain's state when they are first read."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from lda_conj.conjugacy.tables import posterior_mean
from lda_conj.corpus import Corpus, Preparation
from lda_conj.sampling.state import State
from lda_conj.support.threads import thread_count


class Fitted(BaseEstimator):
    n_jobs: int | None
    random_state: Any

    _state: State
    _corpus: Corpus | None
    vocabulary_: list[str]
    preparation_: Preparation | None
    topic_names_: list[str]

    def __getattr__(self, name: str) -> Any:
        # Python also comes here when a property fails with an AttributeError, which NotFittedError is.
        fitted_name = name in ("_state", "_corpus") or (name.endswith("_") and not name.startswith("_"))
        if not self.__sklearn_is_fitted__() and (fitted_name or hasattr(type(self), name)):
            raise NotFittedError("This model is not fitted yet; call fit, or open a saved one with LDA.load.")
        return object.__getattribute__(self, name)

    def __sklearn_is_fitted__(self) -> bool:
        return "_state" in vars(self)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name not in _DERIVED}

    def _adopt(self, state: State) -> None:
        for name in _DERIVED:
            self.__dict__.pop(name, None)
        self._state = state

    @property
    def has_tokens(self) -> bool:
        """False for a model saved with `resumable=False`."""
        return self._corpus is not None

    @property
    def corpus_(self) -> Corpus:
        if self._corpus is None:
            raise ValueError(
                "This model was saved with resumable=False, so it has no documents; use transform on the documents, "
                "or load the full model."
            )
        return self._corpus

    @property
    def alpha_(self) -> np.ndarray:
        """The prior weight of each topic in a document, as in force at the end."""
        return self._state.alpha.copy()

    @property
    def eta_(self) -> float:
        """The prior weight of each word in a topic, as in force at the end."""
        return self._state.eta

    @property
    def word_prior_(self) -> Any:
        """`eta_`, or with seed words a topics x words table of it plus their pseudo-counts."""
        pseudo_counts = self._state.pseudo_counts
        return _by_topic(pseudo_counts) + self.eta_ if pseudo_counts.nnz else self.eta_

    @property
    def n_sweeps_(self) -> int:
        """The sweeps done so far."""
        return self._state.sweeps

    @property
    def log_likelihood_(self) -> float:
        """log p(words, assignments | alpha, eta) of the last state."""
        return self._state.history[-1].log_likelihood

    @property
    def history_(self) -> pd.DataFrame:
        """A row for every tenth sweep and for the last."""
        return pd.DataFrame(self._state.history).drop_duplicates("sweep", keep="last").reset_index(drop=True)

    @cached_property
    def assignments_(self) -> np.ndarray:
        """The last sweep's topic of each token, in input order."""
        return self._state.assignments.astype(np.int32).reshape(self.corpus_.n_tokens)

    @cached_property
    def topic_word_counts_(self) -> np.ndarray:
        """The last sweep's counts (topics x words)."""
        return _by_topic(self._state.counts - self._state.pseudo_counts)

    @cached_property
    def mean_topic_word_counts_(self) -> np.ndarray:
        """Counts averaged over the late sweeps (topics x words), or the last ones if a fit stopped before those."""
        state = self._state
        sums, n_samples = state.average[:2] if state.average else (state.counts, 1)
        return _by_topic((sums - state.pseudo_counts * np.int64(n_samples)) / n_samples)

    @cached_property
    def topic_word_(self) -> np.ndarray:
        """Each topic's distribution over `vocabulary_` (topics x words): the posterior mean at the averaged counts."""
        return posterior_mean(self.mean_topic_word_counts_, self.word_prior_)

    @property
    def components_(self) -> np.ndarray:
        """Averaged counts plus the prior, as in scikit-learn's `LatentDirichletAllocation`."""
        return self.mean_topic_word_counts_ + self.word_prior_

    @cached_property
    def doc_topic_counts_(self) -> np.ndarray:
        """The last sweep's counts (documents x topics)."""
        return self.sparse_doc_topic_counts().toarray()

    def sparse_doc_topic_counts(self) -> csr_array:
        from lda_conj.sampling.counting import count_by_document

        return count_by_document(self.corpus_.offsets, self._state.assignments, len(self._state.alpha)).sorted_indices()

    @cached_property
    def doc_topic_(self) -> np.ndarray:
        """Each document's topic shares (documents x topics). An empty document has the prior mean.

        They are averaged over further sweeps from the last assignments, with the topics held at `topic_word_`.
        """
        shares = np.empty((len(self.corpus_), len(self._state.alpha)))
        for span, rows in self._infer_doc_topic():
            shares[span] = rows
        return shares

    def iter_doc_topic(self) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield `doc_topic_` in slices of documents, without building all of it unless it is small."""
        from lda_conj.sampling.inference import CHUNK_CELLS, document_chunks

        n_docs, n_topics = len(self.corpus_), len(self._state.alpha)
        if n_docs * n_topics <= CHUNK_CELLS or "doc_topic_" in vars(self):
            yield from ((span, self.doc_topic_[span]) for span in document_chunks(n_docs, n_topics))
        else:
            yield from self._infer_doc_topic()

    def _infer_doc_topic(self) -> Iterator[tuple[slice, np.ndarray]]:
        from lda_conj.sampling.inference import infer_in_chunks

        options = {"seed": self._seed, "n_threads": thread_count(self.n_jobs), "start": self._state.assignments}
        return infer_in_chunks(self.corpus_.words, self.corpus_.offsets, self._word_topic, self.alpha_, **options)

    @property
    def _seed(self) -> int:
        return self._state.settings.seed

    @cached_property
    def _word_topic(self) -> np.ndarray:
        return np.ascontiguousarray(self.topic_word_.T, np.float32)


_DERIVED = [name for name, member in vars(Fitted).items() if isinstance(member, cached_property)]


def _by_topic(word_topic: csr_array) -> np.ndarray:
    return word_topic.T.toarray(order="C")
