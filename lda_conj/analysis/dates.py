"""Reading a column of metadata as dates, however they are spelt."""

import re

import numpy as np
import pandas as pd

PERIODS = {"day": "D", "month": "M", "quarter": "Q", "year": "Y"}

_FIELD = re.compile("[0-9]+|[A-Za-z]+")
_SPELLINGS = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%y %m %d", "%d %m %y", "%m %d %y", "%Y %m", "%m %Y"),
    *("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%b %Y", "%B %Y"),
)


def as_dates(texts: pd.Index, name: object) -> pd.DatetimeIndex | None:
    """Return the day of each text, or None unless one spelling fits them all. Two that disagree are an error."""
    if not len(texts) or not _readings([_day_part(texts[0])]):
        return None
    codes, days = pd.factorize(np.array([_day_part(text) for text in texts], dtype=object))
    readings = _readings(days.tolist())
    if any(not reading.equals(readings[0]) for reading in readings):
        raise ValueError(
            f"The dates in column {name!r}, such as {texts[0]!r}, could have their day, month and year in more than "
            "one order; write them as 2024-03-31."
        )
    return readings[0][codes] if readings else None


def in_periods(column: pd.Series, period: str) -> pd.Series:
    """Replace each date by its day, month, quarter or year. A blank one becomes missing."""
    if period not in PERIODS:
        raise ValueError(f"There is no period {period!r}; use one of {', '.join(PERIODS)}.")
    codes, texts = pd.factorize(column.astype("string").str.strip().replace("", None))
    if (dates := as_dates(texts, column.name)) is None:
        raise ValueError(f"Column {column.name!r} holds something other than dates; leave out the period.")
    return pd.Series(
        dates.to_period(PERIODS[period]).array.take(codes, allow_fill=True), column.index, name=column.name
    )


def _day_part(text: str) -> str:
    """Keep the first three numbers or words, which leaves out the separators and any time of day."""
    return " ".join(_FIELD.findall(text)[:3])


def _readings(days: list[str]) -> list[pd.DatetimeIndex]:
    tried = (pd.to_datetime(days, format=spelling, errors="coerce") for spelling in _SPELLINGS)
    return [dates for dates in tried if dates.notna().all()]
