"""Pieces that the studies' figures share."""

from collections.abc import Iterable
from string import ascii_lowercase
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from lda_conj.support.figures import COLOURS

WIDTH = 7.2  # Inches: two columns of a journal page.
FIT, MARKED, OTHER, *_, MUTED = COLOURS


def curve(axes: Axes, fits: pd.DataFrame, x: str, y: str, colour: Any = FIT, label: str | None = None) -> None:
    """Draw the mean of `y` at each `x`, with a band from its least to its greatest value over the repeats."""
    values = fits.groupby(x)[y].agg(["mean", "min", "max"])
    axes.fill_between(values.index, values["min"], values["max"], color=colour, alpha=0.2, linewidth=0)
    axes.plot(values["mean"], "o-", color=colour, markersize=3, linewidth=1.3, label=label)


def fitted_label(fits: pd.DataFrame) -> str:
    """Return the legend's entry for a `curve`."""
    repeats = fits.repeat.nunique()
    return f"Mean and range of {repeats} seeds" if repeats > 1 else "Fitted"


def log_axis(axes: Axes, values: Iterable[float], label: str, most: int = 5) -> None:
    """Put the grid's own values on a logarithmic x axis, leaving out those that would crowd one another."""
    axes.set_xscale("log")
    axes.xaxis.set_minor_locator(NullLocator())
    low, high = axes.get_xlim()
    ticks: list[float] = []
    for value in sorted(set(map(_short, values))):
        if not ticks or value / ticks[-1] > (high / low) ** (1 / (most + 1)):
            ticks.append(value)
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.set_xlabel(label)


def _short(value: float) -> float:
    """Round a value such as `np.logspace` gives, whose digits would run into those of the next tick."""
    return value if value in (round(value), float(f"{value:.2g}")) else float(f"{value:.1g}")


class Titles:
    """Titles lettered (a), (b), ... in the order in which they are asked for."""

    def __init__(self) -> None:
        self._letters = iter(ascii_lowercase)

    def __call__(self, text: str) -> str:
        return f"({next(self._letters)}) {text}"
