"""What the benchmark suites share."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Options:
    """The command line of `scripts/benchmark.py`. A suite uses its own default where a value is None."""

    corpus: str
    out: Path
    topics: list[int] | None = None
    threads: list[int] | None = None
    sweeps: int | None = None
    repeats: int = 1


def timed(job: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """Return the least wall time of `job` in seconds, and its last result."""
    best, result = float("inf"), None
    for _ in range(repeats):
        began = time.perf_counter()
        result = job()
        best = min(best, time.perf_counter() - began)
    return best, result
