"""New documents, and how good a fitted model is."""

import logging
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import TransformerMixin

from lda_conj.analysis.coherence import WHOLE_DOCUMENT, WINDOWS, coherence, measure_named
from lda_conj.analysis.diagnostics import document_diagnostics, word_diagnostics
from lda_conj.analysis.heldout import completion_log_likelihood
from lda_conj.analysis.ranking import top_words
from lda_conj.corpus import Corpus, as_corpus, encode
from lda_conj.model.fitted import Fitted
from lda_conj.model.frames import at_least, share_columns, shares_frames, topic_frame
from lda_conj.sampling.inference import infer_in_chunks
from lda_conj.support.threads import thread_count

logger = logging.getLogger("lda_conj")


class Scores(TransformerMixin, Fitted):
    def transform(self, documents: Any, *, n_sweeps: int | None = None) -> np.ndarray:
        """Return the posterior mean topic shares of new documents (documents x topics), with the topics held fixed.

        `documents` is anything that `fit` takes, and raw text is prepared as in training. A row depends on the model
        and on that document's words alone. Unknown words are left out, and a document with no other gets the prior
        mean. A larger `n_sweeps` than the default 40 gives less sampling noise; a few words are summed exactly.
        """
        return self._shares(self._encoded(documents), n_sweeps)

    def fit_transform(self, documents: Any, y: Any = None, **options: Any) -> np.ndarray:
        """Fit, and return `transform` of the same documents, which differs from `doc_topic_` by sampling noise."""
        corpus = as_corpus(documents)
        return self.fit(corpus, **options)._shares(corpus)  # An array, to which set_output gives the input's index.

    def transform_table(self, documents: Any, *, text: bool = True) -> pd.DataFrame:
        """Return `transform` with the columns of `document_table`, and `n_unknown`, the tokens that were left out."""
        return pd.concat(self.iter_transform_table(documents, text=text))

    def iter_transform_table(self, documents: Any, *, text: bool = True) -> Iterator[pd.DataFrame]:
        """Yield `transform_table` in successive pieces, for documents whose table would not fit in memory."""
        corpus = self._encoded(documents)
        yield from shares_frames(corpus, self._infer(corpus), text, n_unknown=corpus.n_unknown)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the columns of `transform`: topic_0, topic_1 and so on."""
        return np.array(share_columns(len(self.alpha_)), dtype=object)

    def score(self, documents: Any, y: Any = None, *, n_sweeps: int | None = None) -> float:
        """Return the held-out log-likelihood per token, -log(perplexity). `GridSearchCV` maximises it."""
        corpus = self._encoded(documents)
        arrays = corpus.words, corpus.offsets, self._word_topic, self.alpha_
        return completion_log_likelihood(*arrays, **self._inference_options(n_sweeps))

    def perplexity(self, documents: Any, *, n_sweeps: int | None = None) -> float:
        """Return the perplexity of documents that the model was not fitted to. Lower is better.

        A random half of each document gives its topic shares, and the other half is scored. Unknown words are left
        out, so compare only models that have the same vocabulary.
        """
        return float(np.exp(-self.score(documents, n_sweeps=n_sweeps)))

    def coherence(
        self, measure: str = "npmi", documents: Any = None, *, n_words: int = 10, window: int | None = None
    ) -> np.ndarray:
        """Return how much each topic's top words occur together, as gensim's `CoherenceModel` does. Higher is better.

        Parameters
        ----------
        measure : "npmi", "umass", "uci" or "cv"
        documents : anything that `fit` takes, optional
            Where to count, if not in the training corpus.
        window : int, optional
            Words are together within so many tokens: by default 10, or 110 for "cv", or a document for "umass".
            A corpus made from counts has no word order, so there they are together within a document.
        """
        measure = measure_named(measure)
        top = top_words(self.topic_word_, at_least(2, n_words=n_words))
        corpus = self.corpus_ if documents is None else self._reference(documents)
        if corpus.vocabulary != self.vocabulary_:
            spellings = [self.vocabulary_[word] for word in top.ravel().tolist()]
            top = pd.Index(corpus.vocabulary).get_indexer(pd.Index(spellings)).reshape(top.shape)
        if n_absent := np.count_nonzero((top < 0) | (corpus.word_counts[top] == 0)):
            message = (
                f"{n_absent:,} of the {top.size:,} top words are not in these documents, and get the lowest score."
            )
            warnings.warn(message, stacklevel=2)
        if not corpus.ordered:
            if window is not None:
                raise ValueError("A corpus made from counts has no word order; leave out window, or give texts.")
            if WINDOWS[measure] != WHOLE_DOCUMENT:
                logger.info("The corpus has no word order, so %s counts words that share a document.", measure)
            window = WHOLE_DOCUMENT
        return coherence(top, corpus.words, corpus.offsets, measure, window)

    def diagnostics(self, n_words: int = 10) -> pd.DataFrame:
        """Return a row per topic, from the last sweep's counts, with measures that point to a poor topic.

        Returns
        -------
        DataFrame
            n_tokens, share, alpha : the topic's size, its share of all tokens, and its prior weight.
            exclusivity : the mean, over its top `n_words`, of its part in the word's probability summed over topics.
            effective_words : 1 / sum of squared word shares.
            corpus_distance, uniform_distance : the KL divergence of its words from the corpus', and from even use.
            n_documents, leading_share : the documents that use it, and the share of them in which no topic is larger.
            document_entropy : the entropy of its tokens over documents.
            The last three need the tokens, which a model saved with `resumable=False` lacks.
        """
        counts = self.topic_word_counts_
        sizes = counts.sum(axis=1)
        columns = {"n_tokens": sizes, "share": sizes / sizes.sum(), "alpha": self.alpha_}
        columns |= word_diagnostics(counts, self.topic_word_, at_least(1, n_words=n_words))
        if self.has_tokens:
            columns |= document_diagnostics(self.sparse_doc_topic_counts())
        return topic_frame(np.arange(len(sizes)), self.topic_names_, **columns)

    def _encoded(self, documents: Any) -> Corpus:
        corpus = encode(documents, self.vocabulary_, self.preparation_)
        n_unknown = int(corpus.n_unknown.sum())
        if n_unknown and not corpus.n_tokens:
            warnings.warn("The model knows none of these words; check their language and preparation.", stacklevel=3)
        elif n_unknown:
            n_read = n_unknown + corpus.n_tokens
            logger.info(f"Left out {n_unknown:,} of {n_read:,} tokens ({n_unknown / n_read:.1%}) as unknown words.")
        return corpus

    def _reference(self, documents: Any) -> Corpus:
        """Prepare raw text as in training. Tokens stay as they are, since unknown ones take up room in a window."""
        if isinstance(documents, Corpus):
            return documents
        documents = list(documents) if isinstance(documents, Iterator) else documents
        corpus = encode(documents, self.vocabulary_, self.preparation_)
        return as_corpus(documents) if corpus.texts is None and corpus.n_unknown.any() else corpus

    def _shares(self, corpus: Corpus, n_sweeps: int | None = None) -> np.ndarray:
        shares = np.empty((len(corpus), len(self.alpha_)))
        for span, rows in self._infer(corpus, n_sweeps):
            shares[span] = rows
        return shares

    def _infer(self, corpus: Corpus, n_sweeps: int | None = None) -> Iterator[tuple[slice, np.ndarray]]:
        options = self._inference_options(n_sweeps)
        return infer_in_chunks(corpus.words, corpus.offsets, self._word_topic, self.alpha_, **options)

    def _inference_options(self, n_sweeps: int | None = None) -> dict[str, Any]:
        return {"seed": self._seed, "n_threads": thread_count(self.n_jobs), "n_sweeps": n_sweeps}
