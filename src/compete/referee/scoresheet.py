"""The record of a match as it is played."""

from collections.abc import Container, Mapping, Sequence

from msgspec import Raw
from msgspec.structs import replace

from compete.platform.game import State
from compete.platform.records import Fault, Match, Played, Pool, Seat, match_digest
from compete.platform.store.rows import as_stored
from compete.platform.values import Event, encode
from compete.referee.adjudication import Verdict
from compete.referee.fixture import Failure, Fixture
from compete.referee.player import Forfeit, Player

_BUILT_IN = "compete.bots."


class Scoresheet:
    def __init__(self, fixture: Fixture) -> None:
        self._fixture = fixture
        self.events: list[Raw] = []
        self.log: list[Played] = []
        self.forfeits: dict[int, tuple[int, Forfeit]] = {}
        self.verdict: Verdict | None = None

    def add_ply(self, played: Sequence[Played], event: Event) -> Raw:
        # Encoded at once: the state may keep part of an event, and change it later.
        self.events.append(encoded := Raw(encode(event)))
        self.log += played
        return encoded

    def add_forfeits(self, forfeits: Mapping[int, Forfeit]) -> None:
        self.events.append(Raw(encode(None)))
        self.forfeits |= {seat: (len(self.events), why) for seat, why in forfeits.items()}

    def finished(self, state: State, players: Mapping[int, Player], *, had_chance: bool) -> Match:
        plies = {seat: ply for seat, (ply, _) in self.forfeits.items()}
        late = [seat for seat, (_, why) in self.forfeits.items() if why.fault is Fault.TIMEOUT]
        size = len(self._fixture.entrants)
        ranks, why = self.verdict or (
            final_ranks(state, seats=size, forfeits=plies, timeouts=late),
            "",
        )
        points = final_points(state, pool=self._fixture.pool, forfeits=plies)
        scores = [None if each is None else _number(each) for each in points]
        match = self._match(players)
        seats = [replace(s, rank=ranks[n], points=scores[n]) for n, s in enumerate(match.seats)]
        digest = match_digest(
            setup=encode(match.setup),
            moves=encode([played.move for played in self.log]),
            events=encode(self.events),
            forfeits=plies,
            seed=match.seed if had_chance else None,
        )
        return replace(match, seats=seats, digest=digest, adjudication=why)

    def void(self, failure: Failure, players: Mapping[int, Player]) -> Match:
        """Nobody is blamed, so the match is kept only up to its first forfeit."""
        plies = min((ply - 1 for ply, _ in self.forfeits.values()), default=len(self.events))
        self.events, self.forfeits = self.events[:plies], {}
        self.log = [played for played in self.log if played.ply <= plies]
        match = self._match(players)
        return replace(match, status="void", cause=failure.cause, reason=failure.sentence())

    def _match(self, players: Mapping[int, Player]) -> Match:
        """Give the match as far as it went, with no result."""
        fixture, last = self._fixture, len(self.events)
        seats = [self._seat(n, players.get(n)) for n in range(len(fixture.entrants))]
        lost = {ply for ply, _ in self.forfeits.values()}  # No move of such a ply counts.
        notes = {}
        for seat, player in players.items():
            counted = [ply for ply in player.notes if ply <= last and ply not in lost]
            if counted:
                notes[seat] = {ply: player.notes[ply] for ply in counted}
        # Where points count, leaving it out would let a bot drop its bad matches by forfeiting.
        is_nobodys = len(self.forfeits) == len(seats) and fixture.pool.ranked_by == "wins"
        return Match(
            pool=fixture.pool,
            seats=seats,
            rated=not is_nobodys,
            plies=len(self.events),
            setup=fixture.setup,
            events=as_stored(self.events),
            log=self.log,
            notes=notes,
            public_notes=[
                n
                for n in notes
                if players[n].public_notes or fixture.entrants[n].target.startswith(_BUILT_IN)
            ],
            seed=fixture.seed,
            earlier_seeds=fixture.earlier_seeds,
            limits=fixture.limits,
            number=fixture.number,
            rotation=fixture.rotation,
        )

    def _seat(self, seat: int, player: Player | None) -> Seat:
        entrant = self._fixture.entrants[seat]
        times = [played.seconds for played in self.log if played.seat == seat]
        ply, forfeit = self.forfeits.get(seat, (None, Forfeit(None, "")))
        failed = player.failed_seconds if player and ply else 0.0
        return Seat(
            bot=entrant.name,
            version=entrant.version,
            fault=forfeit.fault,
            stage=forfeit.stage if forfeit.fault else None,
            forfeit_ply=ply,
            detail=forfeit.sentence(),
            public_detail=forfeit.public_sentence(),
            output=player.process.transcript() if player else "",
            moves=len(times),
            seconds=sum(times) + failed,
            slowest=max([failed, *times]),
            peak_memory=player.measure_memory() if player else 0,
        )


def _number(value: float) -> float:
    """As Python's own number, whatever numeric type the rules gave."""
    return int(value) if value == int(value) else float(value)


def final_ranks(
    state: State, *, seats: int, forfeits: Mapping[int, int], timeouts: Sequence[int] = ()
) -> Sequence[int | None]:
    """The rules' ranks, with seats that forfeited (seat: ply) below all others, earliest last.

    If every seat forfeited, none has a rank.
    """
    if len(forfeits) == seats:
        return [None] * seats
    if len(forfeits) == len(timeouts) == 1 and state.draws_on_timeout(timeouts[0]):
        return [1] * seats
    by_rules = state.ranks() if len(forfeits) < seats - 1 or not forfeits else [1] * seats
    if len(by_rules) != seats:
        raise ValueError(f"ranks() gave {len(by_rules)} ranks for {seats} seats")
    keys = [
        (1, -forfeits[seat]) if seat in forfeits else (0, by_rules[seat]) for seat in range(seats)
    ]
    return [1 + sum(other < key for other in keys) for key in keys]


def final_points(
    state: State, *, pool: Pool, forfeits: Container[int]
) -> Sequence[float] | Sequence[None]:
    """The rules' points. Where points rank, a seat that forfeited gets the least."""
    if (points := state.points()) is None:
        return [None] * pool.seats
    if pool.ranked_by == "wins" or (least := pool.least_points) is None:
        return list(points)
    return [min(each, least) if seat in forfeits else each for seat, each in enumerate(points)]
