import logging

import numpy as np
import pytest

from lda_conj import LDA, Corpus
from lda_conj.analysis.coherence import coherence

GENSIM_NAMES = {"npmi": "c_npmi", "uci": "c_uci", "cv": "c_v", "umass": "u_mass"}


def gensim_coherence(topics, texts, measure, window=None):
    gensim = pytest.importorskip("gensim")
    settings = {"coherence": GENSIM_NAMES[measure], "window_size": window, "processes": 1}
    peer = gensim.models.CoherenceModel(
        topics=topics, texts=texts, dictionary=gensim.corpora.Dictionary(texts), **settings
    )
    return peer.get_coherence_per_topic()


def top_lists(model, n_words):
    return model.topic_table(n_words).groupby("topic").word.agg(list).tolist()


def token_lists(corpus):
    return [corpus.tokens(d) for d in range(len(corpus))]


@pytest.mark.parametrize(
    ("measure", "window"), [("npmi", None), ("uci", None), ("cv", None), ("umass", None), ("npmi", 2), ("cv", 25)]
)
def test_equal_to_gensim_with_repeated_words_and_short_documents(measure, window):
    rng = np.random.default_rng(0)
    lengths = [0, 1, 9, 10, 11, 109, 110, 111, 400, *rng.integers(1, 150, 20)]
    corpus = Corpus.from_tokens([[f"w{word}" for word in rng.zipf(1.3, length) % 60] for length in lengths])
    top = np.array([rng.permutation(len(corpus.vocabulary))[:8] for _ in range(12)])
    expected = gensim_coherence(np.array(corpus.vocabulary)[top].tolist(), token_lists(corpus), measure, window)
    np.testing.assert_allclose(coherence(top, corpus.words, corpus.offsets, measure, window), expected, atol=1e-9)


def test_the_model_scores_the_words_of_its_table(model):
    expected = gensim_coherence(top_lists(model, 10), token_lists(model.corpus_), "npmi")
    np.testing.assert_allclose(model.coherence(), expected)
    np.testing.assert_allclose(model.coherence("c_npmi", list(model.corpus_.texts)), expected)


@pytest.mark.parametrize("wrap", [list, iter, Corpus.from_tokens])
def test_unknown_words_of_another_corpus_take_up_room_in_the_window(model, wrap):
    rng = np.random.default_rng(1)
    texts = [rng.choice([*model.vocabulary_, *"abcdefgh"], 40).tolist() for _ in range(30)]
    expected = gensim_coherence(top_lists(model, 5), texts, "npmi")
    np.testing.assert_allclose(model.coherence("npmi", wrap(texts), n_words=5), expected)


@pytest.mark.parametrize(("measure", "lowest"), [("npmi", -1), ("uci", -27.631), ("umass", -27.631), ("cv", 0)])
def test_absent_words_get_the_lowest_score(model, measure, lowest):
    top = top_lists(model, 4)
    with pytest.warns(UserWarning, match="8 of the 12 top words"):
        scores = model.coherence(measure, [top[0], ["elsewhere"]], n_words=4)
    np.testing.assert_allclose(scores[1:], lowest, atol=1e-3)
    assert scores[0] > lowest + 0.5


def test_without_word_order_the_window_is_the_document(themed, caplog):
    model = LDA(3, n_sweeps=30).fit(Corpus.from_matrix(themed.to_matrix(), themed.vocabulary))
    with caplog.at_level(logging.INFO, "lda_conj"):
        scores = model.coherence("npmi")
    assert "no word order" in caplog.text
    np.testing.assert_allclose(scores, gensim_coherence(top_lists(model, 10), token_lists(themed), "npmi", 1000))
    with pytest.raises(ValueError, match="no word order"):
        model.coherence("npmi", window=10)


def test_only_the_listed_pairs_are_counted():
    """A table of all pairs of these 200,000 top words would take 160 GB."""
    words = np.arange(200_000, dtype=np.int32)
    scores = coherence(words.reshape(-1, 10), words, np.arange(0, 200_001, 10))
    np.testing.assert_allclose(scores, 1, atol=1e-6)


@pytest.mark.parametrize(
    ("options", "cause"), [({"measure": "best"}, "npmi"), ({"n_words": 1}, "n_words"), ({"window": 0}, "window")]
)
def test_bad_arguments(model, options, cause):
    with pytest.raises(ValueError, match=cause):
        model.coherence(**options)
