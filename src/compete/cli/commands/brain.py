"""`compete brain`"""

import io
import sys
from contextlib import closing

import click

from compete.cli import flags
from compete.cli.output import say
from compete.entrants.admit import admit, require
from compete.entrants.environment import Environment
from compete.platform.errors import unknown
from compete.referee.served_bot import SandboxedBot
from compete.settings import Settings

_BANK = 60
"""The manager judges the time. This only ends a bot that hangs."""


@click.command("brain")
@click.argument("bot")
@click.option("--protocol", help="The protocol that the manager speaks. [default: piskvork]")
@flags.settings("memory", "seed", "unconfined", "bots_dir", "db")
def command(
    *,
    settings: Settings,
    bot: str,
    protocol: str | None,
) -> None:
    """Run a bot on stdin and stdout, for a tournament manager such as Piskvork."""
    with Environment.of(settings) as environment:
        dialects = {
            name: d for name, d in environment.registry.dialects.items() if "serve" in vars(d)
        }
        protocol = protocol or next(iter(dialects), "")
        if protocol not in dialects:
            raise unknown("protocol", protocol, dialects)
        dialect = dialects[protocol]
        assert dialect.game
        game = environment.registry.game(dialect.game)
        limits = settings.limits_for(game, bank=_BANK, clock="wall")
        entrant = require(admit(bot, environment, game=game, limits=limits))
        served = SandboxedBot(environment.launcher, entrant, limits=limits, seed=settings.seed)
        lines = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig", errors="replace")
        with closing(served):
            for reply in dialect.serve(served, lines):
                say(reply)
