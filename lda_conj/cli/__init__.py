"""The `lda-conj` command: arguments in, library calls, tables out.

Modules here import the library inside their functions, so that `--help` answers at once.
"""

import gc


def main() -> None:
    """Run the command line."""
    from lda_conj.cli.app import app

    # The libraries make half a million lasting objects. Searching them for garbage as they load, and once more on
    # the way out, would be a fifth of a short command.
    gc.set_threshold(5000, 10, 100)
    try:
        app(prog_name="lda-conj")
    finally:
        gc.freeze()
