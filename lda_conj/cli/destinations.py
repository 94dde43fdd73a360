"""Checks on where results will go, made before the work and not after it."""

import tempfile
from collections.abc import Iterable
from pathlib import Path


def check_folder(folder: Path, names: Iterable[str], overwrite: bool) -> None:
    """Refuse a folder in which the files `names` cannot be written, or exist already. Nothing is created."""
    for name in names:
        check_file(folder / name, overwrite)


def check_file(path: Path, overwrite: bool) -> None:
    """Refuse a file that cannot be written, or exists already. Nothing is created."""
    target = path.expanduser().resolve()
    try:
        tempfile.TemporaryFile(dir=next(folder for folder in target.parents if folder.exists())).close()
    except OSError as error:
        raise OSError(f"Cannot write in {path.parent} ({error.strerror}); choose another place.") from None
    if target.is_dir():
        raise IsADirectoryError(f"{path} is a folder; give the name of a file.")
    if target.exists() and not overwrite:
        raise FileExistsError(f"{path} already exists; choose another --out, or add --overwrite to replace it.")
