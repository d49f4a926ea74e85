"""The map: territories, their borders and their continents."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self, TypeAlias

from compete.platform.errors import unknown
from compete.platform.values import Json

Territory: TypeAlias = int
"""A territory's number, from 0. It indexes `names`, `neighbours`, `owners` and `armies`."""
Point: TypeAlias = tuple[float, float]


class Continent(NamedTuple):
    name: str
    bonus: int
    territories: tuple[Territory, ...]


@dataclass(frozen=True)
class RiskBoard:
    """A map. It never changes, so every copy of a state shares one."""

    names: tuple[str, ...]
    neighbours: tuple[tuple[Territory, ...], ...]
    """Where each territory can attack or fortify. A border may be one-way."""
    continents: tuple[Continent, ...]
    positions: tuple[Point, ...] = ()
    """Where the map's author put each territory, or nothing."""

    @property
    def territories(self) -> range:
        return range(len(self.names))

    @cached_property
    def approaches(self) -> tuple[tuple[Territory, ...], ...]:
        """Where each territory can be attacked from."""
        found: list[list[Territory]] = [[] for _ in self.names]
        for source, targets in enumerate(self.neighbours):
            for target in targets:
                found[target].append(source)
        return tuple(map(tuple, found))

    @cached_property
    def continent_of(self) -> tuple[Continent, ...]:
        homes = {member: each for each in self.continents for member in each.territories}
        return tuple(homes[territory] for territory in self.territories)

    @cached_property
    def borders(self) -> tuple[tuple[Territory, Territory], ...]:
        """Each bordering pair once. A one-way border is given in its direction."""
        return tuple(
            (source, target)
            for source, targets in enumerate(self.neighbours)
            for target in targets
            if source < target or self.is_one_way(source, target)
        )

    def is_one_way(self, source: Territory, target: Territory) -> bool:
        return source not in self.neighbours[target]

    def territory(self, name: str) -> Territory:
        """The territory with this name, in any letter case."""
        keys = [name_key(each) for each in self.names]
        if name_key(name) not in keys:
            raise unknown("territory", name, self.names)
        return keys.index(name_key(name))

    def counts(self) -> dict[str, int]:
        return {
            "continents": len(self.continents),
            "territories": len(self.names),
            "borders": len(self.borders),
            "one_way": sum(self.is_one_way(*border) for border in self.borders),
        }

    def to_json(self) -> Json:
        return {
            "names": list(self.names),
            "neighbours": [list(each) for each in self.neighbours],
            "continents": [
                {"name": name, "bonus": bonus, "territories": list(members)}
                for name, bonus, members in self.continents
            ],
            "positions": [list(each) for each in self.positions],
        }

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        return cls(
            names=tuple(stored["names"]),
            neighbours=tuple(map(tuple, stored["neighbours"])),
            continents=tuple(
                Continent(each["name"], each["bonus"], tuple(each["territories"]))
                for each in stored["continents"]
            ),
            positions=tuple((x, y) for x, y in stored["positions"]),
        )


def name_key(name: str) -> str:
    """What two spellings of one name have in common: all but case and padding."""
    return " ".join(name.casefold().split())


def distances(
    starts: Iterable[Territory],
    links: Sequence[Sequence[Territory]],
    *,
    through: Callable[[Territory], bool] = lambda _: True,
) -> dict[Territory, int]:
    """The number of steps to each territory that can be reached from `starts`, nearest first."""
    steps = dict.fromkeys(starts, 0)
    queue = list(steps)
    for here in queue:
        for there in links[here]:
            if there not in steps and through(there):
                steps[there] = steps[here] + 1
                queue.append(there)
    return steps
