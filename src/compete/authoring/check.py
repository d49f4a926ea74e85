"""Trying one bot from each seat, in a short run. With an environment of no `db`, none is kept."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate

from compete.entrants.admit import Refusal, admit, with_unique_names
from compete.entrants.environment import Environment
from compete.platform.errors import CompeteError, InputError
from compete.platform.records import Entrant, Limits, Match, Seat
from compete.settings import Settings
from compete.tournament.executors.local import InlineExecutor
from compete.tournament.plan import Plan, PlannedRun
from compete.tournament.run import Tournament, UnplayedError


@dataclass(frozen=True, kw_only=True)
class CheckedMatch:
    """One match of a check, and where the bot sat in it."""

    match: Match
    seat: int

    @property
    def result(self) -> Seat:
        return self.match.seats[self.seat]

    def bank_used(self, limits: Limits) -> float:
        """Give how far below its start the bank fell."""
        times = (played.seconds for played in self.match.log if played.seat == self.seat)
        return limits.bank - min(accumulate(times, limits.bank_after, initial=limits.bank))


def check_bot(
    entrant: Entrant,
    environment: Environment,
    settings: Settings,
    *,
    against: str,
    limits: Limits | None = None,
) -> list[CheckedMatch]:
    """Play the matches that `compete run --against` would play with the same seed."""
    game, limits, seats = settings.rules, limits or settings.limits, settings.pool.seats
    opponent = admit(against, environment, game=game, limits=limits, seats=seats)
    if isinstance(opponent, Refusal):
        raise InputError(f"The opponent {opponent.as_error()}")
    entrants = with_unique_names([entrant, opponent.entrant])
    matches = settings.given.get("matches", seats)
    plan = Plan.of(
        settings, entrants, against=(1,), matches=matches, format="gauntlet", limits=limits
    )
    last_attempts: dict[int, Match] = {}
    planned, executor = PlannedRun(plan=plan, game=game), InlineExecutor(environment)
    with Tournament(planned, environment, executor=executor) as run, suppress(UnplayedError):
        run.play(lambda match: last_attempts.update({match.number: match}))
    checked = []
    for match in last_attempts.values():
        if all(seat.bot != entrant.name for seat in match.seats):
            continue  # In a game of one seat, the opponent plays matches of its own.
        if match.status == "void":
            raise CompeteError(f"{entrant.name} could not be checked. {match.reason}")
        seat = match.seats.index(match.seat_of(entrant.name))
        checked.append(CheckedMatch(match=match, seat=seat))
    return checked
