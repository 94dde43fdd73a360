"""Whether two fits found the same topics. Their numbers are arbitrary, so topics are first matched one to one."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment


class Agreement(NamedTuple):
    """Each array is runs x runs x topics: entry (a, b, k) is about topic k of run a and its match in run b."""

    match: np.ndarray  # The number of that match.
    overlap: np.ndarray  # The probability that the two have in common, which is 1 - total variation distance.


def row_shares(counts: np.ndarray) -> np.ndarray:
    """Turn counts into shares without smoothing, under which any two empty topics would agree perfectly."""
    totals = counts.sum(axis=1, keepdims=True)
    return (counts / np.where(totals > 0, totals, 1)).astype(np.float32)


def overlaps(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return the probability that each row of `one` has in common with that of `other`."""
    return np.minimum(one, other).sum(axis=-1, dtype=np.float64)


def same_topic_threshold(corpus_overlap: np.ndarray) -> np.ndarray:
    """Return the overlap from which a topic and its match count as one, given the topic's overlap with the corpus.

    They must have half their probability in common, and a fifth of what the corpus' word frequencies leave over:
    where a text has no topics, each is a noisy copy of those frequencies, and so overlaps with any other.
    """
    return np.maximum(0.5, corpus_overlap + (1 - corpus_overlap) / 5) - 1e-6  # Shares have single precision.


def match_topics(reference: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return the order that lines up the rows of `other` with those of `reference` (both K x V shares).

    The match has the least total squared Hellinger distance, which takes one matrix product for all K x K pairs.
    """
    return linear_sum_assignment(np.sqrt(reference) @ np.sqrt(other).T, maximize=True)[1]


def compare_runs(runs: Sequence[np.ndarray]) -> Agreement:
    """Match the topics (K x V shares) of every pair of runs."""
    n_topics = len(runs[0])
    match = np.tile(np.arange(n_topics), (len(runs), len(runs), 1))
    overlap = np.ones(match.shape)
    for a, b in combinations(range(len(runs)), 2):
        order = match_topics(runs[a], runs[b])
        match[a, b], match[b, a] = order, np.argsort(order)
        overlap[a, b] = overlap[b, a, order] = overlaps(runs[a], runs[b][order])
    return Agreement(match, overlap)


def recurring_words(top_words: np.ndarray, match: np.ndarray) -> np.ndarray:
    """Tell which top words of a topic are also top words of its match.

    `top_words` is runs x topics x n word ids, with -1 for no word. The result is runs x runs x topics x n.
    """
    matched = top_words[np.arange(len(top_words))[None, :, None], match]
    found = (top_words[:, None, :, :, None] == matched[:, :, :, None, :]).any(axis=-1)
    return found & (top_words >= 0)[:, None]
