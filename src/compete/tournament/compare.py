"""Playing two bots against each other until a sequential test has its verdict."""

from collections.abc import Iterator

from compete.entrants.environment import Environment
from compete.leaderboard.comparison.sprt import ByWins, Comparison, Sprt
from compete.platform.errors import InputError
from compete.platform.records import Pool
from compete.tournament.formats.schedule import Schedule, Table
from compete.tournament.plan import plan_run
from compete.tournament.run import Tournament


def sample_tables(pool: Pool) -> list[Table]:
    """List the matches of one sample. Bot 0 is the new one, and bot 1 the old."""
    rotation = Table((0, *[1] * (pool.seats - 1)), pool.seats)
    return [rotation, *[Table((1,) * pool.seats, 1)] * (pool.ranked_by == "points")]


def plan_comparison(environment: Environment, *, test: Sprt) -> tuple[Tournament, Comparison]:
    """A run of the new bot and the old one, which ends when the comparison is over.

    The caller plays it, and adds each match to the comparison.
    """
    settings = environment.settings
    if "seats" not in settings.given and 2 in settings.rules.seats:
        settings = settings.replace(seats=2)
    (new, old), seats = settings.bots, settings.seats
    if seats != 2:  # The old bot fills the other seats.
        settings = settings.replace(bots=[new], against=[old])
    planned = plan_run(settings, environment)
    from compete.leaderboard.comparison.by_points import ByPoints  # It brings numpy with it.

    by_points = planned.plan.pool.ranked_by == "points"
    name, matches = planned.plan.entrants[0].name, settings.matches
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
    tournament = Tournament(planned, environment, kind="compare", schedule=schedule)
    return tournament, comparison
