"""A tuning: the search, and then a test of its best values on fresh matches.

Its matches never reach the database, so no standings or lists show them.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from hashlib import sha256

import numpy as np
from msgspec.structs import replace

from compete.entrants.admit import Admitted, Refusal, admit, require
from compete.entrants.catalogue import Candidate, read_spec
from compete.entrants.environment import Environment
from compete.leaderboard.comparison.sprt import Comparison
from compete.leaderboard.ratings.outcomes import Ints
from compete.platform.errors import CompeteError, InputError
from compete.platform.game import Game
from compete.platform.records import Cause, Match
from compete.platform.values import encode
from compete.referee.fixture import Fixture, derive_seed
from compete.settings import Settings
from compete.tournament.dispatch import Dispatcher
from compete.tournament.executors import make_executor
from compete.tournament.fixtures import Fixtures
from compete.tournament.plan import Plan
from compete.tournament.tune.duels import SIDES, Duel, closing_test, gains, results, tables_of
from compete.tournament.tune.journal import open_journal
from compete.tournament.tune.ranges import Range
from compete.tournament.tune.search import Search, round_sizes

_LEAST_CLOSING_MATCHES = 400
_KEPT_OUTPUT = 1000

Values = Mapping[str, str]
Progress = Callable[..., AbstractContextManager[Callable[[], None]]]
"""It takes a label and a `total` of matches, and gives a function that counts one."""


@dataclass(frozen=True, kw_only=True)
class Tuned:
    best: Values
    spec: str
    unit: str
    effects: Mapping[str, Mapping[str, Sequence[float]]]
    """By option and value, the gain over the best values in `unit`, and its standard error."""
    test: Comparison
    test_unit: str
    gain: Sequence[float]
    """What the test measured in `test_unit`, and the ends of its 95% interval."""
    searched: Sequence[Duel]
    tested: Sequence[Duel]


class Tuning:
    """Making one admits the bots and checks the ranges. Only `play` stores anything."""

    def __init__(self, environment: Environment, bot: str, ranges: Sequence[Range]) -> None:
        self._environment = environment
        self._settings = settings = _with_game(environment, bot)
        self._candidates = environment.catalogue.find(bot, game=settings.rules.name)
        if self._candidates[0].spec.version:
            raise InputError(f"{bot} is a stored version, whose options are fixed. Name the bot.")
        if isinstance(start := self._admit(self._with({})), Refusal):
            raise start.as_error()
        self._levels = {each.name: each.values(start.description) for each in ranges}
        for end in (0, -1):  # This raises if the bot refuses a value. One that crashes it loses.
            self._admit(self._with({name: each[end] for name, each in self._levels.items()}))
        if settings.seats == 1 and settings.against:
            raise InputError(f"{settings.game} is played alone here, so it takes no --against.")
        opponents = [require(self._admit(each)) for each in settings.against]
        # Beating the other side is not the same as scoring points, so both then play the start.
        if not opponents and settings.pool.ranked_by == "points":
            opponents = [start.entrant]
        names = [*SIDES, *(f"opponent {number}" for number in range(len(opponents)))]
        bots = zip([start.entrant, start.entrant, *opponents], names, strict=True)
        self._plan = Plan.of(
            settings,
            [replace(entrant, name=name) for entrant, name in bots],
            against=tuple(range(2, len(names))),
            luck="shared",
        )
        self._size = sum(table.matches for table in tables_of(self._plan, 0))
        """The matches in a duel."""
        if (matches := settings.matches) < self._size:
            raise InputError(f"--matches must be at least {self._size} here, not {matches}.")

    def play(self, progress: Progress) -> Tuned:
        """Search, and test. If the same tuning was cut short, carry on from where it stopped."""
        environment, settings, plan = self._environment, self._settings, self._plan
        terms = plan.pool, plan.limits, plan.entrants, plan.matches, settings.given.get("seed")
        key = sha256(encode([*terms, self._levels])).hexdigest()[:12]
        path = settings.db.with_name(f"tune-{key}.jsonl")
        executor = make_executor(environment)
        with closing(executor), open_journal(path, seed=plan.seed) as self._journal:
            executor.prepare(plan.pool, plan.entrants)
            seed, self._stored = self._journal.seed, self._journal.duels
            self._fixtures = Fixtures(replace(plan, seed=seed), settings.rules)
            self._dispatcher, self._workers = Dispatcher(executor), executor.workers
            search = Search([*map(len, self._levels.values())], seed=derive_seed(seed, "tune", 0))
            searched, widest = self._search(search, progress)
            # With other workers the rounds can differ, and a test that has begun keeps its values.
            begun = self._stored[len(searched) :]
            best = begun[0].values[0] if begun else self._values(search.best())
            test, tested = self._test(best, progress)
        # Near an even duel, its score moves a quarter as far as its log odds, and its lead half.
        is_by_points = plan.pool.ranked_by == "points"
        unit, per_log_odds = ("points", widest / 2) if is_by_points else ("Elo", 400 / np.log(10))
        test_unit, per_lead = (
            ("% of score", 100) if plan.against and not is_by_points else (unit, 1)
        )
        curves = zip(self._levels.items(), search.effects(np.array(self._point(best))), strict=True)
        effects = {
            name: {values[at]: [per_log_odds * each for each in curve[at]] for at in curve}
            for (name, values), curve in curves
        }
        spec = self._with(best)[0].spec
        return Tuned(
            best=best,
            spec=f"{spec.alias}=" * bool(spec.alias) + spec._replace(alias="").label(spec.name),
            unit=unit,
            effects=effects,
            test=test,
            test_unit=test_unit,
            gain=[round(per_lead * each, 4) for each in test.gain()],
            searched=searched,
            tested=tested,
        )

    def _search(self, search: Search, progress: Progress) -> tuple[list[Duel], float]:
        total = self._plan.matches // self._size
        played: list[Duel] = []
        with progress("Searching", total=total * self._size) as self._count_match:
            for size in round_sizes(total, least=max(16, 2 * self._workers() // self._size)):
                played += self._play([[*map(self._values, pair)] for pair in search.ask(size)])
                widest = self._fit(search, played)
        return played, widest

    def _test(self, best: Values, progress: Progress) -> tuple[Comparison, list[Duel]]:
        test = closing_test(self._plan)
        played: list[Duel] = []
        most = max(self._plan.matches, _LEAST_CLOSING_MATCHES) // self._size
        with progress("Testing, at most", total=most * self._size) as self._count_match:
            while len(played) < most and not test.is_over:
                for duel in self._play([[best, {}]] * min(most - len(played), 2 * self._workers())):
                    if not test.is_over:  # So that the verdict does not depend on the workers.
                        played.append(duel)
                        for match in duel.matches:
                            test.add(match)
        return test, played

    def _fit(self, search: Search, played: Sequence[Duel]) -> float:
        """Fit the search to these duels, and give the lead that counts as a score of 1."""
        if not (duels := [duel for duel in played if duel.counts]):
            reason = next(match.reason for match in played[0].matches if match.reason)
            raise CompeteError(f"No match has had a result. {reason}")
        points = np.array([[self._point(values) for values in duel.values] for duel in duels])
        failed = np.array([[bool(duel.faults(side)) for side in (0, 1)] for duel in duels])
        matches = [duel.matches for duel in duels]
        if self._plan.pool.ranked_by == "wins":
            scores = results(matches)
            search.fit(points, scores if self._plan.against else scores[:, 0], failed=failed)
            return 1.0
        leads = gains(matches)  # The luck that the sides share cancels.
        widest = float(np.abs(leads[~failed.any(axis=1)]).max(initial=0)) or 1.0
        search.fit(points, 0.5 + leads / widest / 2, failed=failed)
        return widest

    def _play(self, wanted: Sequence[Sequence[Values]]) -> Iterator[Duel]:
        """Give the next duels: those that are stored already, and then new ones."""
        first = self._fixtures.count // self._size
        fixtures: list[Fixture] = []
        for number, values in enumerate(wanted, first):
            due = list(self._fixtures.of(tables_of(self._plan, number)))
            if number < len(self._stored):
                for _ in due:
                    self._count_match()
                yield self._stored[number]
            else:
                fixtures += (_with_values(fixture, values) for fixture in due)
        matches: list[Match] = []
        for played in self._dispatcher.play(fixtures):
            # Only the last attempt at a match is kept.
            for match in {match.number: match for match in played}.values():
                if match.cause is Cause.MACHINE:
                    raise CompeteError(f"{match.reason} Type the same command to carry on.")
                matches.append(_in_brief(match))
                self._count_match()
                if len(matches) == self._size:
                    number = match.number // self._size
                    duel, matches = Duel(wanted[number - first], matches), []
                    self._journal.add(duel)
                    yield duel

    def _admit(self, bot: str | list[Candidate]) -> Admitted | Refusal:
        game, limits, seats = self._settings.rules, self._settings.limits, self._settings.seats
        return admit(bot, self._environment, game=game, limits=limits, seats=seats)

    def _with(self, values: Values) -> list[Candidate]:
        return [
            Candidate(spec._replace(options={**spec.options, **values}), entry)
            for spec, entry in self._candidates
        ]

    def _values(self, point: Ints) -> Values:
        return {name: self._levels[name][at] for name, at in zip(self._levels, point, strict=True)}

    def _point(self, values: Values) -> list[int]:
        return [levels.index(values[name]) for name, levels in self._levels.items()]


def _with_game(environment: Environment, bot: str) -> Settings:
    """Give the settings, with the game that a dropped bot names if they have none."""
    settings, name = environment.settings, read_spec(bot).name
    if settings.game or not (name in environment.catalogue.dropped or os.path.exists(name)):
        return settings
    verdict = admit(bot, environment, game=None, limits=settings.limits_for(Game))
    if isinstance(verdict, Refusal):
        raise verdict.as_error()
    return settings.replace(game=verdict.description.game)


def _with_values(fixture: Fixture, values: Sequence[Values]) -> Fixture:
    by_name = dict(zip(SIDES, values, strict=True))
    seats = enumerate(fixture.entrants)
    return replace(fixture, overrides={seat: by_name.get(bot.name, {}) for seat, bot in seats})


def _in_brief(match: Match) -> Match:
    seats = [replace(s, output=s.output[-_KEPT_OUTPUT:] if s.fault else "") for s in match.seats]
    return replace(match, seats=seats, setup=None, events=(), log=(), notes={})
