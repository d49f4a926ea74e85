"""Checks on one state: its moves, its numbers and its pictures.

States are compared by what they answer, never by their fields, so that a game may cache.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral, Real
from random import Random
from typing import Any

import msgspec

from compete.platform.game import HiddenState, State
from compete.platform.scene import Shape
from compete.platform.values import Json, Move, brief, clone, encode, freeze, same
from compete.testing.contracts import Contract, checking, require

MOVES_LISTED = 5000
"""A longer list of moves may be lazy, so it is only dipped into."""


def spread(moves: Sequence[Move], count: int) -> list[Move]:
    """Up to `count` moves, evenly spaced from the first to the last."""
    if len(moves) <= count:
        return list(moves)
    return [moves[step * (len(moves) - 1) // (count - 1)] for step in range(count)]


def choices(state: State, seat: int) -> dict[str, Any]:
    """Whose turn it is, and what one seat may do."""
    answers: dict[str, Any] = {"to_move()": list(state.to_move())}
    if seat in state.to_move():
        moves = state.legal_moves(seat)
        answers[f"legal_moves({seat})"] = clone(spread(moves, 400))
        answers[f"len(legal_moves({seat}))"] = len(moves)
    return answers


def pictures(state: State, seat: int) -> dict[str, Any]:
    """All that one seat is shown."""
    observation = state.observation(seat)
    return {
        f"observation({seat})": None if observation is None else observation.tobytes(),
        f"view({seat})": clone(state.view(seat)),
        f"text({seat})": state.text(seat),
        f"scene({seat})": encode(list(state.scene(seat))),
    }


def all_answers(state: State, seats: int) -> dict[str, Any]:
    """What a state that knows everything answers."""
    points = state.points()
    answers: dict[str, Any] = {"points()": points if points is None else list(points)}
    for seat in range(seats):
        answers |= choices(state, seat)
        answers[f"view({seat})"] = clone(state.view(seat))
    if not state.to_move():
        answers["ranks()"] = list(state.ranks())
    return answers | {"text()": state.text(), "scene()": encode(list(state.scene()))}


_JUNK: Json = (None, True, False, 0, 1, -1, 1.0, 0.5, 10**18, "", "é\n", (), {}, {"x": [1]}, ((),))
_JUNK_TEXT = ("", " ", "?", "-1", "9" * 30, "a b c d e", ",", "[", "{}", "é²", "\x00")


def random_move(state: State, seat: int, rng: Random) -> Move:
    """Call the state's own. If that fails for want of a legal move, blame the legal moves."""
    try:
        return state.random_move(seat, rng)
    except IndexError:
        check_legal_moves(state, seat)
        raise


def draw_move(state: State, seat: int, rng: Random) -> Move:
    """A random move, as the referee would hand it to the rules."""
    with checking(Contract.LEGAL_MOVES):
        move = freeze(clone(random_move(state, seat, rng)))
        reason = state.why_illegal(seat, move)
        require(reason is None, f"random_move({seat}) gave {brief(move)}, refused as {reason!r}")
    return move


def check_legal_moves(state: State, seat: int) -> None:
    with checking(Contract.LEGAL_MOVES):
        moves = state.legal_moves(seat)
        require(len(moves), f"Seat {seat} is to move, and has no legal move")
        for move in spread(moves, 12):
            received = freeze(clone(move))
            require(received == move, f"{brief(move)} reaches the rules as {brief(received)}")
            reason = state.why_illegal(seat, received)
            require(reason is None, f"{brief(move)} is listed, but refused as {reason!r}")
    with checking(Contract.CHANCE):
        once, again = ([state.random_move(seat, Random(n)) for n in range(4)] for _ in range(2))
        require(once == again, "random_move gave different moves from equal generators")


def check_illegal_moves(
    state: State, seat: int, *, moves: Mapping[int, Move], earlier: Sequence[Move]
) -> None:
    """Offer junk, near misses of a legal move, and moves that were once legal."""
    legal = state.legal_moves(seat)
    with checking(Contract.LEGAL_MOVES):
        require(_is_listed(moves[seat], legal), f"random_move gave {brief(moves[seat])}, unlisted")
    for move in (*_JUNK, *_near_misses(moves[seat]), *earlier):
        with checking(Contract.ILLEGAL_MOVES):
            try:
                reason = state.why_illegal(seat, move)
            except Exception as error:
                require(False, f"why_illegal({seat}, {brief(move)}) raised {error!r}")
            if reason is None:
                require(_is_listed(move, legal), f"{brief(move)} is accepted, but is not listed")
                state.resolve({**moves, seat: move}, Random(0))
            else:
                is_words = isinstance(reason, str) and reason
                require(is_words, f"The reason against {brief(move)} is {reason!r}")


def _is_listed(move: Move, legal: Sequence[Move]) -> bool:
    return len(legal) > MOVES_LISTED or any(move == each and same(move, each) for each in legal)


def _near_misses(move: Json) -> Iterator[Json]:
    yield (move,)
    if isinstance(move, tuple):
        yield from (move[:-1], move + move[-1:], encode(move).decode())
        for at, part in enumerate(move[:4]):
            for other in (*_near_misses(part), None, {"x": 1}):
                yield (*move[:at], other, *move[at + 1 :])
    elif isinstance(move, dict):
        for key, part in move.items():
            yield {name: value for name, value in move.items() if name != key}
            yield from ({**move, key: clone(other)} for other in _near_misses(part))
    elif isinstance(move, str):
        yield from (move.swapcase(), move[:-1], move * 2, 0)
    elif isinstance(move, int):
        yield from (float(move), bool(move), str(move), move + 1, -move - 1, move + 10**6)


def check_notation(state: State, seat: int) -> None:
    with checking(Contract.NOTATION):
        for move in spread(state.legal_moves(seat), 12):
            text = state.format_move(move)
            require(isinstance(text, str) and text, f"{brief(move)} is written as {text!r}")
            read = state.parse_move(text)
            require(read == move, f"{brief(move)} is written {text!r}, and read as {brief(read)}")
        for junk in (*_JUNK_TEXT, text[:-1], text + text):
            try:
                read = state.parse_move(junk)
            except ValueError:
                continue
            except Exception as error:
                require(False, f"parse_move({junk!r}) raised {error!r}, not ValueError")
            with checking(Contract.ILLEGAL_MOVES):
                state.why_illegal(seat, read)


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


def check_learning(state: State, seats: int, *, start: State, other: State) -> None:
    """Check the numbering and the arrays. `start` is before the deal, `other` of another match."""
    with checking(Contract.LEARNING):
        moves, other_moves = state.all_moves(), start.all_moves()
        if moves is not None:
            alike = list(moves) == list(other_moves or ()) == list(other.all_moves() or ())
            require(alike, "all_moves() changes with the position or the setup")
            require(len(numbered := set(moves)) == len(moves), "all_moves() has a move twice")
            for seat in state.to_move():
                missing = [move for move in state.legal_moves(seat) if move not in numbered]
                require(not missing, f"all_moves() lacks the legal {brief(missing)}")
        if (usual := other.observation(0)) is None:
            return
        for seat in range(seats):
            array = state.observation(seat)
            form = f"{array.dtype} of shape {array.shape}"
            require(form == f"float32 of shape {usual.shape}", f"observation({seat}) is {form}")
            require(math.isfinite(array.sum()), f"observation({seat}) is not finite")
            written = array.tobytes()
            array += 1
            require(state.observation(seat).tobytes() == written, "The array is not a new one")
            if isinstance(start, HiddenState):
                own = start.observation_of(clone(state.view(seat)))
                is_same = own is not None and own.tobytes() == written
                require(is_same, f"observation({seat}) holds more than observation_of its view")


def check_least_points(state: State, least: float | None) -> None:
    with checking(Contract.NUMBERS):
        if least is not None and (points := state.points()) is not None:
            require(min(points) >= least, f"points() gave {brief(points)}, below least_points")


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
