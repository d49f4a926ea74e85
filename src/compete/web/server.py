"""The application, with its routes and error pages, and running it on uvicorn."""

import asyncio
import os
import socket
import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from compete.leaderboard.site.pages import STATIC, assets
from compete.platform.errors import CompeteError, FieldError, InputError
from compete.web.browsing import ServedSite
from compete.web.config import Config
from compete.web.guard import Guard
from compete.web.play.live import FullError, LiveMatches
from compete.web.play.routes import Playing


class Listener(uvicorn.Server):
    """Listens from the moment it is made. `serve_forever` answers."""

    def __init__(
        self, app: Starlette, site: ServedSite, matches: LiveMatches, *, address: str, port: int
    ) -> None:
        self._site, self.matches, self._socket = site, matches, _listen(address, port)
        # At this level it logs no requests, whose addresses may hold a token.
        super().__init__(
            uvicorn.Config(app, log_level="warning", lifespan="off", timeout_graceful_shutdown=5)
        )
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1", "": "127.0.0.1"}.get(address, address)
        shown = f"[{shown}]" if ":" in shown else shown
        self.url = f"http://{shown}:{self._socket.getsockname()[1]}/"

    def serve_forever(self) -> None:
        self.run(sockets=[self._socket])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # First, because uvicorn waits for open streams, and they last as long as their matches.
        await asyncio.to_thread(self.matches.close)
        await super().shutdown(sockets)
        self._site.close()


class Server(Listener):
    """`compete serve`."""

    def __init__(self, config: Config, *, address: str, port: int) -> None:
        matches, site = LiveMatches(config), ServedSite(config)
        playing = Playing(matches, site, config)
        routes = [*site.routes, *playing.routes, *playing.starting_routes]
        app = make_app(routes, site=site, guard=Middleware(Guard, names=config.server_names))
        with site.reading():
            super().__init__(app, site, matches, address=address, port=port)


def _listen(address: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        listener = socket.create_server((address, port), family=family)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise InputError(
            f"Cannot listen on {address}, port {port}: {reason}. Choose another --port or --host."
        ) from None
    # Accepted connections inherit this. Without it each reply waits 40 ms for its second half.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def make_app(
    routes: Sequence[Route],
    *,
    site: ServedSite,
    guard: Middleware,
    static: Sequence[Path] = (),
    statuses: Mapping[type[Exception], int] = {},
) -> Starlette:
    """`static` adds folders of scripts and styles. `statuses` adds kinds of error, with theirs."""
    folders = [STATIC, Path(__file__).with_name("static"), *static]
    files = {name: text for folder in folders for name, text in assets(folder).items()}
    statuses = {**statuses, InputError: 400, FullError: 503, Exception: 500}

    async def asset(request: Request) -> Response:
        if (name := request.path_params["name"]) not in files:
            raise HTTPException(404)
        kind = "text/css" if name.endswith(".css") else "text/javascript"
        return Response(files[name], media_type=kind)

    def explain(request: Request, error: Exception) -> Response:
        status = next(status for kind, status in statuses.items() if isinstance(error, kind))
        message, headers = str(error), None
        if isinstance(error, HTTPException):
            status, message, headers = error.status_code, error.detail, error.headers
        if request.method == "POST" or request.url.path.startswith("/api/"):
            field = {"field": error.field} if isinstance(error, FieldError) else {}
            return JSONResponse({"error": message} | field, status_code=status, headers=headers)
        return site.page("problem.html", status=status, message=message)

    return Starlette(
        routes=[*routes, Route("/static/{name}", asset)],
        middleware=[guard],
        exception_handlers=dict.fromkeys((HTTPException, CompeteError, sqlite3.Error), explain),
    )
