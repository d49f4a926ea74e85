"""Playing two bots against each other until a sequential test has its verdict."""

from collections.abc import Iterator

from compete.entrants.environment import Environment
from compete.leaderboard.comparison import Comparison, Sprt
from compete.platform.errors import InputError
from compete.tournament.config import Settings
from compete.tournament.formats.schedule import Schedule, Table
from compete.tournament.plan import plan_run
from compete.tournament.run import Tournament


def plan_comparison(
    settings: Settings,
    environment: Environment,
    *,
    test: Sprt,
    jobs: int | None,
    scheduler: str | None,
) -> tuple[Tournament, Comparison]:
    """A run of the new bot and the old one, which ends when the comparison is over.

    The caller plays it, and adds each match to the comparison.
    """
    if (matches := settings.matches or 0) < 2:
        raise InputError(f"--matches must be at least 2, for one pair, not {matches}.")

    def rounds() -> Iterator[list[Table]]:
        # The verdict comes from the pairs in order, so it does not depend on how many play at once.
        left, workers = matches // 2, tournament.executor.workers()
        while left and not comparison.is_over:
            pairs = min(left, 1 if workers == 1 else 2 * workers)
            left -= pairs
            yield [Table((0, 1), 2 * pairs)]

    planned = plan_run(settings, environment)
    comparison = Comparison(planned.plan.entrants[0].name, test)
    schedule = Schedule(rounds(), total=matches)
    tournament = Tournament(
        planned, environment, jobs=jobs, scheduler=scheduler, kind="compare", schedule=schedule
    )
    return tournament, comparison
