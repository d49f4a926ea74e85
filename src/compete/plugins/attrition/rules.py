"""Attrition's options, and one match of it. A move is one direction for each living army."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from random import Random
from typing import Annotated, Literal, Self, TypeAlias, overload

from compete.platform.game import Game, State
from compete.platform.scene import Shape
from compete.platform.values import Event, Json, Move, brief
from compete.plugins.attrition import picture
from compete.plugins.attrition.terrain import (
    DIRECTIONS,
    GROUNDS,
    Army,
    Cell,
    Fight,
    Terrain,
    draw_terrain,
    fight,
    march,
)

Orders: TypeAlias = tuple[str, ...]

_LISTED = 256


def all_orders(choices: Sequence[Sequence[str]]) -> Sequence[Orders]:
    """Every way to pick one direction an army: a list if that is short, and otherwise lazy."""
    return list(product(*choices)) if prod(map(len, choices)) <= _LISTED else _LazyOrders(choices)


class _LazyOrders(Sequence[Orders]):
    def __init__(self, choices: Sequence[Sequence[str]]) -> None:
        self._choices = choices

    def __len__(self) -> int:
        return prod(map(len, self._choices))

    def __iter__(self) -> Iterator[Orders]:
        return product(*self._choices)

    def __contains__(self, orders: object) -> bool:
        return (
            isinstance(orders, tuple)
            and len(orders) == len(self._choices)
            and all(order in open_ for order, open_ in zip(orders, self._choices, strict=True))
        )

    @overload
    def __getitem__(self, index: int) -> Orders: ...
    @overload
    def __getitem__(self, index: slice) -> list[Orders]: ...
    def __getitem__(self, index: int | slice) -> Orders | list[Orders]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        rest, orders = range(len(self))[index], []
        for directions in reversed(self._choices):
            rest, digit = divmod(rest, len(directions))
            orders.append(directions[digit])
        return tuple(reversed(orders))


class Campaign(State):
    """`armies[seat]` holds a seat's living armies, in the order in which a move directs them.

    An event is `{"moves": [seat 0's, seat 1's], "fights": [Fight, ...]}`.
    """

    def __init__(self, terrain: Terrain, armies: Sequence[Sequence[Army]]) -> None:
        self.terrain = terrain
        self.armies = [tuple(side) for side in armies]
        self.fights: Sequence[Fight] = ()
        """Those of the last ply."""
        self._largest = max(army.troops for side in armies for army in side)

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.terrain, twin.armies = self.terrain, self.armies[:]
        twin.fights, twin._largest = self.fights, self._largest
        return twin

    def to_move(self) -> Sequence[int]:
        return (0, 1) if self.armies[0] and self.armies[1] else ()

    def legal_moves(self, seat: int) -> Sequence[Orders]:
        directions = self.terrain.directions
        return all_orders([directions[army.cell] for army in self.armies[seat]])

    def random_move(self, seat: int, rng: Random) -> Orders:
        directions = self.terrain.directions
        return tuple([rng.choice(directions[army.cell]) for army in self.armies[seat]])

    def why_illegal(self, seat: int, move: Move) -> str | None:
        armies = self.armies[seat]
        if not isinstance(move, tuple | list) or len(move) != len(armies):
            example = [self.terrain.directions[army.cell][0] for army in armies]
            return f"a move lists one direction for each living army, such as {example}"
        for army, direction in zip(armies, move, strict=True):
            if not isinstance(direction, str) or direction not in DIRECTIONS:
                return f"a direction is 'N', 'E', 'S' or 'W', not {brief(direction)}"
            if direction not in (open_ := self.terrain.directions[army.cell]):
                return f"the army at {army.cell} can go {' or '.join(open_)}, but not {direction}"
        return None

    def resolve(self, moves: Mapping[int, Move], rng: Random) -> Event:
        exits, (first, second) = self.terrain.exits, self.armies
        ours, theirs = both = moves[0], moves[1]
        # Most plies have no meeting, and then there is no need to count troops.
        entered = []
        for index, army in enumerate(first):
            entered.append(exits[army.cell][ours[index]][0])
        for index, army in enumerate(second):
            if exits[army.cell][theirs[index]][0] in entered:
                marched = march(first, ours, self.terrain), march(second, theirs, self.terrain)
                return {"moves": both, "fights": fight(*marched, rng)}
        return {"moves": both, "fights": ()}

    def apply(self, event: Event) -> None:
        armies, moves = self.armies, event["moves"]
        armies[0] = march(armies[0], moves[0], self.terrain)
        armies[1] = march(armies[1], moves[1], self.terrain)
        self.fights = event["fights"]
        for each in self.fights:
            loser = 1 - each["winner"]
            armies[loser] = tuple(a for a in armies[loser] if a.id != each["armies"][loser])

    def forfeit(self, seat: int) -> None:
        self.armies[seat] = ()

    def ranks(self) -> Sequence[int]:
        first, second = self.armies
        return (2 if second and not first else 1, 2 if first and not second else 1)

    def points(self) -> Sequence[int]:
        return [sum(army.troops for army in side) for side in self.armies]

    def value(self, seat: int) -> float:
        """The seat's share of all troops."""
        own = enemy = 0
        for army in self.armies[seat]:
            own += army.troops
        for army in self.armies[1 - seat]:
            enemy += army.troops
        return own / (own + enemy) if own or enemy else 0.5

    def view(self, seat: int) -> Json:
        armies = [
            [{"id": army.id, "cell": army.cell, "troops": army.troops} for army in side]
            for side in self.armies
        ]
        return {"terrain": self.terrain.rows, "armies": armies}

    def text(self, seat: int | None = None) -> str:
        return picture.text(self.terrain, self.armies)

    def scene(self, seat: int | None = None) -> Sequence[Shape]:
        to_order = self.armies[seat] if seat is not None and self.to_move() else ()
        return [
            *picture.ground(self.terrain),
            *picture.fight_marks(self.fights),
            *picture.order_buttons(self.terrain, to_order),
            *picture.army_discs(self.armies, largest=self._largest),
        ]

    def gauges(self) -> Mapping[str, Sequence[float]]:
        return {"Troops": self.points()}

    def describe(self, event: Event) -> str:
        return " ".join(map(picture.report, event["fights"]))

    def format_move(self, move: Move) -> str:
        return " ".join(move)

    def parse_move(self, text: str) -> Orders:
        words = text.upper().replace(",", " ")
        for name in ("NORTH", "EAST", "SOUTH", "WEST"):
            words = words.replace(name, name[0])
        orders = tuple("".join(words.split()))
        if not orders or not DIRECTIONS.keys() >= set(orders):
            raise ValueError("give N, E, S or W for each army in turn, such as: S E")
        return orders


MOST_ARMIES = 30
"""Few enough that `len` can still count their moves."""


class Attrition(Game):
    """Armies that must march every ply wear away on a random map. The last seat standing wins.

    Both seats move at once. Every army steps one cell north, east, south or west, and none may
    stand still.

    Marching costs troops. The costs of the cell that an army leaves and the cell that it enters
    are added, and it loses that many in every 250. The key under the map gives each cost.

    Enemies on one cell fight. Each wins with a chance equal to its share of the troops there. The
    loser is destroyed, and the winner loses nothing. Armies that swap cells do not fight.
    """

    name = "attrition"
    least_points = 0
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
