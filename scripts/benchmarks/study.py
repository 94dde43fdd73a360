"""The alpha study, against the same fits and scores scripted with tomotopy."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import Options, timed
from benchmarks.peers import numbered_documents, tomotopy_model

ALPHAS = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
REPEATS = 3
ETA = 0.01


def tomotopy_study(corpus: Any, n_topics: int, sweeps: int, threads: int) -> pd.DataFrame:
    """Make every fit that `alpha_study` makes: the grid, the shuffled baseline and the learned alpha.

    The fits run side by side on one thread each, which is faster than giving tomotopy all the threads for one fit.
    """
    from tomotopy.coherence import Coherence

    from lda_conj import Corpus
    from lda_conj.analysis.heldout import split_documents
    from lda_conj.analysis.sparsity import row_sparsity
    from lda_conj.studies import design

    corpora, _ = design.split(corpus, 0.2, seed=0)
    corpora["shuffled"] = design.shuffled(corpora["train"], seed=0)
    observed, scored = split_documents(corpora["test"].words, corpora["test"].offsets)
    prompts = numbered_documents(Corpus(*observed, corpus.vocabulary))
    owners = np.repeat(np.arange(len(prompts)), np.diff(scored.offsets))

    def perplexity(model: Any) -> float:
        shares, _ = model.infer([model.make_doc(words) for words in prompts], workers=1)
        weights = np.full((len(corpus.vocabulary), n_topics), ETA)
        seen = [int(word) for word in model.used_vocabs]
        weights[seen] = np.transpose([model.get_topic_word_dist(k, normalize=False) for k in range(n_topics)])
        weights /= weights.sum(axis=0)
        return np.exp(-np.log((np.array(shares)[owners] * weights[scored.words]).sum(axis=1)).mean())

    def fit(kind: str, alpha: float, seed: int) -> dict[str, Any]:
        model = tomotopy_model(corpora["shuffled" if kind == "shuffled" else "train"], n_topics, alpha, ETA, seed)
        model.optim_interval = 10 if kind == "learned" else 0
        model.train(sweeps, workers=1)
        counts = np.array([np.bincount(document.topics, minlength=n_topics) for document in model.docs])
        row = {"kind": kind, "alpha": alpha, "active_topics": row_sparsity(counts).active.mean()}
        if kind != "shuffled":
            row |= {"perplexity": perplexity(model), "npmi": Coherence(model, coherence="c_npmi").get_score()}
        return row

    fits = [("grid", alpha, seed) for alpha in ALPHAS for seed in range(REPEATS)]
    fits += [("shuffled", alpha, 0) for alpha in ALPHAS] + [("learned", 0.1, seed) for seed in range(REPEATS)]
    with ThreadPoolExecutor(threads) as pool:
        return pd.DataFrame(pool.map(lambda each: fit(*each), fits)).query("kind == 'grid'")


def our_study(corpus: Any, n_topics: int, sweeps: int, threads: int) -> pd.DataFrame:
    from lda_conj import alpha_study

    settings = {"repeats": REPEATS, "eta": ETA, "n_sweeps": sweeps, "n_jobs": threads, "progress": False}
    return alpha_study(corpus, ALPHAS, n_topics, **settings).table


def run(options: Options) -> pd.DataFrame:
    from lda_conj import Corpus

    corpus, sweeps, rows = Corpus.read(options.corpus), options.sweeps or 200, []
    for n_topics in options.topics or [20]:
        our_study(corpus, n_topics, 2, 2)  # Compiles, or loads compiled code.
        for threads in options.threads or [2]:
            for tool, study in {"tomotopy": tomotopy_study, "lda_conj": our_study}.items():
                seconds, table = timed(partial(study, corpus, n_topics, sweeps, threads), options.repeats)
                means = table.groupby("alpha")[["active_topics", "perplexity", "npmi"]].mean()
                best = means.perplexity.idxmin()
                row = {"topics": n_topics, "threads": threads, "sweeps": sweeps, "tool": tool, "seconds": seconds}
                rows.append(row | {"best_alpha": best, **means.loc[best]})
    table = pd.DataFrame(rows)
    table.insert(5, "speed_up", table.groupby(["topics", "threads"]).seconds.transform("first") / table.seconds)
    return table
