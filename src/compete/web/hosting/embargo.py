"""Keeping the game secret until the contest starts."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from compete.hosting.contest import Contest
from compete.web.hosting import uploads
from compete.web.hosting.access import Access, Visit
from compete.web.hosting.site import HostedSite

_OPEN_PATHS = {
    *("/api/join", "/api/signout", "/announcements", "/api/announcements", "/stamp", "/screen"),
    uploads.PATH,  # It refuses by itself, in a way that a client hears while it is still sending.
}
_OPEN_FOLDERS = ("/static/", "/signin/")


class Embargo:
    """Before the start, only the organiser reaches a route that is not listed as open."""

    def __init__(self, app: ASGIApp, contest: Contest, access: Access, site: HostedSite) -> None:
        self._app, self._contest, self._access, self._site = app, contest, access, site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path, answer = scope["path"], None
        is_open = self._contest.has_started or path in _OPEN_PATHS or path.startswith(_OPEN_FOLDERS)
        if scope["type"] == "http" and not is_open:
            answer = await self._access.visit(Request(scope), self._in_its_place)
        await (answer or self._app)(scope, receive, send)

    def _in_its_place(self, visit: Visit) -> Response | None:
        path, viewer = visit.request.scope["path"], visit.viewer
        if viewer and viewer.organiser:
            return None
        if visit.request.method == "POST" or path.startswith("/api/"):
            return JSONResponse({"error": self._contest.until_start}, status_code=403)
        if path == "/me" and not viewer:
            return self._site.page("signin.html")
        status = 200 if path in ("/", "/index.html", "/me") else 403
        return self._site.page("countdown.html", status=status, viewer=viewer)
