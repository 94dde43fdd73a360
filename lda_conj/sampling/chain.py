"""Running a chain: between sweeps, learn the priors, keep the history and average the counts.

All of it follows the absolute sweep number, so a chain that is stopped and continued is the same chain.
"""

import time
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from lda_conj.conjugacy.learning import learn_asymmetric, learn_symmetric
from lda_conj.conjugacy.tables import Tally, tallied_log_evidence
from lda_conj.sampling.counting import Topics, Words, count_by_word
from lda_conj.sampling.local import Backend
from lda_conj.sampling.schedule import Schedule
from lda_conj.sampling.state import Average, Record, State

INTERVAL = 10  # Sweeps between records, and between updates of the priors.
FIRST_LEARNING = 30  # Before this the assignments still show their random start.
PULL = 50.0  # Fresh draws added to each topic's; keeps topics alive when documents are few.
PATIENCE = 0.3  # Seconds that compiled code may run before Python gets to see a Ctrl-C.


def recount(words: Words, assignments: Topics, pseudo_counts: csr_array) -> csr_array:
    return count_by_word(words, assignments, *pseudo_counts.shape) + pseudo_counts


def aim(state: State, target: int) -> State:
    """Set where a run ends. A short continuation adds to the average so far, and a long one starts afresh."""
    average = state.average
    if average is not None and (state.sweeps <= _burn_in(target) or average.first_sweep < target // 2):
        average = None
    return replace(state, target=target, average=average)


def _burn_in(target: int) -> int:
    return target - max(target // 4, 1)


def _is_averaged(sweep: int, target: int) -> bool:
    """Pick ten or more sweeps from the last quarter, if it has so many. Neighbouring ones would add little."""
    stride = max(step for step in (1, 2, 5, INTERVAL) if step == 1 or 40 * step <= target)
    return sweep == target or (sweep > _burn_in(target) and sweep % stride == 0)


class Chain:
    """A chain at work on a back end. Only `snapshot` gives a whole state."""

    def __init__(self, state: State, schedule: Schedule, lengths: NDArray[np.int64], backend: Backend) -> None:
        self.state = replace(state, history=state.history[:-1])
        self.schedule, self.backend = schedule, backend
        self.totals = state.counts.sum(axis=0)
        self.lengths = Tally.of(lengths)
        # By the chain rule, the evidence given the pseudo-counts is that of all the counts less that of theirs.
        self.seeded = state.pseudo_counts.nnz > 0
        self.seed_cells, self.seed_totals = (
            Tally.of(state.pseudo_counts.data),
            Tally.of(state.pseudo_counts.sum(axis=0)),
        )
        self.rounds_at_a_time = 1

    @property
    def finished(self) -> bool:
        return self.state.sweeps >= self.state.target

    def advance(self) -> None:
        """Sample for a moment: at least one round, and no further than the next sweep that needs attention."""
        state, n_parts = self.state, self.state.settings.n_parts
        sweep = state.sweeps + 1
        while sweep % INTERVAL and not _is_averaged(sweep, state.target):
            sweep += 1
        n_rounds, began = min(sweep * n_parts - state.rounds, self.rounds_at_a_time), time.perf_counter()
        self.totals = self.backend.run(state.rounds, n_rounds, state.alpha, state.eta, self.totals)
        self.rounds_at_a_time = max(1, int(n_rounds * PATIENCE / (time.perf_counter() - began + 1e-6)))
        self.state = replace(state, rounds=state.rounds + n_rounds)
        if self.state.rounds == sweep * n_parts:
            counts = self.backend.word_counts()
            if sweep % INTERVAL == 0:
                self._observe(counts)
            if _is_averaged(sweep, state.target):
                self._average(counts[self.schedule.word_rows])

    def snapshot(self) -> State:
        counts, state = self.backend.word_counts(), self.state
        if state.history and state.history[-1].sweep * state.settings.n_parts == state.rounds:
            record = state.history[-1]
        else:
            record = self._record(self.backend.doc_tally(), *self._word_tallies(counts))
        counts, assignments = counts[self.schedule.word_rows], self.backend.assignments()
        return replace(state, counts=counts, assignments=assignments, history=(*state.history, record))

    def _observe(self, counts: csr_array) -> None:
        state, alpha, eta = self.state, self.state.alpha, self.state.eta
        in_docs, (in_topics, totals) = self.backend.doc_tally(), self._word_tallies(counts)
        if state.settings.learn_alpha and state.sweeps >= FIRST_LEARNING:
            alpha = learn_asymmetric(in_docs, self.lengths, alpha, PULL)
        if state.settings.learn_eta and state.sweeps >= FIRST_LEARNING:
            eta = learn_symmetric(in_topics, totals, eta, counts.shape[0])
        self.state = replace(state, alpha=alpha, eta=eta)
        self.state = replace(self.state, history=(*state.history, self._record(in_docs, in_topics, totals)))

    def _word_tallies(self, counts: csr_array) -> tuple[Tally, Tally]:
        cells, totals = Tally.of(counts.data), Tally.of(self.totals)
        if self.seeded:
            return Tally.merge([cells, -self.seed_cells]), Tally.merge([totals, -self.seed_totals])
        return cells, totals

    def _record(self, in_docs: Tally, in_topics: Tally, totals: Tally) -> Record:
        alpha, eta, alpha_sum = self.state.alpha, self.state.eta, float(self.state.alpha.sum())
        of_topics = tallied_log_evidence(in_docs, self.lengths, alpha, alpha_sum)
        of_words = tallied_log_evidence(in_topics, totals, eta, eta * len(self.schedule.row_words))
        spread = float(in_docs.times.sum() / self.lengths.times.sum())
        return Record(self.state.sweeps, of_topics + of_words, alpha_sum, eta, spread)

    def _average(self, counts: csr_array) -> None:
        counts = csr_array((counts.data.astype(np.int64), counts.indices, counts.indptr), shape=counts.shape)
        average = self.state.average
        if average is None:
            average = Average(counts, 1, self.state.sweeps)
        else:
            average = Average(average.sums + counts, average.n_samples + 1, average.first_sweep)
        self.state = replace(self.state, average=average)
