"""The seats of one match. Pipes, clocks and processes stay behind `ask` and `tell`."""

from collections.abc import Mapping, Sequence

from msgspec import Raw

from compete.platform.dialect import Briefing
from compete.platform.game import Game, State
from compete.platform.records import Fault, Played
from compete.platform.values import Event, Move, brief, encode, freeze
from compete.referee.fixture import Fixture, bot_seed
from compete.referee.host.wire import FORFEIT
from compete.referee.launcher import Launcher
from compete.referee.people import Person, Resign
from compete.referee.player import Forfeit, Player
from compete.referee.switchboard import Switchboard

Replies = tuple[dict[int, Move], list[Played], dict[int, Forfeit]]
"""The legal moves by seat, the same as they are logged, and the forfeits."""


class _Guest:
    """A person's seat, which holds a reply as a `Player` does."""

    answer: Move = None
    seconds = 0.0
    forfeit: Forfeit | None = None

    def __init__(self, person: Person) -> None:
        self._person = person

    def ask(self, state: State) -> None:
        """Not yet: nobody would keep the bots' clocks while the person thinks."""

    def consult(self, seat: int) -> None:
        try:
            self.answer = freeze(self._person.choose(seat))
        except Resign:
            self.forfeit = Forfeit(None, "resigned")


class Table:
    def __init__(self, fixture: Fixture, people: Mapping[int, Person]) -> None:
        self._fixture = fixture
        self._guests = {seat: _Guest(person) for seat, person in people.items()}
        self._movers: dict[int, Player | _Guest] = {**self._guests}
        self._switchboard = Switchboard(move_time=fixture.limits.move_time)
        self.size = len(fixture.entrants)
        self.players: dict[int, Player] = {}

    def seat_bots(self, launcher: Launcher, game: Game) -> None:
        fixture = self._fixture
        bots = {n: each for n, each in enumerate(fixture.entrants) if n not in self._guests}
        for entrant in bots.values():  # First, or one bot's clock would run as another warms up.
            launcher.warm(entrant, game)
        for seat, entrant in bots.items():
            briefing = Briefing(
                game=game,
                setup=fixture.setup,
                seat=seat,
                seats=self.size,
                seed=bot_seed(fixture.seed, seat),
                limits=fixture.limits,
                settings=entrant.options,
            )
            self._movers[seat] = self.players[seat] = launcher.seat(entrant, briefing)
            self._switchboard.add(self.players[seat])
        self._switchboard.wait()

    def failed_to_load(self) -> dict[int, Forfeit]:
        return {seat: each.forfeit for seat, each in self.players.items() if each.forfeit}

    def ask(self, state: State, seats: Sequence[int], ply: int) -> Replies:
        """Each seat's move, or else its forfeit. All are asked at once: none sees another's."""
        for seat in seats:
            self._movers[seat].ask(state)
        self._switchboard.wait()
        if self._guests:
            for seat in filter(self._guests.__contains__, seats):
                self._guests[seat].consult(seat)
        moves, played, forfeits = {}, [], {}
        for seat in seats:
            mover = self._movers[seat]
            if mover.forfeit:
                forfeits[seat] = mover.forfeit
            elif (reason := state.why_illegal(seat, move := mover.answer)) is None:
                moves[seat] = move
                played.append(Played(ply, seat, move, mover.seconds))
            else:
                detail = f"played {brief(move)}: {reason[:300]}".removesuffix(".")
                forfeits[seat] = Forfeit(Fault.ILLEGAL_MOVE, detail)
        return moves, played, forfeits

    def tell(self, state: State, event: Event, encoded: Raw) -> None:
        """Queue what each seat may see of an event. It travels with that seat's next request."""
        if type(state).redact is State.redact:
            for player in self._switchboard.players:
                player.unseen.append(encoded)
            return
        for seat, player in self.players.items():
            seen = state.redact(event, seat)
            player.unseen.append(encoded if seen is event else Raw(encode(seen)))

    def dismiss(self, forfeits: Mapping[int, Forfeit]) -> None:
        notice = Raw(encode({FORFEIT: sorted(forfeits)}))
        for seat, player in self.players.items():
            player.unseen.append(notice)
            if seat in forfeits:
                player.dismiss(forfeits[seat])

    def close(self) -> None:
        self._switchboard.close()
