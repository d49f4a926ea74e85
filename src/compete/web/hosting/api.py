"""The JSON that anybody may read. A bot's own words go only to its owner and the organiser."""

from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from compete.leaderboard.reports import standings_json
from compete.platform.errors import InputError
from compete.platform.replay import replay_json
from compete.platform.store import MatchFilter
from compete.platform.values import Json, encode
from compete.web.hosting.access import Access, Visit
from compete.web.hosting.site import LONGEST_ANNOUNCEMENT, HostedSite
from compete.web.search import read_number

MOST_LISTED = 1000


class _Announcing(Struct):
    text: str


def api_routes(access: Access, site: HostedSite) -> list[Route]:
    def standings(request: Request) -> Response:
        return as_json(standings_json(site.latest.standings))

    def announcements(request: Request) -> Response:
        return as_json({"announcements": site.notices.announcements})

    def announce(visit: Visit) -> Response:
        visit.require_organiser()
        text = visit.read(_Announcing).text.strip()
        if not 0 < len(text) <= LONGEST_ANNOUNCEMENT:
            raise InputError(
                f"An announcement has 1 to {LONGEST_ANNOUNCEMENT} characters, not {len(text):,}."
            )
        new = visit.store.announce(text)
        site.refresh_notices()
        return as_json(new, status=201)

    return [
        Route("/api/announcements", site.cached(announcements)),
        access.route("/api/announcements", announce, method="POST"),
        Route("/api/standings", site.cached(standings)),
        access.route("/api/matches", _matches),
        access.route("/api/matches/{match:int}", _match),
    ]


def as_json(document: Json, *, status: int = 200) -> Response:
    return Response(encode(document), status_code=status, media_type="application/json")


def _matches(visit: Visit) -> Response:
    """Skip the `skip` latest matches, and list the `last` before them, oldest first."""
    query, reader = visit.request.query_params, visit.reader
    last = min(MOST_LISTED, read_number(query.get("last", "")) or MOST_LISTED)
    skip = read_number(query.get("skip", "")) or 0
    names = query.getlist("with")
    if len(names) > 8:
        raise InputError("Name at most 8 bots.")
    where = MatchFilter(versions=tuple(map(reader.versions_named, names)))
    with visit.store.database.read_transaction():
        total = reader.count(where)
        found = list(reader.matches(where, newest_first=True, limit=last, offset=skip))
    return as_json({"total": total, "matches": [visit.shown(m).summary() for m in reversed(found)]})


def _match(visit: Visit) -> Response:
    number = visit.request.path_params["match"]
    try:
        match = visit.reader.match(number)
    except InputError:
        raise HTTPException(404, f"There is no match {number}.") from None
    return as_json(replay_json(visit.shown(match)))
