"""A progress bar on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(label: str, total: int | None, show: bool | None) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes the number of steps just done.

    With `show=None` the bar appears in a terminal or a notebook, and nowhere else.
    """
    if show is None:
        show = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if not show:
        yield lambda steps: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    left = TimeRemainingColumn(elapsed_when_finished=True)
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), left)
    # Notebooks redraw a line after a carriage return, so the terminal's bar serves them without widgets.
    console = Console(stderr=True, force_jupyter=False, force_terminal="ipykernel" in sys.modules or None)
    with Progress(*columns, console=console, refresh_per_second=4, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda steps: bar.advance(task, steps)
