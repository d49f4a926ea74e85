"""Keeping other web sites from using this server through the visitor's browser."""

from collections.abc import Sequence
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_BODY = 64 << 10

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:;"
        " base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "strict-origin",  # A path may hold a token, and proxies log the Referer.
    "Cache-Control": "no-cache",
}


class Guard:
    """`origin` is the address at a proxy in front. `upload_path` bounds its posts by itself."""

    def __init__(
        self,
        app: ASGIApp,
        *,
        names: Sequence[str],
        origin: str | None = None,
        upload_path: str = "",
    ) -> None:
        self._app, self._origin, self._upload_path = app, origin, upload_path
        self._names = {"localhost", *(name.lower() for name in names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if scope["type"] == "http" and (refusal := self._refusal(scope)):
            app = JSONResponse({"error": refusal[1]}, status_code=refusal[0])
        await app(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not self._answers_to(host):
            flag = "--url ADDRESS" if self._upload_path else "--allow-host NAME"
            return 403, f"This server does not answer to that name. Start it with {flag}."
        if scope["method"] in ("GET", "HEAD"):
            return None
        # A browser always names the origin of a POST. A request without one is a script's.
        own = (f"http://{host}", f"https://{host}", self._origin)
        if headers.get("origin", own[0]) not in own:
            return 403, "Only this server's own pages may change anything."
        if scope["path"] == self._upload_path:
            return None
        if headers.get("content-type", "").partition(";")[0].strip() != "application/json":
            return 415, "Send application/json."
        length = headers.get("content-length", "")
        if not length.isdecimal() or int(length) > LARGEST_BODY or "transfer-encoding" in headers:
            return 413, f"Send a Content-Length of at most {LARGEST_BODY} bytes."
        return None

    def _answers_to(self, host: str) -> bool:
        """Allow addresses and known names. Another site could point its own name at this server."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or ip_address(name) is not None
        except ValueError:
            return False
