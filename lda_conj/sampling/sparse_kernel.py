"""The Gibbs step over each word's non-zero topics, for many topics.

With a document's weights u_k = (n_dk + alpha_k) / (n_k + V eta), a token's conditional is u_k n_wk + u_k eta.
The first term has few non-zeros and most of the mass (Yao, Mimno and McCallum, 2009).

Eight documents are open at once, one to a lane, and a token of each is drawn together with the others. Exact mode
opens one. A document's counts are rebuilt from its tokens when it is opened, so no table of them is kept.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import float32, int64
from numpy.typing import NDArray

from lda_conj.sampling.draws import uniform, uniforms
from lda_conj.sampling.rounds import Rounds, claim, finish
from lda_conj.sampling.search import SQUARE, pick_column, pick_columns, pick_place, pick_places
from lda_conj.sampling.vectors import (
    LANES,
    at,
    bits,
    choose,
    count_bits,
    gather,
    gather_through,
    lane,
    lane_numbers,
    load,
    lowest_bit,
    prefetch,
    running_sum,
    splat,
    store,
    to_float,
)
from lda_conj.support.compiled import inline, kernel


class Tables(NamedTuple):
    """Tokens sorted by document and word part, and each word's entries: pairs of a topic and a count.

    A word's entries are unsorted. Spare ones follow them, at least one, with the topic `n_topics` and the count 0.
    """

    doc_cuts: NDArray[np.int64]  # The first document of each part.
    cuts: NDArray[np.int32]  # Where each document's tokens of each word part start.
    words: NDArray[np.int32]  # With one more at the end, for looking ahead.
    topics: NDArray[np.uint16]
    starts: NDArray[np.int64]
    lengths: NDArray[np.int32]
    entry_topics: NDArray[np.uint16]
    entry_counts: NDArray[np.int32]
    n_topics: int
    exact: bool


class Scratch(NamedTuple):
    """One thread's working memory. Rows of topics are padded with zeros to a multiple of 64."""

    inverse: NDArray[np.float32]  # 1 / (n_k + V eta)
    in_doc: NDArray[np.int32]  # A row of n_dk for each lane.
    weights: NDArray[np.float32]  # A row of u_k for each lane.
    masses: NDArray[np.float32]  # The sums of those rows.
    sums: NDArray[np.float32]  # Running sums of u_k n_wk, after a square that holds the last of each lane.
    group_sums: NDArray[np.float32]
    lanes: NDArray[np.int32]  # Seven vectors of bookkeeping.


@inline
def _find(topics: Any, length: int, topic: int) -> int:
    """Return the slot of `topic` among a word's entries, or else the first spare slot."""
    for first in range(0, length, LANES):
        found = bits(load(at(topics, first)) == topic)
        if found:
            return first + lowest_bit(found)
    return length


@inline
def _sum_groups(weights: Any, width: int, group_sums: Any) -> Any:
    """Keep running column sums after every 64 weights (the first vector stays zero), and return the last."""
    mass = splat(float32(0))
    for number in range(width // SQUARE):
        group = load(at(weights, number * SQUARE))
        for k in range(LANES, SQUARE, LANES):
            group += load(at(weights, number * SQUARE + k))
        mass += group
        store(at(group_sums, (number + 1) * LANES), mass)
    return mass


@inline
def _draw_any(weights: Any, width: int, group_sums: Any, number: float) -> int:
    """Draw from a whole row of weights: a column, then a group of 64, then one of its eight in that column."""
    column, target = pick_column(_sum_groups(weights, width, group_sums), number)
    group = pick_place(at(group_sums, LANES), width // SQUARE, column, target)
    first, target = group * SQUARE + column, target - group_sums[group * LANES + column]
    passed = running_sum(gather(at(weights, first), lane_numbers() * LANES)) <= target
    return first + LANES * count_bits(bits(passed) & 0x7F)


@inline
def _weigh_document(in_doc: Any, alpha: Any, inverse: Any, width: int, weights: Any) -> float:
    """Fill a row of weights, and return its sum."""
    mass = splat(float32(0))
    for number in range(width // SQUARE):
        group = splat(float32(0))
        for c in range(LANES):
            k = number * SQUARE + c * LANES
            chunk = (to_float(load(at(in_doc, k))) + load(at(alpha, k))) * load(at(inverse, k))
            store(at(weights, k), chunk)
            group += chunk
        mass += group
    return lane(running_sum(mass), LANES - 1)


@inline
def _weigh_word(topics: Any, counts: Any, n_chunks: int, weights: Any, own: int, sums: Any) -> int:
    """Keep running sums of u_k n_wk without the token's own count, and return the slot of its topic."""
    mass, own_slot = splat(float32(0)), 0
    for c in range(n_chunks):
        first = c * LANES
        is_own = load(at(topics, first)) == own
        mass += gather_through(weights, at(topics, first)) * to_float(load(at(counts, first)) + is_own)
        store(at(sums, c * SQUARE), mass)
        own_slot = choose(bits(is_own) != 0, first + lowest_bit(bits(is_own)), own_slot)
    store(at(sums, -SQUARE), mass)
    return own_slot


@inline
def _move(topics: Any, counts: Any, length: int, old_slot: int, slot: int, topic: int, spare: int) -> int:
    """Move one count to `topic` in `slot`, fill an emptied slot with the last entry, and return the new length."""
    topics[slot] = topic
    length += slot == length
    counts[slot] += 1
    counts[old_slot] -= 1
    emptied = counts[old_slot] == 0
    length -= emptied
    hole = choose(emptied, old_slot, length)
    topics[hole], counts[hole] = topics[length], counts[length]
    topics[length], counts[length] = spare, 0
    return length


@inline
def _count(view: Any, j: int, topic: int, step: int, totals: Any) -> None:
    """Add `step` to a topic's count in lane j's document and in the totals, and renew its weight."""
    in_docs, all_weights, stride, masses, inverse, alpha, eta_sum, width, group_sums = view
    in_doc, weights = at(in_docs, j * stride), at(all_weights, j * stride)
    n_in_doc, total, before = in_doc[topic] + step, totals[topic] + step, weights[topic]
    scale = float32(1) / (float32(total) + eta_sum)
    weight = (float32(n_in_doc) + alpha[topic]) * scale
    mass = masses[j] + (weight - before)
    in_doc[topic], totals[topic], inverse[topic], weights[topic] = n_in_doc, total, scale, weight
    if mass * float32(16) < before:  # Most of the sum cancelled, and its last digits went with it.
        mass = lane(running_sum(_sum_groups(weights, width, group_sums)), LANES - 1)
    masses[j] = mass


@kernel
def sample_sparse(rounds: Rounds, tables: Tables, scratch: Scratch) -> None:
    """Sample blocks until `rounds` has none left."""
    width, n_topics, n_parts = len(rounds.totals), tables.n_topics, rounds.n_parts
    n_open, stride = 1 if tables.exact else LANES, scratch.weights.shape[1]
    words, topics, cuts = at(tables.words, 0), at(tables.topics, 0), at(tables.cuts, 0)
    starts, lengths = at(tables.starts, 0), at(tables.lengths, 0)
    entry_topics, entry_counts = at(tables.entry_topics, 0), at(tables.entry_counts, 0)
    alpha, eta, eta_sum = at(rounds.alpha, 0), rounds.eta, rounds.eta_sum
    inverse, masses, lanes = at(scratch.inverse, 0), at(scratch.masses, 0), at(scratch.lanes, 0)
    sums, group_sums = at(scratch.sums, SQUARE), at(scratch.group_sums, 0)
    # For each lane: its token, where its tokens stop, and the token's word (-1 when the lane is idle).
    places, stops, held = at(lanes, 0), at(lanes, LANES), at(lanes, 2 * LANES)
    chunks, old_slots, slots, drawn = at(lanes, 24), at(lanes, 32), at(lanes, 40), at(lanes, 48)
    view = at(scratch.in_doc, 0), at(scratch.weights, 0), stride, masses, inverse, alpha, eta_sum, width, group_sums
    while True:
        part, word_part, key, totals = claim(rounds)
        if part < 0:
            return
        doc, last_doc = tables.doc_cuts[part], tables.doc_cuts[part + 1]
        for k in range(width):
            inverse[k] = float32(1) / (float32(totals[k]) + eta_sum)
        for j in range(LANES):
            places[j], stops[j], held[j], chunks[j] = 0, 0, -1, 0
        position = 0
        while True:
            live = 0
            for j in range(n_open):
                weights = at(scratch.weights, j * stride)
                if places[j] == stops[j]:
                    while doc < last_doc and cuts[doc * n_parts + word_part] == cuts[doc * n_parts + word_part + 1]:
                        doc += 1
                    if doc == last_doc:
                        held[j], chunks[j] = -1, 0
                        continue
                    own_cuts, in_doc = at(cuts, doc * n_parts), at(scratch.in_doc, j * stride)
                    places[j], stops[j] = own_cuts[word_part], own_cuts[word_part + 1]
                    doc += 1
                    for k in range(width):
                        in_doc[k] = 0
                    for i in range(own_cuts[0], own_cuts[n_parts]):
                        in_doc[topics[i]] += 1
                    masses[j] = _weigh_document(in_doc, alpha, inverse, width, weights)
                live |= 1 << j
                i = places[j]
                word, old, ahead = words[i], int64(topics[i]), starts[words[i + 1]]
                prefetch(at(entry_topics, ahead))
                prefetch(at(entry_counts, ahead))
                _count(view, j, old, int64(-1), totals)
                n_chunks = (lengths[word] + LANES - 1) >> 3
                row_topics, row_counts = at(entry_topics, starts[word]), at(entry_counts, starts[word])
                old_slots[j] = _weigh_word(row_topics, row_counts, n_chunks, weights, old, at(sums, j * LANES))
                held[j], chunks[j] = word, n_chunks
            if live == 0:
                break

            position += LANES
            columns, targets, beyond = pick_columns(at(sums, -SQUARE), uniforms(key, position), load(masses) * eta)
            store(slots, pick_places(sums, load(chunks), columns, targets))
            for j in range(n_open):
                if held[j] >= 0:
                    slots[j] = min(slots[j], lengths[held[j]] - 1)
                    drawn[j] = entry_topics[starts[held[j]] + slots[j]]
            pending = bits(beyond) & live
            while pending:  # Tokens that fell in eta's share.
                j = lowest_bit(pending)
                pending &= pending - 1
                topic = _draw_any(at(scratch.weights, j * stride), width, group_sums, uniform(key, position + j))
                drawn[j] = min(topic, n_topics - 1)
                slots[j] = _find(at(entry_topics, starts[held[j]]), int64(lengths[held[j]]), int64(drawn[j]))

            held_words = load(held)
            for j in range(n_open):
                word, i, new = held[j], places[j], int64(drawn[j])
                if word < 0:
                    continue
                row_topics, row_counts = at(entry_topics, starts[word]), at(entry_counts, starts[word])
                length, old_slot, slot = int64(lengths[word]), int64(old_slots[j]), int64(slots[j])
                if bits(held_words == word) & ((1 << j) - 1):  # An earlier lane may have moved this word's entries.
                    old_slot, slot = _find(row_topics, length, int64(topics[i])), _find(row_topics, length, new)
                lengths[word] = _move(row_topics, row_counts, length, old_slot, slot, new, n_topics)
                topics[i], places[j] = new, i + 1
                _count(view, j, new, int64(1), totals)
        finish(rounds)
