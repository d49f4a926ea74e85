"""The routes by which people play and watch."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from typing import TypeVar

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from compete.platform.errors import InputError
from compete.platform.values import clone, encode
from compete.web.config import Config
from compete.web.library import Library
from compete.web.live import LiveMatch
from compete.web.lobby import Lobby
from compete.web.offers import offers
from compete.web.orders import Order
from compete.web.seating import PERSON
from compete.web.turns import Answer

T = TypeVar("T")

_BATCH = 0.03
"""Seconds between updates, so that fast bots' plies travel together."""
_HEARTBEAT = 10.0


class Playing:
    def __init__(self, lobby: Lobby, library: Library, config: Config) -> None:
        self._lobby, self._library, self._config = lobby, library, config
        self.routes = [
            Route("/play", self.form),
            Route("/play", self.start, methods=["POST"]),
            Route("/play/{key}", self.page),
            Route("/play/{key}/updates", self.updates),
            Route("/play/{key}/move", self.move, methods=["POST"]),
            Route("/play/{key}/resign", self.resign, methods=["POST"]),
            Route("/play/{key}/restart", self.restart, methods=["POST"]),
        ]

    def form(self, request: Request) -> Response:
        return self._library.page(
            "new.html",
            offers=offers(self._lobby.registry()),
            person=PERSON,
            files=self._config.files,
            rated=self._config.rated,
        )

    async def start(self, request: Request) -> Response:
        return await self._start(await _read(request, Order))

    async def restart(self, request: Request) -> Response:
        match = self._match(request)
        match.abandon("It was started again.")
        return await self._start(match.lineup.order)

    def page(self, request: Request) -> Response:
        lineup = self._match(request).lineup
        live = {
            "address": f"/play/{request.path_params['key']}",
            "players": [{"name": name} for name in lineup.names],
            "colours": lineup.game.seat_colours,
            "people": lineup.people,
        }
        rated = self._config.rated
        return self._library.page("live.html", live=clone(live), lineup=lineup, rated=rated)

    async def updates(self, request: Request) -> Response:
        seen = request.headers.get("last-event-id", "")
        since = int(seen) if seen.isdecimal() and len(seen) < 10 else 0
        return StreamingResponse(
            _events(self._match(request), since), media_type="text/event-stream"
        )

    async def move(self, request: Request) -> Response:
        await run_in_threadpool(self._match(request).answer, await _read(request, Answer))
        return JSONResponse({})

    def resign(self, request: Request) -> Response:
        self._match(request).resign()
        return JSONResponse({})

    async def _start(self, order: Order) -> Response:
        key = await run_in_threadpool(self._lobby.start, order)
        return JSONResponse({"address": f"/play/{key}"})

    def _match(self, request: Request) -> LiveMatch:
        if match := self._lobby.get(request.path_params["key"]):
            return match
        raise HTTPException(404, "That match is over. If it was finished, it is under Matches.")


async def _read(request: Request, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(await request.body(), type=kind)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The request cannot be read: {error}.") from None


async def _events(match: LiveMatch, since: int) -> AsyncIterator[bytes]:
    """Server-sent events. The open connection is how the match knows that it is watched."""
    changed = asyncio.Event()
    with match.watching(partial(asyncio.get_running_loop().call_soon_threadsafe, changed.set)):
        while True:
            changed.clear()
            update = await run_in_threadpool(match.update, since=since)
            since += len(update.frames)
            yield b"id: %d\ndata: %b\n\n" % (since, encode(update))
            if update.ending:
                return
            await asyncio.sleep(_BATCH)
            while not await _within(changed, _HEARTBEAT):
                yield b":\n\n"


async def _within(event: asyncio.Event, seconds: float) -> bool:
    try:
        return await asyncio.wait_for(event.wait(), seconds)
    except TimeoutError:
        return False
