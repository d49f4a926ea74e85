"""`compete leaderboard`"""

import sys
from functools import partial

import click

from compete.cli import flags
from compete.cli.output import print_json, say
from compete.platform.errors import InputError
from compete.platform.records import Pool
from compete.platform.store import Reader, Store
from compete.settings import Scope, Settings, read_settings


@click.command("leaderboard")
@flags.settings(
    "game",
    "prior",
    "db",
    "out",
    helps={"game": "Only this game. [default: every game; with --json or --csv, the last played]"},
)
@flags.pool_flag
@click.option("--current", is_flag=True, help="List only each bot's latest version.")
@click.option("--replays", type=click.IntRange(min=0), help="Replays to publish for each pool.")
@click.option("--with-output", is_flag=True, help="Publish what the bots printed, on the site.")
@click.option("--no-site", is_flag=True, help="Leave the site as it is.")
@click.option("--csv", "as_csv", is_flag=True, help="Print the standings as CSV.")
@flags.json_flag
def command(
    *,
    settings: Settings,
    pool_id: int | None,
    current: bool,
    replays: int | None,
    with_output: bool,
    no_site: bool,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Print the standings, and refresh the site."""
    from compete.cli.standings import show_standings
    from compete.leaderboard.reports import standings_json, write_standings
    from compete.leaderboard.standings import latest_pools, standings
    from compete.leaderboard.wording import describe_pool

    if as_csv and as_json:
        raise InputError("Choose one of --csv and --json.")
    registry, game = settings.registry(), settings.game_if_known
    with Store(settings.db) as store:
        pools = Reader(store).pools()
        rate = partial(standings, store, prior=settings.prior, registry=registry, current=current)
        if pool_id is None:
            chosen = latest_pools(pools, game=game, registry=registry)
        elif not (chosen := [pool for pool in pools if pool.id == pool_id]):
            known = ", ".join(f"{pool.id} ({pool.game})" for pool in pools[:12])
            raise InputError(f"There is no pool {pool_id}. Stored: {known or 'none'}.")
        if as_json or as_csv:
            pool = chosen[0] if chosen else Pool(game=game, version=0, seats=2)
            table = rate(pool)
            if as_json:
                print_json(standings_json(table))
            else:
                write_standings(table, sys.stdout)
        elif not chosen:
            which = settings.game_file or game or "GAME"
            say(f"No matches yet. Play some with: compete run --game {which}")
        else:
            for pool in chosen:
                show_standings(rate(pool))
                for other in pools:
                    if other.game == pool.game and other is not pool:
                        say(f"Rated apart: {describe_pool(other)}. See it with --pool {other.id}.")
                say()
        if pools and not no_site:
            from compete.leaderboard.site import write_site

            page = write_site(
                store,
                registry,
                settings.out,
                prior=read_settings(scope=Scope.FOLDER).prior,  # The flag is only a trial.
                current=current,
                replays=replays,
                with_output=with_output,
            )
            say(f"Leaderboard: {page}", err=as_json or as_csv)
