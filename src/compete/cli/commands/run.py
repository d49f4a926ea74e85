"""`compete run`"""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from compete.cli import flags
from compete.platform.errors import CompeteError, InputError


@click.command("run")
@click.option("--game", help="The game to play. See `compete games`.")
@click.option(
    "--bot",
    "bots",
    multiple=True,
    metavar="SPEC",
    help="A bot, as [alias=]name[:key=value,...] or name@version. "
    "[default: every dropped bot, and the game's default built-ins]",
)
@click.option("--against", multiple=True, metavar="SPEC", help="The others meet only these bots.")
@click.option("--matches", type=int, help="For each pairing or table. [default: one a seat]")
@click.option("--seats", type=int, help="Seats at a table. [default: the game's]")
@flags.option_flag
@flags.limit_flags
@flags.seed_flag
@click.option("--format", help="round-robin, gauntlet, swiss or ladder. [default: round-robin]")
@click.option("--rounds", type=int, help="Rounds of a Swiss tournament.")
@click.option("--budget", type=int, help="Matches that a ladder may play.")
@click.option(
    "--top-up/--no-top-up", default=False, help="Play only the matches that the field still lacks."
)
@flags.jobs_flag
@flags.scheduler_flag
@click.option("--resume", is_flag=True, help="Finish the last run that was cut short.")
@flags.unconfined_flag
@flags.bots_flag
@flags.db_flag
@flags.out_flag
@flags.json_flag
def command(
    *,
    resume: bool,
    jobs: int | None,
    scheduler: str | None,
    unconfined: bool,
    bots_dir: Path,
    db: Path,
    out: Path,
    as_json: bool,
    **settings: Any,
) -> None:
    """Play a tournament, print the standings and refresh the site."""
    from compete.platform.registry import Registry
    from compete.tournament.opening import new_contest
    from compete.tournament.resuming import resumed_contest
    from compete.tournament.settings import Settings
    from compete.tournament.venue import Venue

    venue = Venue(bots=bots_dir, db=db, unconfined=unconfined, jobs=jobs, scheduler=scheduler)
    flags.require_named_folder(bots_dir)
    registry = Registry(bots=bots_dir)
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file, so the site cannot go there. Choose another --out.")
    if resume:
        opening = resumed_contest(venue, registry=registry, repeated=_typed(settings))
    elif settings["game"] is None:
        raise InputError(f"Name a game with --game: {', '.join(registry.games)}.")
    else:
        opening = new_contest(Settings(**settings), venue, registry=registry)
    with opening as contest:
        from compete.cli.run_report import play_with_progress, report_run

        try:
            play_with_progress(contest)
        except KeyboardInterrupt:
            raise CompeteError(
                "Interrupted. Every finished match is stored. Go on with: compete run --resume"
            ) from None
        report_run(contest, registry, out=out, as_json=as_json)


def _typed(settings: dict[str, Any]) -> dict[str, Any]:
    source = click.get_current_context().get_parameter_source
    return {
        key: each for key, each in settings.items() if source(key) is ParameterSource.COMMANDLINE
    }
