"""The `compete` command: finding subcommands, and turning errors into a line and an exit status."""

import atexit
import gc
import logging
import os
import pkgutil
import sqlite3
import sys
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from typing import Any

import click

from compete import __version__
from compete.cli import commands
from compete.platform.errors import CompeteError, InputError, unknown
from compete.platform.registry import Registry
from compete.platform.text.terminal import escaped
from compete.referee.sandbox.system import set_up_output
from compete.settings import Scope, Settings, read_settings

_SECTIONS = {
    "For a bot's author": "new check play compare tune debug review brain submit",
    "For anybody who runs a tournament": "run leaderboard matches replay serve games bots trust",
    "For a lecturer": "kit collect marks feedback similar",
    "For the host of a contest": "host invite",
    "For any organiser": "withdraw void verify import export",
}
"""The headings of `compete --help`, and the commands under each."""


class _Commands(click.Group):
    """Imports only the command that is asked for, so that each starts quickly."""

    @cached_property
    def _own(self) -> dict[str, str]:
        modules = [module.name for module in pkgutil.iter_modules(commands.__path__)]
        return {module.rstrip("_"): f"{commands.__name__}.{module}" for module in modules}

    @cached_property
    def _from_plugins(self) -> dict[str, click.Command]:
        return Registry().commands

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*self._own, *self._from_plugins})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self._own:
            command: click.Command = import_module(self._own[cmd_name]).command
            return command
        if cmd_name not in self._from_plugins and not ctx.resilient_parsing:
            raise unknown("command", cmd_name, self.list_commands(ctx))
        return self._from_plugins.get(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = {title: names.split() for title, names in _SECTIONS.items()}
        sections["From games and plugins"] = sorted(self._from_plugins.keys() - self._own.keys())
        width = max(map(len, self._own))
        for title, names in sections.items():
            rows = [
                (name.ljust(width), command.get_short_help_str(limit=200))
                for name in names
                if (command := self.get_command(ctx, name)) and not command.hidden
            ]
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if name and command and name not in self._own:
            ctx.default_map = {name: _from_file(command, read_settings(scope=Scope.FOLDER))}
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.exceptions.NoArgsIsHelpError, BrokenPipeError):
            raise
        except click.UsageError as error:
            message, status = error.format_message(), 2
        except InputError as error:
            message, status = str(error), 2
        except (CompeteError, OSError) as error:
            message, status = str(error), 1
        except sqlite3.Error as error:
            message, status = f"The database failed: {error}.", 1
        click.echo(f"Error: {escaped(message)}", err=True)
        raise click.exceptions.Exit(status)


def _from_file(command: click.Command, settings: Settings) -> dict[str, Any]:
    """Give a plugin's command the file's game and paths, as defaults for flags of those names."""
    if isinstance(command, click.Group):
        return {name: _from_file(each, settings) for name, each in command.commands.items()}
    given = dict(settings.as_flags(["game", "bots_dir", "db"]))
    return {p.name or "": given[flag] for p in command.params for flag in p.opts if flag in given}


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time: a progress bar swaps `sys.stderr` to keep itself below the text.
        with suppress(OSError):  # A log on a full disk must not stop a server.
            print(escaped(self.format(record)), file=sys.stderr, flush=True)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="compete")
@click.option("-v", "--verbose", is_flag=True, help="Log each match as it ends.")
def main(verbose: bool) -> None:
    """Run contests between game bots, rate them and replay their matches."""
    set_up_output()
    # OpenBLAS's threads spin on a busy machine. Workers inherit this too.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Collections find little among imported modules, and took a sixth of a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    log = logging.getLogger("compete")
    log.handlers = [_StderrHandler()]
    log.setLevel(logging.INFO if verbose else logging.WARNING)
