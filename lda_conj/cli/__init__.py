"""The `lda-conj` command: arguments in, library calls, tables out.

Modules here import the library inside their functions, so that `--help` answers at once.
"""


def main() -> None:
    """Run the command line."""
    from lda_conj.cli.app import app

    app(prog_name="lda-conj")
