"""Coherence beside gensim's CoherenceModel, on the same top words and documents."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmarks.common import Options, timed
from benchmarks.inference import seconds_beside
from lda_conj import LDA, Corpus

GENSIM_NAMES = {"npmi": "c_npmi", "cv": "c_v", "umass": "u_mass"}


def run(options: Options) -> pd.DataFrame:
    from gensim.corpora import Dictionary
    from gensim.models import CoherenceModel

    read = Corpus.read(options.corpus)
    corpus = Corpus(*read.arrays)  # Taken as ordered, since gensim slides its window anyway.
    texts = [corpus.tokens(document) for document in range(len(corpus))]
    dictionary = Dictionary(texts)
    bags = [dictionary.doc2bow(text) for text in texts]
    rows = []
    for n_topics in options.topics or [20]:
        model = LDA(n_topics, n_sweeps=options.sweeps or 100, progress=False).fit(corpus)
        topics = model.topic_table().groupby("topic").word.agg(list).tolist()
        model.coherence()  # Loads the compiled code.
        for threads in options.threads or [2]:  # gensim's processes; we use one thread.
            for measure, name in GENSIM_NAMES.items():
                peer = CoherenceModel(
                    topics=topics, texts=texts, corpus=bags, dictionary=dictionary, coherence=name, processes=threads
                )
                peer_seconds, expected = timed(peer.get_coherence_per_topic)
                seconds, found = timed(partial(model.coherence, measure), options.repeats)
                rows.append(
                    {
                        "measure": measure,
                        "topics": n_topics,
                        "threads": threads,
                        "gensim_seconds": peer_seconds,
                        "lda_conj_seconds": seconds,
                        "ratio": peer_seconds / seconds,
                        "mean": found.mean(),
                        "largest_difference": np.abs(found - expected).max(),
                    }
                )
    return pd.DataFrame(rows)


def plot(table: pd.DataFrame) -> Figure:
    return seconds_beside(table, "gensim", ["measure", "topics", "threads"])
