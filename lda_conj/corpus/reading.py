"""`Corpus.read`: deciding what a path holds, and handing it to the right reader."""

import logging
import os
import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lda_conj.corpus import demos
from lda_conj.corpus.building import settings_of
from lda_conj.corpus.columns import Table
from lda_conj.corpus.corpus import Corpus
from lda_conj.corpus.count_files import COUNT_FORMATS, count_format, is_vocabulary, read_counts
from lda_conj.corpus.inputs import encode
from lda_conj.corpus.opening import extension
from lda_conj.corpus.storage import is_saved_corpus
from lda_conj.corpus.text_files import read_documents, read_table
from lda_conj.corpus.texts import Texts
from lda_conj.corpus.tokens import offsets_of, remap

_TABLE_EXTENSIONS = {
    "csv": ("csv",),
    "tsv": ("tsv", "tab"),
    "excel": ("xlsx", "xlsm", "xls", "ods"),
    "parquet": ("parquet", "pq"),
    "jsonl": ("jsonl", "ndjson"),
    "json": ("json",),
}
_BY_EXTENSION = {ending: format for format, endings in _TABLE_EXTENSIONS.items() for ending in endings}
_TEXT_EXTENSIONS = ("", "txt", "text", "md", "rst", "html", "htm")
_NOT_TEXT = ("doc", "docx", "pdf", "rtf", "hwp", "hwpx", "odt", "zip", "tar", "tgz", "lda", "npz", "npy", "pkl", "sav")
FORMATS = (*_TABLE_EXTENSIONS, "lines", "documents", *COUNT_FORMATS)
FILE_OPTIONS = ("text_column", "id_column", "encoding", "sheet", "vocabulary", "format")


def read(path: Any, **options: Any) -> Corpus:
    """Do the work of `Corpus.read`."""
    source = open_source(path, **{name: options.pop(name) for name in FILE_OPTIONS if name in options})
    if isinstance(source, Table):
        return Corpus.from_texts(**(source._asdict() | options))
    like, tokenizer = options.pop("like", None), options.pop("tokenizer", None)
    defaults = {"stop_words": "auto", "progress": options.get("progress"), "keep_negations": False, "phrases": False}
    unusable = [name for name, value in options.items() if value is not None and value != defaults.get(name)]
    if unusable or (tokenizer and like is None):
        raise ValueError(f"{path} is already split into words, so leave out {', '.join(unusable) or 'tokenizer'}.")
    return source if like is None else encode(source, *settings_of(like, tokenizer))


def open_source(
    path: Any, *, format: str | None = None, encoding: str | None = None, vocabulary: Any = None, **columns: Any
) -> Table | Corpus:
    """Return the raw texts at `path` as a Table, or a Corpus if it holds words or counts."""
    if format is not None and format not in FORMATS:
        raise ValueError(f"There is no format {format!r}; choose from {', '.join(FORMATS)}.")
    if isinstance(path, str) and path.startswith("demo:"):
        return demos.load(path.removeprefix("demo:"))
    encoding = encoding or "utf-8"
    is_one = isinstance(path, str | os.PathLike) or not isinstance(path, Iterable)
    paths = [_existing(one) for one in ([path] if is_one else path)]
    if not paths:
        raise ValueError("There are no documents: the list of files is empty.")
    names = [one.as_posix() for one in paths]
    if is_one and paths[0].is_dir():
        folder = paths[0]
        paths, format = _folder_contents(folder, format, encoding)
        names = [one.relative_to(folder).as_posix() for one in paths]
    if format == "documents":
        return read_documents(paths, names, encoding)

    def open_one(one: Path) -> Table | Corpus:
        if one.is_dir():
            return open_source(one, format=format, encoding=encoding, vocabulary=vocabulary, **columns)
        if is_saved_corpus(one) or extension(one) == "ldc":
            return Corpus.load(one)
        kind = format or _format_of(one, encoding, columns.get("text_column"))
        if kind in COUNT_FORMATS:
            return read_counts(one, kind, vocabulary, encoding)
        return read_table(one, kind, encoding=encoding, **columns)

    return open_one(paths[0]) if len(paths) == 1 else _join(list(map(open_one, paths)), names)


def _existing(name: Any) -> Path:
    if not isinstance(name, str | os.PathLike):
        raise TypeError(f"Corpus.read takes paths, not a {type(name).__name__}; see from_texts and from_frame.")
    if not str(name) or not os.path.exists(path := Path(name).expanduser()):
        raise FileNotFoundError(f"There is no file or folder {str(name)[:200]!r}; check the path, or try demo:lee.")
    if not (path.is_file() or path.is_dir()):
        raise ValueError(f"{path} is a pipe or a device; save its contents to a file first.")
    return path


def _format_of(path: Path, encoding: str, text_column: str | None) -> str:
    ending = extension(path)
    if ending in _BY_EXTENSION:
        return _BY_EXTENSION[ending]
    if ending in _NOT_TEXT:
        raise ValueError(
            f"{path} is not a kind of corpus that can be read; save its text as .txt, .csv or .xlsx files."
        )
    if ending in ("ldac", "lda-c") or path.name.lower().startswith("docword."):
        return "ldac" if ending.startswith("lda") else "uci"
    return count_format(path, encoding) or ("lines" if text_column is None else "csv")


def _folder_contents(folder: Path, format: str | None, encoding: str) -> tuple[list[Path], str | None]:
    """Return the files of a folder that make up its corpus, with their format if they are one document each."""
    if format is None and (folder / "corpus.ldc").is_file():
        return [folder / "corpus.ldc"], None
    files = [
        path
        for path in sorted(folder.rglob("*"), key=lambda path: _natural_order(path.relative_to(folder).as_posix()))
        if path.is_file() and not any(part.startswith((".", "~$", "__")) for part in path.relative_to(folder).parts)
    ]
    tables = [path for path in files if extension(path) in _BY_EXTENSION]
    texts = [path for path in files if extension(path) in _TEXT_EXTENSIONS or extension(path).isdigit()]
    counts = []
    if any(map(is_vocabulary, files)):
        others = [
            path for path in files if not is_vocabulary(path) and extension(path) not in (*_BY_EXTENSION, *_NOT_TEXT)
        ]
        counts = [path for path in others if extension(path) != "index" and count_format(path, encoding)]
    if format in _TABLE_EXTENSIONS or (format is None and not counts and len(tables) >= len(texts)):
        chosen = [path for path in tables if format in (None, _BY_EXTENSION[extension(path)])]
    elif counts and format in (None, *COUNT_FORMATS):
        return counts, format
    else:
        chosen, format = texts, format or "documents"
    if not chosen:
        raise ValueError(f"There are no documents in {folder}: it holds no .txt files, tables or files of counts.")
    if skipped := sorted(set(files) - set(chosen)):
        note = "Skipping %d files of other kinds, such as %r."
        logging.getLogger("lda_conj").info(note, len(skipped), skipped[0].name)
    return chosen, format


def _natural_order(name: str) -> list[Any]:
    """Sort 2.txt before 10.txt."""
    return [*(int(part) if i % 2 else part for i, part in enumerate(re.split("([0-9]+)", name))), -1, name]


def _has_own_ids(part: Table | Corpus) -> bool:
    """Tell ids that the input gave from row numbers, which would repeat from file to file."""
    return part.ids is not None if isinstance(part, Table) else not np.array_equal(part.ids, range(len(part)))


def _join(parts: list[Any], names: list[str]) -> Table | Corpus:
    """Put the documents of several files one after another, noting each one's file."""
    if len({type(part) for part in parts}) > 1:
        raise ValueError("Some of the files hold raw text and some hold counts or words; read one kind at a time.")
    sizes = [len(part.texts if isinstance(part, Table) else part) for part in parts]
    frames = [pd.DataFrame() if part.metadata is None else part.metadata for part in parts]
    metadata = pd.concat(
        [frame.reset_index(drop=True).reindex(range(n)) for frame, n in zip(frames, sizes, strict=True)]
    )
    metadata["source_file" if "file" in metadata else "file"] = np.repeat(np.array(names, object), sizes)
    ids = list(chain.from_iterable(part.ids for part in parts)) if all(map(_has_own_ids, parts)) else None
    has_texts = all(part.texts is not None for part in parts)
    texts = Texts.collect(chain.from_iterable(part.texts for part in parts)) if has_texts else None
    if texts is not None and isinstance(parts[0], Table):
        return Table(texts, metadata, ids)
    vocabulary = list(dict.fromkeys(chain.from_iterable(part.vocabulary for part in parts)))
    return Corpus(
        np.concatenate([remap(part.arrays, vocabulary).words for part in parts]),
        offsets_of(np.concatenate([part.lengths for part in parts])),
        vocabulary,
        ordered=all(part.ordered for part in parts),
        metadata=metadata,
        ids=ids,
        texts=texts,
        preparation=parts[0].preparation if all(part.preparation == parts[0].preparation for part in parts) else None,
    )
