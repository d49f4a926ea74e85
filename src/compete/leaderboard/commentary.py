"""What is said about a match's moves, by its own bots or by a reviewer, and where it turned."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from compete.platform.notes import Note
from compete.platform.records import Match
from compete.platform.values import encode

TURNING = 0.2
"""The least change in a chance of winning that counts as a turning point."""
MOST_TURNING_POINTS = 6


class Remark(NamedTuple):
    ply: int
    seat: int
    text: str


class Commentary(Struct, frozen=True, kw_only=True):
    """As the viewer reads it."""

    title: str
    estimates: Sequence[tuple[int, int, float]]
    """Ply, seat, and that seat's chance of winning."""
    remarks: Sequence[Remark]
    turning_points: Sequence[Remark]
    summary: str = ""


def own_commentary(match: Match) -> Commentary | None:
    """Make it from every note that the match holds. The caller takes private ones out first."""
    estimates, remarks, swings = [], [], []
    for index, seat in enumerate(match.seats):
        notes = sorted(match.notes.get(index, {}).items())
        remarks += [Remark(ply, index, describe_note(note)) for ply, note in notes]
        values = [(ply, note["value"]) for ply, note in notes if "value" in note]
        estimates += [(ply, index, value) for ply, value in values]
        for (_, before), (ply, after) in pairwise(values):
            change = f"{'rose' if after > before else 'fell'} from {before:.0%} to {after:.0%}"
            swings.append(
                (abs(after - before), Remark(ply, index, f"{seat.label}'s estimate {change}"))
            )
    if not remarks:
        return None
    return Commentary(
        title="Estimates", estimates=estimates, remarks=remarks, turning_points=largest(swings)
    )


def largest(swings: Iterable[tuple[float, Remark]]) -> list[Remark]:
    """Choose the turning points among some changes, in the order of play."""
    turning = [swing for swing in swings if round(swing[0], 4) >= TURNING]
    turning.sort(key=lambda swing: -swing[0])
    return sorted(remark for _, remark in turning[:MOST_TURNING_POINTS])


def describe_note(note: Note) -> str:
    """Describe a note, as in `25% to win, depth 4`."""
    chance = [f"{note['value']:.0%} to win"] if "value" in note else []
    rest = [
        f"{key} {each if isinstance(each, str) else encode(each).decode()}"
        for key, each in note.items()
        if key != "value"
    ]
    return ", ".join(chance + rest)
