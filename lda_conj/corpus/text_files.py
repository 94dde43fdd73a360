"""Files of raw text, as tables."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import compress
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa

from lda_conj.corpus.columns import Table, name_key, split_table
from lda_conj.corpus.grids import Record, delimited_records, excel_records
from lda_conj.corpus.opening import open_text
from lda_conj.corpus.texts import BLOCK_BYTES, Texts

_INTEGER = r"0|-?[1-9][0-9]{0,14}"
_DECIMAL = rf"(?:-0|{_INTEGER})(?:\.[0-9]+)?(?:[eE][-+][0-9]+)?"


def read_table(
    path: Path,
    format: str,
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    encoding: str = "utf-8",
    sheet: str | int | None = None,
) -> Table:
    """Read the texts and the other columns of one file."""
    if format == "lines":
        with open_text(path, encoding) as file:
            return Table(Texts.collect(line.removesuffix("\n") for line in file))
    if format == "parquet":
        return split_table(_parquet_frames(path), text_column, id_column)
    if format in ("json", "jsonl"):
        table = split_table(_frames(_json_records(path, encoding), path), text_column, id_column)
    else:
        is_excel = format == "excel"
        records = (
            excel_records(path, sheet, text_column) if is_excel else delimited_records(path, encoding, text_column)
        )
        table = _without_spacer_rows(split_table(_frames(records, path), text_column, id_column))
    return _typed(table, parse_numbers=format in ("csv", "tsv"))


def read_documents(paths: list[Path], names: list[str], encoding: str) -> Table:
    """Read each file as one document, with its name as the id and its folder as metadata."""

    def whole(path: Path) -> str:
        with open_text(path, encoding) as file:
            return file.read()

    folders = [name.rpartition("/")[0] for name in names]
    metadata = pd.DataFrame({"file": names, "folder": folders} if len(set(folders)) > 1 else {"file": names})
    return Table(Texts.collect(map(whole, paths)), metadata, names)


def _frames(records: Iterable[Record], path: Path) -> Iterator[pd.DataFrame]:
    """Gather records into runs of rows that hold a few megabytes of text."""
    batch: list[Record] = []
    start = size = 0
    for record in records:
        batch.append(record)
        size += 50 + sum([len(cell) for cell in record.values() if type(cell) is str])
        if size > BLOCK_BYTES:
            yield pd.DataFrame(batch, index=range(start, start + len(batch)), dtype=object)
            batch, start, size = [], start + len(batch), 0
    if batch:
        yield pd.DataFrame(batch, index=range(start, start + len(batch)), dtype=object)
    elif start == 0:
        raise ValueError(f"There are no documents in {path}; it needs a row for each, under a header if it is a table.")


def _json_records(path: Path, encoding: str) -> Iterator[Record]:
    """Yield the objects of a JSON list, or of a file that has one on each line. A bare string is a text."""
    with open_text(path, encoding) as file:
        filled = ((number, line) for number, line in enumerate(file, 1) if line.strip())
        for position, (number, line) in enumerate(filled):
            is_list = position == 0 and line.lstrip().startswith("[")
            try:
                parsed = json.loads(line + file.read() if is_list else line.rstrip())
            except (json.JSONDecodeError, RecursionError) as error:
                raise ValueError(
                    f"{path}, line {number + getattr(error, 'lineno', 1) - 1}: this is not valid JSON "
                    f"({getattr(error, 'msg', 'nested too deeply')}); each line must hold one whole object."
                ) from error
            for record in parsed if is_list else [parsed]:
                if not isinstance(record, dict | str):
                    raise ValueError(f'{path}, line {number}: each record must be an object such as {{"text": "..."}}.')
                yield record if isinstance(record, dict) else {"text": record}


def _parquet_frames(path: Path) -> Iterator[pd.DataFrame]:
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path) as file:
            start = 0
            for batch in file.iter_batches(batch_size=4096):
                frame = batch.to_pandas()
                if isinstance(frame.index, pd.RangeIndex):
                    frame.index = pd.RangeIndex(start, start + len(frame))
                start += len(frame)
                yield frame
    except pa.ArrowException as error:
        raise ValueError(f"{path} cannot be read as Parquet: {error}") from error


def _without_spacer_rows(table: Table) -> Table:
    """Drop wholly blank rows if a column that every other row fills shows that they are not records."""
    texts, metadata, ids = table
    assert metadata is not None
    filled = metadata.map(lambda cell: not pd.isna(cell) and bool(str(cell).strip())).to_numpy(bool)
    kept = filled.any(axis=1)
    for d in np.flatnonzero(~kept):
        kept[d] = bool(texts[d].strip())
    if kept.all() or not kept.any() or not filled[kept].all(axis=0).any():
        return table
    logging.getLogger("lda_conj").info("Skipping %d rows that are blank in every column.", (~kept).sum())
    return Table(Texts.collect(compress(texts, kept)), metadata[kept], None if ids is None else ids[kept])


def _typed(table: Table, parse_numbers: bool) -> Table:
    """Give each column its natural type. Only an empty cell is missing, and "007" stays text."""
    texts, metadata, ids = table
    assert metadata is not None
    id_name = getattr(ids, "name", None)
    columns = {}
    for name, cells in metadata.items():
        column = _column(cells, parse_numbers, name == id_name)
        if column.notna().any() or not re.fullmatch(r"column\d+", name_key(name)):
            columns[name] = column
    return Table(texts, pd.DataFrame(columns, index=metadata.index), columns.get(id_name))


def _column(cells: pd.Series, parse_numbers: bool, is_id: bool) -> pd.Series:
    tidy = [(normalize("NFC", cell.strip()) or None) if type(cell) is str else cell for cell in cells.tolist()]
    column = pd.Series(tidy, cells.index, object)
    values = column.dropna()
    if parse_numbers and len(values):
        strings = values.astype("string[pyarrow]")
        if strings.str.fullmatch(_INTEGER).all():
            column = column.map(int, na_action="ignore")
            return column.astype("int64" if len(values) == len(column) else "Int64")
        if not is_id and strings.str.fullmatch(_DECIMAL).all():
            return column.astype(float)
    if len(values) < len(column) and pd.api.types.infer_dtype(values) == "integer":
        return column.convert_dtypes()  # Floats would round long ids.
    return column.infer_objects()
