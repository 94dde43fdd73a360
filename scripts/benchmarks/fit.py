"""The whole fit beside the Gibbs peers, at equal sweeps and fixed priors."""

import sys
from itertools import product
from typing import Any

import pandas as pd

from benchmarks.common import Options
from benchmarks.peers import PEERS, fit_lda_conj
from lda_conj import Corpus

ALPHA, ETA = 0.1, 0.01
# tomotopy's cost grows in step with K, and above this it is several times slower than topica.
TOMOTOPY_MOST_TOPICS = 200


def run(options: Options) -> pd.DataFrame:
    corpus, sweeps, rows = Corpus.read(options.corpus), options.sweeps or 200, []
    print(corpus, file=sys.stderr)
    for n_topics, threads in product(options.topics or [20, 100, 300, 1000], options.threads or [1, 2]):
        fit_lda_conj(corpus, n_topics, ALPHA, ETA, 1, threads)  # Compile, or load the compiled code.
        tools = {"lda_conj": fit_lda_conj, **PEERS}
        del tools["topica-warp"]  # Its sweeps achieve less, so it belongs in the perplexity suite.
        if n_topics > TOMOTOPY_MOST_TOPICS:
            del tools["tomotopy"]
        for name, fit in tools.items():
            results = (fit(corpus, n_topics, ALPHA, ETA, sweeps, threads) for _ in range(options.repeats))
            best = min(results, key=lambda result: result.seconds)
            rows.append((n_topics, threads, name, best.seconds, best.log_likelihood))
            print(*rows[-1], file=sys.stderr)
    table = pd.DataFrame(rows, columns=["topics", "threads", "tool", "seconds", "log_likelihood"])
    ours = table.groupby(["topics", "threads"]).seconds.transform("first")
    return table.assign(
        million_per_second=corpus.n_tokens * sweeps / table.seconds / 1e6, times_ours=table.seconds / ours
    )


def plot(table: pd.DataFrame) -> Any:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.5 * table.threads.nunique(), 3.6), layout="constrained")
    panels = figure.subplots(1, table.threads.nunique(), sharey=True, squeeze=False)[0]
    for axes, (threads, rows) in zip(panels, table.groupby("threads"), strict=True):
        for tool, line in rows.groupby("tool", sort=False):
            axes.loglog(line.topics, line.million_per_second, "o-", label=tool)
        axes.set(title=f"Threads: {threads}", xlabel="Topics")
        axes.set_xticks(rows.topics.unique(), map(str, rows.topics.unique()))
        axes.grid(alpha=0.3, which="both", axis="y")
    panels[0].set_ylabel("Million tokens a second")
    panels[0].legend()
    return figure
