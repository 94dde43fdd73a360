"""One chain on the workers of a Dask cluster.

Each worker keeps a run of document parts as a Dask actor. The word parts go round the ring of workers: after a
round, a worker hands the one part that it is done with straight to its neighbour. The client adds up the totals.
"""

import asyncio
import logging
import time
from contextlib import closing
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from lda_conj.conjugacy.tables import Tally
from lda_conj.sampling.chain import Chain
from lda_conj.sampling.counting import Topics, Words, as_table, offsets_of
from lda_conj.sampling.driver import Controls, drive
from lda_conj.sampling.schedule import Schedule
from lda_conj.sampling.shards import SHARDS
from lda_conj.sampling.state import State
from lda_conj.support.dask import workers_of

MAX_LOSSES = 5  # In a row, without reaching a new checkpoint.
POLL_SECONDS = 0.5
HAND_OVER_SECONDS = 120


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
            neighbour = self.holders[number - 1] if len(self.holders) > 1 else None
            replies.append(self.holders[number].load(self.schedule, parts, *tokens, rows, neighbour, n_threads))
        self._results(replies)
        self.rounds = state.rounds

    def close(self) -> None:
        if self.client.status == "running":
            self.client.cancel(self.futures, force=True)

    def run(self, first: int, n_rounds: int, alpha: NDArray, eta: float, totals: NDArray) -> NDArray:
        for number in range(first, first + n_rounds):
            # Plain bytes cross in the message itself, which is quicker than Dask's framing of arrays.
            replies = self._ask("step", number, alpha.tobytes(), eta, totals.astype("<i4").tobytes())
            totals = totals + sum(np.frombuffer(reply, "<i4") - totals for reply in replies)
        self.rounds = first + n_rounds
        return totals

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
        return [self._result(reply) for reply in replies]

    def _result(self, reply: Any) -> Any:
        while True:
            try:
                return reply.result(timeout=POLL_SECONDS)
            except TimeoutError:
                self._check_workers()
                if reply.done():  # It came just now, or the time ran out on a worker.
                    return reply.result()
            except Exception:  # Either our own error, or one of the many ways in which a death shows.
                time.sleep(POLL_SECONDS)  # The scheduler needs a moment to notice.
                self._check_workers()
                raise

    def _check_workers(self) -> None:
        if not self.workers.keys() <= workers_of(self.client).keys():
            raise WorkerLost


class Holder:
    """The actor on a worker."""

    def load(
        self,
        schedule: Schedule,
        parts: range,
        words: Words,
        offsets: NDArray[np.int64],
        topics: Topics,
        rows: dict[int, Any],
        neighbour: Any,
        n_threads: int,
    ) -> None:
        self.shard = SHARDS[schedule.settings.kernel](schedule, parts, words, offsets, topics)
        self.inbox, self.neighbour, self.n_threads = rows, neighbour, n_threads

    async def receive(self, part: int, packed: Any) -> None:
        """Take a word part for the next round."""
        self.inbox[part] = packed

    async def step(self, number: int, alpha: bytes, eta: float, totals: bytes) -> bytes:
        """Sample a round, and hand a word part on.

        All actors of a worker share one thread. This stays off it, since a call to a dead neighbour never returns.
        """

        def sample() -> tuple[NDArray, Any]:
            parts, priors = self._word_parts(number), (np.frombuffer(alpha), eta)
            seen = self.shard.run(number, 1, *priors, np.frombuffer(totals, "<i4"), self.n_threads)
            return seen, None if self.neighbour is None else (parts[0], self._take(parts[0]))

        seen, leaving = await asyncio.to_thread(sample)
        if leaving is not None:
            await asyncio.wait_for(self.neighbour.receive(*leaving), HAND_OVER_SECONDS)
        return seen.astype("<i4").tobytes()

    def word_rows(self, next_round: int) -> dict[int, Any]:
        return {part: self._take(part) for part in self._word_parts(next_round)}

    def doc_tally(self) -> Tally:
        return self.shard.doc_tally(self.n_threads)

    def assignments(self) -> Topics:
        return self.shard.assignments()

    def _word_parts(self, number: int) -> list[int]:
        """Return the word parts that this worker has in a round, with any that have just arrived put in place."""
        settings, row_cuts = self.shard.settings, self.shard.schedule.row_cuts
        parts = [(part + number) % settings.n_parts for part in self.shard.parts]
        for part in parts:
            if part in self.inbox:
                self.shard.put_rows(row_cuts[part], _unpack(self.inbox.pop(part), settings.n_topics))
        return parts

    def _take(self, part: int) -> Any:
        return _pack(self.shard.take_rows(*self.shard.schedule.row_cuts[part : part + 2]))


def _pack(counts: csr_array) -> tuple[int, bytes]:
    """Return the number of entries, and the counts, row lengths and topics in one piece."""
    arrays = counts.data.astype("<i4"), np.diff(counts.indptr).astype("<u2"), counts.indices.astype("<u2")
    return counts.nnz, b"".join(array.tobytes() for array in arrays)


def _unpack(packed: tuple[int, bytes], n_topics: int) -> csr_array:
    n_entries, data = packed
    counts, rest = np.frombuffer(data, "<i4", n_entries), np.frombuffer(data, "<u2", offset=4 * n_entries)
    lengths, topics = np.split(rest, [len(rest) - n_entries])
    return as_table(counts, topics, offsets_of(lengths), n_topics)
