"""The routes by which people play, watch and have a match reviewed."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from itertools import chain, repeat
from threading import Lock
from time import monotonic
from typing import Any, TypeVar

import msgspec
from sse_starlette import EventSourceResponse
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from compete.authoring.review import installed_name, review_match, usable_bots
from compete.leaderboard.commentary import Commentary
from compete.platform.errors import InputError, unknown
from compete.platform.store import Reader, Store
from compete.platform.values import clone, encode
from compete.tournament.single_match import PERSON
from compete.web.browsing import ServedSite
from compete.web.config import Config
from compete.web.play.forms import MatchForm, ReviewForm
from compete.web.play.live import LiveMatch, LiveMatches
from compete.web.play.offers import offers, rules_of_game
from compete.web.play.turns import PageAnswer

T = TypeVar("T")

_BATCH = 0.03
"""Seconds between updates, so that fast bots' plies travel together."""
_HEARTBEAT = 10
_LAST_UPDATE = 3
"""Seconds that a stream gets, once the server is stopping, to say that its match is abandoned."""
_REVIEW_SECONDS = 45
"""Then a review gives what it has. A proxy usually waits a minute for an answer."""


class Playing:
    def __init__(self, matches: LiveMatches, site: ServedSite, config: Config) -> None:
        self._matches, self._site, self._config = matches, site, config
        self._reviewing = Lock()
        self.starting_routes = [
            Route("/reviews", self.review, methods=["POST"]),
            Route("/play", self.start, methods=["POST"]),
            Route("/play/{key}/restart", self.restart, methods=["POST"]),
        ]
        """The only ones that start bots."""
        self.routes = [
            Route("/play", self.new_match),
            Route("/rules/{game:path}", self.rules),
            Route("/play/{key}", self.page),
            Route("/play/{key}/updates", self.updates),
            Route("/play/{key}/move", self.move, methods=["POST"]),
            Route("/play/{key}/resign", self.resign, methods=["POST"]),
        ]

    def new_match(self, request: Request) -> Response:
        offered, games = self.offered(), self._site.registry.games
        families = games.families if len(offered) > 1 else {}  # A contest has its one game alone.
        more = [name for family in families for name in games.members(family)]
        more = [name for name in more if all(name != each["name"] for each in offered)]
        if (wanted := request.query_params.get("game")) in more:
            offered += offers(self._config.environment(), also=[wanted])[-1:]
        return self._site.page(
            "new.html",
            offers=offered,
            more=more,
            person=PERSON,
            files=self._config.files,
            rated=self._config.rated,
        )

    def offered(self) -> list[dict[str, Any]]:
        return offers(self._config.environment(), also=[pool.game for pool in self._site.pools])

    def rules(self, request: Request) -> Response:
        if (game := self._site.registry.games.get(request.path_params["game"])) is None:
            raise HTTPException(404, "That game is not installed here.")
        return self._site.page("rules.html", **rules_of_game(game))

    async def start(self, request: Request) -> Response:
        return await self.begin(request, await _read(request, MatchForm))

    async def review(self, request: Request) -> Response:
        review = await run_in_threadpool(self._review, await _read(request, ReviewForm))
        return Response(encode(review), media_type="application/json")

    async def restart(self, request: Request) -> Response:
        match = self._match(request)
        match.abandon("It was started again.")
        return await self.begin(request, match.lineup.form)

    def page(self, request: Request) -> Response:
        lineup = self._match(request).lineup
        sides = type(lineup.game).sides  # The instance may have an option of this name, for dice.
        live = {
            "address": f"/play/{request.path_params['key']}",
            "players": [
                {"name": name, "note": side}
                for name, side in zip(lineup.names, chain(sides, repeat("")), strict=False)
            ],
            "colours": lineup.game.seat_colours,
            "people": lineup.people,
            "given": len(lineup.start.plies) if lineup.start else 0,
        }
        rated = self._config.rated and not lineup.start
        return self._site.page("live.html", live=clone(live), lineup=lineup, rated=rated)

    async def updates(self, request: Request) -> Response:
        seen = request.headers.get("last-event-id", "")
        since = int(seen) if seen.isdecimal() and len(seen) < 10 else 0
        return EventSourceResponse(
            _events(self._match(request), since),
            ping=_HEARTBEAT,
            sep="\n",
            shutdown_grace_period=_LAST_UPDATE,
        )

    async def move(self, request: Request) -> Response:
        await run_in_threadpool(self._match(request).answer, await _read(request, PageAnswer))
        return JSONResponse({})

    def resign(self, request: Request) -> Response:
        self._match(request).resign()
        return JSONResponse({})

    async def begin(self, request: Request, form: MatchForm) -> Response:
        """Every match starts here, so a subclass can check or change its form."""
        key = await run_in_threadpool(self._matches.start, form)
        return JSONResponse({"address": f"/play/{key}"})

    def _review(self, form: ReviewForm) -> Commentary:
        """Review with an installed bot alone, because a dropped bot's notes are private."""
        environment = self._config.environment()
        with Store(self._config.settings.db) as store:
            match = Reader(store, public=True).match(form.match)
        if form.bot not in (known := usable_bots(match.game, environment.registry)):
            raise unknown("reviewer", form.bot, known)
        if not self._reviewing.acquire(blocking=False):
            raise HTTPException(503, "Another review is being made. Try again soon.")
        try:
            with environment:
                bot = installed_name(form.bot, environment)
                deadline = monotonic() + _REVIEW_SECONDS
                return review_match(match, environment, bot=bot, deadline=deadline).commentary()
        finally:
            self._reviewing.release()

    def _match(self, request: Request) -> LiveMatch:
        if match := self._matches.get(request.path_params["key"]):
            return match
        raise HTTPException(404, "That match is over. If it was finished, it is under Matches.")


async def _read(request: Request, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(await request.body(), type=kind)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The request cannot be read: {error}.") from None


async def _events(match: LiveMatch, since: int) -> AsyncIterator[dict[str, str]]:
    """Server-sent events. The open connection is how the match knows that it is watched."""
    changed = asyncio.Event()
    with match.watching(partial(asyncio.get_running_loop().call_soon_threadsafe, changed.set)):
        while True:
            changed.clear()
            update = await run_in_threadpool(match.update, since=since)
            since += len(update.frames)
            yield {"id": str(since), "data": encode(update).decode()}
            if update.ending:
                return
            await asyncio.sleep(_BATCH)
            await changed.wait()
