"""One chain on the workers of a Dask cluster.

Each worker keeps a run of document parts as a Dask actor. After a round it hands the one word part that it is done
with to its neighbour, so that the word parts go round a ring, and all learn how the others changed the topic totals.
"""

import asyncio
import logging
import time
from collections import defaultdict
from contextlib import closing, suppress
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from lda_conj.conjugacy.tables import Tally
from lda_conj.sampling.chain import Chain
from lda_conj.sampling.counting import Topics, Words, as_table, narrowed
from lda_conj.sampling.driver import Controls, drive
from lda_conj.sampling.schedule import Schedule
from lda_conj.sampling.shards import SHARDS
from lda_conj.sampling.state import State
from lda_conj.support.arrays import offsets_of
from lda_conj.support.dask import workers_of

MAX_LOSSES = 5  # In a row, without reaching a new checkpoint.
POLL_SECONDS = 0.5
EXCHANGE_SECONDS = 120


class WorkerLost(ConnectionError):
    pass


def drive_on_cluster(
    client: Any, state: State, schedule: Schedule, words: Words, offsets: NDArray[np.int64], controls: Controls
) -> State:
    """`drive` a chain on `client`. When a worker dies, go back to the last checkpoint with those that are left."""
    losses, shown = 0, 0

    def checkpoint(reached: State) -> None:
        nonlocal state, losses, shown
        state, losses, shown = reached, 0, 0
        if controls.checkpoint is not None:
            controls.checkpoint(reached)

    def progress(sweeps: int) -> None:
        nonlocal shown
        shown += sweeps
        controls.progress(sweeps)

    while True:
        try:
            with closing(Cluster(client, schedule)) as cluster, client.as_current():  # Actors look for the client.
                cluster.load(state, words, offsets)
                chain = Chain(state, schedule, np.diff(offsets), cluster)
                return drive(chain, controls._replace(checkpoint=checkpoint, progress=progress))
        except WorkerLost as error:
            losses += 1
            if losses == MAX_LOSSES:
                raise ConnectionError("Workers keep dying; see their logs, and give them more memory.") from error
            logging.getLogger("lda_conj").info("A worker was lost; going on from sweep %d.", state.sweeps)
            progress(-shown)


class Cluster:
    """The back end, on the client's side."""

    def __init__(self, client: Any, schedule: Schedule) -> None:
        self.client, self.schedule, self.n_parts = client, schedule, schedule.settings.n_parts
        self.workers = dict(list(workers_of(client).items())[: self.n_parts])
        cuts = np.arange(len(self.workers) + 1) * self.n_parts // len(self.workers)
        self.parts = [range(*ends) for ends in pairwise(cuts.tolist())]
        self.futures = [client.submit(Holder, actor=True, workers=[worker], pure=False) for worker in self.workers]

    def load(self, state: State, words: Words, offsets: NDArray[np.int64]) -> None:
        self.holders = self._results(self.futures)
        counts, replies = state.counts[self.schedule.row_words], []
        for number, (parts, n_threads) in enumerate(zip(self.parts, self.workers.values(), strict=True)):
            own = offsets[self.schedule.doc_cuts[parts.start] : self.schedule.doc_cuts[parts.stop] + 1]
            tokens = np.asarray(words[own[0] : own[-1]]), own - own[0], state.assignments[own[0] : own[-1]]
            word_parts = [(part + state.rounds) % self.n_parts for part in parts]
            rows = {part: _pack(counts[slice(*self.schedule.row_cuts[part : part + 2])]) for part in word_parts}
            others = [self.holders[number - step] for step in range(1, len(self.holders)) if step.bit_count() == 1]
            replies.append(self.holders[number].load(self.schedule, parts, *tokens, rows, others, n_threads))
        self._results(replies)
        self.rounds = state.rounds

    def close(self) -> None:
        if self.client.status == "running":
            self.client.cancel(self.futures, force=True)

    def run(self, first: int, n_rounds: int, alpha: NDArray, eta: float, totals: NDArray) -> NDArray:
        self.rounds = first + n_rounds
        return self._ask("run", first, n_rounds, alpha, eta, totals)[0]

    def word_counts(self) -> csr_array:
        rows = {part: packed for reply in self._ask("word_rows", self.rounds) for part, packed in reply.items()}
        return vstack([_unpack(rows[part], self.schedule.settings.n_topics) for part in sorted(rows)], format="csr")

    def doc_tally(self) -> Tally:
        return Tally.merge(self._ask("doc_tally"))

    def assignments(self) -> Topics:
        return np.concatenate(self._ask("assignments"))

    def _ask(self, method: str, *arguments: Any) -> list[Any]:
        try:
            replies = [getattr(holder, method)(*arguments) for holder in self.holders]
        except (RuntimeError, ValueError) as error:  # Dask's refusal to call an actor that it knows is gone.
            raise WorkerLost from error
        return self._results(replies)

    def _results(self, replies: list[Any]) -> list[Any]:
        """Wait for all replies. One that has failed counts at once, since the other workers may be waiting for it."""
        while True:
            try:
                with suppress(TimeoutError):
                    return [reply.result(timeout=POLL_SECONDS) for reply in replies]
                for reply in replies:
                    if reply.done():
                        reply.result()
            except Exception:  # Either our own error, or one of the many ways in which a death shows.
                time.sleep(POLL_SECONDS)  # The scheduler needs a moment to notice.
                self._check_workers()
                raise
            self._check_workers()

    def _check_workers(self) -> None:
        if not self.workers.keys() <= workers_of(self.client).keys():
            raise WorkerLost


class Holder:
    """The actor on a worker.

    All actors of a worker share one thread. Methods that wait for other workers are async and so stay off that thread,
    since a call to a dead actor never returns.
    """

    def load(
        self,
        schedule: Schedule,
        parts: range,
        words: Words,
        offsets: NDArray[np.int64],
        topics: Topics,
        rows: dict[int, Any],
        others: list[Any],
        n_threads: int,
    ) -> None:
        """Take the tokens and the first word parts. `others` lie 1, 2, 4, ... places on round the ring."""
        self.shard = SHARDS[schedule.settings.kernel](schedule, parts, words, offsets, topics)
        self.others, self.n_threads = others, n_threads
        self.inbox: dict[Any, asyncio.Queue[Any]] = defaultdict(asyncio.Queue)  # By round and hop.
        self._put(rows)

    async def receive(self, number: int, hop: int, changes: dict[int, bytes], rows: dict[int, Any]) -> None:
        self.inbox[number, hop].put_nowait((changes, rows))

    async def run(self, first: int, n_rounds: int, alpha: NDArray, eta: float, totals: NDArray) -> NDArray:
        for number in range(first, first + n_rounds):
            before = totals
            totals = await asyncio.to_thread(self.shard.run, number, 1, alpha, eta, before, self.n_threads)
            if self.others:
                async with asyncio.timeout(EXCHANGE_SECONDS):
                    totals = before + await self._exchange(number, totals - before)
        return totals

    def word_rows(self, next_round: int) -> dict[int, Any]:
        return self._take(self._word_parts(next_round))

    def doc_tally(self) -> Tally:
        return self.shard.doc_tally(self.n_threads)

    def assignments(self) -> Topics:
        return self.shard.assignments()

    async def _exchange(self, number: int, own_change: NDArray) -> NDArray:
        """End a round, and return all workers' change to the totals. Each hop doubles the changes that one knows."""
        changes = {self.shard.parts.start: own_change.astype("<i4").tobytes()}  # Bytes cross sooner than arrays.
        for hop, other in enumerate(self.others):
            receipt = other.receive(number, hop, changes, {} if hop else self._take(self._word_parts(number)[:1]))
            more, rows = await self.inbox[number, hop].get()
            del self.inbox[number, hop]
            changes = changes | more
            self._put(rows)
            await receipt
        return np.sum([np.frombuffer(change, "<i4") for change in changes.values()], axis=0)

    def _word_parts(self, number: int) -> list[int]:
        return [(part + number) % self.shard.settings.n_parts for part in self.shard.parts]

    def _put(self, rows: dict[int, Any]) -> None:
        for part, packed in rows.items():
            self.shard.put_rows(self.shard.schedule.row_cuts[part], _unpack(packed, self.shard.settings.n_topics))

    def _take(self, parts: list[int]) -> dict[int, Any]:
        return {part: _pack(self.shard.take_rows(*self.shard.schedule.row_cuts[part : part + 2])) for part in parts}


def _pack(counts: csr_array) -> list[tuple[str, bytes]]:
    """Return the counts, their topics and the rows' lengths, each in the narrowest type that holds it."""
    arrays = map(narrowed, (counts.data, counts.indices, np.diff(counts.indptr)))
    return [(array.dtype.str, array.tobytes()) for array in arrays]


def _unpack(packed: list[tuple[str, bytes]], n_topics: int) -> csr_array:
    counts, topics, lengths = (np.frombuffer(data, dtype) for dtype, data in packed)
    return as_table(counts, topics, offsets_of(lengths), n_topics)
