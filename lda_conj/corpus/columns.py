"""Telling a table's texts from its ids and metadata."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import pandas as pd
import regex

from lda_conj.corpus.notes import note
from lda_conj.corpus.texts import Texts

_TEXT_NAMES = """
    abstract answer article body comment comments content contents description document feedback message response
    review text texts tweet 내용 댓글 본문 응답
"""
TEXT_NAMES = frozenset(_TEXT_NAMES.split())
_WORD = regex.compile(r"\p{Han}|\p{Hiragana}|\p{Katakana}|(?<!\S)[\p{L}\p{M}]{2,}")


class Table(NamedTuple):
    """Texts with what is known about each: the arguments of `Corpus.from_texts`."""

    texts: Texts
    metadata: pd.DataFrame | None = None
    ids: Any = None


def name_key(name: Any) -> str:
    """Return what is left of a column's name when case, spaces and underscores do not matter."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", str(name)).casefold())


def split_table(frames: Iterable[pd.DataFrame], text_column: Any = None, id_column: Any = None) -> Table:
    """Take a table, given as successive runs of rows, apart. The ids are a column named "id", or else the index."""
    frames = iter(frames)
    first = next(frames, None)
    if first is None or len(first) == 0:
        raise ValueError("There are no documents: the table has no rows.")
    if first.columns.has_duplicates:
        raise ValueError(
            f"The table has two columns named {first.columns[first.columns.duplicated()][0]!r}; rename one."
        )
    name = _guess_text_column(first) if text_column is None else _find_column(first, text_column, "text")
    others = []

    def texts() -> Iterator[Any]:
        for frame in chain([first], frames):
            others.append(frame.drop(columns=name, errors="ignore").copy())
            yield from frame[name].tolist() if name in frame else [None] * len(frame)

    stored = Texts.collect(texts())
    metadata = pd.concat(others)
    if id_column is not None:
        return Table(stored, metadata, metadata[_find_column(metadata, id_column, "id")])
    named_id = [column for column in metadata if name_key(column) == "id"]
    if named_id:
        return Table(stored, metadata, metadata[named_id[0]])
    return Table(stored, metadata, None if metadata.index.equals(pd.RangeIndex(len(stored))) else metadata.index)


def columns_like(frame: pd.DataFrame, wanted: Any) -> list[Any]:
    """Return the column named `wanted`, or else those whose names differ from it only in case and spaces."""
    return [name for name in frame if name == wanted] or [name for name in frame if name_key(name) == name_key(wanted)]


def _find_column(frame: pd.DataFrame, wanted: Any, role: str) -> Any:
    matches = columns_like(frame, wanted)
    if len(matches) != 1:
        raise ValueError(f"There is {'more than one' if matches else 'no'} column {wanted!r}; {_choices(frame, role)}")
    return matches[0]


def _guess_text_column(frame: pd.DataFrame) -> Any:
    samples = {name: _sample(frame[name]) for name in frame}
    worded = [name for name, sample in samples.items() if any(map(_WORD.search, sample))]
    likely = [name for name in worded if name_key(name) in TEXT_NAMES or _is_prose(samples[name])]
    candidates = [name for name in frame if name_key(name) == "text"] or likely or list(frame)
    if len(candidates) != 1:
        candidates = likely or [
            name for name in worded if _is_varied(samples[name]) and not name_key(name).endswith("id")
        ]
    if len(candidates) != 1:
        raise ValueError(f"It is not plain which column holds the text; {_choices(frame, 'text')}")
    note(f"Reading the text from the column {candidates[0]!r}.")
    return candidates[0]


def _sample(column: pd.Series) -> list[str]:
    cells = column.dropna()
    texts = [cell[:200] for cell in cells.iloc[:: 1 + len(cells) // 2000] if isinstance(cell, str) and cell.strip()]
    return texts[:: 1 + len(texts) // 200]


def _is_varied(sample: list[str]) -> bool:
    """Unlike the values of a category, texts seldom repeat."""
    return 4 * len(set(sample)) > len(sample)


def _is_prose(sample: list[str]) -> bool:
    return _is_varied(sample) and sum(len(_WORD.findall(text)) for text in set(sample)) >= 3 * len(set(sample))


def _choices(frame: pd.DataFrame, role: str) -> str:
    names = ", ".join(repr(str(name)[:60]) for name in frame.columns[:40]) + (", ..." if frame.shape[1] > 40 else "")
    return f"name one of {names} with --{role}-column ({role}_column= in Python)."
