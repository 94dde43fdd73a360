"""The model file: a zip of numpy arrays and one JSON header, with no pickle. docs/model-file.md has the format."""

import json
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lda_conj.conjugacy.learning import LARGEST_PRIOR, SMALLEST_PRIOR
from lda_conj.sampling.counting import narrowed
from lda_conj.sampling.schedule import MAX_PARTS, MAX_TOPICS
from lda_conj.sampling.state import Average, Record, Settings, State
from lda_conj.support.files import PathLike, replacing

KIND, FORMAT = "lda-conj model", 1


class SavedModel(NamedTuple):
    parameters: dict[str, Any]
    state: State
    vocabulary: list[str]
    preparation: dict[str, Any] | None
    topic_names: list[str]
    ordered: bool
    words: np.ndarray  # These two are empty in a model that cannot resume.
    offsets: np.ndarray


def write_model(model: SavedModel, path: PathLike) -> None:
    state, average = model.state, model.state.average
    header = {
        "kind": KIND,
        "format": FORMAT,
        **{name: getattr(model, name) for name in _PLAIN},
        "settings": state.settings._asdict(),
        "eta": state.eta,
        "target": state.target,
        "rounds": state.rounds,
        "history": state.history,
        "average": average and {"n_samples": average.n_samples, "first_sweep": average.first_sweep},
    }
    arrays: dict[str, np.ndarray] = {"alpha": state.alpha, "assignments": state.assignments}
    arrays |= {"words": model.words, "offsets": model.offsets}
    tables = {"counts": state.counts, "pseudo_counts": state.pseudo_counts}
    for name, table in (tables | ({"sums": average.sums} if average else {})).items():
        arrays |= {f"{name}_{part}": getattr(table, part) for part in _TABLE_PARTS}
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr(zipfile.ZipInfo("header.json"), json.dumps(header, default=lambda value: value.tolist()))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.save(member, narrowed(array) if array.dtype.kind in "iu" else array, allow_pickle=False)


def read_model(path: PathLike) -> SavedModel:
    with Path(path).expanduser().open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            header = json.loads(archive.read("header.json"))
            if header["kind"] != KIND:
                raise ValueError("another kind of file")
            if header["format"] <= FORMAT:
                return _assemble(header, archive)
        except MemoryError:
            raise
        except Exception as error:  # zipfile, json and numpy raise a dozen kinds between them.
            raise ValueError(
                f"{path} is not an lda-conj model, or is damaged; give a file written by save or `lda-conj fit`."
            ) from error
    raise ValueError(f"{path} has model format {header['format']}, from a newer lda-conj; upgrade to open it.")


_PLAIN = ("parameters", "vocabulary", "preparation", "topic_names", "ordered")
_TABLE_PARTS = ("data", "indices", "indptr")


def _assemble(header: dict[str, Any], archive: zipfile.ZipFile) -> SavedModel:
    settings = Settings(**header["settings"])

    def array(name: str, dtype: type) -> np.ndarray:
        with archive.open(f"{name}.npy") as member:
            values = np.lib.format.read_array(member, allow_pickle=False)
            _require(values.ndim == 1 and not member.read(1))  # Reading to the end checks the CRC.
        return values.astype(dtype, copy=False)

    def table(name: str, dtype: type) -> csr_array:
        parts = tuple(array(f"{name}_{part}", dtype if part == "data" else np.int32) for part in _TABLE_PARTS)
        counts = csr_array(parts, shape=(len(header["vocabulary"]), settings.n_topics))
        counts.check_format(full_check=True)
        _require((counts.data > 0).all())
        return counts

    state = State(
        settings=settings,
        alpha=array("alpha", np.float64),
        eta=float(header["eta"]),
        pseudo_counts=table("pseudo_counts", np.int32),
        counts=table("counts", np.int32),
        assignments=array("assignments", np.uint16),
        target=header["target"],
        rounds=header["rounds"],
        history=tuple(Record(*row) for row in header["history"]),
        average=header["average"] and Average(table("sums", np.int64), **header["average"]),
    )
    words, priors = array("words", np.int32), np.append(state.alpha, state.eta)
    _require(1 <= len(state.alpha) == len(header["topic_names"]) == settings.n_topics <= MAX_TOPICS)
    _require(1 <= settings.n_parts <= MAX_PARTS and state.rounds >= 0 and bool(state.history))
    _require(((priors >= SMALLEST_PRIOR) & (priors <= LARGEST_PRIOR)).all())
    _require(len(state.assignments) == len(words) and state.assignments.max(initial=0) < settings.n_topics)
    plain = {name: header[name] for name in _PLAIN}
    return SavedModel(**plain, state=state, words=words, offsets=array("offsets", np.int64))


def _require(condition: Any) -> None:
    if not condition:
        raise ValueError("the parts of the file disagree")
