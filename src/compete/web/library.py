"""The database as the server reads it. Ratings are kept until a match is added."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse

from compete.leaderboard.site.ledger import Ledger, one_moment, played_pools
from compete.leaderboard.site.pages import PoolPages, game_names
from compete.leaderboard.site.rendering import environment
from compete.platform.records import Match, Pool
from compete.platform.registry import Registry
from compete.platform.store import Store
from compete.web.config import Config

_STAMP = """
SELECT (SELECT max(id) FROM matches), id, started_at FROM runs ORDER BY id DESC LIMIT 1
"""


class Library:
    def __init__(self, config: Config) -> None:
        self.registry = Registry(plugins=config.plugins)
        self.templates = environment(Path(__file__).with_name("templates"))
        self.templates.globals.update(served=True, root="/", with_output=config.with_output)
        self.pools: list[Pool] = []
        self._config = config
        self._lock = RLock()
        self._store = Store(None)
        self._stamp = ""
        self._ledgers: dict[int, Ledger] = {}

    def stamp(self) -> str:
        """Changes when the results do. The file is opened afresh: it may be new, or replaced."""
        with Store(self._config.venue.db) as store:
            return "-".join(map(str, store.db.execute(_STAMP).fetchone() or ["empty"]))

    @contextmanager
    def reading(self) -> Iterator[Store]:
        """The store as it is now, for one thread at a time."""
        with self._lock:
            if (stamp := self.stamp()) != self._stamp:
                self._store.close()
                self._store, self._stamp, self._ledgers = Store(self._config.venue.db), stamp, {}
                self.pools = played_pools(self._store)
            with one_moment(self._store):
                yield self._store

    def close(self) -> None:
        with self._lock:
            self._store.close()

    def ledger(self, pool_id: int) -> Ledger:
        """For use while `reading`."""
        if pool_id not in self._ledgers:
            pool = next((pool for pool in self.pools if pool.id == pool_id), None)
            if pool is None:
                raise HTTPException(404, f"There is no pool {pool_id}.")
            prior = self._config.prior
            self._ledgers[pool_id] = Ledger(self._store, pool, prior=prior, registry=self.registry)
        return self._ledgers[pool_id]

    def pages(self, ledger: Ledger) -> PoolPages:
        return PoolPages(
            self.templates, ledger, pools=self.pools, has_replay=has_replay, **self.kept_current()
        )

    def kept_current(self) -> dict[str, Any]:
        """The context of a page that follows the database."""
        return {"stamp": self._stamp, "extras": ["refresh.js"]}

    def page(self, template: str, *, status: int = 200, **context: Any) -> HTMLResponse:
        text = self.templates.get_template(template).render(games=game_names(self.pools), **context)
        return html(text, status=status)


def has_replay(match: Match) -> bool:
    return match.pool.version > 0


def html(text: str, *, status: int = 200) -> HTMLResponse:
    return HTMLResponse(text.encode(errors="backslashreplace"), status_code=status)
