"""Whose eyes a screen has, in the browser or the terminal."""

from collections.abc import Sequence

from compete.platform.errors import InputError
from compete.platform.game import State
from compete.platform.replay import Ply
from compete.platform.values import clone


def viewpoint(state: State, people: Sequence[int]) -> int | None:
    """The seat whose view is shown, or None if all may be seen. `people` are seats."""
    if len(people) > 1 and type(state).redact is not State.redact:
        raise InputError("This game hides things between seats, so people cannot share a screen.")
    return people[0] if len(people) == 1 else None


def as_seen(ply: Ply, *, state: State, seat: int | None) -> Ply:
    """A ply for the screen's replica, which shares nothing with the true `state`."""
    seen = ply if seat is None else ply.seen_by(state, seat)
    return seen._replace(event=clone(seen.event))
