"""`compete brain`"""

import io
import secrets
import sys
from contextlib import closing
from pathlib import Path

import click

from compete.cli import flags
from compete.cli.output import say
from compete.entrants.admit import admit, require
from compete.platform.errors import unknown
from compete.platform.limits import read_limits
from compete.referee.served_bot import SandboxedBot

_BANK = "60s"
"""The manager judges the time. This only ends a bot that hangs."""


@click.command("brain")
@click.argument("bot")
@click.option("--protocol", help="What the manager speaks. [default: the first that can be served]")
@click.option("--memory", metavar="512M", help="Memory for the bot. [default: 512M]")
@flags.seed_flag
@flags.unconfined_flag
@flags.bots_flag
@flags.db_flag
def command(
    *,
    bot: str,
    protocol: str | None,
    memory: str | None,
    seed: int | None,
    unconfined: bool,
    bots_dir: Path,
    db: Path,
) -> None:
    """Play a bot on stdin and stdout for a manager, such as Piskvork."""
    with flags.environment(bots=bots_dir, db=db, unconfined=unconfined) as environment:
        dialects = {
            name: d for name, d in environment.registry.dialects.items() if "serve" in vars(d)
        }
        protocol = protocol or next(iter(dialects), "")
        if protocol not in dialects:
            raise unknown("protocol", protocol, dialects)
        dialect = dialects[protocol]
        assert dialect.game
        game = environment.registry.game(dialect.game)
        limits = read_limits(game, bank=_BANK, memory=memory, clock="wall")
        entrant = require(admit(bot, environment, game=game, limits=limits))
        seed = secrets.randbits(63) if seed is None else seed
        served = SandboxedBot(environment.launcher, entrant, limits=limits, seed=seed)
        lines = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig", errors="replace")
        with closing(served):
            for reply in dialect.serve(served, lines):
                say(reply)
