"""The back end for one machine, and what any back end must do."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from lda_conj.conjugacy.tables import Tally
from lda_conj.sampling.counting import Topics, Words
from lda_conj.sampling.schedule import Schedule
from lda_conj.sampling.shards import SHARDS
from lda_conj.sampling.state import State


class Backend(Protocol):
    """Holds the tokens and counts of a running chain. All back ends give the same bits."""

    def run(self, first: int, n_rounds: int, alpha: NDArray, eta: float, totals: NDArray) -> NDArray:
        """Sample some rounds, and return the new topic totals."""

    def word_counts(self) -> csr_array:
        """Return the table of words, in the schedule's order of rows."""

    def doc_tally(self) -> Tally: ...

    def assignments(self) -> Topics: ...


class Local:
    def __init__(self, state: State, schedule: Schedule, words: Words, offsets: NDArray[np.int64], n_threads: int):
        settings, self.n_threads = state.settings, n_threads
        self.shard = SHARDS[settings.kernel](schedule, range(settings.n_parts), words, offsets, state.assignments)
        self.shard.put_rows(0, state.counts[schedule.row_words])

    def run(self, first: int, n_rounds: int, alpha: NDArray, eta: float, totals: NDArray) -> NDArray:
        return self.shard.run(first, n_rounds, alpha, eta, totals, self.n_threads)

    def word_counts(self) -> csr_array:
        return self.shard.take_rows(0, len(self.shard.schedule.row_words))

    def doc_tally(self) -> Tally:
        return self.shard.doc_tally(self.n_threads)

    def assignments(self) -> Topics:
        return self.shard.assignments()
