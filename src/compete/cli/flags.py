"""Flags that several commands share, and their defaults from `compete.toml`."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import click
from msgspec.structs import asdict

from compete.entrants.environment import Environment
from compete.leaderboard.rows import DEFAULT_PRIOR
from compete.platform.errors import InputError
from compete.platform.options import show_value
from compete.platform.registry import Registry
from compete.tournament.config import check_jobs, read_config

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


class _WholeNumber(click.ParamType):  # type: ignore[type-arg]  # Not generic in click 8.2.
    """From 1 to what SQLite can hold. `click.IntRange` would print that limit in the help."""

    name = "integer"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return click.IntRange(1, 2**62).convert(value, param, ctx)


FROM_ONE = _WholeNumber()


def _encoding(_ctx: click.Context, _param: click.Parameter, name: str | None) -> str | None:
    try:
        "a".encode("ascii" if name is None else name)
    except (LookupError, ValueError):
        raise InputError(f"Unknown encoding {name!r}. Give one such as utf-8 or cp1250.") from None
    return name


encoding_flag = click.option(
    "--encoding", metavar="NAME", callback=_encoding, help="Such as cp1250. [default: detected]"
)
db_flag = _path_flag("--db", default="compete.db", help="The database.")
bots_flag = _path_flag("--bots", "bots_dir", default="bots", help="The folder of dropped bots.")
out_flag = _path_flag("--out", default="site", help="The folder of the HTML site.")
json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
option_flag = click.option(
    "--option", "options", multiple=True, callback=_pairs, metavar="K=V", help="A game option."
)
pool_flag = click.option(
    "--pool", "pool_id", type=int, metavar="ID", help="[default: the pool last played]"
)
luck_flag = click.option(
    "--luck",
    type=click.Choice(["shared", "fresh"]),
    help="Whether the matches of a rotation get the same dice and cards. "
    "[default: shared in a game ranked by points]",
)
seed_flag = click.option("--seed", type=int, help="Repeat a run's chance. [default: random]")
prior_flag = click.option(
    "--prior",
    type=float,
    default=DEFAULT_PRIOR,
    show_default=True,
    metavar="DRAWS",
    help="Virtual draws for each bot, which keep a perfect score finite. "
    "As `prior` in compete.toml it holds for every command.",
)
jobs_flag = click.option(
    "--jobs",
    type=int,
    callback=lambda _, __, jobs: check_jobs(jobs),
    help="Matches at once. [default: one for each core]",
)
scheduler_flag = click.option("--scheduler", metavar="ADDRESS", help="Play on a Dask cluster.")
unconfined_flag = click.option(
    "--unconfined", is_flag=True, help="Run dropped bots with no sandbox. Only for code you trust."
)


def environment(*, bots: Path, db: Path | None = None, unconfined: bool = False) -> Environment:
    """Make one that builds and admits bots as `compete.toml` says."""
    config = read_config()
    return Environment(
        bots=bots,
        db=db,
        unconfined=unconfined,
        builds=config.builds,
        allow_installed_bots=config.installed_bots_rule,
    )


def require_named_folder(bots_dir: Path) -> None:
    """With no `bots/` the built-ins play, but a folder that the user named must be there."""
    if bots_dir != Path("bots") and not bots_dir.is_dir():
        raise InputError(f"There is no folder of bots at {bots_dir}.")


def address_flags(command: F) -> F:
    ports = click.IntRange(0, 65535)
    port = click.option("--port", type=ports, default=8000, show_default=True, help="0 picks one.")
    host = click.option(
        "--host", default="127.0.0.1", show_default=True, help="The address to listen on."
    )
    return port(host(command))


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


_PATHS = {"bots", "db", "out"}
_CONDITIONS = {"options", "seats", "move_time", "bank", "memory", "load_time", "clock"}
_MATCH_COMMANDS = {"compare", "play", "debug", "check", "collect"}
"""These try bots out, so they play under the contest's conditions."""
_DEPENDENTS = {
    "game": {"options", "seats", "bot", "against"},
    "format": {"rounds", "budget", "top_up"},
}
"""Settings that lose their meaning when a flag replaces the one that they were written for."""


def defaults_for(command: click.Command, args: Sequence[str] = ()) -> dict[str, Any]:
    """A click `default_map` from the current folder's `compete.toml`, given a command's args."""
    settings = {key: value for key, value in asdict(read_config()).items() if value is not None}
    if "game" in settings and not settings["game"].islower():
        with suppress(InputError):  # It may be the label of imported results.
            settings["game"] = Registry().game_name(settings["game"])
    keys = _keys_for(command.name).intersection(settings) if command.name != "run" else {*settings}
    for key, dependents in _DEPENDENTS.items():
        if key in settings and _given(args, f"--{key}") not in (None, settings[key]):
            keys -= dependents
    if isinstance(command, click.Group):
        # `out` is the site's folder, and the --out of a subcommand is for something else.
        chosen = {key: settings[key] for key in keys - {"out"}}
        return {name: _by_parameter(each, chosen) for name, each in command.commands.items()}
    return _by_parameter(command, {key: settings[key] for key in keys})


def _by_parameter(command: click.Command, settings: dict[str, Any]) -> dict[str, Any]:
    """The settings for which a command has flags, under the names of its parameters."""
    defaults: dict[str, Any] = {}
    for parameter in command.params:
        flags = [flag[2:].replace("-", "_") for flag in parameter.opts if flag.startswith("--")]
        for key in ("options" if flag == "option" else flag for flag in flags):
            if key in settings and parameter.name:
                defaults[parameter.name] = _as_typed(settings[key])
    return defaults


def _keys_for(command: str | None) -> set[str]:
    if command == "import":  # Its --game is a label for results from elsewhere.
        return _PATHS
    if command in ("feedback", "similar"):  # Their --out is private, and never the site's folder.
        return {"game", *_PATHS} - {"out"}
    return {"game", "prior", *_PATHS, *(_CONDITIONS if command in _MATCH_COMMANDS else ())}


def _given(args: Sequence[str], flag: str) -> str | None:
    words = [part for arg in args for part in (arg.split("=", 1) if arg[:2] == "--" else [arg])]
    return dict(pairwise(words)).get(flag)


def _as_typed(value: Any) -> Any:
    if isinstance(value, dict):
        return [f"{key}={show_value(each)}" for key, each in value.items()]
    return value
