"""What the form for a new match offers."""

import re
from contextlib import suppress
from typing import Any, Literal, get_args, get_origin

from compete.entrants.environment import Environment
from compete.platform.errors import InputError
from compete.platform.game import usual_seats
from compete.platform.hooks import BotEntry
from compete.platform.options import REQUIRED, Option, options_of, show_value

_DECLARED_GAME = re.compile(rb"""^\s+game\s*=\s*["']([^"'\n]+)["']""", re.MULTILINE)
_MOST_READ = 1 << 18


def offers(environment: Environment) -> list[dict[str, Any]]:
    registry = environment.registry
    declared = {entry.name: _declared_games(entry) for entry in registry.bots if entry.path}
    return [
        {
            "name": name,
            "about": (game.__doc__ or "").strip().partition("\n")[0],
            "seats": list(game.seats),
            "usual": usual_seats(game),
            "colours": game.seat_colours,
            "options": [_field(option) for option in options_of(game).values()],
            "bots": [
                {"name": bot, "about": entry.summary, "dropped": bool(entry.path)}
                | {"usual": entry.default and entry.game == name}
                for bot, entry in environment.catalogue.on_offer(name).items()
                if (name in (declared[bot] or [name]) if entry.path else _can_run(entry))
            ],
        }
        for name, game in registry.games.items()
    ]


def _field(option: Option) -> dict[str, Any]:
    choices = get_args(option.type) if get_origin(option.type) is Literal else ()
    return {
        "name": option.name,
        "about": option.help,
        "value": "" if option.default is REQUIRED else show_value(option.default),
        "choices": [
            show_value(each) for each in ((True, False) if option.type is bool else choices)
        ],
        "range": (option.bounds[0], option.bounds[-1])
        if option.bounds and option.type is int
        else None,
        "text": option.type is str,
    }


def _declared_games(entry: BotEntry) -> list[str]:
    """Read from the text, only to shorten a menu: loading every bot to ask would take seconds."""
    assert entry.path
    source = entry.path / "bot.py" if entry.path.is_dir() else entry.path
    with suppress(OSError):
        if source.is_file():
            with source.open("rb") as file:
                found = _DECLARED_GAME.findall(file.read(_MOST_READ))
                return [name.decode(errors="replace") for name in found]
    return []


def _can_run(entry: BotEntry) -> bool:
    try:
        entry.require_extra()
    except InputError:
        return False
    return True
