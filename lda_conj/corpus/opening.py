"""Opening text files, compressed or not."""

import bz2
import codecs
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def extension(path: Path) -> str:
    """Return the extension in lower case, looking through one of compression: "csv" for DATA.CSV.GZ."""
    return (Path(path.stem) if path.suffix.lower() in _OPENERS else path).suffix.lower().lstrip(".")


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    """Open a file for reading with any line ends, past a byte-order mark. Errors in reading name the file."""
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    except LookupError:
        raise ValueError(f"{encoding!r} is not an encoding; examples are utf-8, cp949, cp1252 and utf-16.") from None
    with _OPENERS.get(path.suffix.lower(), open)(path, "rt", encoding=codec) as file:
        try:
            yield file
        except UnicodeError as error:
            raise ValueError(
                f"{path} is not {encoding} text; name its encoding with --encoding (encoding= in Python), "
                "such as cp949 for Korean or cp1252 for Western European Windows, or utf-16."
            ) from error
        except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
            raise OSError(f"{path} cannot be read ({error}); check that it is whole and rightly named.") from error
