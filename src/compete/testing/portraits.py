"""States are compared by what they answer, never by their fields, so that a game may cache."""

from collections.abc import Sequence
from typing import Any

from compete.platform.game import State
from compete.platform.values import Move, clone, encode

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
    return {
        f"view({seat})": clone(state.view(seat)),
        f"text({seat})": state.text(seat),
        f"scene({seat})": encode(list(state.scene(seat))),
    }


def portrait(state: State, seats: int) -> dict[str, Any]:
    """What a state that knows everything answers."""
    points = state.points()
    answers: dict[str, Any] = {"points()": points if points is None else list(points)}
    for seat in range(seats):
        answers |= choices(state, seat)
        answers[f"view({seat})"] = clone(state.view(seat))
    if not state.to_move():
        answers["ranks()"] = list(state.ranks())
    return answers | {"text()": state.text(), "scene()": encode(list(state.scene()))}
