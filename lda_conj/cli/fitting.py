"""The commands that sample: fit and resume, and prepare, which does only the reading."""

import shlex
import signal
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from lda_conj.cli import saved
from lda_conj.cli.command import INTERRUPTED
from lda_conj.cli.destinations import check_file, check_folder, is_same
from lda_conj.cli.options import Alpha, Eta, Jobs, OutFile, OutFolder, Overwrite, Private, Seed, Sweeps, Topics, prior
from lda_conj.cli.printing import note, print_table
from lda_conj.cli.source import Source
from lda_conj.support.dask import connect

if TYPE_CHECKING:
    from lda_conj.model import LDA

TOPICS, DOCUMENTS, REPORT = DERIVED = ("topics.csv", "documents.csv", "report.html")


@dataclass(frozen=True)
class Run:
    """How a chain is run and written up."""

    overwrite: Overwrite = False
    jobs: Jobs = -1
    checkpoint: Annotated[
        bool, Option("--checkpoint", help="Save the model as it runs, so that even a killed fit can be resumed.")
    ] = False
    checkpoint_every: Annotated[
        float | None, Option(metavar="SECONDS", min=0, help="The time between checkpoints; implies --checkpoint.")
    ] = None
    private: Private = False
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Sample on this Dask cluster.")] = None

    @property
    def checkpoints(self) -> bool:
        return self.checkpoint or self.checkpoint_every is not None

    def settings(self, model_file: Path) -> dict[str, Any]:
        """Return the model's parameters that these options set."""
        every = {} if self.checkpoint_every is None else {"checkpoint_every": self.checkpoint_every}
        return {"n_jobs": self.jobs, "checkpoint": model_file if self.checkpoints else None, **every}

    def cluster(self) -> AbstractContextManager[Any]:
        """Connect to the scheduler, if there is one."""
        return nullcontext() if self.scheduler is None else connect(self.scheduler)

    def command_to_resume(self, model_file: Path) -> str:
        """Repeat the options whose absence would make a report less private, a fit less safe or move it here."""
        flags = ["--private"] * self.private + ["--checkpoint"] * self.checkpoints
        where = [] if self.scheduler is None else ["--scheduler", self.scheduler]
        return shlex.join(["lda-conj", "resume", str(model_file), *flags, *where])


def fit(
    source: Source,
    run: Run,
    out: OutFolder,
    topics: Topics = 20,
    sweeps: Sweeps = 1000,
    alpha: Alpha = "auto",
    eta: Eta = "auto",
    seed: Seed = 0,
    seed_words: Annotated[
        list[str] | None, Option(metavar="NAME=A,B", help="Steer and name a topic. Repeat it for each such topic.")
    ] = None,
    exact: Annotated[bool, Option("--exact", help="Sample strictly one token at a time.")] = False,
    parts: Annotated[
        int | None, Option(metavar="N", help="The most threads or workers that the fit can use; by default 8 or more.")
    ] = None,
) -> None:
    """Fit a topic model, and print its topics.

    Writes model.lda, topics.csv, documents.csv, report.html and corpus.ldc, the prepared corpus with its raw text.
    """
    out = out.expanduser()
    keep_corpus = is_same(source.corpus, out / saved.CORPUS)
    names = [saved.MODEL, *DERIVED] + ([] if keep_corpus else [saved.CORPUS])
    check_folder(out, names, run.overwrite, source.corpus)
    settings = {"alpha": prior(alpha, "--alpha"), "eta": prior(eta, "--eta"), "seed_words": _seed_words(seed_words)}

    from lda_conj.model import LDA

    model = LDA(topics, n_sweeps=sweeps, exact=exact, random_state=seed, n_parts=parts)
    model.set_params(**settings, **run.settings(out / saved.MODEL))
    with run.cluster() as client:
        corpus = source.read(client=client)
        note(corpus.summary)
        if run.checkpoints:  # The folder will change before the fit starts, so let a bad setting fail first.
            trial = {"n_sweeps": 1, "checkpoint": None, "progress": False}
            LDA(**model.get_params() | trial).fit(corpus, client=client)
            (out / saved.MODEL).unlink(missing_ok=True)  # After an early kill, resume would take it for this fit.

        def save_corpus() -> None:
            if not keep_corpus:
                corpus.save(out / saved.CORPUS)

        _sample(model, lambda: model.fit(corpus, client=client), save_corpus, out / saved.MODEL, run)


def resume(
    source: saved.SavedModel,
    run: Run,
    sweeps: Annotated[
        int | None, Option(metavar="N", min=1, help="Sweeps to add. By default, finish the fit that was stopped.")
    ] = None,
    out: Annotated[Path | None, Option("--out", "-o", metavar="DIR", help="Another folder for the results.")] = None,
) -> None:
    """Continue a fit that was stopped, or run one longer."""
    model_file = source.file if out is None else out.expanduser() / saved.MODEL
    in_place = is_same(source.file, model_file)
    check_folder(model_file.parent, [*DERIVED] + ([] if in_place else [saved.MODEL, saved.CORPUS]), run.overwrite)
    model = source.load().set_params(**run.settings(model_file))
    corpus = model.corpus_

    def save_corpus() -> None:
        if not in_place:
            corpus.save(model_file.with_name(saved.CORPUS))

    with run.cluster() as client:
        _sample(model, lambda: model.resume(sweeps, client=client), save_corpus, model_file, run)


def prepare(source: Source, out: OutFile, overwrite: Overwrite = False) -> None:
    """Turn texts into a corpus file for the other commands.

    Give the file, by convention corpus.ldc, as their CORPUS: it opens at once, however long the reading took.
    """
    check_file(out, overwrite, source.corpus)
    corpus = source.read()
    corpus.save(out)
    typer.echo(corpus.summary)


def _sample(model: "LDA", sample: Callable[[], Any], save_corpus: Callable[[], None], file: Path, run: Run) -> None:
    """Run the chain and write it up. Earlier results stay as they are until there is a model to take their place."""
    from lda_conj.output.tables import write_table

    folder = file.parent

    def clear_the_way() -> None:
        for name in DERIVED:  # They would describe another model.
            (folder / name).unlink(missing_ok=True)
        save_corpus()

    if run.checkpoints:  # A killed fit must find its corpus beside the checkpoint.
        clear_the_way()
    try:
        sample()
    except KeyboardInterrupt:
        if not hasattr(model, "n_sweeps_"):
            raise
        finished = False
    else:
        finished = True
    with _ignoring_ctrl_c():
        model.save(file)
        if not run.checkpoints:
            clear_the_way()
    if not finished:
        note(f"Stopped after {model.n_sweeps_:,} sweeps. To go on: {run.command_to_resume(file)}")
        raise typer.Exit(INTERRUPTED)

    try:
        write_table(model.topic_table(20), folder / TOPICS)
        write_table(model.iter_document_table(), folder / DOCUMENTS)
        model.report(folder / REPORT, private=run.private)
    except BaseException:
        note(f"The model is saved. To write its tables and report: {run.command_to_resume(file)} --overwrite")
        raise
    print_table(model.topic_summary())
    note(f"The results are in {folder}; open {folder / REPORT} to read them.")


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """People press it twice, and the second would lose the model that the first was saving."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _seed_words(given: list[str] | None) -> dict[str, list[str]] | None:
    topics: dict[str, list[str]] = {}
    for text in given or ():
        name, _, words = text.partition("=")
        if not words:
            raise ValueError(f"--seed-words takes a name and its words, as in health=doctor,nurse, not {text!r}.")
        topics.setdefault(name, []).extend(words.replace(",", " ").split())
    return topics or None
