"""Data that arrives in pieces. Past a few megabytes it goes to a temporary file, and is mapped from there."""

import mmap
import tempfile
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from lda_conj.corpus.tokens import check_size
from lda_conj.support.arrays import offsets_of

IN_MEMORY_BYTES = 1 << 23
Arrays = tuple[np.ndarray, np.ndarray]  # words and offsets


def spool(pieces: Iterable[Any]) -> bytes | mmap.mmap:
    """Return the bytes of all the pieces. The file has no name, and is gone with the last use of the result."""
    with tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES, buffering=1 << 21) as file:
        for piece in pieces:
            file.write(piece)
        on_disk = file.tell() > IN_MEMORY_BYTES
        file.seek(0)
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if on_disk else file.read()


def concatenate(parts: Iterable[Arrays]) -> Arrays:
    """Join the documents of parts that share a vocabulary."""
    lengths = []

    def pieces() -> Iterator[np.ndarray]:
        n_tokens = 0
        for words, offsets in parts:
            check_size(n_tokens=(n_tokens := n_tokens + len(words)))
            lengths.append(np.diff(offsets))
            yield words

    return np.frombuffer(spool(pieces()), np.int32), offsets_of(np.concatenate(lengths))


def release(data: bytes | mmap.mmap) -> None:
    """Hand back the pages of a mapped file that have been read. They load again when they are needed."""
    if isinstance(data, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        data.madvise(mmap.MADV_DONTNEED)
