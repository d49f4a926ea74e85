"""Attrition's options, and how a match starts."""

from random import Random
from typing import Annotated, Literal

from compete.platform.game import Game
from compete.platform.values import Json
from compete.plugins.attrition.armies import Army
from compete.plugins.attrition.campaign import Campaign
from compete.plugins.attrition.terrain import GROUNDS, Cell, Terrain, draw_terrain

MOST_ARMIES = 30
"""Few enough that `len` can still count their moves."""


class Attrition(Game):
    """Armies that must march every ply wear away on a random map. The last seat standing wins."""

    name = "attrition"
    move_time = 0.1

    def __init__(
        self,
        *,
        size: Annotated[int, range(2, 101), "Cells a side."] = 10,
        armies: Annotated[
            tuple[int, ...], range(1, 10**9 + 1), "The troops in each of a seat's armies."
        ] = (2000, 3000),
        terrain: Annotated[
            tuple[float, ...], "Weights of flatland, highland, forest, mountain and water."
        ] = (4.0, 2.0, 2.0, 1.0, 1.0),
        start: Annotated[
            Literal["crossed", "mirrored"], "With mirrored, small can meet only small."
        ] = "crossed",
    ) -> None:
        if not 1 <= len(armies) <= (most := min(size, MOST_ARMIES)):
            raise ValueError(f"a map of size {size} takes 1 to {most} armies, not {len(armies)}.")
        if len(terrain) != len(GROUNDS) or min(terrain) < 0 or max(terrain) == 0:
            names = ", ".join(ground.name for ground in GROUNDS.values())
            raise ValueError(f"terrain takes five weights ({names}), none negative and not all 0.")
        self._size, self._troops = size, armies
        self._weights = [weight / max(terrain) for weight in terrain]
        rows = range(size - len(armies), size)
        self._starts: list[list[Cell]] = [
            [(row, 0) for row in range(len(armies))],
            [(row, size - 1) for row in (rows if start == "crossed" else reversed(rows))],
        ]

    def setup(self, seats: int, rng: Random) -> Json:
        starts = [cell for side in self._starts for cell in side]
        terrain = draw_terrain(self._size, weights=self._weights, starts=starts, rng=rng)
        return {"terrain": list(terrain.rows)}

    def start(self, setup: Json) -> Campaign:
        armies = [
            [Army(index, cell, self._troops[index]) for index, cell in enumerate(side)]
            for side in self._starts
        ]
        return Campaign(Terrain(setup["terrain"]), armies)
