"""A progress bar on stderr."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

_REDRAW_SECONDS = 0.1


@contextmanager
def progress_bar(label: str, *, total: int, done: int = 0) -> Iterator[Callable[[], None]]:
    """Gives a function that counts one more. Away from a terminal only the last state is shown."""
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
        redirect_stdout=False,
        auto_refresh=False,  # That takes a thread, and workers are forked meanwhile.
    )
    task = bar.add_task(label, total=total, completed=done)
    drawn, is_shown = 0.0, bar.console.is_terminal

    def advance() -> None:
        nonlocal done, drawn
        done += 1
        if is_shown and monotonic() - drawn > _REDRAW_SECONDS:
            bar.update(task, completed=done, refresh=True)
            drawn = monotonic()

    with bar:
        try:
            yield advance
        finally:
            bar.update(task, completed=done)
