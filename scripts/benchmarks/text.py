"""Raw text to a corpus beside CountVectorizer, at 1 and 10 times the size and as one 50 MB document."""

import threading
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, repeat
from multiprocessing import get_context

import pandas as pd
import psutil

from benchmarks.common import Options, timed
from lda_conj.corpus import Corpus, stop_list
from lda_conj.corpus.reading import open_source

ONE_DOCUMENT = 50_000_000


def run(options: Options) -> pd.DataFrame:
    rows = []
    for case in ("1x", "10x", "one document"):
        results = {}
        for tool in ("lda_conj", "sklearn"):
            # A process for each, so that one job's freed memory cannot hide the next one's needs.
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                results[tool] = process.submit(_measure, tool, case, options).result()
        row = {f"{tool}_{name}": value for tool, result in results.items() for name, value in result.items()}
        rows.append({"input": case, "ratio": row["sklearn_seconds"] / row["lda_conj_seconds"], **row})
    return pd.DataFrame(rows)


def _measure(tool: str, case: str, options: Options) -> dict[str, float]:
    """Time one job on a stream of texts, with the same stop words and filters, and watch its added memory."""
    from sklearn.feature_extraction.text import CountVectorizer

    if (stored := open_source(options.corpus).texts) is None:
        raise ValueError(f"{options.corpus} holds no raw text, which this suite needs.")
    texts, copies = list(stored), 10 if case == "10x" else 1
    filters = {"min_df": 5 * copies, "max_df": 0.5}
    if case == "one document":
        joined = "\n".join(texts)
        texts, filters = [(joined * (1 + ONE_DOCUMENT // len(joined)))[:ONE_DOCUMENT]], {"min_df": 1, "max_df": 1.0}

    def job() -> tuple[int, int]:
        stream = chain.from_iterable(repeat(texts, copies))
        if tool == "lda_conj":
            corpus = Corpus.from_texts(stream, language="en", progress=False, **filters)
            return corpus.n_tokens, len(corpus.vocabulary)
        counts = CountVectorizer(stop_words=stop_list("en"), **filters).fit_transform(stream)
        return counts.sum(), counts.shape[1]

    process, done = psutil.Process(), threading.Event()
    memory = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.02):
            memory.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    seconds, (n_tokens, n_words) = timed(job, options.repeats)
    done.set()
    return {"seconds": seconds, "added_mb": (max(memory) - memory[0]) / 1e6, "tokens": int(n_tokens), "words": n_words}
