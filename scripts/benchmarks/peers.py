"""The Gibbs samplers to compare with, behind one call. Each gets the same tokens and fixed priors.

The clock covers the whole fit from a built corpus, and no conversion of the corpus or the results.
"""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.common import timed

if "avx2" in (Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""):
    os.environ.setdefault("TOMOTOPY_ISA", "avx2")  # Faster than its AVX-512 mode.


@dataclass(frozen=True)
class Result:
    seconds: float
    log_likelihood: float  # log p(words, assignments) per token
    topic_word: Callable[[], np.ndarray]  # Columns follow the corpus' vocabulary.


def numbered_documents(corpus: Any) -> list[list[str]]:
    """Spell each word as its id, which no peer's tokenizer can alter. Peers take no empty documents."""
    names = np.array([str(word) for word in range(len(corpus.vocabulary))], dtype=object)
    return [names[words].tolist() for words in np.split(corpus.words, corpus.offsets[1:-1]) if len(words)]


def in_corpus_order(topic_word: np.ndarray, names: Any, corpus: Any) -> np.ndarray:
    """Reorder columns. A word that the peer never saw gets its topic's least probability."""
    table = np.repeat(topic_word.min(axis=1, keepdims=True), len(corpus.vocabulary), axis=1).astype(np.float64)
    table[:, [int(name) for name in names]] = topic_word
    return table / table.sum(axis=1, keepdims=True)


def tomotopy_model(corpus: Any, n_topics: int, alpha: float, eta: float, seed: int = 0) -> Any:
    """Return an untrained tomotopy model that holds `numbered_documents(corpus)`."""
    import tomotopy

    model = tomotopy.LDAModel(k=n_topics, alpha=alpha, eta=eta, seed=seed)
    model.optim_interval = 0
    for document in numbered_documents(corpus):
        model.add_doc(document)
    return model


def fit_tomotopy(corpus: Any, n_topics: int, alpha: float, eta: float, sweeps: int, threads: int) -> Result:
    model = tomotopy_model(corpus, n_topics, alpha, eta)
    seconds, _ = timed(lambda: model.train(sweeps, workers=threads))

    def topic_word() -> np.ndarray:
        rows = np.array([model.get_topic_word_dist(topic) for topic in range(n_topics)])
        return in_corpus_order(rows, model.used_vocabs, corpus)

    return Result(seconds, model.ll_per_word, topic_word)


def fit_topica(
    corpus: Any, n_topics: int, alpha: float, eta: float, sweeps: int, threads: int, **options: Any
) -> Result:
    import topica

    documents = topica.Corpus.from_documents(numbered_documents(corpus))
    model = topica.LDA(
        n_topics, alpha_sum=alpha * n_topics, beta=eta, optimize_interval=0, num_threads=threads, **options
    )
    nothing_extra = {"num_samples": 1, "sample_interval": 0, "keep_theta_draws": False, "check_every": 0}
    seconds, _ = timed(lambda: model.fit(documents, iters=sweeps, **nothing_extra))
    score = model.log_likelihood() / corpus.n_tokens
    return Result(seconds, score, lambda: in_corpus_order(np.asarray(model.topic_word), model.vocabulary, corpus))


def fit_topica_warp(*arguments: Any) -> Result:
    return fit_topica(*arguments, sampler="warp")


def fit_mallet(corpus: Any, n_topics: int, alpha: float, eta: float, sweeps: int, threads: int) -> Result:
    """Run MALLET's command. The time of the same command with no sweeps (start-up and files) is taken off."""
    with tempfile.TemporaryDirectory() as folder:

        def mallet(command: str) -> str:
            return subprocess.run(
                ["mallet", *command.split()], cwd=folder, check=True, capture_output=True, text=True
            ).stderr

        def train(iterations: int) -> str:
            return mallet(
                f"train-topics --input tokens.bin --num-topics {n_topics} --alpha {alpha * n_topics} --beta {eta} "
                f"--num-iterations {iterations} --num-threads {threads} --optimize-interval 0 --random-seed 1 "
                "--show-topics-interval 0 --word-topic-counts-file counts.txt"
            )

        Path(folder, "tokens.txt").write_text("".join(f"d x {' '.join(d)}\n" for d in numbered_documents(corpus)))
        mallet("import-file --input tokens.txt --output tokens.bin --keep-sequence --token-regex [0-9]+")
        idle, _ = timed(lambda: train(0))
        seconds, log = timed(lambda: train(sweeps))
        weights = np.full((n_topics, len(corpus.vocabulary)), eta)
        for line in Path(folder, "counts.txt").read_text().splitlines():
            _, word, *cells = line.split()
            for topic, count in (cell.split(":") for cell in cells):
                weights[int(topic), int(word)] += int(count)
    score = float(log.rpartition("LL/token: ")[2].split()[0]) if "LL/token" in log else float("nan")
    return Result(seconds - idle, score, lambda: weights / weights.sum(axis=1, keepdims=True))


def fit_lda_conj(corpus: Any, n_topics: int, alpha: float, eta: float, sweeps: int, threads: int) -> Result:
    from lda_conj import LDA

    model = LDA(n_topics, alpha=alpha, eta=eta, n_sweeps=sweeps, n_jobs=threads, progress=False)
    seconds, _ = timed(lambda: model.fit(corpus))
    return Result(seconds, model.log_likelihood_ / corpus.n_tokens, lambda: model.topic_word_)


PEERS: dict[str, Callable[..., Result]] = {
    "tomotopy": fit_tomotopy,
    "topica": fit_topica,
    "topica-warp": fit_topica_warp,
}
if shutil.which("mallet"):
    PEERS["MALLET"] = fit_mallet
