"""`compete play`"""

from pathlib import Path
from typing import Any

import click

from compete.cli import flags
from compete.cli.output import say
from compete.platform.errors import CompeteError, InputError
from compete.platform.registry import Registry


@click.command("play")
@click.option("--game", required=True, help="The game to play.")
@click.option(
    "--against", multiple=True, required=True, metavar="SPEC", help="An opponent. Repeat for more."
)
@click.option("--seat", type=click.IntRange(min=0), default=0, show_default=True, help="Yours.")
@click.option("--seats", type=int, help="Opponents repeat to fill them. [default: the game's]")
@click.option("--name", default="", help="Yours, in the stored match. [default: human]")
@click.option("--rated", is_flag=True, help="Count the match in the ratings.")
@flags.option_flag
@flags.limit_flags
@flags.seed_flag
@flags.unconfined_flag
@flags.bots_flag
@flags.db_flag
def command(
    *,
    game: str,
    against: tuple[str, ...],
    seat: int,
    seats: int | None,
    name: str,
    rated: bool,
    unconfined: bool,
    bots_dir: Path,
    db: Path,
    **conditions: Any,
) -> None:
    """Play a match against bots, in the terminal."""
    from compete.cli.keyboard import Keyboard
    from compete.referee.people import Abandon
    from compete.tournament.exhibition import play_exhibition
    from compete.tournament.settings import Settings, read_conditions
    from compete.tournament.venue import Venue
    from compete.web.offers import bots_for
    from compete.web.seating import read_name, seat_names

    registry = Registry(bots=bots_dir)
    if seats is None and len(against) > 1:
        seats = len(against) + 1
    settings = Settings(game=game, seats=seats, **conditions)
    checked = read_conditions(settings, registry)
    specs = _seated(against, seat=seat, seats=checked.pool.seats)
    bots = bots_for(game, registry)
    names = seat_names(specs, people=[read_name(name, bots=bots)], bots=bots)
    person = Keyboard(checked.game, seat=seat, names=names)
    try:
        match = play_exhibition(
            settings,
            Venue(bots=bots_dir, db=db, unconfined=unconfined),
            players=[spec or person for spec in specs],
            watcher=person,
            registry=registry,
            rated=rated,
        )
    except Abandon:
        say("You left the match, and nothing was stored.")
        return
    person.conclude(match)
    if match.status == "void":
        raise CompeteError(match.reason)


def _seated(against: tuple[str, ...], *, seat: int, seats: int) -> list[str]:
    """Each seat's spec. The person's is empty."""
    if not all(spec.strip() for spec in against):
        raise InputError("--against needs the name of a bot. List them with: compete bots")
    if len(against) >= seats:
        raise InputError(f"You and {len(against)} opponents do not fit in {seats} seats.")
    if seat >= seats:
        raise InputError(f"--seat must be from 0 to {seats - 1}, not {seat}.")
    specs = [against[index % len(against)] for index in range(seats - 1)]
    return [*specs[:seat], "", *specs[seat:]]
