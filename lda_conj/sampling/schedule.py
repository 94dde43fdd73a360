"""Choosing a kernel, and cutting documents and words into parts. Nothing here depends on the machine."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lda_conj.sampling.state import Settings, State

MAX_TOPICS = 32_767
MAX_TOKENS = 2**31 - 1
MAX_PARTS = 1024


def is_small(n_tokens: int, n_topics: int) -> bool:
    """Tell whether counts are so low that the fast mode's stale values could show."""
    return n_tokens < max(50_000, 50 * n_topics)


def choose_parts(n_tokens: int) -> int:
    return 8 if n_tokens < 30_000_000 else 16 if n_tokens < 500_000_000 else 32


def choose_kernel(n_tokens: int, n_docs: int, n_topics: int) -> str:
    """Take the dense kernel for few topics, unless its table of documents by topics would dwarf the tokens."""
    return "dense" if n_topics <= 208 and n_docs * n_topics <= max(2**26, 4 * n_tokens) else "sparse"


class Schedule(NamedTuple):
    """The parts of a corpus. Tables keep words in an order of their own, by row, so that each part is one range."""

    settings: Settings
    doc_cuts: NDArray[np.int64]
    row_cuts: NDArray[np.int64]
    word_rows: NDArray[np.int32]
    word_parts: NDArray[np.int32]
    row_words: NDArray[np.int64]
    row_totals: NDArray[np.int64]  # Tokens and pseudo-counts.


def make_schedule(state: State, word_counts: NDArray[np.integer], offsets: NDArray[np.int64]) -> Schedule:
    """Balance the parts by tokens: documents in runs, and words dealt out back and forth from the commonest."""
    n_parts = state.settings.n_parts
    doc_cuts = np.searchsorted(offsets, np.arange(n_parts + 1) * offsets[-1] // n_parts)
    doc_cuts[-1] = len(offsets) - 1
    by_count = np.argsort(-word_counts.astype(np.int64), kind="stable")
    turn = np.arange(len(by_count)) % (2 * n_parts)
    parts = np.minimum(turn, 2 * n_parts - 1 - turn).astype(np.uint16)
    row_words = by_count[np.argsort(parts, kind="stable")]
    word_rows, word_parts = np.empty((2, len(by_count)), np.int32)
    word_rows[row_words], word_parts[by_count] = np.arange(len(by_count)), parts
    row_cuts = np.searchsorted(word_parts[row_words], np.arange(n_parts + 1))
    row_totals = (word_counts + state.pseudo_counts.sum(axis=1))[row_words]
    return Schedule(state.settings, doc_cuts, row_cuts, word_rows, word_parts, row_words, row_totals)
