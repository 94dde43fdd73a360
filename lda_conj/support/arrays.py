"""Ragged rows kept as one flat array."""

from typing import Any

import numpy as np


def offsets_of(lengths: Any) -> np.ndarray:
    """Return 0 and the running totals of `lengths`."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, dtype=np.int64, out=offsets[1:])
    return offsets
