"""Taking a chain to its target, with progress, checkpoints and a clean stop."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from lda_conj.sampling.chain import Chain
from lda_conj.sampling.state import State


class Controls(NamedTuple):
    stop: threading.Event
    progress: Callable[[int], None]  # Takes the number of sweeps just done.
    checkpoint: Callable[[State], None] | None
    checkpoint_every: float  # Seconds.


def drive(chain: Chain, controls: Controls) -> State:
    """Advance `chain` until it is finished or asked to stop, and return its state."""
    saved = time.monotonic()
    while not chain.finished and not controls.stop.is_set():
        before = chain.state.sweeps
        chain.advance()
        controls.progress(chain.state.sweeps - before)
        if controls.checkpoint is not None and time.monotonic() - saved >= controls.checkpoint_every:
            controls.checkpoint(chain.snapshot())
            saved = time.monotonic()
    return chain.snapshot()


@contextmanager
def deferred_interrupt(stop: threading.Event) -> Iterator[None]:
    """Turn a first Ctrl-C into `stop`, so that it cannot tear a state apart. A second one interrupts at once."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return

    def request_stop(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        stop.set()

    signal.signal(signal.SIGINT, request_stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
