"""A participant's page, and what they can ask for on it."""

from collections.abc import Sequence
from functools import partial
from io import BytesIO
from urllib.parse import quote

import msgspec
from starlette.exceptions import HTTPException
from starlette.responses import Response

from compete.hosting.participants import find_participant
from compete.hosting.progress import rated_versions
from compete.leaderboard.site.pages import match_rows
from compete.platform.store import MatchFilter
from compete.platform.store.contest import Participant, Submission
from compete.web.browsing import has_replay
from compete.web.hosting.access import Access, Visit
from compete.web.hosting.api import as_json
from compete.web.hosting.site import HostedSite

_MOST_MATCHES = 15
_MOST_CHALLENGES = 5


class _Challenging(msgspec.Struct):
    opponent: str


class ParticipantPages:
    """`own_bots` are the names of the organiser's bots."""

    def __init__(self, access: Access, site: HostedSite, *, own_bots: Sequence[str]) -> None:
        self._access, self._site, self._own_bots = access, site, own_bots
        one = "/api/submissions/{submission:int}"
        self.routes = [
            access.route("/me", self.own_page),
            access.route("/organiser/participant", self.page_for_organiser),
            access.route(one, _submission),
            access.route(f"{one}/files", _files),
            access.route(f"{one}/upload", _upload),
            access.route(f"{one}/current", _put_back, method="POST"),
            access.route("/api/challenges", self.challenge, method="POST"),
        ]

    def own_page(self, visit: Visit) -> Response:
        if visit.viewer is None:
            return self._site.page("signin.html")
        return self._page(visit, visit.viewer)

    def page_for_organiser(self, visit: Visit) -> Response:
        visit.require_organiser()
        name = visit.request.query_params.get("name", "")
        if (owner := find_participant(visit.store, name)) is None:
            raise HTTPException(404, "There is no such participant.")
        return self._page(visit, owner)

    def _page(self, visit: Visit, owner: Participant) -> Response:
        contest, store = visit.contest, visit.store
        reader, summary = visit.reader, self._site.latest
        uploads = store.submissions_of(owner.id)
        current = next((each for each in uploads if each.id == owner.submission_id), None)
        point = summary.ratings.get(owner.name)
        point = point if point and current and point.version == current.version else None
        versions = [each.version for each in reversed(uploads)]
        its_matches = MatchFilter(versions=(reader.versions_named(owner.name),))
        matches = list(reader.matches(its_matches, newest_first=True, limit=_MOST_MATCHES))
        return self._site.page(
            "participant.html",
            owner=owner,
            is_own=owner == visit.viewer,
            is_closed=contest.is_closed(store, owner),
            is_organiser=visit.who.organiser,
            deadline=contest.deadline(store, owner),
            account=visit.account(owner),
            all_withdrawn=reader.withdrawn(),
            uploads=uploads,
            current=current,
            point=point,
            field=len(summary.ratings),
            rated=rated_versions(summary.standings, owner.name, versions),
            matches=list(map(visit.shown, matches)),
            rows=partial(match_rows, has_replay=has_replay),
            output=store.latest_output(owner.name, among=[match.id for match in matches]),
            opponents=sorted(self._bots(visit) - {owner.name}, key=str.casefold),
            challenges=store.challenges_of(owner.id, most=_MOST_CHALLENGES),
            pool=summary.pool,
            url=self._access.url(visit.request),
        )

    def _bots(self, visit: Visit) -> set[str]:
        playing = {each.name for each in visit.store.participants() if each.submission_id}
        return {*playing, *self._own_bots} - visit.store.reader.withdrawn().keys()

    def challenge(self, visit: Visit) -> Response:
        account, opponent = visit.account(), visit.read(_Challenging).opponent
        return as_json({"id": account.challenge(opponent, bots=self._bots(visit))}, status=202)


def _submission(visit: Visit) -> Response:
    found = _own_submission(visit)
    account = visit.account(find_participant(visit.store, found.participant))
    return as_json(
        {
            "id": found.id,
            "status": found.status,
            "problem": found.problem or None,
            "bot": found.participant,
            "version": found.version or None,
            "report": found.report.splitlines(),
            "storage_left": account.storage_left(),
        }
    )


def _files(visit: Visit) -> Response:
    if not (found := _own_submission(visit)).source:
        raise HTTPException(404, "It is not accepted. What was sent is at /upload.")
    headers = {"Content-Disposition": f'attachment; filename="{found.version[:8]}.zip"'}
    snapshot = visit.reader.snapshot(found.source)
    return Response(snapshot, media_type="application/zip", headers=headers)


def _upload(visit: Visit) -> Response:
    if (found := _own_submission(visit)).size is None:
        raise HTTPException(404, "It had its verdict before uploads were kept.")
    visit.store.copy_upload(found.id, content := BytesIO())
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(found.filename)}"}
    return Response(content.getvalue(), media_type="application/octet-stream", headers=headers)


def _put_back(visit: Visit) -> Response:
    visit.account().put_back(_own_submission(visit))
    return as_json({})


def _own_submission(visit: Visit) -> Submission:
    """Find the upload in the path. Somebody else's is a 404, like one that does not exist."""
    number, viewer = visit.request.path_params["submission"], visit.viewer
    found = visit.store.submission(number)
    if not (found and viewer and (viewer.organiser or viewer.name == found.participant)):
        raise HTTPException(404, f"You have no submission {number}.")
    return found
