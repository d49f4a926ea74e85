"""Trying one bot from each seat, under the referee and in the sandbox that a contest uses."""

from collections.abc import Sequence
from dataclasses import dataclass

from compete.platform.errors import CompeteError, InputError
from compete.platform.game import Game, State
from compete.platform.hooks import BotEntry
from compete.platform.limits import read_limits
from compete.platform.records import Entrant, Limits, Match, Seat
from compete.platform.registry import Registry
from compete.platform.values import Json
from compete.referee.match import play_until_judged
from compete.tournament.plan import Fixtures, Plan
from compete.tournament.roster import Roster, told_apart
from compete.tournament.schedule import Table
from compete.tournament.settings import Conditions, Settings
from compete.tournament.specs import Spec
from compete.tournament.venue import Venue


@dataclass(frozen=True, kw_only=True)
class Outing:
    """One match of a check, and where the bot sat in it."""

    match: Match
    seat: int

    @property
    def result(self) -> Seat:
        return self.match.seats[self.seat]

    def bank_used(self, limits: Limits) -> float:
        times = (played.seconds for played in self.match.log if played.seat == self.seat)
        return sum(max(0.0, seconds - limits.move_time) for seconds in times)


class _NoGame(Game):
    """Lends its default clock to loading a bot whose game is not yet known."""

    def start(self, setup: Json) -> State:
        raise NotImplementedError


class Check:
    """Its methods raise UnfitBotError, with the traceback, for a bot that does not load."""

    def __init__(self, entry: BotEntry, spec: Spec, *, registry: Registry, venue: Venue) -> None:
        self._entry = entry
        self._spec = spec
        self._registry = registry
        self._venue = venue

    def own_game(self, settings: Settings) -> str | None:
        """The game that the bot says it plays."""
        limits = read_limits(
            _NoGame(), memory=settings.memory, load_time=settings.load_time, clock=settings.clock
        )
        with Roster(self._registry, self._venue, game=None, limits=limits) as roster:
            entrant, found = roster.describe(self._entry, self._spec)
            roster.check(entrant, found)
            return found.game

    def play(self, conditions: Conditions, *, against: str, matches: int | None) -> list[Outing]:
        """The matches that `compete run --against` would play with the same seed."""
        game, seats = conditions.game, conditions.pool.seats
        with Roster(self._registry, self._venue, game=game, limits=conditions.limits) as roster:
            opponents = roster.named([against])
            if not opponents:
                raise InputError(f"The opponent {roster.skipped[0].explain()}")
            entrant = roster.enter(self._entry, self._spec)
            plan = _gauntlet([entrant, *opponents], conditions, matches=matches or seats)
            table = Table(bots=(0, *[1] * (seats - 1)), matches=plan.matches)
            outings = []
            for fixture in Fixtures(plan, game).of([table]):
                match = play_until_judged(fixture, game=game, launcher=roster.launcher)[-1]
                if match.status == "void":
                    raise CompeteError(f"{entrant.name} could not be checked. {match.reason}")
                outings.append(Outing(match=match, seat=fixture.entrants.index(plan.entrants[0])))
            return outings


def _gauntlet(entrants: Sequence[Entrant], conditions: Conditions, *, matches: int) -> Plan:
    return Plan(
        pool=conditions.pool,
        entrants=told_apart(entrants),
        against=(1,),
        limits=conditions.limits,
        seed=conditions.seed,
        matches=matches,
        format="gauntlet",
    )
