"""The commands that read a fitted model: topics, infer, report and export."""

from enum import StrEnum
from typing import Annotated

from typer import Option

from lda_conj.cli.destinations import check_file, check_folder
from lda_conj.cli.options import Jobs, OutFile, OutFolder, Overwrite, Private
from lda_conj.cli.printing import note, print_table
from lda_conj.cli.saved import ModelFile, SavedModel
from lda_conj.cli.source import RawSource

TableFormat = StrEnum("TableFormat", "table csv json markdown latex")
Ranking = StrEnum("Ranking", "probability relevance frex lift")
Export = StrEnum("Export", "mallet")


def topics(
    saved: ModelFile,
    words: Annotated[int, Option(metavar="N", min=1, help="Words to show for each topic.")] = 10,
    format: Annotated[
        TableFormat, Option(help="csv and json have a row per word, with intervals; the others a row per topic.")
    ] = TableFormat.table,
    rank_by: Annotated[Ranking, Option(help="The last three favour distinctive words.")] = Ranking.probability,
    weight: Annotated[float | None, Option(metavar="W", help="From 0 to 1: lambda in relevance, or FREX's.")] = None,
) -> None:
    """Print a model's topics."""
    model = saved.load()
    table = model.topic_table if format in ("csv", "json") else model.topic_summary
    print_table(table(words, rank_by.value, weight=weight), format.value)


def infer(saved: ModelFile, source: RawSource, out: OutFile, overwrite: Overwrite = False, jobs: Jobs = -1) -> None:
    """Find the topic shares of new documents.

    Their text is prepared as the model's was. The table, such as shares.csv, has a row for each of them.
    """
    check_file(out, overwrite, source.corpus)
    from lda_conj.output.tables import format_of, write_table

    format = format_of(out)
    model = saved.load().set_params(n_jobs=jobs)
    corpus = source.read(like=model)
    write_table(model.iter_transform_table(corpus), out, format)
    note(f"Wrote {len(corpus):,} rows to {out}.")


def report(
    saved: SavedModel,
    out: OutFile,
    by: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Metadata to compare topics by. Repeat it for more columns.")
    ] = None,
    examples: Annotated[int, Option(metavar="N", min=0, help="Documents to quote for each topic.")] = 5,
    private: Private = False,
    title: Annotated[str, Option(metavar="TEXT", help="The page's heading.")] = "Topic model",
    overwrite: Overwrite = False,
    jobs: Jobs = -1,
) -> None:
    """Write a page for reading a model, which works offline."""
    check_file(out, overwrite, saved.file)
    saved.load().set_params(n_jobs=jobs).report(out, by=by, n_examples=examples, private=private, title=title)
    note(f"Wrote {out}.")


def export(
    saved: SavedModel,
    out: OutFolder,
    format: Annotated[Export, Option(help="MALLET's state, topic keys and document topics.")] = Export.mallet,
    overwrite: Overwrite = False,
    jobs: Jobs = -1,
) -> None:
    """Write a model's files for another tool."""
    from lda_conj.model.exchange import MALLET_FILES

    check_folder(out, MALLET_FILES, overwrite)
    paths = saved.load().set_params(n_jobs=jobs).to_mallet(out, overwrite=overwrite)
    note(f"Wrote {', '.join(path.name for path in paths)} to {out}.")
