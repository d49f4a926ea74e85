"""`serve`'s play pages on a hosted contest: behind a sign-in and a quota, and in its game alone."""

import asyncio
import json
from collections import defaultdict
from typing import Any

from msgspec.structs import replace
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from compete.platform.errors import CompeteError, InputError
from compete.platform.text.words import counted
from compete.tournament.single_match import LONGEST_NAME
from compete.web.config import Config
from compete.web.hosting.access import Access, RateLimit
from compete.web.hosting.site import HostedSite
from compete.web.play.forms import MatchForm, SeatForm
from compete.web.play.live import LiveMatches
from compete.web.play.offers import offers
from compete.web.play.routes import Playing

_IN_PERSON = ": in person"
"""No participant can have such a name."""


class HostedPlaying(Playing):
    def __init__(
        self, matches: LiveMatches, site: HostedSite, config: Config, *, access: Access
    ) -> None:
        super().__init__(matches, site, config)
        self._access = access
        self._latest: dict[int, str] = {}
        """The key of each participant's latest match."""
        self._starting: dict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        most = config.settings.contest.plays_per_day
        refusal = f"You may start {counted(most, 'match')} or reviews here in 24 hours."
        self._quota = RateLimit(most, seconds=24 * 3600, refusal=refusal)

    def charged(self, route: Route) -> Route:
        """Put a route that starts a match or a search behind the sign-in and the quota."""

        async def endpoint(request: Request) -> Response:
            request.state.who = who = await self._access.visit(request, lambda visit: visit.who)
            self._quota.use(who.name)
            try:
                response: Response = await route.endpoint(request)
            except (CompeteError, HTTPException):
                self._quota.give_back(who.name)
                raise
            return response

        return Route(route.path, endpoint, methods=route.methods)

    def offered(self) -> list[dict[str, Any]]:
        pool = self._config.settings.pool
        fixed = {"options": [], "seats": [pool.seats], "usual": pool.seats}
        games = offers(self._config.environment(), also=[pool.game])
        return [each | fixed for each in games if each["name"] == pool.game]

    async def begin(self, request: Request, form: MatchForm) -> Response:
        """Start a match in the contest's pool, under the person's name, with no bot's options."""
        pool = self._config.settings.pool
        if (form.game, len(form.seats)) != (pool.game, pool.seats):
            raise InputError(f"This contest plays {pool.game}, with {counted(pool.seats, 'seat')}.")
        if any(seat.options.strip() for seat in form.seats):
            raise InputError("Bots play with their usual options here.")
        who = request.state.who
        name = who.name[: LONGEST_NAME - len(_IN_PERSON)] + _IN_PERSON
        seats = [SeatForm(bot=seat.bot, name=name) for seat in form.seats]
        form = replace(form, options={}, seats=seats)
        # One match each, or one participant could take all of the server's places.
        async with self._starting[who.id]:
            if earlier := self._matches.get(self._latest.get(who.id, "")):
                earlier.abandon("You started another match.")
            response = await super().begin(request, form)
            self._latest[who.id] = json.loads(bytes(response.body))["address"].rpartition("/")[2]
        return response
