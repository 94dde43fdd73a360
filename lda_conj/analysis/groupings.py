"""Dividing documents, by a column of their metadata, into few enough groups for one chart."""

import logging
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from lda_conj.analysis.dates import PERIODS, as_dates

logger = logging.getLogger("lda_conj")

MAX_GROUPS = 250
_MAX_CATEGORIES = 40  # This and the next two bound only the columns that are chosen automatically.
_MAX_COLUMNS = 6
_MIN_MEAN_SIZE = 5


class Grouping(NamedTuple):
    """`codes` gives each document's group, or -1. `positions` places the groups on an axis, if they have one."""

    name: str
    codes: np.ndarray
    levels: list[str]
    positions: list[float] | None


def groupings(metadata: pd.DataFrame, eligible: np.ndarray, by: Sequence[Hashable] | None = None) -> list[Grouping]:
    """Group the `eligible` documents by each column in `by`, or else by the columns that form a few sizeable groups."""
    if by is None:
        return list(islice(filter(_is_telling, _every_grouping(metadata, eligible)), _MAX_COLUMNS))
    chosen = []
    for name in by:
        if name not in metadata:
            there = f"choose from {', '.join(map(repr, metadata))}" if metadata.shape[1] else "the corpus has none"
            raise ValueError(f"There is no metadata column {name!r}; {there}.")
        chosen.append(_grouping(metadata[name], eligible, bin_numbers=True))
        if not 0 < (n_groups := len(chosen[-1].levels)) <= MAX_GROUPS:
            raise ValueError(f"Column {name!r} has {n_groups:,} values; choose one that has from 1 to {MAX_GROUPS}.")
    return chosen


def _every_grouping(metadata: pd.DataFrame, eligible: np.ndarray) -> Iterator[Grouping]:
    for _, column in metadata.items():
        try:
            yield _grouping(column, eligible, bin_numbers=False)
        except ValueError as unclear_dates:
            logger.warning("The report leaves out a column. %s", unclear_dates)


def _is_telling(grouping: Grouping) -> bool:
    most = min(MAX_GROUPS if grouping.positions else _MAX_CATEGORIES, (grouping.codes >= 0).sum() / _MIN_MEAN_SIZE)
    return 2 <= len(grouping.levels) <= most


def _grouping(column: pd.Series, eligible: np.ndarray, bin_numbers: bool) -> Grouping:
    text = column.astype("string").str.strip()
    present = eligible & (text != "").fillna(False).to_numpy(bool)
    # A file's numbers and dates may have been read as text, and its categories may be any objects.
    codes, levels = pd.factorize(text[present])
    if np.count_nonzero(np.diff(codes)) > 2 * len(levels):  # Categories that come in runs keep the file's order.
        codes, levels = pd.factorize(text[present], sort=True)
    positions = None
    if len(levels) > 3:
        most = min(MAX_GROUPS, max(10, present.sum() // _MIN_MEAN_SIZE))
        if levels.str.fullmatch(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]\d\d?)?").all():
            merged, levels, positions = _numbers(levels.astype(float).to_numpy(), codes, most if bin_numbers else None)
            codes = merged[codes]
        elif (dates := as_dates(levels, column.name)) is not None:
            merged, levels, positions = _periods(dates, min(most, 100))
            codes = merged[codes]
    every = np.full(len(column), -1)
    every[present] = codes
    return Grouping(str(column.name), every, list(levels), positions)


def _numbers(values: np.ndarray, codes: np.ndarray, most: int | None) -> tuple[np.ndarray, list[str], list[float]]:
    """Keep each value apart, or if there are more than `most`, cut them at the documents' deciles."""
    if most is None or len(values) <= most:
        distinct, merged = np.unique(values, return_inverse=True)
        return merged, [f"{value:.10g}" for value in distinct.tolist()], distinct.tolist()
    starts = np.unique(np.quantile(values[codes], np.arange(10) / 10, method="lower"))
    merged = np.searchsorted(starts, values, side="right") - 1
    ranges = [f"{start:.6g} to {values[merged == group].max():.6g}" for group, start in enumerate(starts)]
    return merged, ranges, list(range(len(starts)))


def _periods(dates: pd.DatetimeIndex, most: int) -> tuple[np.ndarray, list[str], list[float]]:
    """Use days, months, quarters or years: the finest of which there are at most `most`."""
    for unit in PERIODS.values():
        merged, periods = pd.factorize(dates.to_period(unit), sort=True)
        if len(periods) <= most:
            break
    return merged, [str(period) for period in periods], [period.ordinal for period in periods]
