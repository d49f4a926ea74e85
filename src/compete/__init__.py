"""A competition platform for game bots.

The names in `__all__`, and `compete.testing`, are the public Python interface.
"""

import sys

# `python -m compete` puts the working folder first on the import path, where a dropped random.py
# would be imported outside the sandbox. So it goes before anything else is imported.
if (
    sys.argv[:1] == ["-m"]
    and sys.orig_argv[-len(sys.argv)] in ("compete", "-mcompete")
    and not sys.flags.safe_path
    and sys.path[0] != __file__[: -len("/compete/__init__.py")]
):
    del sys.path[0]

from importlib import import_module
from typing import TYPE_CHECKING, Any

from compete.platform.bot import Bot
from compete.platform.errors import CompeteError, InputError
from compete.platform.game import Game, HiddenState, State
from compete.platform.records import Fault, Match, Seat
from compete.platform.scene import Shape
from compete.platform.values import Event, Json, Move

if TYPE_CHECKING:
    from compete.api import (
        Position,
        RunResult,
        gym_env,
        matches,
        pettingzoo_env,
        positions,
        ratings,
        replay,
        run,
        scores,
    )
    from compete.leaderboard.rows import MeanScore, Rating
    from compete.platform.hooks import BotEntry, hookimpl

__version__ = "0.3.0"

__all__ = [
    "Bot",
    "BotEntry",
    "CompeteError",
    "Event",
    "Fault",
    "Game",
    "HiddenState",
    "InputError",
    "Json",
    "Match",
    "MeanScore",
    "Move",
    "Position",
    "Rating",
    "RunResult",
    "Seat",
    "Shape",
    "State",
    "gym_env",
    "hookimpl",
    "matches",
    "pettingzoo_env",
    "positions",
    "ratings",
    "replay",
    "run",
    "scores",
]

# Imported on first use, because every bot's process imports this package.
_LATER = {
    "BotEntry": "compete.platform.hooks",
    "hookimpl": "compete.platform.hooks",
    "Rating": "compete.leaderboard.rows",
    "Position": "compete.api",
    "positions": "compete.api",
    "MeanScore": "compete.leaderboard.rows",
    "scores": "compete.api",
    "ratings": "compete.api",
    "RunResult": "compete.api",
    "run": "compete.api",
    "gym_env": "compete.api",
    "pettingzoo_env": "compete.api",
    "matches": "compete.api",
    "replay": "compete.api",
}

if not TYPE_CHECKING:  # Or a type checker would accept any name at all.

    def __getattr__(name: str) -> Any:
        if name not in _LATER:
            raise AttributeError(f"module 'compete' has no attribute {name!r}")
        return getattr(import_module(_LATER[name]), name)
