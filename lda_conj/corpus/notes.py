"""Telling the user what was assumed about their input."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_held: ContextVar[list[str] | None] = ContextVar("held", default=None)


def note(message: str) -> None:
    """Log a sentence, which the command line prints."""
    if (held := _held.get()) is None:
        logging.getLogger("lda_conj").info("%s", message)
    else:
        held.append(message)


@contextmanager
def holding_notes() -> Iterator[list[str]]:
    """Gather notes in a list instead, so that those of many files or of another process can be given once."""
    held: list[str] = []
    token = _held.set(held)
    try:
        yield held
    finally:
        _held.reset(token)
