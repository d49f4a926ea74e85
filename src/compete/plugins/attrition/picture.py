"""Attrition as people see it: shapes for the browser, and letters for the terminal."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import cos, pi, sin, sqrt

from compete.platform.scene import Shape
from compete.plugins.attrition.terrain import DIRECTIONS, GROUNDS, IMPASSABLE, Army, Fight, Terrain

_COLOURS = {
    ".": "#ece6c8",
    "h": "#cfbb86",
    "f": "#7fa874",
    "m": "#98928c",
    "w": "#9cc7de",
    IMPASSABLE: "#3d3a38",
}
_ARROWS = {"N": "↑", "E": "→", "S": "↓", "W": "←"}
_MEANINGS = {letter: f"{ground.name} {ground.cost}" for letter, ground in GROUNDS.items()}
_MEANINGS[IMPASSABLE] = "impassable"


@lru_cache(maxsize=4)
def ground(terrain: Terrain) -> tuple[Shape, ...]:
    """The backdrop, the cells, and a key to their colours and costs."""
    size = terrain.size
    unit = size / 10
    backdrop = Shape("backdrop", "rect", w=size, h=size + 0.6 * unit, fill="panel")
    cells = [
        Shape(
            f"cell {row} {column}",
            "rect",
            x=column + 0.015,
            y=row + 0.015,
            w=0.97,
            h=0.97,
            fill=_COLOURS[letter],
            title=f"({row}, {column}): {_MEANINGS[letter]}",
        )
        for row, letters in enumerate(terrain.rows)
        for column, letter in enumerate(letters)
    ]
    key = [
        Shape(
            f"key {letter}",
            "rect",
            x=round((place + 0.03) * size / len(_COLOURS), 3),
            y=size + 0.12 * unit,
            w=round(0.94 * size / len(_COLOURS), 3),
            h=0.4 * unit,
            r=0.08 * unit,
            fill=colour,
            text=_MEANINGS[letter],
            text_size=0.24 * unit,
        )
        for place, (letter, colour) in enumerate(_COLOURS.items())
    ]
    return (backdrop, *cells, *key)


def army_discs(armies: Sequence[Sequence[Army]], *, largest: int) -> Iterator[Shape]:
    """A disc for each army, which shrinks with its troops."""
    for seat, side in enumerate(armies):
        for army in side:
            shift, room = _share_of_cell(army, side)
            radius = room * (0.22 + 0.24 * sqrt(army.troops / largest))
            yield Shape(
                f"army {seat} {army.id}",
                "circle",
                x=army.cell[1] + 0.5 + shift,
                y=army.cell[0] + 0.5 + shift,
                r=round(radius, 2),
                fill=f"seat{seat}",
                stroke="#ffffff",
                stroke_width=0.03,
                text=str(army.troops),
                text_size=round(radius * min(1, 2.7 / len(str(army.troops))), 2),
                title=f"Army {army.id + 1} of seat {seat}: {army.troops} troops",
            )


def fight_marks(fights: Sequence[Fight]) -> Iterator[Shape]:
    """A starburst under the winner of each fight."""
    for index, fight in enumerate(fights):
        row, column = fight["cell"]
        points = []
        for corner in range(16):
            reach, angle = (0.45 if corner % 2 else 0.8), corner * pi / 8
            points += [column + 0.5 + reach * cos(angle), row + 0.5 + reach * sin(angle)]
        yield Shape(
            f"fight {index} {row} {column}",
            "polygon",
            points=[round(each, 2) for each in points],
            fill="#ffd23f",
            stroke="#b3261e",
            stroke_width=0.04,
            title=report(fight),
        )


def order_buttons(terrain: Terrain, armies: Sequence[Army]) -> Iterator[Shape]:
    """A button for each way that an army can go. They appear for one army at a time.

    Each is an eighth of the map wide, which is a fingertip on a phone.
    """
    radius = max(0.45, terrain.size / 16)
    reach = max(1, 1.6 * radius)
    for index, army in enumerate(armies):
        hint = f"Click where your army of {army.troops} marches ({index + 1} of {len(armies)})."
        for direction, (_, cost) in terrain.exits[army.cell].items():
            row, column = (
                min(max(at + 0.5 + reach * step, 0.5 * reach), terrain.size - 0.5 * reach)
                for at, step in zip(army.cell, DIRECTIONS[direction], strict=True)
            )
            yield Shape(
                f"order {army.id} {direction}",
                "circle",
                x=column,
                y=row,
                r=radius,
                fill="#ffffff",
                opacity=0.7,
                text=_ARROWS[direction],
                text_size=radius,
                title=f"Army {army.id + 1} goes {direction}, at a cost of {cost}",
                part=(index, direction),
                popup=True,
                hint=hint,
            )


def _share_of_cell(army: Army, side: Sequence[Army]) -> tuple[float, float]:
    """Armies that share a cell stand along its diagonal: this one's offset, and its scale."""
    sharing = [other.id for other in side if other.cell == army.cell]
    shift = 0.8 * ((sharing.index(army.id) + 0.5) / len(sharing) - 0.5)
    return shift, min(1, 1.3 / len(sharing))


def report(fight: Fight) -> str:
    winner, troops = fight["winner"], fight["troops"]
    return (
        f"At {tuple(fight['cell'])}, seat {winner}'s {troops[winner]} destroyed "
        f"{troops[1 - winner]}, with odds of {troops[winner] / sum(troops):.0%}."
    )


def _label(seat: int, army: Army) -> str:
    return f"{'AB'[seat]}{army.id + 1}"


def text(terrain: Terrain, armies: Sequence[Sequence[Army]]) -> str:
    """The map with the armies on it, then each seat's troops and a key."""
    width = 3 if all(army.id < 9 for side in armies for army in side) else 4
    grid = [list(letters) for letters in terrain.rows]
    roll = []
    for seat, side in enumerate(armies):
        for army in side:
            row, column = army.cell
            alone = len(grid[row][column]) == 1
            grid[row][column] = _label(seat, army) if alone else f"{'AB'[seat]}+"
        listed = ", ".join(f"{_label(seat, each)} {each.troops} at {each.cell}" for each in side)
        roll.append(f"Seat {seat}: {listed or 'no armies'}")
    table = [["", *range(terrain.size)], *([row, *cells] for row, cells in enumerate(grid))]
    lines = ["".join(f"{each:>{width}}" for each in line) for line in table]
    key = "  ".join(f"{letter} {meaning}" for letter, meaning in _MEANINGS.items())
    return "\n".join([*lines, *roll, key])
