"""Flags that several commands share. Those that are settings come from their declarations."""

from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click

from compete.platform.errors import InputError
from compete.settings import Scope, Settings, read_settings, typed_game
from compete.settings.declaring import Setting

F = TypeVar("F", bound=Callable[..., Any])


def settings(
    *names: str,
    scope: Scope = Scope.FOLDER,
    helps: Mapping[str, str] = {},
    defaults: Mapping[str, Any] = {},
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these settings' flags, and call it with them laid over `compete.toml`.

    It gets one keyword, `settings`. `helps` and `defaults` are its own, by the setting's name.
    """
    chosen = [Settings.declared[name] for name in names]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def with_settings(**given: Any) -> None:
            typed = {
                each.name: each.read(value, spelled=each.flag)
                for each in chosen
                if (value := given.pop(each.name)) not in (None, ())
            }
            if "game" in typed:
                typed["game"] = typed_game(typed["game"])
            command(settings=read_settings(scope=scope).replace(**{**defaults, **typed}), **given)

        decorated: Callable[..., None] = with_settings
        for each in reversed(chosen):
            decorated = _flag(each, help=helps.get(each.name, each.help))(decorated)
        return decorated

    return decorate


def _flag(setting: Setting[Any], *, help: str) -> Callable[[F], F]:
    flag, kind = setting.flag, setting.kind
    how: dict[str, Any] = {"type": kind.flag_type, "metavar": kind.metavar}
    if kind.flag_type is list:
        how |= {"type": str, "multiple": True}
    elif kind.flag_type is bool:
        how = {"is_flag": True, "default": None}
        if setting.scope is not Scope.FLAG:  # So that it can overrule the file.
            flag += f"/--no-{flag[2:]}"
    return click.option(flag, setting.name, help=help, **how)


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
json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
pool_flag = click.option(
    "--pool",
    "pool_id",
    type=int,
    metavar="ID",
    help="The pool: matches with one set of options and limits. [default: the pool last played]",
)


def require_named_folder(bots_dir: Path) -> None:
    """With no `bots/` the built-ins play, but a folder that the user named must be there."""
    if bots_dir != Path("bots") and not bots_dir.is_dir():
        raise InputError(f"There is no folder of bots at {bots_dir}.")


def address_flags(command: F) -> F:
    ports = click.IntRange(0, 65535)
    port = click.option(
        "--port", type=ports, default=8000, show_default=True, help="0 picks a free port."
    )
    host = click.option(
        "--host", default="127.0.0.1", show_default=True, help="The address to listen on."
    )
    return port(host(command))
