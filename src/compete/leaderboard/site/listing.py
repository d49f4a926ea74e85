"""A match as one row of a list."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from compete.leaderboard.site import links, wording
from compete.platform.records import Match, Seat


class Row(NamedTuple):
    match: Match
    replay: str
    """Its link, if it has one."""
    seats: list[tuple[str, bool, str | None]]
    """Each seat's name, whether it came first, and its fault."""
    result: str
    remark: str
    plies: str
    moment: str


def rows(
    matches: Iterable[Match], *, label: Callable[[Seat], str], has_replay: Callable[[Match], bool]
) -> Iterator[Row]:
    for match in matches:
        scored = all(seat.points is not None for seat in match.seats)
        remarks = [each for each in map(wording.forfeit, match.seats) if each]
        if scored and not remarks:
            remarks.append("–".join(wording.number(seat.points or 0) for seat in match.seats))
        if not match.rated:
            remarks.append("unrated")
        yield Row(
            match=match,
            replay=links.replay_link(match.id) if has_replay(match) else "",
            seats=[(label(seat), seat.rank == 1, seat.fault) for seat in match.seats],
            result=wording.verdict(match),
            remark=wording.first_line(match.reason) or ", ".join(remarks),
            plies=f"{match.plies:,}" if match.pool.version else "",
            moment=wording.moment(match.played_at),
        )
