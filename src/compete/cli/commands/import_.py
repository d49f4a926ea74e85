"""`compete import`"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from compete.cli import flags
from compete.cli.matches import print_matches_json
from compete.cli.output import say
from compete.cli.standings import show_standings
from compete.platform.errors import InputError
from compete.platform.records import Match
from compete.platform.registry import Registry
from compete.platform.store import MatchFilter, Reader, Store
from compete.platform.text.files import read_text
from compete.platform.text.words import counted
from compete.settings import Settings

if TYPE_CHECKING:
    from compete.leaderboard.imports.results_file import ResultRow

_LARGEST_FILE = 512 << 20


@click.command("import")
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option(
    "--game", metavar="NAME", help="Any label for the results. [default: the file's name]"
)
@click.option("--again", is_flag=True, help="Import a file even if it has been imported before.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="NAME",
    help="A CSV column to read. Repeat it: the two names, then the result or the two scores.",
)
@flags.encoding_flag
@flags.settings("db")
@flags.json_flag
def command(
    *,
    settings: Settings,
    files: Sequence[Path],
    game: str | None,
    again: bool,
    columns: Sequence[str],
    encoding: str | None,
    as_json: bool,
) -> None:
    """Import and rate results that were played elsewhere.

    FILE is PGN, a match in a game's own format, or CSV with two names and a result: first, second
    and first_score (1, 0.5 or 0); White, Black and Result; two scores; or a winner's column.
    If any file is bad, nothing is imported.
    """
    from compete.leaderboard.imports.importing import import_match, import_results
    from compete.leaderboard.standings import standings

    if game is not None and not (game.strip() and game.isprintable()):
        raise InputError(f"--game needs a name, not {game!r}.")
    if len(columns) not in (0, 3, 4) or len(set(columns)) < len(columns):
        raise InputError("Give --column for each side's name, then for the result or each score.")
    # The game in compete.toml is no label for these, and a label is never a game's file.
    game = game if (named := Settings(game=game)).game_file else named.game or None
    contents = [_read(path, game=game, columns=columns, encoding=encoding) for path in files]
    runs = []
    with Store(settings.db, create=True) as store:
        with store.transaction():
            for path, content in zip(files, contents, strict=True):
                name = path.name.encode(errors="replace").decode()
                if isinstance(content, Match):
                    runs.append(import_match(store, content, source=name, again=again))
                else:
                    label = game or Path(name).stem
                    runs.append(
                        import_results(store, content, label=label, source=name, again=again)
                    )
        reader = Reader(store)
        for path, run in zip(files, runs, strict=True):
            if run is None:
                say(f"{path} was imported before. To count it twice, add --again.", err=as_json)
            else:
                count = reader.count(MatchFilter(run=run))
                say(f"Imported {counted(count, 'match')} from {path}.", err=as_json)
        if as_json:
            matches = (m for run in runs if run for m in reader.summaries(MatchFilter(run=run)))
            print_matches_json(matches)
        else:
            changed = {run.pool_id for run in reader.runs() if run.id in runs}
            for pool in reader.pools():
                if pool.id in changed:
                    say()
                    show_standings(standings(store, pool, prior=settings.prior))


def _read(
    path: Path, *, game: str | None, columns: Sequence[str], encoding: str | None
) -> "Match | list[ResultRow]":
    from compete.leaderboard.imports.pgn import is_pgn, read_pgn
    from compete.leaderboard.imports.results_file import read_results_file

    for form in Registry().file_types.values():
        if form.read and form.suffix and path.name.lower().endswith(form.suffix.lower()):
            if game not in (None, form.game):
                raise InputError(f"{path} is a match of {form.game}, not of {game}.")
            return form.read(path)
    text = read_text(path, limit=_LARGEST_FILE, encoding=encoding)
    if path.suffix.lower() == ".pgn" or is_pgn(text):
        return read_pgn(text, source=str(path))
    return read_results_file(text, source=str(path), columns=columns)
