"""Checks on input. Each returns its values as numbers, or names what is wrong with them."""

from typing import Any, TypeAlias

import numpy as np

Values: TypeAlias = Any  # A number or an array of them. Everything in this part broadcasts.


def require(holds: Values, message: str) -> None:
    if not (holds.all() if isinstance(holds, np.ndarray) else holds):
        raise ValueError(message)


def numbers(name: str, values: Values) -> Values:
    """Return floats, of which none is missing."""
    if np.ma.is_masked(values):
        raise ValueError(f"{name} holds masked values; drop them first.")
    try:
        floats = np.asarray(values.toarray() if hasattr(values, "toarray") else values, np.float64)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be a number, or a list or array of numbers with rows of one length.") from None
    require(~np.isnan(floats), f"{name} holds NaN; drop or fill the missing values first.")
    return floats[()]


def finite(name: str, values: Values) -> Values:
    if type(values) is np.ndarray and values.dtype == np.float64 and np.isfinite(values).all():
        return values[()]
    values = numbers(name, values)
    require(np.isfinite(values), f"{name} must be finite.")
    return values


def non_negative(name: str, values: Values) -> Values:
    values = finite(name, values)
    require(values >= 0, f"{name} must not be negative.")
    return values


def positive(name: str, values: Values) -> Values:
    values = finite(name, values)
    require(values > 0, f"{name} must be positive, not zero or negative.")
    return values


def counts(name: str, values: Values) -> Values:
    if type(values) is int and 0 <= values < 2**53:
        return np.float64(values)
    if type(values) is np.ndarray and values.dtype == np.int64 and values.min(initial=0) == 0:
        return values  # Nothing else can be wrong with these, and a copy would double the time of an update.
    values = non_negative(name, values)
    require(values == np.floor(values), f"{name} must be whole numbers, not fractions.")
    return values


def size(n: Values) -> Values:
    return positive("n", counts("n", n))


def probability(name: str, values: Values) -> Values:
    values = numbers(name, values)
    require((values >= 0) & (values <= 1), f"{name} must lie between 0 and 1.")
    return values


def is_summary(data: Values, **summary: Values) -> bool:
    """Tell whether a call gave a whole summary rather than observations. Both, or neither, is an error."""
    if any((value is None) == (data is None) for value in summary.values()):
        names = " and ".join(f"{name}=" for name in summary)
        raise TypeError(f"Give either the observations, or their summary as {names}.")
    return data is None
