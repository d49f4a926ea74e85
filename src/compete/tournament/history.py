"""A run's stored matches, as its schedule and `--resume` need to see them."""

from collections.abc import Iterable, Sequence

from compete.platform.store import Reader, Store, StoredResult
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
        return Reader(self.store).settled_numbers(self.run or 0)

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
        numbers, self._read_up_to = range(self._read_up_to, before), before
        self._results += self._read(
            Reader(self.store).results_of_run(self.run or 0, numbers=numbers)
        )
        return self._results

    def _earlier(self) -> Sequence[Result]:
        plan = self._plan
        return self._read(Reader(self.store).rated_results(plan.pool.id, up_to=plan.last_match))

    def _read(self, stored: Iterable[StoredResult]) -> list[Result]:
        index = {
            _identity(each.name, each.version): n for n, each in enumerate(self._plan.entrants)
        }
        results = []
        for each in stored:
            bots = tuple(index.get(key, -1) for key in map(_identity, each.bots, each.versions))
            if -1 not in bots:
                results.append(Result(bots, each.ranks, tuple(map(bool, each.faulted))))
        return results


def _identity(name: str, version: str) -> tuple[str, str]:
    """An old version that is entered again as `name@version` is still the same bot."""
    return name.removesuffix(f"@{version[:8]}"), version
