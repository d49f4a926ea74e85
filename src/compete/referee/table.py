"""The seats of one match. Pipes, clocks and processes stay behind `ask` and `tell`."""

from collections.abc import Mapping, Sequence

from msgspec import Raw

from compete.platform.dialect import Briefing
from compete.platform.game import Game, State
from compete.platform.values import Event, Move, encode, freeze
from compete.referee.fixture import Fixture, bot_seed
from compete.referee.host.wire import FORFEIT
from compete.referee.launcher import Launcher
from compete.referee.people import Person, Resign
from compete.referee.player import Forfeit, Player
from compete.referee.switchboard import Switchboard


class Table:
    def __init__(self, fixture: Fixture, people: Mapping[int, Person]) -> None:
        self._fixture = fixture
        self._people = people
        self._switchboard = Switchboard(move_time=fixture.limits.move_time)
        self.size = len(fixture.entrants)
        self.players: dict[int, Player] = {}

    def seat_bots(self, launcher: Launcher, game: Game) -> None:
        fixture = self._fixture
        bots = {n: each for n, each in enumerate(fixture.entrants) if n not in self._people}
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
            self.players[seat] = launcher.seat(entrant, briefing)
            self._switchboard.add(self.players[seat])
        self._switchboard.wait_for(self._switchboard.players)

    def failed_to_load(self) -> dict[int, Forfeit]:
        return {seat: each.forfeit for seat, each in self.players.items() if each.forfeit}

    def ask(self, state: State, seats: Sequence[int]) -> tuple[dict[int, Move], dict[int, Forfeit]]:
        """Each seat's move, or else its forfeit. All are asked at once: none sees another's."""
        players = [self.players[seat] for seat in seats if seat in self.players]
        for player in players:
            player.ask(state)
        self._switchboard.wait_for(players)
        moves, forfeits = {}, {}
        for seat in seats:
            if seat in self._people:
                try:
                    moves[seat] = freeze(self._people[seat].choose(seat))
                except Resign:
                    forfeits[seat] = Forfeit(None, "resigned")
            elif forfeit := self.players[seat].forfeit:
                forfeits[seat] = forfeit
            else:
                moves[seat] = freeze(self.players[seat].answer)
        return moves, forfeits

    def seconds(self, seat: int) -> float:
        """What a seat's last move was charged."""
        return self.players[seat].seconds if seat in self.players else 0.0

    def tell(self, state: State, event: Event, encoded: Raw) -> None:
        """Queue what each seat may see of an event. It travels with that seat's next request."""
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
