"""Reviews of stored matches, for the replay page. One is made at a time."""

from threading import Lock
from time import monotonic

from msgspec import Struct
from starlette.exceptions import HTTPException

from compete.authoring.review import installed_name, review_match, usable_bots
from compete.leaderboard.commentary import Commentary
from compete.platform.errors import unknown
from compete.platform.store import Reader, Store
from compete.web.config import Config

_MOST_SECONDS = 45
"""Then the review gives what it has. A proxy usually waits a minute for an answer."""


class ReviewOrder(Struct, frozen=True, forbid_unknown_fields=True):
    match: int
    bot: str


class Reviews:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._busy = Lock()

    def make(self, order: ReviewOrder) -> Commentary:
        """Only by an installed bot: a dropped bot's notes are private."""
        environment = self._config.environment()
        with Store(self._config.settings.db) as store:
            match = Reader(store, public=True).match(order.match)
        if order.bot not in (known := usable_bots(match.game, environment.registry)):
            raise unknown("reviewer", order.bot, known)
        if not self._busy.acquire(blocking=False):
            raise HTTPException(503, "Another review is being made. Try again soon.")
        try:
            with environment:
                bot = installed_name(order.bot, environment)
                deadline = monotonic() + _MOST_SECONDS
                return review_match(match, environment, bot=bot, deadline=deadline).commentary()
        finally:
            self._busy.release()
