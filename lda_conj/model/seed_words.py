"""Seed words as pseudo-counts in the prior of their topics."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from scipy.sparse import coo_array, csr_array

from lda_conj.corpus import Corpus, encode
from lda_conj.sampling.schedule import MAX_TOKENS
from lda_conj.sampling.setup import is_learned, whole_number


def seed_topics(seed_words: Any, weight: Any, corpus: Corpus, n_topics: int) -> tuple[csr_array, list[str]]:
    """Return the pseudo-counts (words x topics) and the topics' names. Seeded topics come first, in the order given."""
    seed_words = {} if seed_words is None else seed_words
    if not isinstance(seed_words, Mapping) or not all(map(_is_word_list, seed_words.values())):
        raise TypeError('seed_words must give a list of words for each name, as in {"health": ["doctor", "care"]}.')
    if len(seed_words) > n_topics:
        raise ValueError(f"seed_words has {len(seed_words)} topics, but n_topics is {n_topics}; raise n_topics.")
    if not is_learned(weight):
        weight = whole_number("seed_weight", weight, 1, MAX_TOKENS)

    numbers = {word: number for number, word in enumerate(corpus.vocabulary)} if seed_words else {}
    cells, missing = set(), []
    for topic, (name, words) in enumerate(seed_words.items()):
        found = {word: numbers.get(word, numbers.get(_prepared(word, corpus))) for word in words}
        missing += [word for word, number in found.items() if number is None]
        if all(number is None for number in found.values()):
            raise ValueError(f"None of the seed words of {name!r} is in the vocabulary: {list(found)}; choose others.")
        cells |= {(number, topic) for number in found.values() if number is not None}
    if missing:
        warnings.warn(f"These seed words are not in the vocabulary, and are left out: {missing}.", stacklevel=4)

    rows, topics = np.array(sorted(cells), np.int32).reshape(-1, 2).T
    counts = np.maximum(corpus.word_counts[rows], 1) if is_learned(weight) else np.full(len(rows), weight)
    table = coo_array((counts.astype(np.int64), (rows, topics)), shape=(len(corpus.vocabulary), n_topics))
    return table.tocsr(), [*map(str, seed_words), *[""] * (n_topics - len(seed_words))]


def _is_word_list(words: Any) -> bool:
    sized = isinstance(words, Iterable) and hasattr(words, "__len__") and not isinstance(words, str)
    return sized and all(isinstance(word, str) for word in words)


def _prepared(word: str, corpus: Corpus) -> str:
    """Spell `word` as the corpus would: "Health care" may be there as "health_care"."""
    if corpus.preparation is not None and corpus.preparation.can_split:
        prepared = encode([word], corpus.vocabulary, corpus.preparation)
        if prepared.n_tokens == 1 and not prepared.n_unknown.any():
            return prepared.tokens(0)[0]
    return word
