"""Folding a stored match back into states. It needs neither bots nor chance."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from compete.platform.game import State
from compete.platform.records import Match, Played
from compete.platform.values import Event, same


class Ply(NamedTuple):
    """What happened in one ply: moves and their event, or else forfeits."""

    number: int
    moves: Sequence[Played]
    event: Event
    forfeits: Sequence[int]

    def advance(self, state: State) -> None:
        if not self.forfeits:
            state.apply(self.event)
        for seat in self.forfeits:
            state.forfeit(seat)

    def seen_by(self, state: State, seat: int) -> "Ply":
        """This ply as a seat may see it, given the true state before it.

        Where the event hides something, the others' moves may too, so they are left out.
        """
        event = self.event if self.forfeits else state.redact(self.event, seat)
        if event is self.event or same(event, self.event):
            return self
        return self._replace(event=event, moves=[each for each in self.moves if each.seat == seat])


def plies(match: Match) -> Iterator[Ply]:
    """The plies of a match that was loaded whole, in order."""
    moves: dict[int, list[Played]] = {}
    for played in match.log:
        moves.setdefault(played.ply, []).append(played)
    for number, event in enumerate(match.events, start=1):
        forfeits = [index for index, seat in enumerate(match.seats) if seat.forfeit_ply == number]
        yield Ply(number, moves.get(number, ()), event, forfeits)


def final_ranks(state: State, *, seats: int, forfeits: Mapping[int, int]) -> list[int]:
    """The rules' ranks, with seats that forfeited (seat: ply) below all others, earliest last."""
    by_rules = state.ranks() if len(forfeits) < seats - 1 or not forfeits else [1] * seats
    if len(by_rules) != seats:
        raise ValueError(f"ranks() gave {len(by_rules)} ranks for {seats} seats")
    keys = [
        (1, -forfeits[seat]) if seat in forfeits else (0, by_rules[seat]) for seat in range(seats)
    ]
    return [1 + sum(other < key for other in keys) for key in keys]
