"""The application, with its routes and error pages, and running it on uvicorn."""

import asyncio
import os
import socket
import sqlite3
from pathlib import Path
from typing import cast

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from compete.leaderboard.site.pages import assets
from compete.leaderboard.standings import check_prior
from compete.platform.errors import CompeteError, FieldError, InputError
from compete.platform.game import Game
from compete.platform.limits import read_limits
from compete.web.browsing import ServedSite
from compete.web.config import Config
from compete.web.guard import Guard
from compete.web.playing import FullError, LiveMatches, Playing


class Server(uvicorn.Server):
    """Checks its settings and listens from the moment it is made. `serve_forever` answers."""

    def __init__(self, config: Config, *, host: str, port: int) -> None:
        check_prior(config.prior)
        self.matches, self._site = LiveMatches(config), ServedSite(config)
        # Only class attributes are read, and any game's will do to check the flags.
        read_limits(cast(Game, Game), **config.limits)
        with self._site.reading():
            self._socket = _listen(host, port)
        app = _make_app(config, matches=self.matches, site=self._site)
        super().__init__(
            uvicorn.Config(app, log_level="warning", lifespan="off", timeout_graceful_shutdown=5)
        )
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1", "": "127.0.0.1"}.get(host, host)
        shown = f"[{shown}]" if ":" in shown else shown
        self.url = f"http://{shown}:{self._socket.getsockname()[1]}/"

    def serve_forever(self) -> None:
        self.run(sockets=[self._socket])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # First, because uvicorn waits for open streams, and they last as long as their matches.
        await asyncio.to_thread(self.matches.close)
        await super().shutdown(sockets)
        self._site.close()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise InputError(
            f"Cannot listen on {host}, port {port}: {reason}. Choose another --port or --host."
        ) from None
    # Accepted connections inherit this. Without it each reply waits 40 ms for its second half.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _make_app(config: Config, *, matches: LiveMatches, site: ServedSite) -> Starlette:
    files = assets() | assets(Path(__file__).with_name("static"))

    async def asset(request: Request) -> Response:
        if (name := request.path_params["name"]) not in files:
            raise HTTPException(404)
        kind = "text/css" if name.endswith(".css") else "text/javascript"
        return Response(files[name], media_type=kind)

    def explain(request: Request, error: Exception) -> Response:
        status = _status(error)
        message = error.detail if isinstance(error, HTTPException) else str(error)
        if request.method == "POST":
            field = {"field": error.field} if isinstance(error, FieldError) else {}
            return JSONResponse({"error": message} | field, status_code=status)
        return site.page("problem.html", status=status, message=message)

    playing = Playing(matches, site, config)
    return Starlette(
        routes=[
            *site.routes,
            *playing.routes,
            *playing.starting_routes,
            Route("/static/{name}", asset),
        ],
        middleware=[Middleware(Guard, hosts=config.hosts)],
        exception_handlers=dict.fromkeys((HTTPException, CompeteError, sqlite3.Error), explain),
    )


def _status(error: Exception) -> int:
    if isinstance(error, HTTPException):
        return error.status_code
    return 400 if isinstance(error, InputError) else 503 if isinstance(error, FullError) else 500
