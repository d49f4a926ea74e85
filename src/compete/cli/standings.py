"""Standings in the terminal."""

from collections.abc import Sequence
from typing import cast

from compete.cli.output import print_table, say
from compete.leaderboard.rows import MeanScore, Rating, RoundsRow, Standing, Standings
from compete.leaderboard.wording import chance, describe_pool, estimate, remarks
from compete.platform.errors import CompeteError
from compete.platform.registry import Registry
from compete.platform.store import Store
from compete.platform.text.words import counted
from compete.settings import Settings

_WIDEST_CONTEST = 6


def refresh_site(store: Store, registry: Registry, settings: Settings, *, err: bool) -> None:
    """Bring the site up to date after the results have changed, and say where it is."""
    from compete.leaderboard.site import write_site

    try:
        page = write_site(store, registry, settings.out, prior=settings.prior)
        say(f"\nLeaderboard: {page}", err=err)
    except CompeteError as error:
        raise CompeteError(
            f"The results are stored, but the site was not written. {error}"
        ) from None


def show_standings(standings: Standings) -> None:
    title = describe_pool(standings.pool)
    if not standings.rows:
        say(f"{title}: no rated matches.")
    title += f": {counted(standings.matches, 'match')}"
    rounds = {row.bot: f"{_count(row.mean.wins)} (#{row.rank})" for row in standings.rounds}
    record = ">Forfeits" if standings.scores else ">W-D-L"
    headings = [
        ">#",
        "Bot",
        f">{standings.measure}",
        ">95% range",
        ">Matches",
        record,
        ">Over next",
    ]
    headings += [">Rounds won"] * bool(rounds)
    groups = standings.groups
    for number, group in enumerate(groups, start=1):
        print_table(
            headings,
            ([*_cells(rating), *([rounds.get(rating.bot)] if rounds else [])] for rating in group),
            title=title if len(groups) == 1 else f"{title}, group {number} of {len(groups)}",
        )
        say()
    for remark in remarks(standings):
        say(remark)


def _cells(row: Standing) -> list[object]:
    value, low, high = estimate(row)
    if isinstance(row, Rating):
        value, record = "*" * bool(row.perfect) + value, f"{row.wins}-{row.draws}-{row.losses}"
    else:
        record = f"{cast(MeanScore, row).forfeits:,}"
    interval, matches = f"{low} to {high}", f"{row.matches:,}"
    return [row.rank, row.bot, value, interval, matches, record, chance(row.better_than_next)]


def print_contest(rows: Sequence[RoundsRow], *, against: Sequence[str]) -> None:
    """A run's entrants by rounds won."""
    if not rows:
        return
    opposition = f" against {against[0]}" if len(against) == 1 else ""
    print_table(
        [">#", "Bot", ">Wins", ">Draws", ">Losses", ">Matches", ">Forfeits"],
        ([row.rank, row.bot, *map(_count, row.mean), row.matches, row.forfeits] for row in rows),
        title=f"Rounds a match{opposition}, ranked by rounds won",
    )
    say()
    if len(against) > 1:
        _print_by_opponent(rows, against)


def _print_by_opponent(rows: Sequence[RoundsRow], against: Sequence[str]) -> None:
    """Entrants by opponents, in as many tables as it takes to fit a terminal."""
    met = {opponent for row in rows for opponent in row.against}
    opponents = [each for each in against if each in met] + sorted(met.difference(against))
    for start in range(0, len(opponents), _WIDEST_CONTEST):
        some = opponents[start : start + _WIDEST_CONTEST]
        print_table(
            ["Bot", *(f">{opponent}" for opponent in some)],
            (
                [row.bot, *(_count(row.against[n].wins) if n in row.against else "" for n in some)]
                for row in rows
            ),
            title="" if start else "Rounds won against each",
        )
        say()


def _count(rounds: float) -> str:
    return f"{rounds:.1f}".removesuffix(".0")
