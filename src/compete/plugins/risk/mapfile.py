"""Reading a map: the classic one, or a file of Conquest or of Domination.

Letter case, padding and repeated neighbours are ignored. A continent may be split or empty.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeAlias
from unicodedata import normalize

from compete.platform.errors import InputError
from compete.platform.text.files import read_text
from compete.platform.text.terminal import escaped
from compete.platform.values import brief
from compete.plugins.risk.board import Continent, Point, RiskBoard, Territory, distances, name_key

_LARGEST_FILE = 1 << 20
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
        self.spelled.append(escaped(name))
        self.lines.append(line)
        return number

    def find(self, line: Line, name: str, *, role: str) -> int:
        if name_key(name) not in self._numbers:
            raise line.error(f"unknown {role} {brief(name)}")
        return self._numbers[name_key(name)]


@dataclass
class MapBuilder:
    """A map as it is being read, with the checks that both formats share."""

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

    def finish(self) -> RiskBoard:
        names = self.territories.spelled
        if len(names) < 3:
            raise MapError(0, f"a map needs at least 3 territories, and this has {len(names)}")
        neighbours: list[list[Territory]] = [[] for _ in names]
        for source, target in sorted(self._borders):
            neighbours[source].append(target)
        placed = tuple(point for point in self._positions if point is not None)
        members = map(tuple, self._members)
        board = RiskBoard(
            names=tuple(names),
            neighbours=tuple(map(tuple, neighbours)),
            continents=tuple(map(Continent, self.continents.spelled, self._bonuses, members)),
            positions=placed if len(placed) == len(names) else (),
        )
        self._check_reach(board)
        return board

    def _check_reach(self, board: RiskBoard) -> None:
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


def load_board(source: str) -> RiskBoard:
    return classic_board() if is_classic(source) else read_map(Path(source))


def is_classic(source: str) -> bool:
    return source.strip().lower() == "classic"


@cache
def classic_board() -> RiskBoard:
    return read_map(Path(__file__).with_name("classic.map"))


def read_map(path: Path) -> RiskBoard:
    """The map in a file of either format. Raises InputError, with the line and the cause."""
    text = read_text(Path(os.path.expanduser(path)), limit=_LARGEST_FILE)
    try:
        return parse_map(text)
    except MapError as error:
        where = f"{path}, line {error.line}" if error.line else str(path)
        raise InputError(f"{where}: {error.cause}.") from None


def parse_map(text: str) -> RiskBoard:
    sections = _sections(normalize("NFC", text))
    if not sections.keys() & {"territories", "countries"}:
        raise MapError(0, "this is not a map: it has no [Territories] or [countries] section")
    read = _read_conquest if "territories" in sections else _read_domination
    return read(sections).finish()


def _require(sections: Mapping[str, Section], *names: str) -> None:
    for name in names:
        if name not in sections:
            raise MapError(0, f"the map has no [{name}] section")


def _sections(text: str) -> dict[str, Section]:
    """The lines under each heading, without padding, comments and blanks."""
    sections: dict[str, Section] = {}
    current: Section = []
    for number, raw in enumerate(text.split("\n"), start=1):
        line = " ".join(raw.split()).strip(", ")  # A spreadsheet pads its rows with commas.
        heading, bracket, rest = line.partition("]")
        if heading.startswith("[") and bracket and rest.lstrip()[:1] in ("", ";"):
            current = sections.setdefault(name_key(heading[1:]), [])
        elif line and not line.startswith(";"):
            current.append(Line(number, line))
    return sections


def _read_conquest(sections: Mapping[str, Section]) -> MapBuilder:
    """Conquest's format, in which everything is referred to by name."""
    _require(sections, "continents")
    builder = MapBuilder()
    for line in sections["continents"]:
        name, equals, bonus = line.text.rpartition("=")
        if not equals:
            raise line.error("a continent is written name=bonus")
        builder.add_continent(line, name=name.strip(), bonus=bonus)
    borders = []
    for line in sections["territories"]:
        fields = [field.strip() for field in line.text.split(",")]
        if len(fields) < 4:
            raise line.error("a territory is written name,x,y,continent and then its neighbours")
        name, x, y, continent, *neighbours = fields
        territory = builder.add_territory(
            line,
            name=name,
            continent=builder.continents.find(line, continent, role="continent"),
            at=line.point(x, y) if x or y else None,
        )
        borders += [(line, territory, neighbour) for neighbour in neighbours if neighbour]
    for line, source, neighbour in borders:
        target = builder.territories.find(line, neighbour, role="neighbour")
        builder.add_border(line, source=source, target=target)
    return builder


def _read_domination(sections: Mapping[str, Section]) -> MapBuilder:
    """Domination's format, in which everything is referred to by number."""
    _require(sections, "continents", "borders")
    builder = MapBuilder()
    for line in sections["continents"]:
        name, rest = _name_and_rest(_words(line))
        if not rest:
            raise line.error("a continent is written: name bonus [colour], with a whole bonus")
        builder.add_continent(line, name=name, bonus=rest[0])
    by_id: dict[int, Territory] = {}
    for line in sections["countries"]:
        _read_country(line, builder=builder, by_id=by_id)
    for line in sections["borders"]:
        source, *targets = (line.whole(word, what="a country's id") for word in _words(line))
        for each in (source, *targets):
            if each not in by_id:
                raise line.error(f"unknown {'country' if each == source else 'neighbour'} {each}")
            builder.add_border(line, source=by_id[source], target=by_id[each])
    return builder


def _read_country(line: Line, *, builder: MapBuilder, by_id: dict[int, Territory]) -> None:
    first, *words = _words(line)
    name, rest = _name_and_rest(words)
    if len(rest) not in (1, 3):
        raise line.error("a country is written: id name continent [x y]")
    number = line.whole(first, what="a country's id")
    if number in by_id:
        earlier = builder.territories.lines[by_id[number]].number
        raise line.error(f"duplicate country {number} ({name}), first given on line {earlier}")
    continent = int(rest[0])
    if not 1 <= continent <= len(builder.continents.spelled):
        raise line.error(f"unknown continent {continent}")
    at = line.point(*rest[1:]) if rest[1:] else None
    by_id[number] = builder.add_territory(line, name=name, continent=continent - 1, at=at)


def _words(line: Line) -> list[str]:
    return line.text.partition(" ;")[0].split()


def _name_and_rest(words: list[str]) -> tuple[str, list[str]]:
    """The name runs up to the next number. The format writes its spaces as underscores."""
    end = next((at for at, word in enumerate(words) if at and is_whole(word)), len(words))
    return " ".join(" ".join(words[:end]).replace("_", " ").split()), words[end:]
