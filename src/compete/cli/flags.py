"""Flags that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from compete.leaderboard.records import DEFAULT_PRIOR
from compete.platform.errors import InputError

F = TypeVar("F", bound=Callable[..., Any])


def _path_flag(*names: str, default: str, help: str) -> Callable[[F], F]:
    kind = click.Path(path_type=Path)
    return click.option(*names, type=kind, default=default, show_default=True, help=help)


def _pairs(ctx: click.Context, _param: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    # Flags add to the options in compete.toml, where other flags replace a setting whole.
    given = (*(ctx.default_map or {}).get("options", ()), *given)
    for pair in given:
        if "=" not in pair:
            raise InputError(f"--option takes KEY=VALUE, such as size=15, not {pair!r}.")
    return {key.strip(): value for key, value in (pair.split("=", 1) for pair in given)}


db_flag = _path_flag("--db", default="compete.db", help="The database.")
bots_flag = _path_flag("--bots", "bots_dir", default="bots", help="The folder of dropped bots.")
out_flag = _path_flag("--out", default="site", help="The folder of the HTML site.")
json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
option_flag = click.option(
    "--option", "options", multiple=True, callback=_pairs, metavar="K=V", help="A game option."
)
seed_flag = click.option("--seed", type=int, help="Repeat a run's chance. [default: random]")
prior_flag = click.option(
    "--prior",
    type=float,
    default=DEFAULT_PRIOR,
    show_default=True,
    metavar="DRAWS",
    help="Virtual draws for each bot, which keep a perfect score finite.",
)
jobs_flag = click.option("--jobs", type=int, help="Matches at once. [default: one for each core]")
scheduler_flag = click.option("--scheduler", metavar="ADDRESS", help="Play on a Dask cluster.")
unconfined_flag = click.option(
    "--unconfined", is_flag=True, help="Run dropped bots with no sandbox. Only for code you trust."
)


def require_named_folder(bots_dir: Path) -> None:
    """With no `bots/` the built-ins play, but a folder that the user named must be there."""
    if bots_dir != Path("bots") and not bots_dir.is_dir():
        raise InputError(f"There is no folder of bots at {bots_dir}.")


def limit_flags(command: F) -> F:
    """The keyword arguments of `compete.platform.limits.read_limits`."""
    flags = [
        click.option("--move-time", metavar="100ms", help="Time a move. [default: the game's]"),
        click.option("--bank", metavar="1s", help="Extra time a match. [default: the game's]"),
        click.option("--memory", metavar="512M", help="Memory for each bot. [default: 512M]"),
        click.option("--load-time", metavar="10s", help="Time to load a bot. [default: 10s]"),
        click.option(
            "--clock",
            type=click.Choice(["fair", "wall"]),
            help="Charge CPU and sleep (fair), or elapsed time (wall). [default: fair]",
        ),
    ]
    for flag in reversed(flags):
        command = flag(command)
    return command
