"""The words that best describe each topic."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

# The weight of a word's probability against its distinctness. Relevance runs from lift at 0 to probability at 1.
WEIGHTS = {"probability": 1.0, "relevance": 0.6, "frex": 0.5, "lift": 0.0}


class Ranking(NamedTuple):
    """Both arrays are topics x n, best first."""

    words: np.ndarray
    scores: np.ndarray


def largest(values: np.ndarray, n: int) -> np.ndarray:
    """Return the positions of the `n` largest values, largest first. Ties keep their order."""
    # Most of a topic's row is one smoothing value, which is slow to partition.
    lowest = values == values.min(initial=np.inf)
    above = np.flatnonzero(~lowest)
    if len(above) > n:
        above = above[values[above] >= np.partition(values[above], -n)[-n]]
    best = above[np.argsort(-values[above], kind="stable")[:n]]
    return best if len(best) == n else np.r_[best, np.flatnonzero(lowest)[: n - len(best)]]


def top_words(topic_word: np.ndarray, n_words: int = 10) -> np.ndarray:
    """Return the ids of each topic's most probable words (K x n), most probable first."""
    return np.array([largest(row, n_words) for row in topic_word])


def rank_words(
    topic_word: np.ndarray, topic_shares: np.ndarray, n_words: int, rank_by: str, weight: float | None = None
) -> Ranking:
    """Rank each topic's words. With phi = p(word | topic), and p = p(word) under `topic_shares`, the scores are:

    probability: phi
    lift: phi / p
    relevance: weight log phi + (1 - weight) log lift (Sievert and Shirley, 2014)
    frex: the weighted harmonic mean of the word's quantiles, within the topic, of phi and of its exclusivity
        phi / (phi summed over topics) (Bischof and Airoldi, 2012)

    Words that a topic never used come last, since only smoothing makes them look distinct.
    """
    if rank_by not in WEIGHTS:
        raise ValueError(f"There is no ranking {rank_by!r}; use one of {', '.join(WEIGHTS)}.")
    if weight is not None and rank_by in ("probability", "lift"):
        raise ValueError(f"Ranking by {rank_by} takes no weight; rank by relevance or frex to use one.")
    if weight is not None and not 0 <= weight <= 1:
        raise ValueError(f"weight must lie between 0 and 1, not {weight!r}.")
    score = _scorer(topic_word, topic_shares, rank_by, WEIGHTS[rank_by] if weight is None else weight)
    words, scores = [], []
    for row in topic_word:
        floor = row == row.min()
        used = np.flatnonzero(~floor)
        best = used[largest(score(row, used), n_words)]
        if len(best) < n_words:
            best = np.r_[best, np.flatnonzero(floor)[: n_words - len(best)]]
        words.append(best)
        scores.append(score(row, best))
    return Ranking(np.array(words), np.array(scores))


def _scorer(
    topic_word: np.ndarray, topic_shares: np.ndarray, rank_by: str, weight: float
) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """Return a function of a topic's row and of the words to score."""
    if rank_by == "probability":
        return lambda row, words: row[words]
    if rank_by == "frex":
        totals = topic_word.sum(axis=0)
        return lambda row, words: 1 / (weight / _quantiles(row, words) + (1 - weight) / _quantiles(row / totals, words))
    overall = topic_shares @ topic_word
    if rank_by == "lift":
        return lambda row, words: row[words] / overall[words]
    return lambda row, words: np.log(row[words]) - (1 - weight) * np.log(overall[words])


def _quantiles(values: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return the empirical distribution function of `values` at some of them."""
    wanted = values[positions]
    rivals = np.sort(values[values > wanted.min(initial=np.inf)])
    return 1 - (len(rivals) - np.searchsorted(rivals, wanted, side="right")) / len(values)
