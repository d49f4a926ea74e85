"""The routes that show results: the static site's pages, and a search of every match."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from threading import Lock, RLock
from typing import Any
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from compete.authoring.review import usable_bots
from compete.leaderboard.site import links
from compete.leaderboard.site.pages import (
    MOST_FEATURED,
    PoolPages,
    game_names,
    load_templates,
    match_rows,
)
from compete.leaderboard.site.replays import draw, replay_context, rules_of
from compete.leaderboard.site.summary import PoolSummary, SiteOptions
from compete.platform.errors import CompeteError
from compete.platform.records import Match, Pool
from compete.platform.store import Reader, Store
from compete.web.config import Config
from compete.web.search import FIELDS, read_number, read_search

PAGE = 50
_MOST_SUGGESTED = 5000


class ServedSite:
    """Pages from the database. Ratings are kept until it changes. `folders` add templates."""

    def __init__(self, config: Config, *folders: Path) -> None:
        self.registry = config.settings.registry()
        self.templates = load_templates(*folders, Path(__file__).with_name("templates"))
        self.templates.globals.update(served=True, root="/", with_output=config.with_output)
        self.templates.globals.update(usable_bots=partial(usable_bots, registry=self.registry))
        self.pools: list[Pool] = []
        self.revision = ""
        self._config = config
        self._options = SiteOptions(
            prior=config.settings.prior, current=config.current, with_output=config.with_output
        )
        self._lock, self._refreshing = RLock(), Lock()
        self._store = Store(None)
        self._summaries: dict[int, PoolSummary] = {}
        self.routes = [
            Route("/", self.front),
            Route("/index.html", self.front),
            Route("/game-{slug}.html", self.game),
            Route("/pool-{pool:int}.html", self.pool),
            Route("/bots/{pool:int}-{slug}.html", self.bot),
            Route("/replays/{match:int}.html", self.replay),
            Route("/matches", self.matches),
            Route("/matches-{pool:int}.html", self.matches),
            Route("/stamp", self.stamp),
        ]

    def front(self, request: Request) -> Response:
        with self.reading():
            if not self.pools:
                return self.page("empty.html", **self.auto_reload())
            return self._standings(self.pools[0].id)

    def game(self, request: Request) -> Response:
        with self.reading():
            for pool in self.pools:
                if links.slug(pool.game) == request.path_params["slug"]:
                    return self._standings(pool.id)
        raise HTTPException(404, "That game has not been played here.")

    def pool(self, request: Request) -> Response:
        with self.reading():
            return self._standings(request.path_params["pool"])

    def bot(self, request: Request) -> Response:
        with self.reading():
            summary = self.summary(request.path_params["pool"])
            for name, rating in summary.ratings.items():
                if links.slug(name) == request.path_params["slug"]:
                    return html(next(self.pages(summary).bots([rating])))
        raise HTTPException(404, "That bot has no rating in this pool.")

    def replay(
        self, request: Request, *, shown: Callable[[Match], Match] | None = None
    ) -> Response:
        """`shown` takes out what this reader may not see, if that is not what the site says."""
        shown = shown or self._options.published
        try:
            with self.reading() as store:
                match = shown(Reader(store, public=True).match(request.path_params["match"]))
                linked = self.summary(match.pool.id).ratings
            pictures = draw(match, rules_of(match.pool, self.registry))
            context = replay_context(match, pictures, linked=linked)
        except CompeteError as error:
            raise HTTPException(404, str(error)) from None
        return self.page("replay.html", pool=match.pool, **context)

    def matches(self, request: Request) -> Response:
        wanted = {name: request.query_params.get(name, "") for name in FIELDS}
        with self.reading() as store:
            pool = request.path_params.get("pool")
            summary = None if pool is None else self.summary(pool)
            reader = Reader(store, public=True)
            stored = reader.versions()
            search = read_search(wanted, stored, summary)
            found = reader.count(search)
            pages = max(1, -(-found // PAGE))
            page = min(pages, read_number(request.query_params.get("page", "")) or 1)
            matches = reader.matches(
                search, newest_first=True, limit=PAGE, offset=(page - 1) * PAGE
            )
            names = summary.ratings if summary else {row.entrant.name for row in stored}
            return self.page(
                "search.html",
                pool=summary and summary.pool,
                wanted=wanted,
                names=sorted(names)[:_MOST_SUGGESTED],
                matches=list(map(self._options.published, matches)),
                found=found,
                page=page,
                pages=pages,
                query=urlencode({name: value for name, value in wanted.items() if value}),
                rows=partial(match_rows, has_replay=has_replay),
                **self.auto_reload(),
            )

    def _standings(self, pool: int) -> Response:
        summary = self.summary(pool)
        return html(
            self.pages(summary).standings(summary.listings(summary.stored.latest(MOST_FEATURED)))
        )

    def stamp(self, request: Request) -> Response:
        """Tell an open page the revision, so that it reloads when that is no longer its own."""
        self.refresh()
        return PlainTextResponse(self.revision)

    @contextmanager
    def reading(self) -> Iterator[Store]:
        """Give the store as it is now, to one thread at a time."""
        self.refresh()
        with self._lock, self._store.read_transaction():
            yield self._store

    def refresh(self) -> None:
        """Take up the results if they have changed. Pages are served meanwhile."""
        with self._refreshing, ExitStack() as stack:
            # Opened afresh: the file may be new, or replaced.
            store = stack.enter_context(Store(self._config.settings.db))
            with store.read_transaction():
                if (revision := Reader(store).revision()) == self.revision:
                    return
                pools, summaries = Reader(store).pools(rated_first=True), self._rate_ahead(store)
            stack.pop_all()
            with self._lock:
                self._store.close()
                self._store, self.pools, self._summaries = store, pools, summaries
                self.revision = revision
                self._on_refresh()

    def _rate_ahead(self, store: Store) -> dict[int, PoolSummary]:
        """Rate, by id, the pools that must not wait for a page to ask for them."""
        return {}

    def _on_refresh(self) -> None:
        """Drop what was made from the earlier results. No page is being made meanwhile."""

    def close(self) -> None:
        with self._lock:
            self._store.close()

    def summary(self, pool_id: int) -> PoolSummary:
        """For use while `reading`."""
        if pool_id not in self._summaries:
            pool = next((pool for pool in self.pools if pool.id == pool_id), None)
            if pool is None:
                raise HTTPException(404, f"There is no pool {pool_id}.")
            self._summaries[pool_id] = PoolSummary(self._store, pool, self._options, self.registry)
        return self._summaries[pool_id]

    def pages(self, summary: PoolSummary) -> PoolPages:
        return PoolPages(
            self.templates, summary, pools=self.pools, has_replay=has_replay, **self.auto_reload()
        )

    def auto_reload(self) -> dict[str, Any]:
        """The context of a page that reloads itself when the results change."""
        return {"stamp": self.revision, "extras": ["refresh.js"]}

    def page(self, template: str, *, status: int = 200, **context: Any) -> HTMLResponse:
        text = self.templates.get_template(template).render(games=game_names(self.pools), **context)
        return html(text, status=status)


def has_replay(match: Match) -> bool:
    return match.pool.version > 0


def html(text: str, *, status: int = 200) -> HTMLResponse:
    return HTMLResponse(text.encode(errors="backslashreplace"), status_code=status)
