"""Printing. Names and bots' words pass through here, so that they stay text."""

import codecs
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from shutil import get_terminal_size
from textwrap import indent
from time import monotonic
from typing import cast

import click
import msgspec

from compete.platform.text.terminal import escaped
from compete.platform.values import Json, json_text

_REDRAW_SECONDS = 0.1
_WIDTH_OF_A_PIPE = 400
"""Or of a file: wrapping would break names across lines."""

codecs.register_error("json", lambda error: _as_escapes(cast(UnicodeEncodeError, error)))


def _as_escapes(error: UnicodeEncodeError) -> tuple[str, int]:
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


def ascii_json(document: Json, *, spaces: bool = True) -> str:
    """Write JSON that neither the terminal's encoding nor its control characters come into."""
    text = json_text(document).encode("ascii", "json").decode().replace("\x7f", r"\u007f")
    return msgspec.json.format(text, indent=0) if spaces else text


def print_json(document: Json) -> None:
    click.echo(ascii_json(document))


def say(text: str = "", *, err: bool = False) -> None:
    click.echo(escaped(text), err=err)


def quoted(printed: str) -> str:
    """Mark each line that a bot printed, so that none passes for ours."""
    return indent(printed.rstrip(), "  | ", lambda _: True)


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], *, title: str = ""
) -> None:
    """A heading that starts with `>` sets its column to the right."""
    if title:
        click.secho(escaped(title), bold=True)
    cells = [[escaped("" if cell is None else str(cell)) for cell in row] for row in rows]
    width = get_terminal_size().columns if sys.stdout.isatty() else _WIDTH_OF_A_PIPE
    head, rule, *body = _aligned(headings, cells)
    is_unicode = (sys.stdout.encoding or "utf").lower().startswith("utf")
    if is_unicode and len(rule) <= width and not re.search("[\n\t]", "".join(body)):
        click.echo("\n".join([click.style(head, bold=True), rule, *body]))
    else:
        _print_wrapped(headings, cells, width=width)


def _print_wrapped(headings: Sequence[str], cells: Sequence[Sequence[str]], *, width: int) -> None:
    """Leave a table that does not fit to rich, which takes a second for 1,000 rows."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for heading in headings:
        table.add_column(
            Text(escaped(heading.removeprefix(">"))),
            justify="right" if heading.startswith(">") else "left",
            overflow="fold",
        )
    for row in cells:
        table.add_row(*map(Text, row))
    Console(width=width).print(table)


def _aligned(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    from rich.cells import cell_len

    lines = [[escaped(heading.removeprefix(">")) for heading in headings], *rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

    def padded(cell: str, heading: str, width: int) -> str:
        gap = " " * (width - cell_len(cell))
        return gap + cell if heading.startswith(">") else cell + gap

    head, *body = ("  ".join(map(padded, line, headings, widths)) for line in lines)
    return [head, "─" * cell_len(head), *body]


@contextmanager
def loading_bots() -> Iterator[Callable[[str, bool], None]]:
    """Gives a function to call with each bot's name, and whether it may have to be compiled.

    A terminal shows each as it loads. Elsewhere only the first that may be slow is named.
    """
    from rich.console import Console
    from rich.text import Text

    console, has_warned = Console(stderr=True), False

    def show(bot: str, is_compiled: bool) -> None:
        nonlocal has_warned
        text = f"Loading {escaped(bot)}." + is_compiled * " Its first use waits for a compiler."
        status.update(Text(text))
        if is_compiled and not (has_warned or console.is_terminal):
            say(text, err=True)
            has_warned = True

    with console.status("Starting the sandbox.") as status:
        yield show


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
        auto_refresh=False,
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
