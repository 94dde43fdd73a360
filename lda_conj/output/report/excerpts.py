"""Short passages of a document, cut into pieces that each carry their word's topic."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Sequence

import numpy as np

from lda_conj.corpus import Corpus

EXCERPT_LENGTH = 560  # characters
Mark = tuple[int, int, int]  # start, end, topic
Piece = tuple[str, int | None]  # text, topic


def marked_text(corpus: Corpus, assignments: np.ndarray, document: int, limit: int) -> tuple[str, list[Mark]]:
    """Return a document and the marks in its first `limit` characters. Without its raw text, its words stand in."""
    tokens = slice(corpus.offsets[document], min(corpus.offsets[document + 1], corpus.offsets[document] + limit))
    words = [corpus.vocabulary[word] for word in corpus.words[tokens].tolist()]
    topics: dict[str, deque[int]] = defaultdict(deque)
    for word, topic in zip(words, assignments[tokens].tolist(), strict=True):
        topics[word].append(topic)

    if corpus.texts is not None and corpus.preparation is not None:
        text = corpus.texts[document]
        spans = corpus.preparation.spans(text[:limit])
    else:
        text, spans = _spelt_out(words if corpus.ordered else [word for word, _ in Counter(words).most_common()])
    return text, [(start, end, topics[word].popleft()) for start, end, word in spans if topics[word]]


def excerpt(text: str, marks: Sequence[Mark], topic: int) -> list[Piece]:
    """Return the passage that has most words of `topic`, or the opening if that has nearly as many."""
    start = _best_start(text, np.array([begin for begin, _, k in marks if k == topic], int))
    end = start + EXCERPT_LENGTH
    if end < len(text):
        end = max(text.rfind(" ", start, end), end - 40)

    pieces: list[Piece] = [("… ", None)] if start else []
    for begin, stop, k in marks:
        if start <= begin and stop <= end:
            pieces += [(text[start:begin], None), (text[begin:stop], k)]
            start = stop
    pieces.append((text[start:end] + (" …" if end < len(text) else ""), None))
    return [(re.sub(r"\s+", " ", piece), k) for piece, k in pieces if piece]


def _best_start(text: str, positions: np.ndarray) -> int:
    following = np.searchsorted(positions, positions + EXCERPT_LENGTH) - np.arange(len(positions))
    if np.count_nonzero(positions < EXCERPT_LENGTH) >= 0.6 * following.max(initial=0):
        return 0
    first = int(positions[following.argmax()])
    near = max(0, first - 120)
    sentences = [found.end() for found in re.finditer(r"[.!?。]\s+|\n\s*\n", text[near:first])]
    return near + sentences[-1] if sentences else first


def _spelt_out(words: Sequence[str]) -> tuple[str, list[tuple[int, int, str]]]:
    ends = np.cumsum([len(word) + 1 for word in words], dtype=int).tolist()
    return " ".join(words), [(end - 1 - len(word), end - 1, word) for end, word in zip(ends, words, strict=True)]
