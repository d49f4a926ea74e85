"""`compete matches`"""

import sys

import click

from compete.cli import flags
from compete.cli.matches import outcome, print_matches_json
from compete.cli.output import print_table, say
from compete.platform.errors import InputError, unknown
from compete.platform.store import MatchFilter, Reader, Store
from compete.settings import Settings

_SHOWN = 200


@click.command("matches")
@flags.settings("game", "db", helps={"game": "Only this game's matches."})
@click.option("--with", "bots", multiple=True, metavar="BOT", help="Only matches with this bot.")
@click.option("--run", type=flags.FROM_ONE, metavar="ID", help="Only this run's matches.")
@click.option("--faults", is_flag=True, help="Only matches in which a bot faulted.")
@click.option(
    "--last",
    type=flags.FROM_ONE,
    metavar="N",
    help=f"Only the latest N matches. [default: {_SHOWN} in a table, all in JSON and CSV]",
)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@flags.json_flag
def command(
    *,
    settings: Settings,
    bots: tuple[str, ...],
    run: int | None,
    faults: bool,
    last: int | None,
    as_csv: bool,
    as_json: bool,
) -> None:
    """List stored matches, oldest first."""
    from compete.leaderboard.reports import write_matches

    if as_csv and as_json:
        raise InputError("Choose --csv or --json, not both.")
    with Store(settings.db) as store, store.read_transaction():
        reader, game = Reader(store), settings.game_if_known or None
        if game is not None and not reader.pools(game) and game not in settings.registry().games:
            raise unknown(
                "game", game, [*settings.registry().games, *(p.game for p in reader.pools())]
            )
        versions = tuple(map(reader.versions_named, bots))
        if missing := [bot for bot, found in zip(bots, versions, strict=True) if not found]:
            raise unknown("bot", missing[0], {row.entrant.name for row in reader.versions()})
        where = MatchFilter(
            game=game,
            versions=versions,
            run=run,
            fault="any" if faults else None,
        )
        total = reader.count(where)
        shown = min(total, last or (total if as_csv or as_json else _SHOWN))
        offset = total - shown
        if as_json:
            print_matches_json(reader.summaries(where, offset=offset))
        elif as_csv:
            rows = reader.summaries(where, offset=offset, with_origin=True)
            write_matches(rows, sys.stdout, seats=reader.most_seats(where, offset=offset))
        elif not total and (bots or faults or run is not None):
            say("No stored match fits these flags.")
        elif not total:
            which = settings.game_file or game or "GAME"
            say(f"No matches yet. Play some with: compete run --game {which}")
        else:
            print_table(
                [">Match", "Game", "Seats", ">Moves", "Result"],
                (
                    (m.id, m.game, ", ".join(seat.label for seat in m.seats), m.moves, outcome(m))
                    for m in reader.matches(where, offset=offset)
                ),
            )
            if shown < total:
                say(f"The last {shown:,} of {total:,}. Show more with --last N.")
