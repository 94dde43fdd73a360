"""One fit on one-thread Dask workers beside one local thread, with the bytes moved and each worker's peak memory.

Give "generated" as the corpus for 20 million generated tokens.
"""

from contextlib import ExitStack
from os import getpid
from typing import Any

import numpy as np
import pandas as pd
import psutil

from benchmarks.common import MemoryWatch, Options, timed
from benchmarks.fit import ALPHA, ETA
from benchmarks.generated import generated_corpus
from lda_conj import LDA, Corpus


def run(options: Options) -> pd.DataFrame:
    from distributed import Client, LocalCluster

    corpus = generated_corpus(20_000_000) if options.corpus == "generated" else Corpus.read(options.corpus)
    n_workers, rows = (options.threads or [2])[0], []
    with (
        LocalCluster(n_workers=n_workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        for n_topics in options.topics or [100]:
            model = LDA(n_topics, alpha=ALPHA, eta=ETA, n_sweeps=options.sweeps or 200, n_jobs=1, progress=False)
            rows.append(_compare(model, corpus, client))
    return pd.DataFrame(rows)


def _compare(model: LDA, corpus: Corpus, client: Any) -> dict[str, Any]:
    def sent() -> int:
        """Bytes through the loopback interface, so a message relayed by the scheduler counts twice."""
        counters = psutil.net_io_counters(pernic=True)
        return sum(counter.bytes_sent for name, counter in counters.items() if name.startswith("lo"))

    short = LDA(**model.get_params() | {"n_sweeps": 1})
    short.fit(corpus)  # Compile, or load the compiled code.
    before = sent()
    short.fit(corpus, client=client)
    set_up = sent() - before
    local_seconds, _ = timed(lambda: model.fit(corpus))
    expected, before = model.assignments_, sent()
    with ExitStack() as stack:
        watches = [stack.enter_context(MemoryWatch(pid)) for pid in client.run(getpid).values()]
        seconds, _ = timed(lambda: model.fit(corpus, client=client))
    return {
        "topics": model.n_topics,
        "workers": len(watches),
        "one_thread_seconds": local_seconds,
        "cluster_seconds": seconds,
        "ratio": local_seconds / seconds,
        "same_bits": np.array_equal(expected, model.assignments_),
        "one_sweep_fit_mb": set_up / 1e6,
        "mb_per_later_sweep": (sent() - before - set_up) / max(model.n_sweeps - 1, 1) / 1e6,
        "word_topic_entries": np.count_nonzero(model.topic_word_counts_),
        "worker_peak_mb": " ".join(f"{watch.peak / 1e6:.0f}" for watch in watches),
    }
