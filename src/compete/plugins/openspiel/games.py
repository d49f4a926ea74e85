"""A `Game` class for each of OpenSpiel's games, made when it is first asked for."""

import inspect
import os
import sys
from functools import cache
from random import Random
from threading import Lock
from typing import Annotated, Any, ClassVar

import pyspiel

from compete.platform.errors import InputError
from compete.platform.game import Game
from compete.platform.text.terminal import diverted
from compete.platform.values import Json
from compete.plugins.openspiel.pictures import picture_of
from compete.plugins.openspiel.states import (
    HiddenSpielState,
    PublicSpielState,
    SpielState,
    ranked_by,
)
from compete.plugins.openspiel.trial import why_unplayable

_Type = pyspiel.GameType
_TYPES = {each.short_name: each for each in pyspiel.registered_games()}
_CLASS_PREFIX = "Game_"
_UNSOUND = {
    "crossword": "its moves are not numbers, and it needs files of puzzles",
    "repeated_leduc_poker": "its observations show the other seat's card after a fold",
}
_FOLLOW_BOARD_SIZE = {"num_rows", "num_cols", "max_game_length", "wall_count"}
"""Beside a `board_size`, OpenSpiel works these out from it, whatever default it lists."""
_QUIET = Lock()
"""Held while stderr is diverted. Two threads at once could leave it so."""


def names() -> list[str]:
    """The games that are offered."""
    return sorted(name for name in _TYPES if not refusal(name))


def refusal(name: str) -> str | None:
    """Why one of OpenSpiel's games is not offered. None for any other name."""
    if (kind := _TYPES.get(name)) is None:
        return None
    if not kind.default_loadable:
        return "it is built from a file or from another game"
    if kind.dynamics == _Type.Dynamics.MEAN_FIELD:
        return "it is a mean-field game, played by a population and not by seats"
    if kind.chance_mode == _Type.ChanceMode.SAMPLED_STOCHASTIC:
        return "it draws its chance out of the referee's sight, so a match could not be replayed"
    return _UNSOUND.get(name)


class SpielGame(Game):
    """What the games share. Each subclass gives `__init__` a signature of its own."""

    short_name: ClassVar[str]
    move_time = 0.1
    bank = 30.0

    def __init__(self, **options: Any) -> None:
        defaults = _TYPES[self.short_name].parameter_specification
        seats = options.get("players")
        given = {
            name: value
            for name in defaults
            if (value := options.get(_option_name(name))) is not None and name != "players"
        }
        self._parameters = {name: value for name, value in given.items() if value != defaults[name]}
        # A default is kept too if the game would take another value without it. An empty text
        # stands for "not given".
        without = self._load(seats).get_parameters()
        self._parameters |= {
            name: value
            for name, value in given.items()
            if value not in ("", without.get(name, value))
        }
        loaded = self._load(seats)
        if seats or "players" not in defaults:
            seats = loaded.num_players()
            vars(self).update(seats=(seats,), default_seats=seats)
        vars(self).update(ranked_by=ranked_by(loaded), least_points=loaded.min_utility())

    @property
    def options(self) -> dict[str, Any]:
        """Only those that matter, and not `players`, which a pool has as its seats."""
        return {_option_name(name): value for name, value in self._parameters.items()}

    def setup(self, seats: int, rng: Random) -> Json:
        if self._load(seats).num_players() != seats:
            raise InputError(f"With these options, {self.name} is not played by {seats} seats.")
        if self._parameters and (reason := self._why_unplayable(seats)):
            given = ", ".join(f"{name}={value}" for name, value in self.options.items())
            raise InputError(f"{self.name} cannot be played with {given}: {reason}.")
        return {"seats": seats}

    def _why_unplayable(self, seats: int) -> str | None:
        """Not checked in `__init__`, which also runs in the sandbox and for stored matches."""
        parameters = self._with_seats(seats)
        if parameters.get("starting_player", 0) not in range(seats):
            return f"starting_player must be 0 to {seats - 1}"
        if parameters.get("handicap", 0) not in (0, *range(2, 10)):
            return "a handicap is 2 to 9 stones"
        return why_unplayable(self.short_name, **parameters)

    def start(self, setup: Json) -> SpielState:
        loaded = self._load(setup["seats"])
        is_hidden = loaded.get_type().information == _Type.Information.IMPERFECT_INFORMATION
        return (HiddenSpielState if is_hidden else PublicSpielState)(loaded)

    def _with_seats(self, seats: int | None) -> dict[str, Any]:
        parameters = dict(self._parameters)
        if seats and "players" in _TYPES[self.short_name].parameter_specification:
            parameters["players"] = seats
        return parameters

    def _load(self, seats: int | None) -> Any:
        try:
            return _load(self.short_name, **self._with_seats(seats))
        except (pyspiel.SpielError, ValueError, IndexError) as error:
            reason = " ".join(str(error).split())[:300]
            if self._parameters.get("handicap") and "already filled" in reason:
                reason = "a handicap needs board_size=19"
            raise InputError(f"OpenSpiel refuses this {self.short_name}: {reason}") from None


@cache
def _load(name: str, /, **parameters: Any) -> Any:
    # OpenSpiel prints each error before it raises it.
    with _QUIET, open(os.devnull, "w") as nowhere, diverted(sys.__stderr__ or nowhere, to=nowhere):
        loaded = pyspiel.load_game(name, parameters)
        loaded.new_initial_state()  # Some games check their parameters only here.
    return loaded


@cache
def game(name: str) -> type[SpielGame]:
    """The class for one of `names()`."""
    kind, loaded, picture = _TYPES[name], _load(name), picture_of(name)

    def __init__(self: SpielGame, **options: Any) -> None:
        SpielGame.__init__(self, **options)

    __init__.__signature__ = _signature(kind)  # type: ignore[attr-defined]
    has_choice = "players" in kind.parameter_specification
    seats = range(kind.min_num_players, kind.max_num_players + 1)
    members = {
        "__doc__": f"{kind.long_name}, from OpenSpiel.\n{picture.rules}".strip(),
        "__module__": __name__,
        "__init__": __init__,
        "name": f"openspiel/{name}",
        "short_name": name,
        "seats": tuple(seats) if has_choice else (loaded.num_players(),),
        "default_seats": loaded.num_players(),
        "ranked_by": ranked_by(loaded),
        "least_points": loaded.min_utility(),
        "seat_colours": picture.colours,
        "sides": picture.sides,
    }
    return type(_CLASS_PREFIX + name, (SpielGame,), members)


def __getattr__(attribute: str) -> type[Game]:
    """Let another process import a game's class by its name."""
    name = attribute.removeprefix(_CLASS_PREFIX)
    if name == attribute or name not in names():
        raise AttributeError(f"module {__name__!r} has no attribute {attribute!r}")
    return game(name)


def _signature(kind: Any) -> inspect.Signature:
    """The game's parameters, but for those that name files, which a bot's process cannot read."""
    parameter = inspect.Parameter
    parameters = [parameter("self", parameter.POSITIONAL_ONLY)]
    for name, default in sorted(kind.parameter_specification.items()):
        annotation: Any = type(default)
        if name == "players":
            seats = range(kind.min_num_players, kind.max_num_players + 1)
            default, annotation = None, Annotated[int | None, seats, "The same as --seats."]
        elif name in _FOLLOW_BOARD_SIZE and "board_size" in kind.parameter_specification:
            default, annotation = None, Annotated[int | None, "By default it follows board_size."]
        if not name.endswith("_file"):
            name, how = _option_name(name), parameter.KEYWORD_ONLY
            parameters.append(parameter(name, how, default=default, annotation=annotation))
    return inspect.Signature(parameters)


def _option_name(parameter: str) -> str:
    return parameter if parameter.isidentifier() else f"_{parameter}"
