"""Playing two bots against each other until a sequential test has its verdict."""

from collections.abc import Iterator
from dataclasses import replace

from compete.entrants.environment import Environment
from compete.leaderboard.comparison.sprt import ByWins, Comparison, Sprt
from compete.platform.errors import InputError
from compete.platform.game import usual_seats
from compete.platform.records import Pool
from compete.tournament.config import Settings
from compete.tournament.formats.schedule import Schedule, Table
from compete.tournament.plan import plan_run
from compete.tournament.run import Tournament


def sample_tables(pool: Pool) -> list[Table]:
    """List the matches of one sample. Bot 0 is the new one, and bot 1 the old."""
    rotation = Table((0, *[1] * (pool.seats - 1)), pool.seats)
    return [rotation, *[Table((1,) * pool.seats, 1)] * (pool.ranked_by == "points")]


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
    kind = type(environment.registry.game(settings.game, settings.options))
    seats = settings.seats
    if seats is None:
        seats = 2 if 2 in kind.seats else usual_seats(kind)
    new, old = settings.bots
    if seats != 2:  # The old bot fills the other seats.
        settings = replace(settings, bots=[new], against=[old])
    planned = plan_run(replace(settings, seats=seats), environment)
    from compete.leaderboard.comparison.by_points import ByPoints  # It brings numpy with it.

    by_points = planned.plan.pool.ranked_by == "points"
    name, matches = planned.plan.entrants[0].name, settings.matches or 0
    comparison = (ByPoints if by_points else ByWins)(name, test, seats=seats)
    if matches < comparison.size:
        raise InputError(f"--matches must be at least {comparison.size} here, not {matches}.")
    sample = sample_tables(planned.plan.pool)

    def rounds() -> Iterator[list[Table]]:
        # The verdict comes from the pairs in order, so it does not depend on how many play at once.
        left, workers = matches // comparison.size, tournament.executor.workers()
        while left and not comparison.is_over:
            pairs = min(left, 1 if workers == 1 else 2 * workers)
            left -= pairs
            yield sample * pairs

    schedule = Schedule(rounds(), total=matches)
    tournament = Tournament(
        planned, environment, jobs=jobs, scheduler=scheduler, kind="compare", schedule=schedule
    )
    return tournament, comparison
