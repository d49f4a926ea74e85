"""`compete export`"""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile

import click

from compete.cli import flags
from compete.cli.output import ascii_json, say
from compete.platform.errors import InputError, unknown
from compete.platform.hooks import MatchFormat
from compete.platform.records import Match
from compete.platform.redaction import for_author
from compete.platform.registry import Registry
from compete.platform.replay import replay_json
from compete.platform.store import MatchFilter, Reader, Store
from compete.settings import Settings

_CHARACTERS_AT_ONCE = 1 << 16


@click.command("export")
@click.argument("match_id", metavar="[ID]", type=int, required=False)
@click.option("--run", type=int, metavar="ID", help="Export every finished match of this run.")
@click.option(
    "--format", "form", default="json", show_default=True, help="json, pgn, sgf, psq or ferit."
)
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
    match_id: int | None,
    run: int | None,
    form: str,
    output: str | None,
    owner: str | None,
) -> None:
    """Write a match or a run as JSON, one match to a line, or in a game's own file format."""
    if (match_id is None) == (run is None):
        raise InputError("Give either a match's ID or --run ID.")
    as_json = MatchFormat(name="json", game="", write=_json_line, joins=True)
    file_types = {"json": as_json, **Registry().file_types}
    if (kind := file_types.get(form)) is None:
        raise unknown("format", form, file_types)
    if run is not None and not kind.joins:
        raise InputError(f"A {form} file holds one match. Give a match's ID, not --run.")
    # Through a temporary file, so that a match which cannot be written leaves no half of a run.
    with Store(settings.db) as store, TemporaryFile("w+", encoding="utf-8", newline="") as text:
        reader = Reader(store)
        matches = (
            _of_run(reader, run, owner=owner) if match_id is None else [reader.match(match_id)]
        )
        text.writelines(_write(kind, match, owner=owner) for match in matches)
        if output != "-" and (path := output or kind.filename):
            if Path(path).exists() and Path(path).samefile(settings.db):
                raise InputError(f"{path} is the database. Choose another --output.")
            text.seek(0)
            with open(path, "w", encoding="utf-8", newline="") as file:
                copyfileobj(text, file)
            say(f"Wrote {path}", err=True)
        if output in (None, "-"):
            text.seek(0)
            while lines := text.readlines(_CHARACTERS_AT_ONCE):
                say("".join(lines).removesuffix("\n").removesuffix("\r"))


def _of_run(reader: Reader, run: int | None, *, owner: str | None) -> Iterable[Match]:
    """Read a run's finished matches, or those of them that `owner` played."""
    listed = (
        match
        for match in reader.matches(MatchFilter(run=run, status="finished"))
        if owner is None or any(owner in (seat.bot, seat.label) for seat in match.seats)
    )
    if (first := next(listed, None)) is None:
        whose = "" if owner is None else f" of {owner}"
        raise InputError(f"There is no finished match{whose} in run {run}.")
    return map(reader.whole, chain([first], listed))


def _write(kind: MatchFormat, match: Match, *, owner: str | None) -> str:
    if kind.game not in ("", match.game):
        raise InputError(f"{kind.name} is for {kind.game}; match {match.id} is {match.game}.")
    if kind.game and match.setup is None and not match.log:  # Such as an imported result.
        raise InputError(f"Match {match.id} has no position or moves to write as {kind.name}.")
    return kind.write(match if owner is None else for_author(match, owner))


def _json_line(match: Match) -> str:
    return ascii_json(replay_json(match)) + "\n"
