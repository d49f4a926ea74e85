"""One seat's side of a stored match: all that its bot was told and asked, up to one ply."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from compete.platform.errors import InputError
from compete.platform.game import Game, HiddenState, State
from compete.platform.records import Limits, Match, Played, Seat, Stage
from compete.platform.replay import Ply, Replay, replica_after
from compete.platform.values import clone
from compete.referee.fixture import bot_seed
from compete.settings import Settings


class MoveRequest(NamedTuple):
    """One call of `choose`."""

    ply: int
    news: Sequence[Ply]
    """The plies since the last call, as the seat may see them."""
    played: Played | None
    """None in a ply of forfeits, whose moves do not count."""
    hidden: HiddenState | None
    """The true state, in a game that has no replicas."""


@dataclass(frozen=True, kw_only=True)
class StoredPosition:
    match: Match
    game: Game
    seat: int
    ply: int

    @property
    def result(self) -> Seat:
        return self.match.seats[self.seat]

    @property
    def is_forfeit(self) -> bool:
        return self.result.forfeit_ply == self.ply

    @property
    def seed(self) -> int:
        return bot_seed(self.match.seed or 0, self.seat)

    @property
    def limits(self) -> Limits:
        return self.match.limits or Settings().limits_for(self.game)

    def requests(self) -> list[MoveRequest]:
        """Each time that the bot was asked to move. The last is at `ply`, even if it had died."""
        requests: list[MoveRequest] = []
        news: list[Ply] = []
        replay = Replay(self.match, self.game)
        for ply in replay:
            state = replay.state
            if ply.number == self.ply or self.seat in _asked(self.match, ply, state):
                played = next((each for each in ply.moves if each.seat == self.seat), None)
                hidden = state.copy() if isinstance(state, HiddenState) else None
                requests.append(MoveRequest(ply.number, news, played, hidden))
                news = []
            if ply.number == self.ply:
                break
            seen = ply.seen_by(state, self.seat)
            news.append(seen._replace(event=clone(seen.event)))
        return requests

    def replica(self) -> State:
        """Build the state from which to draw the seat's pictures."""
        return replica_after(self.match, self.game, seat=self.seat, ply=self.ply - 1)


def find_position(
    match: Match, game: Game, *, ply: int | None, seats: Collection[int], preferred: Collection[int]
) -> StoredPosition:
    """The position that a user most likely means: a forfeit, else a preferred seat's last."""
    if not match.plies:
        raise InputError(f"Match {match.id} has no moves.")
    if ply is not None and not 1 <= ply <= match.plies:
        raise InputError(
            f"Match {match.id} has plies 1 to {match.plies}, so there is no ply {ply}."
        )
    replay = Replay(match, game)
    turns = [
        (step.number, seat)
        for step in replay
        for seat in {*_asked(match, step, replay.state), *step.forfeits}
    ]
    own = [(number, seat) for number, seat in turns if seat in seats]
    fitting = [(number, seat) for number, seat in own if ply in (None, number)]
    if not fitting:
        raise _not_its_turn(match, ply, seats=seats, turns=turns)

    def likelihood(turn: tuple[int, int]) -> tuple[int, ...]:
        number, seat = turn
        return match.seats[seat].forfeit_ply == number, seat in preferred, number, -seat

    number, seat = max(fitting, key=likelihood)
    return StoredPosition(match=match, game=game, seat=seat, ply=number)


def _asked(match: Match, ply: Ply, state: State) -> Sequence[int]:
    """List the seats that were asked to move in a ply, given the true state before it."""
    # The referee asks nobody until it has dismissed the bots that did not load.
    is_early = any(match.seats[seat].stage is Stage.LOADING for seat in ply.forfeits)
    return () if is_early or ply.is_deal else state.to_move()


def _not_its_turn(
    match: Match, ply: int | None, *, seats: Collection[int], turns: Sequence[tuple[int, int]]
) -> InputError:
    bot = match.seats[min(seats)].label
    own = {number for number, seat in turns if seat in seats}
    if ply is None or not own:
        return InputError(f"{bot} was never asked to move in match {match.id}.")
    before, after = [n for n in own if n < ply], [n for n in own if n > ply]
    nearest = [n for n in (max(before, default=0), min(after, default=0)) if n]
    others = [seat for number, seat in turns if number == ply]
    if not others:
        return InputError(f"Ply {ply} is the deal, in which nobody moves. Try --ply {min(after)}.")
    other = min(others)
    return InputError(
        f"At ply {ply}, {match.seats[other].label} (--seat {other}) was to move, "
        f"and {bot} was not. Try {' or '.join(f'--ply {number}' for number in nearest)}."
    )
