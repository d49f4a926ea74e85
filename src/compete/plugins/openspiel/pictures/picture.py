"""How one of OpenSpiel's games is shown to people. Nothing here reaches a bot."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from compete.platform.scene import Shape

_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_IDS = re.compile(
    r"^(\d+ - |[Pp]l?\d+: ?|(Player|Proposer):? \d+:? (Action: )?|player=\d+ move=)(?=.)"
)
"""The number of the action, or of the seat, with which some games start a move's name."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Picture:
    """This one serves a game that is shown as text. Each `state` is OpenSpiel's own."""

    colours: Sequence[str] = ()
    sides: Sequence[str] = ()
    rules: str = ""
    """The rules and notation, in paragraphs."""

    def scene(self, state: Any, moves: Mapping[int, str], *, seat: int | None) -> list[Shape]:
        """Draw what a seat may see. `moves` has the name of each of its legal moves."""
        return []

    def diagram(self, text: str) -> str:
        """Make OpenSpiel's text fit for a terminal."""
        return text

    def name(self, state: Any, move: int, given: str) -> str:
        """Name a legal move, which OpenSpiel calls `given`."""
        return without_ids(given)

    def spellings(self, state: Any, move: int) -> Sequence[str]:
        """List what else may be typed for a legal move."""
        return ()

    def caption(self, before: Any, after: Any) -> str | None:
        """Say what a ply led to, in words that every seat may read. None lists its chance."""
        return None

    def score(self, state: Any) -> Sequence[float] | None:
        """Count each seat's score, where the returns come only at the end or name only a winner."""
        return None

    def shows_move(self, state: Any) -> bool:
        """Tell whether the next move is made face up, in a game that hides some."""
        return False


def without_ids(name: str) -> str:
    return _IDS.sub("", name)


def without_colour(text: str) -> str:
    return _TERMINAL_COLOUR.sub("", text)
