"""`compete check`"""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from compete.cli import flags
from compete.platform.errors import InputError


@click.command("check")
@click.argument("file")
@click.option("--game", help="The game to play. [default: the one that the bot names]")
@click.option(
    "--against", default="builtin/random", show_default=True, metavar="SPEC", help="The opponent."
)
@click.option("--matches", type=int, help="Matches to play. [default: one a seat]")
@click.option("--seats", type=int, help="Seats at the table. [default: the game's]")
@flags.option_flag
@flags.limit_flags
@click.option("--seed", type=int, default=1, show_default=True, help="Another gives other matches.")
@flags.unconfined_flag
@flags.bots_flag
@flags.json_flag
def command(
    *, file: str, against: str, unconfined: bool, bots_dir: Path, as_json: bool, **settings: Any
) -> None:
    """Try a bot from each seat in the sandbox, and report its faults, time and memory.

    FILE is a bot's file or folder, or a dropped bot's name, with any options: bots/ada.py:depth=3.
    Nothing is stored. The exit status is 0 for a sound bot, 1 if it faults or does not load.
    """
    from compete.cli.check_report import report_check, report_unfit
    from compete.platform.registry import Registry
    from compete.referee.snapshot import UnfitBotError
    from compete.tournament.authoring.checking import Check
    from compete.tournament.authoring.finding import find_bot
    from compete.tournament.settings import Settings, read_conditions
    from compete.tournament.venue import Venue

    registry, context = Registry(bots=bots_dir), click.get_current_context()
    entry, spec = find_bot(file, registry, drop_folder=bots_dir)
    check = Check(entry, spec, registry=registry, venue=Venue(bots=bots_dir, unconfined=unconfined))
    try:
        if context.get_parameter_source("game") is not ParameterSource.COMMANDLINE:
            settings |= _in_own_game(check.own_game(Settings(**settings)), settings)
        if settings["game"] is None:
            games = ", ".join(registry.games)
            raise InputError(f"{entry.name} names no game. Choose one with --game: {games}.")
        conditions = read_conditions(Settings(**settings), registry)
        outings = check.play(conditions, against=against, matches=settings["matches"])
    except UnfitBotError as error:
        report_unfit(entry, str(error), game=settings["game"], as_json=as_json)
        context.exit(1)
    rerun = ["--game", conditions.game.name, "--bot", file, "--against", against]
    report_check(entry, outings, conditions, rerun=rerun, as_json=as_json)
    context.exit(int(any(outing.result.fault for outing in outings)))


def _in_own_game(game: str | None, settings: dict[str, Any]) -> dict[str, Any]:
    """The bot's game replaces compete.toml's, and with it what the file set for that one."""
    if game is None or settings["game"] in (None, game):
        return {"game": game or settings["game"]}
    context = click.get_current_context()
    from_file = (context.default_map or {}).get("options", ())
    options = settings["options"].items()
    is_typed = context.get_parameter_source("seats") is ParameterSource.COMMANDLINE
    return {
        "game": game,
        "options": {key: value for key, value in options if f"{key}={value}" not in from_file},
        "seats": settings["seats"] if is_typed else None,
    }
