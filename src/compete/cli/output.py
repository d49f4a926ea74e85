"""Printing. Names and bots' words pass through here, so that they stay text."""

import json
from collections.abc import Iterable, Sequence

import click

from compete.platform.terminal import harmless
from compete.platform.values import Json, clone


def print_json(document: Json) -> None:
    # ASCII, so that neither the terminal's encoding nor its control characters come into it.
    click.echo(json.dumps(clone(document)))


def say(text: str = "", *, err: bool = False) -> None:
    click.echo(harmless(text), err=err)


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], *, title: str = ""
) -> None:
    """A heading that starts with `>` sets its column to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for heading in headings:
        table.add_column(
            Text(harmless(heading.removeprefix(">"))),
            justify="right" if heading.startswith(">") else "left",
            overflow="fold",
        )
    for row in rows:
        table.add_row(*(Text(harmless("" if cell is None else str(cell))) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 400  # A pipe or a file: wrapping would break names across lines.
    if title:
        console.print(Text(harmless(title), style="bold"))
    console.print(table)
