"""A run's stored matches, as its schedule and `--resume` need to see them."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

from compete.platform.store import Store
from compete.referee.match import MACHINE_FAILED
from compete.tournament.plan import Fixtures, Plan
from compete.tournament.schedule import Field, Result


class History:
    """`run` is None until the run is stored: a schedule is checked before anything is written."""

    def __init__(self, store: Store, plan: Plan, *, run: int | None = None) -> None:
        self.store = store
        self.run = run
        self._plan = plan
        self._results: list[Result] = []
        self._read_up_to = 0

    def settled(self) -> set[int]:
        """The numbers of the matches that need no playing again."""
        rows = self.store.db.execute(
            "SELECT number FROM matches WHERE run_id = ? AND reason NOT LIKE ?",
            [self.run, f"{MACHINE_FAILED}%"],
        )
        return {number for (number,) in rows}

    def field(self, fixtures: Fixtures) -> Field:
        """What the run's format may know."""
        plan = self._plan
        return Field(
            size=len(plan.entrants),
            seats=plan.pool.seats,
            matches=plan.matches,
            seed=plan.seed,
            against=plan.against,
            rounds=plan.rounds,
            budget=plan.budget,
            top_up=plan.top_up,
            earlier=self._earlier,
            results=lambda: self._results_before(fixtures.count),
        )

    def _results_before(self, before: int) -> Sequence[Result]:
        """Only those before a number, or a resumed schedule would see into its own future."""
        self._results += self._read(
            "run_id = ? AND number >= ? AND number < ?", [self.run, self._read_up_to, before]
        )
        self._read_up_to = before
        return self._results

    def _earlier(self) -> Sequence[Result]:
        if self._plan.pool.id == 0:
            return []
        return self._read(
            "pool_id = ? AND rated AND matches.id <= ?", [self._plan.pool.id, self._plan.last_match]
        )

    def _read(self, condition: str, values: Sequence[int | None]) -> list[Result]:
        index = {
            _identity(each.name, each.version): n for n, each in enumerate(self._plan.entrants)
        }
        rows = self.store.db.execute(
            "SELECT run_id, rotation, matches.id, name, version, rank, fault IS NOT NULL"
            " FROM matches JOIN seats ON match_id = matches.id JOIN bots ON bots.id = bot_id"
            f" WHERE status = 'finished' AND {condition} ORDER BY run_id, number, seat",
            values,
        )
        results = []
        for (run, rotation, match), group in groupby(rows, itemgetter(0, 1, 2)):
            seats = [(index.get(_identity(*row[3:5]), -1), row[5], bool(row[6])) for row in group]
            bots, ranks, faulted = zip(*seats, strict=True)
            if -1 not in bots:
                results.append(Result(bots, ranks, faulted, run, rotation, match))
        return results


def _identity(name: str, version: str) -> tuple[str, str]:
    """An old version that is entered again as `name@version` is still the same bot."""
    return name.removesuffix(f"@{version[:8]}"), version
