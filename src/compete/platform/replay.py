"""A stored match, ply by ply: stepping through it, and writing it as JSON."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec.structs import asdict

from compete.platform.errors import InputError
from compete.platform.game import Game, HiddenState, State
from compete.platform.records import Match, Played
from compete.platform.text.words import counted
from compete.platform.values import Event, Json, clone, same


class Ply(NamedTuple):
    """What happened in one ply: moves and their event, or else forfeits. A deal has no moves."""

    number: int
    moves: Sequence[Played]
    event: Event
    forfeits: Sequence[int]
    resigned: Sequence[int] = ()
    """Those of `forfeits` that have no fault."""
    true_event: Event = None
    """For a person's screen that follows a `HiddenState`: what is applied in place of `event`."""

    @property
    def is_deal(self) -> bool:
        return not (self.moves or self.forfeits)

    def departures(self) -> list[tuple[int, str]]:
        """Give each seat that leaves the match, with the verb for how it leaves."""
        return [(n, "resigns" if n in self.resigned else "forfeits") for n in self.forfeits]

    def caption(self, state: State) -> str:
        """The rules' words for this ply, given the state before it."""
        is_untold = self.event is None and self.true_event is not None
        return "" if self.forfeits or is_untold else state.describe(self.event)

    def advance(self, state: State) -> None:
        """Apply this ply. The state gets a copy of the event, which it may keep and change."""
        if not self.forfeits:
            state.apply(clone(self.event if self.true_event is None else self.true_event))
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
    leaving: dict[int | None, list[int]] = {}
    for index, seat in enumerate(match.seats):
        leaving.setdefault(seat.forfeit_ply, []).append(index)
    for number, event in enumerate(match.events, start=1):
        forfeits = leaving.get(number, [])
        resigned = forfeits and [index for index in forfeits if not match.seats[index].fault]
        yield Ply(number, moves.get(number, ()), event, forfeits, resigned)


class Replay:
    """Steps through a stored match once: to its end, or through its first `until` plies.

    In `for ply in replay`, `state` is the true state before that ply. After the loop, it is the
    state after the last one.
    """

    def __init__(self, match: Match, game: Game, *, until: int | None = None) -> None:
        self.state = game.start(clone(match.setup))
        self._plies = islice(plies(match), until)

    def __iter__(self) -> Iterator[Ply]:
        for ply in self._plies:
            yield ply
            ply.advance(self.state)


def require_ply(match: Match, ply: int) -> None:
    """Raise InputError unless the match has a position after this ply. 0 is its start."""
    if not 0 <= ply <= match.plies:
        has = counted(match.plies, "ply")
        raise InputError(f"Match {match.id} has {has}, so there is no ply {ply}.")


def replica_after(match: Match, game: Game, *, seat: int, ply: int) -> State:
    """Build a seat's replica after a ply. A `HiddenState` has none, and gives the true state."""
    replay, replica = Replay(match, game, until=ply), game.start(clone(match.setup))
    has_replicas = not isinstance(replica, HiddenState)
    for each in replay:
        if has_replicas:
            each.seen_by(replay.state, seat).advance(replica)
    return replica if has_replicas else replay.state


def replay_json(match: Match) -> Json:
    """A whole match, as `replay --json` prints it."""
    document = match.summary()
    for shown, seat in zip(document["seats"], match.seats, strict=True):
        shown |= {"forfeit_ply": seat.forfeit_ply, "output": seat.output}
    return document | {
        "options": match.pool.options,
        "limits": match.limits,
        "setup": match.setup,
        "log": [asdict(played) | _note_of(played, match) for played in match.log],
    }


def _note_of(played: Played, match: Match) -> dict[str, Json]:
    note = match.notes.get(played.seat, {}).get(played.ply)
    return {"note": note} if note else {}
