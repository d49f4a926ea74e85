"""How a person takes a seat, and how anyone follows a match as it is played."""

from typing import Protocol

from compete.platform.game import State
from compete.platform.replay import Ply
from compete.platform.values import Json, Move


class Resign(BaseException):
    """Raised by a person's `choose`: that seat gives up, with no fault."""


class Abandon(BaseException):
    """Raised by a person's `choose` or by a watcher: the bots are ended, and nothing is stored."""


class Person(Protocol):
    """A seat with no clock."""

    name: str

    def choose(self, seat: int) -> Move:
        """Wait for a legal move. The state to choose from is the watcher's replica."""


class Watcher(Protocol):
    def begin(self, setup: Json) -> None:
        """The match starts from this setup."""

    def see(self, state: State, ply: Ply) -> None:
        """A ply is about to be applied to the true `state`. A seat may see `ply.seen_by(...)`."""
