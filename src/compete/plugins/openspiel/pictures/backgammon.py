"""The board of backgammon. Each seat numbers the points its own way, and moves from 24 to 1."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from compete.platform.pieces import BLACK, DARK, LIGHT, WHITE, Point, box, die, label
from compete.platform.scene import Shape
from compete.plugins.openspiel.pictures.picture import Picture

_RULES = """
Move your 15 checkers from your point 24 down to your home, points 6 to 1. Once all are home, bear
them off. The first to bear off all of them wins. There is no doubling cube.

Each die moves one checker that many points, and you must use both if you can. A double gives four
steps, which are played here as two moves of two. A point with two or more of the other side's
checkers is closed. A lone checker can be hit: it goes to the bar, and must come in again first.

Click a checker and then where it goes, once for each die. Cancel takes the first step back.

A move is written with its dice, as 6-5: 24/18 13/8, where each player counts the points from their
own side. A star marks a hit. You may leave out the dice when you type one.
"""
_BAR, _OFF = 25, 0
_SPIEL_BAR = 100
_WIDTH, _HEIGHT, _EDGE = 14.9, 13.0, 0.7
_BAR_X, _TRAY_X = 6.8, 14.1
_MOST_STACKED = 5
_FRAME, _RED_POINT = "#4a3728", "#9c4a3c"
_COLOURS = (BLACK, WHITE)

Step = tuple[int, int]
"""From one point to another."""


def _field(state: Any, name: str) -> str:
    return str(re.findall(f"^{name}(.*)$", str(state), re.MULTILINE)[0])


def _dice(state: Any) -> list[int]:
    return sorted(map(int, re.findall(r"\d", _field(state, "Dice:"))), reverse=True)


def _checkers(state: Any, seat: int) -> list[int]:
    """Count a seat's checkers on each point, from those borne off to those on the bar."""
    points = [state.board(seat, at) for at in range(24)]
    off = int(re.findall(r"\d+", _field(state, "Scores,"))[seat])
    return [off, *(points if seat else points[::-1]), _field(state, "Bar:").count("xo"[seat])]


def _steps(state: Any, move: int) -> dict[int, tuple[Step, int]]:
    """Give each step of a move with its die, in the order of play."""
    seat, steps = state.current_player(), {}
    for at, each in enumerate(state.spiel_move_to_checker_moves(seat, move)):
        if each.pos >= 0:
            start = _BAR if each.pos == _SPIEL_BAR else each.pos + 1 if seat else 24 - each.pos
            steps[at] = (start, max(_OFF, start - each.num)), each.num
    return steps


def _point_name(point: int) -> str:
    return {_BAR: "bar", _OFF: "off"}.get(point, str(point))


@dataclass(frozen=True, kw_only=True, eq=False)
class BackgammonBoard(Picture):
    def name(self, state: Any, move: int, given: str) -> str:
        dice = _dice(state)
        if any(rolled != dice[at] for at, (_, rolled) in _steps(state, move).items()):
            dice.reverse()
        return f"{dice[0]}-{dice[1]}: {self.spellings(state, move)[0]}"

    def spellings(self, state: Any, move: int) -> Sequence[str]:
        rival, words = _checkers(state, 1 - state.current_player()), []
        for (start, end), _ in _steps(state, move).values():
            is_hit = end != _OFF and rival[25 - end] == 1
            rival[25 - end] = 0
            words.append(f"{_point_name(start)}/{_point_name(end)}{'*' * is_hit}")
        written = " ".join(words) or "Pass"
        return written, written.replace("*", "")

    def caption(self, before: Any, after: Any) -> str:
        played = ""
        if (mover := before.current_player()) >= 0:
            move = after.history()[len(before.history())]
            played = f"Seat {mover} played {self.name(before, move, '')}. "
        if after.is_terminal():
            return played.strip()
        if after.current_player() == mover:
            return f"{played}The double has two more steps."
        return "{}Seat {} has rolled {}-{}.".format(played, after.current_player(), *_dice(after))

    def scene(self, state: Any, moves: Mapping[int, str], *, seat: int | None) -> list[Shape]:
        own, shapes = seat or 0, [*_empty_board()]
        for each in (0, 1):
            for point, count in enumerate(_checkers(state, each)):
                shapes += _stack(each, point, count, is_own=each == own)
        if (mover := state.current_player()) >= 0:
            x, name = 10.3 if mover == own else 3.3, f"seat {mover}"
            fill, ink = _COLOURS[mover], _COLOURS[1 - mover]
            shapes.append(box("roller", (x - 1.2, 6.5), 3, 0.8, r=0.4, fill=fill, text=name))
            for at, face in enumerate(_dice(state)):
                centre = (x + 1.05 + 1.15 * at, 6.5)
                shapes += die(f"die {at}", centre, face, side=1, fill=fill, ink=ink)
        # Where two actions take the same steps, one is enough.
        paths = {tuple(step for step, _ in _steps(state, move).values()): move for move in moves}
        if () in paths:
            hint = "You cannot move."
            return [*shapes, Shape("pass", "button", text="Pass", moves=[paths[()]], hint=hint)]
        return [*shapes, *_clicks(paths, _checkers(state, own), seat=own)]


def _centre(point: int, height: float, *, is_own: bool = True) -> Point:
    """Place the checker at a height in a stack. The viewer's home is at the bottom right."""
    if point in (_OFF, _BAR):
        x, is_low = _BAR_X if point else _TRAY_X, is_own == (point == _OFF)
    else:
        seen = point if is_own else 25 - point
        column, is_low = abs(seen - 12.5) - 0.5, seen <= 12
        x = 0.8 + column + (column >= 6)
    height = min(height, _MOST_STACKED - 1)
    y = _EDGE + 0.5 + (_MOST_STACKED - 1 - height if point == _BAR else height)
    return x, round(_HEIGHT - y if is_low else y, 2)


@cache
def _empty_board() -> tuple[Shape, ...]:
    shapes = [Shape("board", "rect", w=_WIDTH, h=_HEIGHT, r=0.3, fill=_FRAME)]
    for name, x, width in (("outer", 3.3, 6), ("home", 10.3, 6), ("tray", _TRAY_X, 1.1)):
        shapes.append(box(name, (x, 6.5), width, _HEIGHT - 2 * _EDGE, fill=LIGHT))
    for point in range(25):
        (x, base), (_, tip) = _centre(point, -0.5), _centre(point, 4)
        if point != _OFF:
            corners, fill = (x - 0.48, base, x + 0.48, base, x, tip), (DARK, _RED_POINT)[point % 2]
            shapes.append(Shape(f"point {point}", "polygon", points=corners, fill=fill))
        at = _centre(point, -0.85)
        shapes.append(label(f"number {point}", at, _point_name(point), size=0.46, fill=LIGHT))
    return tuple(shapes)


def _checker(name: str, at: Point, seat: int, **style: Any) -> Shape:
    edge: dict[str, Any] = {"stroke": "#8a8d94", "stroke_width": 0.05}
    return Shape(name, "circle", at[0], at[1], r=0.46, fill=_COLOURS[seat], **edge, **style)


def _stack(seat: int, point: int, count: int, *, is_own: bool) -> Iterator[Shape]:
    """Draw at most five checkers. The last of a taller stack says how many there are."""
    for height in range(min(count, _MOST_STACKED)):
        text = str(count) if count > _MOST_STACKED == height + 1 else ""
        at = _centre(point, height, is_own=is_own)
        yield _checker(f"checker {seat} {point} {height}", at, seat, text=text)


def _clicks(
    paths: Mapping[tuple[Step, ...], int], checkers: Sequence[int], *, seat: int, after: str = ""
) -> Iterator[Shape]:
    """Offer each path's first step as two clicks, and then the rest of that path."""
    starts: defaultdict[int, list[int]] = defaultdict(list)
    rests: defaultdict[Step, dict[tuple[Step, ...], int]] = defaultdict(dict)
    for path, move in paths.items():
        if path:
            starts[path[0][0]].append(move)
            rests[path[0]][path[1:]] = move

    def column(name: str, point: int, **style: Any) -> Shape:
        return box(name, _centre(point, 2), 1, 5, r=0.2, title=_point_name(point), **style)

    hint = "Click a checker for the other die." if after else "Click a checker to move."
    for start, moves in starts.items():
        yield column(f"{after}from {start}", start, moves=moves, popup=after or False, hint=hint)
    for (start, end), rest in rests.items():
        source, name = f"{after}from {start}", f"{after}{start}/{end} "
        yield column(name, end, moves=[*rest.values()], popup=source, hint="Click where it goes.")
        if not after:  # Show the first step as if it had been played.
            moved = [n + (point == end) - (point == start) for point, n in enumerate(checkers)]
            left, landed = _centre(start, moved[start]), _centre(end, checkers[end])
            if moved[start] < _MOST_STACKED:
                fill = _FRAME if start == _BAR else LIGHT
                yield Shape(f"{name}left", "circle", *left, r=0.5, fill=fill, popup=name)
            yield _checker(f"{name}landed", landed, seat, popup=name)
            yield from _clicks(rest, moved, seat=seat, after=name)


BACKGAMMON = BackgammonBoard(rules=_RULES, colours=_COLOURS, sides=("Black", "White"))
