"""What the form for a new match offers, and the page of a game's rules."""

import inspect
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from compete.authoring.review import usable_bots
from compete.entrants.environment import Environment
from compete.entrants.runnable import read_bot
from compete.entrants.snapshot import games_named
from compete.platform.game import Game, usual_seats
from compete.platform.hooks import BotEntry
from compete.platform.options import REQUIRED, Option, expectation, options_of, show_value
from compete.platform.registry import Registry
from compete.referee.launcher import LoadError
from compete.referee.protocols.program import Program

_MOST_READ = 1 << 18


def offers(environment: Environment, *, also: Iterable[str] = ()) -> list[dict[str, Any]]:
    """The games that are listed, and `also` some of a family's, which are too many to list."""
    registry = environment.registry
    declared = {
        entry.name: _declared_games(entry, registry) for entry in registry.bots if entry.path
    }
    games = {
        name: registry.games[name] for name in [*registry.games, *also] if name in registry.games
    }
    usable = {name: usable_bots(name, registry) for name in games}
    return [
        {
            "name": name,
            "about": (game.__doc__ or "").strip().partition("\n")[0],
            "seats": list(game.seats),
            "usual": usual_seats(game),
            "colours": game.seat_colours,
            "sides": game.sides,
            "options": [
                _field(option, game.options_for_people.get(option.name, option.default))
                for option in options_of(game).values()
            ],
            "bots": [
                {"name": bot, "about": entry.summary, "dropped": bool(entry.path)}
                | {"usual": entry.default and entry.game == name}
                for bot, entry in environment.catalogue.on_offer(name).items()
                if (_may_play(name, declared[bot]) if entry.path else entry.name in usable[name])
            ],
        }
        for name, game in games.items()
    ]


def rules_of_game(game: type[Game]) -> dict[str, Any]:
    """For `rules.html`. The rules are the game's docstring."""
    return {
        "name": game.name,
        "paragraphs": inspect.cleandoc(game.__doc__ or "").split("\n\n"),
        "options": [
            (option.name, option.help, expectation(option.type, option.bounds))
            for option in options_of(game).values()
        ],
    }


def _field(option: Option, value: Any) -> dict[str, Any]:
    choices = get_args(option.type) if get_origin(option.type) is Literal else ()
    return {
        "name": option.name,
        "about": option.help,
        "value": "" if value is REQUIRED else show_value(value),
        "choices": [
            show_value(each) for each in ((True, False) if option.type is bool else choices)
        ],
        "range": (option.bounds[0], option.bounds[-1])
        if option.bounds and option.type is int
        else None,
        "text": option.type is str,
    }


def _may_play(game: str, declared: set[str]) -> bool:
    return not declared or game.lower() in declared


def _declared_games(entry: BotEntry, registry: Registry) -> set[str]:
    """Read from its files, only to shorten a menu: loading every bot to ask would take seconds."""
    assert entry.path
    with suppress(OSError, LoadError):
        code = read_bot(entry.path, registry).code
        if isinstance(code, Program):
            return {code.game.lower()} if code.game else set()
        with Path(code.script).open("rb") as file:
            return games_named(file.read(_MOST_READ))
    return set()
