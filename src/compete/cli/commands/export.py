"""`compete export`"""

import json
from pathlib import Path

import click

from compete.cli import flags
from compete.cli.output import say
from compete.platform.errors import InputError, unknown
from compete.platform.redaction import for_author
from compete.platform.registry import Registry
from compete.platform.replay import replay_json
from compete.platform.store import Reader, Store
from compete.platform.values import clone
from compete.settings import Settings


@click.command("export")
@click.argument("match_id", metavar="ID", type=int)
@click.option("--format", "form", default="json", show_default=True, help="json, psq or ferit.")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Where to write, or - for stdout. [default: stdout; for ferit, all_moves.txt as well]",
)
@click.option("--for", "owner", metavar="BOT", help="Leave out what every other bot wrote.")
@flags.settings("db")
def command(
    *,
    settings: Settings,
    match_id: int,
    form: str,
    output: str | None,
    owner: str | None,
) -> None:
    """Write one match as JSON, or in a game's own file format."""
    file_types = Registry().file_types
    if form != "json" and form not in file_types:
        raise unknown("format", form, ["json", *file_types])
    with Store(settings.db) as store:
        match = Reader(store).match(match_id)
    if owner is not None:
        match = for_author(match, owner)
    if form == "json":
        text, customary = json.dumps(clone(replay_json(match))) + "\n", ""
    elif (kind := file_types[form]).game == match.game:
        text, customary = kind.write(match), kind.filename
    else:
        raise InputError(f"{form} is for {kind.game}; match {match_id} is {match.game}.")
    if output != "-" and (path := output or customary):
        if Path(path).exists() and Path(path).samefile(settings.db):
            raise InputError(f"{path} is the database. Choose another --output.")
        Path(path).write_bytes(text.encode())
        say(f"Wrote {path}", err=True)
    if output in (None, "-"):
        say(text.removesuffix("\n").removesuffix("\r"))
