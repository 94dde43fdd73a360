import io

import numpy as np
import pytest

from lda_conj import Corpus, stability
from lda_conj.corpus.synthetic import draw_corpus
from lda_conj.studies import design


@pytest.fixture(scope="module")
def study(planted):
    return stability(planted, n_topics=6, repeats=4, n_sweeps=300, n_words=5, random_state=7)


def test_planted_topics_recur(study):
    assert study.table.topic.tolist() == list(range(6)) and study.table.share.sum() == pytest.approx(1)
    assert (study.table.found_in >= 3).all() and study.table.agreement.median() > 0.9
    assert study.table.shared_words.median() > 4.5 and "do not rely" not in study.findings


def test_topics_in_noise_do_not_recur():
    noise = draw_corpus(np.full((1, 400), 1 / 400), 1.0, np.full(200, 15))
    study = stability(noise, n_topics=6, repeats=3, n_sweeps=100, alpha=0.1, eta=0.01)
    assert study.table.agreement.max() < 0.4 and study.runs.shared_words.max() < 4
    assert "do not rely on them: 0, 1, 2, 3, 4, 5." in study.findings
    assert study.convergence.quantity.tolist() == ["log_likelihood", "topics_per_document"]  # The priors are fixed.


def test_topics_that_only_echo_the_word_frequencies_do_not_recur(planted):
    study = stability(design.shuffled(planted, seed=0), n_topics=4, repeats=3, n_sweeps=200, alpha=1, eta=1)
    assert study.table.agreement.min() > 0.5 and (study.table.found_in == 1).all()
    assert "The words of 4 of them mostly follow" in study.findings


def test_seeded_topics_keep_their_names(planted, tmp_path):
    settings = {"repeats": 2, "n_sweeps": 10, "seed_words": {"first": planted.vocabulary[:3]}, "checkpoint": tmp_path}
    for _ in ("fitted", "loaded"):
        assert stability(planted, 3, **settings).overview.name.tolist() == ["first", "", ""]


def test_the_model_is_the_most_typical_run_with_the_same_topic_numbers(study):
    runs = study.runs.set_index("seed")
    assert runs.index.tolist() == [7, 8, 9, 10] and study.best_seed == runs.agreement.idxmax()
    assert study.model.log_likelihood_ == runs.log_likelihood[study.best_seed]
    assert study.model.topic_table(n_words=5).groupby("topic").word.agg(" ".join).tolist() == study.table.words.tolist()


def test_the_counts_of_words_equal_a_recount_from_the_matches(study):
    for topic in study.table.itertuples():
        own, matches = set(topic.words.split()), study.matches[study.matches.topic == topic.topic]
        others = [set(words.split()) for words in matches.words]
        assert topic.shared_words == pytest.approx(np.mean([len(own & words) for words in others]))
        assert set(topic.stable_words.split()) == own.intersection(*others)
        assert topic.agreement == pytest.approx(matches.overlap.mean())
    assert (study.matches.groupby("seed").match.nunique() == 6).all()


def test_chains_on_an_easy_corpus_converge():
    easy = draw_corpus(np.kron(np.eye(2), np.full(10, 0.1)), 0.5, np.full(60, 20))
    study = stability(easy, n_topics=2, repeats=4, n_sweeps=2000, alpha=0.5, eta=0.1)
    assert (study.convergence.r_hat < 1.05).all() and (study.convergence.ess > 100).all()
    assert (study.convergence.draws == 400).all() and "settled at the same level" in study.findings


def test_a_short_run_of_a_tiny_corpus_with_awkward_words():
    corpus = Corpus.from_tokens([["$\\bad$", "<b>", "$x"]] * 4 + [[]])
    study = stability(corpus, n_topics=3, repeats=2, n_sweeps=5)
    assert "too short" in study.findings and "<b>" not in study._repr_html_()
    study.plot().savefig(io.BytesIO(), dpi=30)


def test_one_seed_is_too_few(planted):
    with pytest.raises(ValueError, match="repeats must be a whole number of at least 2"):
        stability(planted, repeats=1)
