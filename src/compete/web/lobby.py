"""The matches in progress, and how many there may be."""

import secrets
from threading import Lock

from compete.platform.errors import CompeteError, InputError
from compete.platform.registry import Registry
from compete.web.config import Config
from compete.web.live import LiveMatch
from compete.web.orders import Order, read_order

_MOST_ENDED = 16
"""Kept so that their pages can be reloaded, or restarted."""
_RELOAD = 3.0
"""Seconds for which a match may go unwatched because its page is loading."""
_PATIENCE = 10.0


class FullError(CompeteError):
    """No more matches can be played at once."""


class Lobby:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._lock = Lock()
        self._matches: dict[str, LiveMatch] = {}
        self.closed = False

    def registry(self) -> Registry:
        """A new one each time, so that a bot which was just dropped is found."""
        return Registry(bots=self._config.venue.bots, plugins=self._config.plugins)

    def get(self, key: str) -> LiveMatch | None:
        return self._matches.get(key)

    def start(self, order: Order) -> str:
        """Begin a match and give its key, which is all that it takes to see and play it."""
        registry, key = self.registry(), secrets.token_urlsafe(12)
        lineup = read_order(order, registry=registry, config=self._config)
        match = LiveMatch(lineup, config=self._config, registry=registry)
        with self._lock:
            self._make_room()
            self._matches[key] = match
            match.start()
        try:
            match.wait_for_start()
        except InputError:
            with self._lock:
                self._matches.pop(key, None)
            raise
        return key

    def close(self) -> None:
        self.closed = True
        with self._lock:
            for match in self._running():
                match.abandon("The server was stopped.")
            for match in self._running():
                match.wait_for_end(_PATIENCE)

    def _running(self) -> list[LiveMatch]:
        return [match for match in self._matches.values() if not match.ending]

    def _make_room(self) -> None:
        most = self._config.most_matches
        for key in [key for key, match in self._matches.items() if match.ending][:-_MOST_ENDED]:
            del self._matches[key]
        for match in sorted(
            self._running(), key=lambda each: (not each.abandoned, -each.unwatched)
        ):
            if len(self._running()) >= most and (match.abandoned or match.unwatched > _RELOAD):
                match.abandon("No page was showing it, and its place was needed.")
                match.wait_for_end(_PATIENCE)
        if self.closed or len(self._running()) >= most:
            raise FullError(f"The server is full: it plays {most} at once. Try again soon.")
