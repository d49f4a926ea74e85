"""The page for a projector. It never asks who is looking, so it shows only what is public."""

from collections.abc import Sequence

from msgspec.structs import asdict
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from compete.leaderboard import wording
from compete.leaderboard.site.replays import draw, rules_of
from compete.leaderboard.site.summary import PoolSummary
from compete.platform.errors import CompeteError
from compete.platform.records import Match
from compete.platform.redaction import redacted
from compete.platform.store import MatchFilter, Reader, Run
from compete.platform.store.contest import ContestStore
from compete.web.browsing import has_replay
from compete.web.hosting.api import as_json
from compete.web.hosting.site import HostedSite

_LEADERS = 3
_MOST_CONSIDERED = 200
_MOST_FEATURED = 4


class Screen:
    def __init__(self, site: HostedSite) -> None:
        self._site = site
        self.routes = [
            Route("/screen", site.cached(self.page)),
            Route("/screen/matches/{match:int}", self.match),  # Too slow to hold the cache's lock.
        ]

    def page(self, request: Request) -> Response:
        site = self._site
        if site.notices.start:
            return site.page("screen.html", summary=None, final=None, featured=[])
        with site.reading() as database:
            store, reader = ContestStore(database), Reader(database, public=True)
            # A deadline that is moved on after a final opens the ladder again.
            finals = store.finals() if site.notices.is_closed else []
            final = store.reader.run(finals[0][0]) if finals else None
            summary = site.summary_of_final(final) if final else site.latest
            return site.page(
                "screen.html",
                summary=summary,
                pool=summary.pool,
                final=final,
                played=final and reader.count(MatchFilter(run=final.id)),
                total=final and store.get(f"matches of run {final.id}"),
                winners=winners(summary, final) if final else [],
                featured=featured(reader, summary, final),
            )

    def match(self, request: Request) -> Response:
        try:
            with self._site.reading() as store:
                match = redacted(Reader(store, public=True).match(request.path_params["match"]))
            pictures = draw(match, rules_of(match.pool, self._site.registry))
        except CompeteError as error:
            raise HTTPException(404, str(error)) from None
        players = [seat.label for seat in match.seats]
        return as_json({"players": players, "verdict": wording.verdict(match), **asdict(pictures)})


def winners(summary: PoolSummary, final: Run) -> Sequence[str]:
    """Name who won a final: nobody until it ends, and several if they are level."""
    standings = summary.standings
    if summary.bracket:
        return [summary.bracket.champion] if summary.bracket.champion else []
    # Ratings in groups that never met do not compare.
    if not (final.finished_at and standings.rows) or (standings.ratings and standings.groups[1:]):
        return []
    opposition = {final.plan["entrants"][index]["name"] for index in final.plan["against"]}
    finalists = [row for row in standings.groups[0] if row.name not in opposition]
    return [row.name for row in finalists if row.rank == finalists[0].rank]


def featured(reader: Reader, summary: PoolSummary, final: Run | None) -> list[int]:
    """Choose recent matches between the best bots, or a knockout's latest. The best is first."""
    rows, is_knockout = summary.standings.rows, bool(final and summary.bracket)
    places = {row.bot: 0 if is_knockout else max(_LEADERS, n) for n, row in enumerate(rows, 1)}
    leaders = () if is_knockout else ([id_ for row in rows[:_LEADERS] for id_ in row.ids],)
    run = final.id if final else None
    where = MatchFilter(pool=summary.pool.id, run=run, status="finished", versions=leaders)

    def dullness(match: Match) -> tuple[bool, int]:
        last = max(places.get(seat.label, len(rows) + _LEADERS) for seat in match.seats)
        return any(seat.fault for seat in match.seats), last

    latest = reader.matches(where, newest_first=True, limit=_MOST_CONSIDERED)
    rated = [match for match in latest if match.rated and has_replay(match)]
    return [match.id for match in sorted(rated, key=dullness)[:_MOST_FEATURED]]
