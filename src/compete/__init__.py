"""A competition platform for game bots.

The names in `__all__`, and `compete.testing`, are the public Python interface.
"""

from compete.platform.bot import Bot
from compete.platform.errors import CompeteError, InputError
from compete.platform.game import Game, State
from compete.platform.scene import Shape
from compete.platform.values import Event, Json, Move

__version__ = "0.1.0"

__all__ = ["Bot", "CompeteError", "Event", "Game", "InputError", "Json", "Move", "Shape", "State"]
