"""The application: routes, the guard around them, and errors as pages."""

import sqlite3
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from compete.leaderboard.site.rendering import assets
from compete.platform.errors import CompeteError, InputError
from compete.web.browsing import Browsing
from compete.web.config import Config
from compete.web.guard import Guard
from compete.web.library import Library
from compete.web.lobby import FullError, Lobby
from compete.web.playing import Playing


def make_app(config: Config, *, lobby: Lobby, library: Library) -> Starlette:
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
            return JSONResponse({"error": message}, status_code=status)
        return library.page("problem.html", status=status, message=message)

    return Starlette(
        routes=[
            *Browsing(library).routes,
            *Playing(lobby, library, config).routes,
            Route("/static/{name}", asset),
        ],
        middleware=[Middleware(Guard, hosts=config.hosts)],
        exception_handlers=dict.fromkeys((HTTPException, CompeteError, sqlite3.Error), explain),
    )


def _status(error: Exception) -> int:
    if isinstance(error, HTTPException):
        return error.status_code
    return 400 if isinstance(error, InputError) else 503 if isinstance(error, FullError) else 500
