"""Large corpora with the shape of real ones."""

import numpy as np

from lda_conj import Corpus
from lda_conj.corpus.synthetic import draw_corpus

N_WORDS, N_TOPICS, MEAN_LENGTH = 100_000, 100, 200


def generated_corpus(n_tokens: int) -> Corpus:
    """Draw from 100 topics that each favour a few of 100,000 words, whose frequencies follow Zipf's law."""
    generator = np.random.default_rng(0)
    topics = generator.gamma(0.05, size=(N_TOPICS, N_WORDS)) / (np.arange(N_WORDS) + 100)
    shares = generator.gamma(2.0, size=n_tokens // MEAN_LENGTH)
    lengths = generator.multinomial(n_tokens, shares / shares.sum())
    return draw_corpus(topics / topics.sum(axis=1, keepdims=True), 0.05, lengths)
