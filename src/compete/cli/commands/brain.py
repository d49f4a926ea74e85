"""`compete brain`"""

import io
import secrets
import sys
import time
from contextlib import closing
from pathlib import Path

import click

from compete.cli import flags
from compete.cli.output import say
from compete.platform.errors import InputError

_BANK = "60s"
"""The manager judges the time. This only ends a bot that hangs."""


@click.command("brain")
@click.argument("bot")
@click.option("--memory", metavar="512M", help="Memory for the bot. [default: 512M]")
@flags.seed_flag
@flags.unconfined_flag
@flags.bots_flag
@flags.db_flag
def command(
    *, bot: str, memory: str | None, seed: int | None, unconfined: bool, bots_dir: Path, db: Path
) -> None:
    """Play a Gomoku bot as a Piskvork (Gomocup) brain, on stdin and stdout."""
    from compete.platform.limits import read_limits
    from compete.platform.registry import Registry
    from compete.plugins.gomoku.piskvork.brain import Brain
    from compete.tournament.lone_bot import LoneBot
    from compete.tournament.roster import Roster
    from compete.tournament.venue import Venue

    registry = Registry(bots=bots_dir)
    game = registry.game("gomoku")
    limits = read_limits(game, bank=_BANK, memory=memory, clock="wall")
    venue = Venue(bots=bots_dir, db=db, unconfined=unconfined)
    seed = secrets.randbits(63) if seed is None else seed
    with Roster(registry, venue, game=game, limits=limits) as roster:
        entrants = roster.named([bot])
        if not entrants:
            raise InputError(roster.skipped[0].explain())
        name = entrants[0].name.replace('"', "'")
        about = f'name="{name}", version="{entrants[0].version[:8]}"'
        lines = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig", errors="replace")
        with closing(LoneBot(roster.launcher, entrants[0], limits=limits, seed=seed)) as thinker:
            for reply in Brain(thinker, about=about, clock=time.monotonic).converse(lines):
                say(reply)
