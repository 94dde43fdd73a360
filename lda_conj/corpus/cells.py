"""Giving a table's other columns their natural types, however their numbers and dates were spelt."""

import re
from unicodedata import normalize

import pandas as pd

from lda_conj.corpus.notes import note

_INTEGER = r"0|-?[1-9][0-9]{0,14}"
_DATE = r"\d{1,4}[-/.] ?\d{1,2}[-/.] ?\d{1,4}\.?|\d{1,2}[ -][A-Za-z]{3,9}[ -]\d{4}|[A-Za-z]{3,9} \d{1,2}, \d{4}"
_TIME = r"(?: \d{1,2}:\d\d(?::\d\d)?(?: [AP]M)?)?"
_DAY_FORMATS = (
    *("%Y/%m/%d", "%Y.%m.%d", "%Y. %m. %d.", "%Y. %m. %d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"),
)
_TIME_FORMATS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def typed_column(cells: pd.Series, parse_numbers: bool, is_id: bool) -> pd.Series:
    """Tidy a column of objects. Only an empty cell is missing, and "007" stays text."""
    tidy = [(normalize("NFC", cell.strip()) or None) if type(cell) is str else cell for cell in cells.tolist()]
    column = pd.Series(tidy, cells.index, object, cells.name)
    values = column.dropna()
    if parse_numbers and len(values) and re.match(r"[-\d]", str(values.iloc[0])):
        strings = values.astype("string[pyarrow]").str.normalize("NFKC")
        if strings.str.fullmatch(_INTEGER).all():
            return strings.astype("int64" if len(values) == len(column) else "Int64").reindex(column.index)
        if not is_id and (numbers := _decimals(strings)) is not None:
            return numbers.reindex(column.index)
    if len(values) < len(column) and pd.api.types.infer_dtype(values) == "integer":
        return column.convert_dtypes()  # Floats would round long ids.
    return column.infer_objects()


def _decimals(strings: pd.Series) -> pd.Series | None:
    """Read numbers that have a decimal point or comma, and perhaps marks between thousands."""

    def fits(point: str, thousands: str) -> bool:
        whole = rf"-0|{_INTEGER}" + (rf"|-?[1-9][0-9]{{0,2}}(?:[{thousands}][0-9]{{3}}){{1,4}}" if thousands else "")
        return bool(strings.str.fullmatch(rf"(?:{whole})(?:[{point}][0-9]+)?(?:[eE][-+]?[0-9]+)?").all())

    if fits(".", ""):
        return strings.astype(float)
    readings = [(point, thousands) for point, thousands in ((".", ", '"), (",", ". '")) if fits(point, thousands)]
    with_comma = strings[strings.str.contains(",")]  # Without any, these may be telephone numbers or addresses.
    if not readings or with_comma.empty:
        return None
    pairs = with_comma.str.extract(r"^([1-9]),([1-9]|1[0-9])$").astype(float)
    if len(readings) == 2 or (pairs[0] < pairs[1]).all():  # "1,3" may be two boxes ticked.
        example = with_comma.iloc[0]
        note(f"Keeping the column {strings.name!r} as text, since {example} has two readings; write numbers as 1234.5.")
        return None
    point, thousands = readings[0]
    return strings.str.replace(f"[{thousands}]", "", regex=True).str.replace(point, ".").astype(float)


def with_iso_dates(metadata: pd.DataFrame | None) -> pd.DataFrame | None:
    """Respell each column of dates as 2024-01-31, so that it sorts by time and makes a time axis."""
    if metadata is None:
        return None
    metadata = metadata.copy()
    for name, column in metadata.items():
        present = column.dropna()
        is_like_a_date = len(present) and re.fullmatch(rf"(?!\d{{4}}-)(?:{_DATE}){_TIME}", str(present.iloc[0]))
        if is_like_a_date and pd.api.types.infer_dtype(present) == "string" and (spelt := _iso(present.unique(), name)):
            metadata[name] = column.map(spelt)
    return metadata


def _iso(texts: pd.Index, name: object) -> dict[str, str] | None:
    readings = set()
    for day in _DAY_FORMATS:
        for time in _TIME_FORMATS:
            if all(
                pd.to_datetime(some, format=day + time, errors="coerce").notna().all() for some in (texts[:1], texts)
            ):
                dates = pd.to_datetime(texts, format=day + time)
                readings.add(tuple(dates.strftime("%Y-%m-%d %H:%M:%S" if time else "%Y-%m-%d")))
    if len(readings) > 1:
        note(f"Keeping the column {name!r} as text, since day and month could be either way round; write 2024-01-31.")
    return dict(zip(texts, readings.pop(), strict=True)) if len(readings) == 1 else None
