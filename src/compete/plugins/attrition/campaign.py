"""One match of Attrition."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Self

from compete.platform.game import State
from compete.platform.scene import Shape
from compete.platform.values import Event, Json, Move, brief
from compete.plugins.attrition import picture
from compete.plugins.attrition.armies import Army, Fight, fight, march
from compete.plugins.attrition.orders import Orders, all_orders
from compete.plugins.attrition.terrain import DIRECTIONS, Terrain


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
            self._destroy(1 - each["winner"], each["armies"][1 - each["winner"]])

    def _destroy(self, seat: int, army_id: int) -> None:
        self.armies[seat] = tuple(army for army in self.armies[seat] if army.id != army_id)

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
            *picture.clashes(self.fights),
            *picture.forces(self.armies, largest=self._largest),
            *picture.signposts(self.terrain, to_order),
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
