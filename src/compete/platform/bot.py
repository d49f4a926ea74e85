"""The contract between the referee and a bot."""

from collections.abc import Callable, Mapping
from random import Random
from typing import Any, ClassVar, TypeVar

from compete.platform.values import RESIGN, Event, Move


class Bot:
    """A player. Subclass this and write `choose`; keyword parameters of `__init__` are options.

    `seat`, `rng` and the clock work from `__init__` on, with or without a call to `super()`.
    """

    game: ClassVar[str | None] = None
    """The game that this bot plays, or None for any."""

    seat: int
    rng: Random
    _compete_clock: Callable[[], float]
    _compete_bank: Callable[[], float]
    _compete_by_points = False
    """Whether the match is ranked by points, for the built-in bots that play any game."""
    _compete_note: dict[str, Any] | None = None

    def choose(self, state: Any) -> Move:
        """The move to play. `state` is a copy of the game's `State`, free to be scribbled on."""
        raise NotImplementedError(f"{type(self).__name__} does not define choose(self, state)")

    def observe(self, event: Event) -> None:
        """Called before `choose`, once for each event since this bot's last move."""

    def time_left(self) -> float:
        """Seconds left of the move time. Under a time control, of this move's fair share."""
        return self._compete_clock()

    def bank_left(self) -> float:
        """Seconds left in the bank. A bot that empties it forfeits."""
        return self._compete_bank()

    def resign(self) -> Move:
        """Give the move that resigns: `return self.resign()`. That is a loss, and not a fault."""
        return RESIGN

    def note(self, value: float | None = None, **more: Any) -> None:
        """Attach a note to the move being chosen, for the replay. A later call adds to it.

        `value` is this bot's chance of winning, from 0 to 1. A note is cut to 512 bytes of JSON.
        """
        given = more if value is None else {"value": value} | more
        object.__setattr__(self, "_compete_note", (self._compete_note or {}) | given)


B = TypeVar("B", bound=Bot)


def seat_bot(
    kind: type[B],
    *,
    seat: int,
    seed: int,
    time_left: Callable[[], float],
    bank_left: Callable[[], float] = lambda: 0.0,
    options: Mapping[str, Any] | None = None,
) -> B:
    """Make a bot whose seat, generator and clock are in place before its `__init__` runs."""
    bot = kind.__new__(kind)
    clock = {"_compete_clock": time_left, "_compete_bank": bank_left}
    for name, value in {"seat": seat, "rng": Random(seed), **clock}.items():
        object.__setattr__(bot, name, value)  # A subclass may be a frozen dataclass.
    kind.__init__(bot, **(options or {}))
    return bot


def take_note(bot: Bot) -> dict[str, Any] | None:
    """What a bot has noted since this was last called."""
    if (note := bot._compete_note) is not None:
        object.__setattr__(bot, "_compete_note", None)
    return note
