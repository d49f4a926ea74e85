"""A map as it is being read, and the checks that both formats share."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from compete.platform.terminal import harmless
from compete.platform.values import brief
from compete.plugins.risk.board import Board, Continent, Point, Territory, distances, name_key

MOST_TERRITORIES = 1000
MOST_NEIGHBOURS = 20_000
MOST_BONUS = 1000
LONGEST_NAME = 100


class MapError(ValueError):
    """A fault in a map. `line` is 0 if it belongs to no one line."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(line, cause)
        self.line, self.cause = line, cause


class Line(NamedTuple):
    number: int
    text: str

    def error(self, cause: str) -> MapError:
        return MapError(self.number, cause)

    def whole(self, text: str, *, what: str) -> int:
        if not is_whole(text.strip()):
            raise self.error(f"{what} must be a whole number, not {brief(text.strip())}")
        return int(text)

    def point(self, x: str, y: str) -> Point:
        for each in (x, y):
            if not re.fullmatch(r"[-+]?[0-9]{1,9}(\.[0-9]*)?", each):
                raise self.error(f"a coordinate must be a number, not {brief(each)}")
        return float(x), float(y)


Section: TypeAlias = list[Line]


def is_whole(text: str) -> bool:
    return re.fullmatch(r"[-+]?[0-9]{1,9}", text) is not None


class Names:
    """The continents or the territories declared so far, numbered from 0."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.spelled: list[str] = []
        self.lines: list[Line] = []
        self._numbers: dict[str, int] = {}

    def add(self, line: Line, name: str) -> int:
        if not 0 < len(name) <= LONGEST_NAME:
            raise line.error(f"a {self.kind} needs a name of 1 to {LONGEST_NAME} characters")
        if len(self.spelled) == MOST_TERRITORIES:
            raise line.error(
                f"the map is too large: this is {self.kind} {MOST_TERRITORIES + 1}, "
                f"and the limit is {MOST_TERRITORIES}"
            )
        number = self._numbers.setdefault(name_key(name), len(self.spelled))
        if number < len(self.spelled):
            first = self.lines[number].number
            raise line.error(f"duplicate {self.kind} {name!r}, first given on line {first}")
        self.spelled.append(harmless(name))
        self.lines.append(line)
        return number

    def find(self, line: Line, name: str, *, role: str) -> int:
        if name_key(name) not in self._numbers:
            raise line.error(f"unknown {role} {brief(name)}")
        return self._numbers[name_key(name)]


@dataclass
class Draft:
    continents: Names = field(default_factory=lambda: Names("continent"))
    territories: Names = field(default_factory=lambda: Names("territory"))
    _bonuses: list[int] = field(default_factory=list)
    _members: list[list[Territory]] = field(default_factory=list)
    _positions: list[Point | None] = field(default_factory=list)
    _borders: set[tuple[Territory, Territory]] = field(default_factory=set)

    def add_continent(self, line: Line, *, name: str, bonus: str) -> None:
        self.continents.add(line, name)
        armies = line.whole(bonus, what=f"the bonus of {name}")
        if not 0 <= armies <= MOST_BONUS:
            raise line.error(f"the bonus of {name} must be 0 to {MOST_BONUS}, not {armies}")
        self._bonuses.append(armies)
        self._members.append([])

    def add_territory(self, line: Line, *, name: str, continent: int, at: Point | None) -> int:
        territory = self.territories.add(line, name)
        self._members[continent].append(territory)
        self._positions.append(at)
        return territory

    def add_border(self, line: Line, *, source: Territory, target: Territory) -> None:
        if source != target:  # Real maps list a territory as its own neighbour, to no effect.
            self._borders.add((source, target))
        if len(self._borders) > MOST_NEIGHBOURS:
            raise line.error(f"the map is too large: the limit is {MOST_NEIGHBOURS} neighbours")

    def finish(self) -> Board:
        names = self.territories.spelled
        if len(names) < 3:
            raise MapError(0, f"a map needs at least 3 territories, and this has {len(names)}")
        neighbours: list[list[Territory]] = [[] for _ in names]
        for source, target in sorted(self._borders):
            neighbours[source].append(target)
        placed = tuple(point for point in self._positions if point is not None)
        members = map(tuple, self._members)
        board = Board(
            names=tuple(names),
            neighbours=tuple(map(tuple, neighbours)),
            continents=tuple(map(Continent, self.continents.spelled, self._bonuses, members)),
            positions=placed if len(placed) == len(names) else (),
        )
        self._check_reach(board)
        return board

    def _check_reach(self, board: Board) -> None:
        """Every territory must lead to every other. The blame goes to the smaller part."""
        left, mainland = set(board.territories), set[Territory]()
        while len(left) > len(mainland):
            start = [min(left)]
            part = distances(start, board.neighbours).keys() & distances(start, board.approaches)
            mainland = max(mainland, part, key=len)
            left -= part
        if len(mainland) == len(board.names):
            return
        hub = min(mainland)
        reached = distances([hub], board.neighbours)
        stray = min(set(board.territories) - mainland, key=lambda each: (each in reached, each))
        source, target = (stray, hub) if stray in reached else (hub, stray)
        raise self.territories.lines[stray].error(
            f"{board.names[target]} cannot be reached from {board.names[source]}"
        )
