"""How concentrated the rows of a count table are: documents over topics, or topics over words.

Everything here reads counts. The smoothed posterior mean misleads: a large prior flattens it, and a threshold then
finds no topic at all in a document that uses most of them.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import entr


class Sparsity(NamedTuple):
    """One value per row. An empty row has NaN throughout, so that `np.nanmean` gives it no weight."""

    active: np.ndarray  # Columns with at least one count.
    effective: np.ndarray  # exp(entropy): as many equally used columns would be as diverse.
    top_share: np.ndarray  # The share of the largest column.
    hoyer: np.ndarray  # (sqrt(K) - L1 / L2) / (sqrt(K) - 1): 0 for an even row, 1 for a single column.


def row_sparsity(counts: Any) -> Sparsity:
    """Measure each row of a dense or sparse table of counts, in time proportional to its non-zero entries."""
    table = sparse.csr_array(counts, dtype=np.float64, copy=True)
    table.sum_duplicates()
    table.eliminate_zeros()
    entries = np.diff(table.indptr)
    used = entries > 0
    starts, active = table.indptr[:-1][used], entries[used]
    shares = table.data / np.repeat(np.add.reduceat(table.data, starts), active)
    root = np.sqrt(table.shape[1])
    norm_ratio = np.add.reduceat(shares**2, starts) ** -0.5

    measures = np.full((len(Sparsity._fields), len(used)), np.nan)
    measures[:, used] = Sparsity(
        active=active,
        effective=np.exp(np.add.reduceat(entr(shares), starts)),
        top_share=np.maximum.reduceat(shares, starts),
        hoyer=(root - norm_ratio) / (root - 1) if root > 1 else np.ones(len(active)),
    )
    return Sparsity(*measures)


def length_bands(lengths: np.ndarray, n_bands: int = 4) -> list[np.ndarray]:
    """Cut the non-empty documents into at most `n_bands` groups of about equal size, shortest first.

    Returns the document numbers of each band. Documents of the same length are never parted.
    """
    documents = np.flatnonzero(lengths)
    edges = np.quantile(lengths[documents], np.arange(1, n_bands) / n_bands, method="lower")
    bands = np.searchsorted(edges, lengths[documents])
    return [documents[bands == band] for band in np.unique(bands)]
