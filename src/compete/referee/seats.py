"""The seats of one match. Pipes, clocks and processes stay behind `ask` and `tell`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from msgspec import Raw

from compete.platform.dialect import Briefing
from compete.platform.game import Game, HiddenState, State
from compete.platform.records import Fault, Played, TimeControl
from compete.platform.replay import Ply
from compete.platform.values import Event, Json, Move, encode, freeze
from compete.referee.fixture import Fixture, bot_seed
from compete.referee.in_bot.session import view_event
from compete.referee.in_bot.wire import FORFEIT
from compete.referee.launcher import Launcher
from compete.referee.player import Forfeit, Player, judge_move
from compete.referee.poller import Poller
from compete.referee.protocols.python import PythonPlayer

_GIVEN_MOVE_TIME = 0.02


class Resign(BaseException):
    """Raised by a person's `choose`: that seat gives up, with no fault."""


class Abandon(BaseException):
    """Raised by a person's `choose` or by a watcher: the bots are ended, and nothing is stored."""


class Person(Protocol):
    """A seat with no clock."""

    name: str

    def choose(self, seat: int) -> Move:
        """Wait for a legal move. The state to choose from is the watcher's replica."""


class Watcher(Protocol):
    def begin(self, setup: Json) -> None:
        """The match starts from this setup."""

    def see(self, state: State, ply: Ply) -> None:
        """A ply is about to be applied to the true `state`. A seat may see `ply.seen_by(...)`."""


Replies = tuple[dict[int, Move], list[Played], dict[int, Forfeit]]
"""The legal moves by seat, the same as they are logged, and the forfeits."""


class _PersonSeat:
    """A person's seat, which holds a reply as a `Player` does."""

    answer: Move = None
    note = None
    seconds = 0.0
    forfeit: Forfeit | None = None

    def __init__(self, person: Person) -> None:
        self._person = person

    def ask(self, state: State) -> None:
        """Do nothing. A person is asked after the bots, whose clocks are not watched meanwhile."""

    def wait_for_move(self, seat: int) -> None:
        try:
            self.answer = freeze(self._person.choose(seat))
        except Resign:
            self.forfeit = Forfeit(None, "resigned")


class Seats:
    def __init__(self, fixture: Fixture, people: Mapping[int, Person]) -> None:
        self._fixture = fixture
        self._people = {seat: _PersonSeat(person) for seat, person in people.items()}
        self._movers: dict[int, Player | _PersonSeat] = {**self._people}
        # Between a person's moves this thread does other work, such as training, on all its cores.
        move_time = fixture.limits.budget(fixture.limits.bank)
        self._poller = Poller(move_time=move_time, shares_core=not people)
        self._launcher: Launcher
        self._briefings: dict[int, Briefing] = {}
        self.size = len(fixture.entrants)
        self.players: dict[int, Player] = {}

    def seat_bots(self, launcher: Launcher, game: Game, *, only: int | None = None) -> None:
        """Start the bots, or `only` that of one seat, and wait until each has loaded or failed."""
        fixture, self._launcher = self._fixture, launcher
        seats = range(self.size) if only is None else [only]
        bots = {seat: fixture.entrants[seat] for seat in seats if seat not in self._people}
        self._briefings = briefings = {
            seat: Briefing(
                game=game,
                setup=fixture.setup,
                seat=seat,
                seats=self.size,
                seed=bot_seed(fixture.seed, seat),
                limits=fixture.limits,
                settings={**entrant.options, **fixture.overrides.get(seat, {})},
            )
            for seat, entrant in bots.items()
        }
        for seat, entrant in bots.items():  # First, or a bot's clock would run as another warms up.
            launcher.warm(entrant, briefings[seat])
        reused = []
        for seat, entrant in bots.items():
            if kept := launcher.reseat(entrant, briefings[seat]):
                reused.append(seat)
            self._seat(seat, kept or launcher.seat(entrant, briefings[seat]))
        self._poller.wait()
        for seat in reused:  # One that cannot start a second match is not blamed for that.
            if self.players[seat].forfeit:
                launcher.never_reused.add(bots[seat].version)
                self._seat(seat, launcher.seat(bots[seat], briefings[seat]))
        self._poller.wait()

    def _seat(self, seat: int, player: Player) -> None:
        self._movers[seat] = self.players[seat] = player
        self._poller.add(player)

    def failed_to_load(self) -> dict[int, Forfeit]:
        # Given plies keep their numbers, so `ask` finds the forfeit after them.
        if self._fixture.given:
            return {}
        return {seat: each.forfeit for seat, each in self.players.items() if each.forfeit}

    def ask(self, state: State, seats: Sequence[int], ply: int) -> Replies:
        """Each seat's move, or else its forfeit. All are asked at once: none sees another's."""
        if given := self._fixture.given.get(ply):
            # A bot may count on being asked at each of its turns, as one that learns does.
            self.consult(state, seats, move_time=_GIVEN_MOVE_TIME)
            return {each.seat: each.move for each in given}, list(given), {}
        if self._fixture.limits.keeps_time:
            self._show_clocks(seats)
        self._ask_bots(state, seats)
        if self._people:
            seats = self._ask_people(seats)
        moves, played, forfeits = {}, [], {}
        for seat in seats:
            mover = self._movers[seat]
            if forfeit := mover.forfeit or judge_move(state, seat, mover.answer):
                if forfeit.fault is Fault.ILLEGAL_MOVE and seat in self.players:
                    detail = self.players[seat].explain_illegal_move()
                    forfeit = forfeit._replace(detail=detail or forfeit.detail)
                forfeits[seat] = forfeit
            else:
                moves[seat] = mover.answer
                played.append(Played(ply, seat, mover.answer, mover.seconds))
                if mover.note:
                    self.players[seat].keep_note(ply, mover.note)
        return moves, played, forfeits

    def _show_clocks(self, seats: Sequence[int]) -> None:
        clocks = [self._fixture.limits.bank] * self.size  # A person's never runs down.
        for seat, player in self.players.items():
            clocks[seat] = player.time_to_forfeit()
        for seat in filter(self.players.__contains__, seats):
            self.players[seat].clocks = clocks

    def consult(self, state: State, seats: Sequence[int], *, move_time: float) -> None:
        """Ask the bots in these seats for moves that will not be played, and cost them no time.

        Each player then holds its `answer` and `note`, unless it has a `forfeit`.
        """
        limits = self._fixture.limits
        asked = [seat for seat in seats if seat in self.players]
        control = TimeControl(move_time=move_time, bank=limits.move_time + limits.bank)
        for seat in asked:
            self.players[seat].allow(control)
        self._ask_bots(state, asked)
        for seat in asked:
            self.players[seat].allow(limits)

    def _ask_people(self, seats: Sequence[int]) -> list[int]:
        """Give the seats that have replied. Nobody is asked after a person who resigns."""
        waiting = [seat for seat in seats if seat in self._people]
        while waiting:
            seat = waiting.pop(0)
            self._people[seat].wait_for_move(seat)
            if self._people[seat].forfeit:
                break
        return [seat for seat in seats if seat not in waiting]

    def _ask_bots(self, state: State, seats: Sequence[int]) -> None:
        if isinstance(state, HiddenState):
            for seat in seats:  # A program's dialect sends the view itself.
                if isinstance(player := self._movers[seat], PythonPlayer):
                    player.unseen.append(Raw(encode(view_event(state, seat))))
        for seat in seats:
            self._movers[seat].ask(state)
        self._poller.wait()

    def tell(self, state: State, event: Event, encoded: Raw) -> None:
        """Queue what each seat may see of an event. It travels with that seat's next request."""
        if type(state).redact is State.redact:
            for player in self._poller.players:
                player.unseen.append(encoded)
            return
        for seat, player in self.players.items():
            seen = state.redact(event, seat)
            if seen is not None or not isinstance(state, HiddenState):
                player.unseen.append(encoded if seen is event else Raw(encode(seen)))

    def dismiss(self, forfeits: Mapping[int, Forfeit]) -> None:
        self.announce_forfeits(forfeits)
        for seat in forfeits.keys() & self.players.keys():
            self.players[seat].dismiss(forfeits[seat])

    def announce_forfeits(self, seats: Iterable[int]) -> None:
        notice = Raw(encode({FORFEIT: sorted(seats)}))
        for player in self.players.values():
            player.unseen.append(notice)

    def dispute(self, state: State) -> str:
        """Give a reason why the rules' result would be wrong, if a program's dialect has one."""
        return next(filter(None, (each.dispute(state) for each in self.players.values())), "")

    def finish(self) -> None:
        """Tell the bots that the match is over, and wait for those that may have last words."""
        for player in self.players.values():
            player.finish()
        self._poller.wait()

    def close(self) -> None:
        self._poller.free_cores()
        for seat, player in self.players.items():
            self._poller.players.remove(player)
            self._launcher.release(player, self._fixture.entrants[seat], self._briefings[seat])
        self._poller.close()
