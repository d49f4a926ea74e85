"""Checks on what a state reports: its numbers and its pictures."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from numbers import Integral, Real

import msgspec

from compete.platform.game import State
from compete.platform.scene import Shape
from compete.platform.values import brief, clone, encode, freeze
from compete.testing.contracts import Contract, checking, require
from compete.testing.portraits import spread

_COLOUR = re.compile("|#[0-9a-fA-F]{6}|seat[0-5]|neutral|paper|panel|ink|muted|accent")


def check_ranks(state: State, seats: int) -> None:
    with checking(Contract.RANKS):
        ranks = list(state.ranks())
        whole = all(isinstance(rank, Integral) for rank in ranks)
        require(whole and len(ranks) == seats and min(ranks) == 1, f"ranks() gave {ranks}")


def check_numbers(state: State, seats: int) -> None:
    with checking(Contract.NUMBERS):
        rows = {f"The gauge {title!r}": row for title, row in state.gauges().items()}
        if (points := state.points()) is not None:
            rows["points()"] = points
        for name, row in rows.items():
            finite = all(isinstance(each, Real) and math.isfinite(each) for each in row)
            require(finite and len(row) == seats, f"{name} is {brief(row)}, for {seats} seats")
        if state.to_move():
            values = [state.value(seat) for seat in range(seats)]
            in_range = all(value is not None and 0 <= value <= 1 for value in values)
            require(in_range or values == [None] * seats, f"The seats' values are {values}")


def check_pictures(state: State, seats: int) -> None:
    with checking(Contract.PICTURES):
        for seat in range(seats):
            encode(state.view(seat))
        for onlooker in (None, *range(seats)):
            require(isinstance(state.text(onlooker), str), f"text({onlooker}) is not a str")
            _check_scene(state.scene(onlooker))


def _check_scene(scene: Sequence[Shape]) -> None:
    # Decoding checks each field's type, which making a Shape does not. NaN arrives as null.
    msgspec.json.decode(encode(list(scene)), type=list[Shape])
    if scene:
        frames = scene[0].kind == "rect" and scene[0].w > 0 and scene[0].h > 0
        require(frames, f"The first shape, {scene[0].id!r}, is not a rect to frame the picture")
    repeated = [name for name, count in Counter(shape.id for shape in scene).items() if count > 1]
    require(not repeated, f"Shapes share the ids {brief(repeated)}")
    for shape in scene:
        for colour in (shape.fill, shape.stroke):
            require(_COLOUR.fullmatch(colour), f"Shape {shape.id!r} has the colour {colour!r}")
        if shape.kind in ("line", "arrow", "polygon"):
            paired = len(shape.points) >= 4 and len(shape.points) % 2 == 0
            require(paired, f"Shape {shape.id!r} needs two or more points, as x0, y0, x1, y1")


def check_clicks(state: State, seat: int) -> None:
    """A scene need not name every move, because a person can also type one."""
    with checking(Contract.CLICKS):
        scene = state.scene(seat)
        named = [freeze(clone(move)) for shape in scene for move in shape.moves]
        parts = [freeze(clone(shape.part)) for shape in scene if shape.part is not None]
        for move in spread(named, 12):
            require(state.why_illegal(seat, move) is None, f"{brief(move)} is named, but illegal")
        if parts:
            lists = [move for move in spread(state.legal_moves(seat), 400) if type(move) is tuple]
            whole = any(all(part in parts for part in enumerate(move)) for move in lists)
            require(whole, f"The parts {brief(parts)} make up no legal move")
