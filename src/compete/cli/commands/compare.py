"""`compete compare`"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from compete.cli import flags
from compete.cli.output import print_json, say
from compete.leaderboard.comparison import Comparison, Sprt
from compete.platform.errors import CompeteError, InputError
from compete.platform.records import Match
from compete.tournament.schedule import Schedule, Table

if TYPE_CHECKING:
    from compete.tournament.contest import Contest


@click.command("compare", context_settings={"show_default": True})
@click.argument("new")
@click.argument("old")
@click.option("--game", required=True, help="The game to play. See `compete games`.")
@click.option("--matches", type=int, default=2000, help="Give up undecided after this many.")
@click.option("--elo0", type=float, default=Sprt.elo0, help="A gain that is not better.")
@click.option("--elo1", type=float, default=Sprt.elo1, help="A gain that must not be missed.")
@click.option("--alpha", type=float, default=Sprt.alpha, help="The chance of 'better' at --elo0.")
@click.option("--beta", type=float, default=Sprt.beta, help="The chance of 'not better' at --elo1.")
@flags.option_flag
@flags.limit_flags
@flags.seed_flag
@flags.jobs_flag
@flags.scheduler_flag
@flags.unconfined_flag
@flags.bots_flag
@flags.db_flag
@flags.json_flag
def command(
    *,
    new: str,
    old: str,
    matches: int,
    jobs: int | None,
    scheduler: str | None,
    unconfined: bool,
    bots_dir: Path,
    db: Path,
    as_json: bool,
    **settings: Any,
) -> None:
    """Is NEW better than OLD? Play until it is known.

    Each is a bot as `run --bot` takes it, such as ada, ada@1f2e3d4c or alphabeta:depth=4.
    """
    from compete.cli import comparing
    from compete.tournament.opening import new_contest
    from compete.tournament.settings import Settings
    from compete.tournament.venue import Venue

    test = Sprt(**{key: settings.pop(key) for key in ("elo0", "elo1", "alpha", "beta")})
    if matches < 2:
        raise InputError(f"--matches must be at least 2, for one pair, not {matches}.")

    def rounds() -> Iterator[list[Table]]:
        # The verdict comes from the pairs in order, so it does not depend on how many play at once.
        left, workers = matches // 2, contest.executor.workers()
        while left and not comparison.is_over:
            pairs = min(left, 1 if workers == 1 else 2 * workers)
            left -= pairs
            yield [Table((0, 1), 2 * pairs)]

    with new_contest(
        Settings(bots=[new, old], seats=2, matches=matches, **settings),
        Venue(bots=bots_dir, db=db, unconfined=unconfined, jobs=jobs, scheduler=scheduler),
        kind="compare",
        scheduler=lambda _field: Schedule(rounds(), total=matches),
    ) as contest:
        new, old = (entrant.name for entrant in contest.plan.entrants)
        comparison = Comparison(new, test)
        _play(contest, comparison)
    if as_json:
        print_json(comparing.as_json(comparison) | {"new": new, "old": old, "run": contest.run})
    for line in comparing.in_words(comparison, new=new, old=old):
        say(line, err=as_json)


def _play(contest: "Contest", comparison: Comparison) -> None:
    from compete.cli.comparing import live_status

    faults: Counter[tuple[str, str]] = Counter()
    try:
        with live_status(comparison) as redraw:

            def count(match: Match) -> None:
                faults.update((seat.bot, seat.fault) for seat in match.seats if seat.fault)
                comparison.add(match)
                redraw()

            contest.play(count)
    except KeyboardInterrupt:
        raise CompeteError(
            "Interrupted before a verdict. Every finished match is stored."
        ) from None
    for (bot, fault), times in sorted(faults.items()):
        say(f"{bot} forfeited {times:,} of its matches ({fault}).", err=True)
    if faults:
        say(f"List them with: compete matches --run {contest.run} --faults", err=True)
