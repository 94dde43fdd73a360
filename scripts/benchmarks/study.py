"""The alpha study, against the same fits and scores scripted with tomotopy."""

import multiprocessing
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import Options, timed
from benchmarks.peers import tomotopy_model

ALPHAS = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
REPEATS = 3
ETA = 0.01


def tomotopy_fit(corpora: Any, n_topics: int, sweeps: int, kind: str, alpha: float, seed: int) -> dict[str, Any]:
    """Make one fit. It is scored by our routines, which are faster than tomotopy's and give comparable numbers."""
    from lda_conj.analysis.heldout import perplexity
    from lda_conj.analysis.sparsity import row_sparsity
    from lda_conj.studies.design import mean_npmi

    train, test = corpora["shuffled" if kind == "shuffled" else "train"], corpora["test"]
    model = tomotopy_model(train, n_topics, alpha, ETA, seed)
    model.optim_interval = 10 if kind == "learned" else 0
    model.train(sweeps, workers=1)
    counts = np.array([np.bincount(document.topics, minlength=n_topics) for document in model.docs])
    row = {"kind": kind, "alpha": alpha, "active_topics": row_sparsity(counts).active.mean()}
    if kind != "shuffled":
        topics = np.full((n_topics, len(train.vocabulary)), ETA)
        seen = [int(word) for word in model.used_vocabs]
        topics[:, seen] = [model.get_topic_word_dist(topic, normalize=False) for topic in range(n_topics)]
        topics /= topics.sum(axis=1, keepdims=True)
        row["perplexity"] = perplexity(test.words, test.offsets, topics, np.array(model.alpha, np.float64))
        row["npmi"] = mean_npmi(topics, train)
    return row


def tomotopy_study(pool: Executor, corpus: Any, n_topics: int, sweeps: int) -> pd.DataFrame:
    """Make every fit that `alpha_study` makes: the grid, the shuffled baseline and the learned alpha."""
    from lda_conj.studies import design

    corpora, _ = design.split(corpus, 0.2, seed=0)
    corpora["shuffled"] = design.shuffled(corpora["train"], seed=0)
    fits = [("grid", alpha, seed) for alpha in ALPHAS for seed in range(REPEATS)]
    fits += [("shuffled", alpha, 0) for alpha in ALPHAS] + [("learned", 0.1, seed) for seed in range(REPEATS)]
    rows = pool.map(partial(tomotopy_fit, corpora, n_topics, sweeps), *zip(*fits, strict=True))
    return pd.DataFrame(rows).query("kind == 'grid'")


def our_study(threads: int, corpus: Any, n_topics: int, sweeps: int) -> pd.DataFrame:
    from lda_conj import alpha_study

    return alpha_study(
        corpus, ALPHAS, n_topics, repeats=REPEATS, eta=ETA, n_sweeps=sweeps, n_jobs=threads, progress=False
    ).table


def run(options: Options) -> pd.DataFrame:
    from lda_conj import Corpus

    corpus, sweeps, rows = Corpus.read(options.corpus), options.sweeps or 200, []
    for threads in options.threads or [2]:
        # tomotopy holds the GIL while it trains, so it fills the cores best with a process for each fit.
        with ProcessPoolExecutor(threads, multiprocessing.get_context("spawn")) as pool:
            studies = {"tomotopy": partial(tomotopy_study, pool), "lda_conj": partial(our_study, threads)}
            for n_topics in options.topics or [20]:
                for tool, study in studies.items():
                    study(corpus.subset(slice(len(corpus) // 10)), n_topics, 2)  # Starts processes, and loads code.
                    seconds, table = timed(partial(study, corpus, n_topics, sweeps), options.repeats)
                    means = table.groupby("alpha")[["active_topics", "perplexity", "npmi"]].mean()
                    best = means.perplexity.idxmin()
                    row = {"topics": n_topics, "threads": threads, "sweeps": sweeps, "tool": tool, "seconds": seconds}
                    rows.append(row | {"best_alpha": best, **means.loc[best]})
    table = pd.DataFrame(rows)
    table.insert(5, "speed_up", table.groupby(["topics", "threads"]).seconds.transform("first") / table.seconds)
    return table


def plot(table: pd.DataFrame) -> Any:
    from lda_conj.support.figures import paper_figure

    with paper_figure(6, 1.2 + 0.35 * len(table)) as figure:
        axes = figure.subplots()
        labels = [f"{row.tool}, K = {row.topics}, {row.threads} cores" for row in table.itertuples()]
        bars = axes.barh(labels, table.seconds, color=np.where(table.tool == "lda_conj", "C0", "0.6"))
        axes.bar_label(bars, fmt="%.1f", padding=2)
        axes.invert_yaxis()
        axes.set(xlabel="Seconds", title=f"An alpha study of {len(ALPHAS)} values by {REPEATS} repeats")
    return figure
