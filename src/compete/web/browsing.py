"""The routes that show results: the static site's pages, and a search of every match."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from threading import RLock
from typing import Any
from unicodedata import combining, normalize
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
    environment,
    game_names,
    match_rows,
)
from compete.leaderboard.site.replays import draw, replay_context, rules_of
from compete.leaderboard.site.summary import PoolSummary, SiteOptions
from compete.platform.errors import CompeteError, InputError
from compete.platform.records import Match, Pool, name_with_version
from compete.platform.registry import Registry
from compete.platform.store import MatchFilter, Reader, Store, Version
from compete.web.config import Config

PAGE = 50
_MOST_SUGGESTED = 5000
_FILTERS = ("game", "bot", "against", "fault", "status", "id")


class ServedSite:
    """Pages from the database. Ratings are kept until it changes. `folders` add templates."""

    def __init__(self, config: Config, *folders: Path) -> None:
        self.registry = Registry(plugins=config.settings.plugins)
        self.templates = environment(*folders, Path(__file__).with_name("templates"))
        self.templates.globals.update(served=True, root="/", with_output=config.with_output)
        self.templates.globals.update(usable_bots=partial(usable_bots, registry=self.registry))
        self.pools: list[Pool] = []
        self._config = config
        self._options = SiteOptions(
            prior=config.settings.prior, current=config.current, with_output=config.with_output
        )
        self._lock = RLock()
        self._store = Store(None)
        self._stamp = ""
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
            Route("/stamp", lambda _: PlainTextResponse(self.stamp())),
        ]

    def front(self, request: Request) -> Response:
        with self.reading():
            if not self.pools:
                return self.page("empty.html", **self.refreshing())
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
                    return html(self.pages(summary).bot(rating))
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
        wanted = {name: request.query_params.get(name, "") for name in _FILTERS}
        with self.reading() as store:
            pool = request.path_params.get("pool")
            summary = None if pool is None else self.summary(pool)
            reader = Reader(store, public=True)
            stored = reader.versions()
            search = _search(wanted, stored, summary)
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
                **self.refreshing(),
            )

    def _standings(self, pool: int) -> Response:
        summary = self.summary(pool)
        return html(
            self.pages(summary).standings(summary.listings(summary.stored.latest(MOST_FEATURED)))
        )

    def stamp(self) -> str:
        """Changes when the results do. The file is opened afresh: it may be new, or replaced."""
        with Store(self._config.settings.db) as store:
            return Reader(store).revision()

    @contextmanager
    def reading(self) -> Iterator[Store]:
        """The store as it is now, for one thread at a time."""
        with self._lock:
            if (stamp := self.stamp()) != self._stamp:
                self._store.close()
                self._store, self._stamp, self._summaries = (
                    Store(self._config.settings.db),
                    stamp,
                    {},
                )
                self.pools = Reader(self._store).pools(rated_first=True)
            with self._store.read_transaction():
                yield self._store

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
            self.templates, summary, pools=self.pools, has_replay=has_replay, **self.refreshing()
        )

    def refreshing(self) -> dict[str, Any]:
        """The context of a page that reloads itself when the results change."""
        return {"stamp": self._stamp, "extras": ["refresh.js"]}

    def page(self, template: str, *, status: int = 200, **context: Any) -> HTMLResponse:
        text = self.templates.get_template(template).render(games=game_names(self.pools), **context)
        return html(text, status=status)


def has_replay(match: Match) -> bool:
    return match.pool.version > 0


def html(text: str, *, status: int = 200) -> HTMLResponse:
    return HTMLResponse(text.encode(errors="backslashreplace"), status_code=status)


def _search(
    wanted: dict[str, str], stored: list[Version], summary: PoolSummary | None
) -> MatchFilter:
    def versions(name: str) -> tuple[int, ...]:
        if summary and name in summary.ratings:
            return summary.ratings[name].ids
        if old := [
            row.id
            for row in stored
            if name_with_version(row.entrant.name, row.entrant.version) == name
        ]:
            return tuple(old)
        names = _similar_names(name, {row.entrant.name for row in stored})
        return tuple(row.id for row in stored if row.entrant.name in names)

    return MatchFilter(
        id=read_number(wanted["id"]),
        game=wanted["game"] or None,
        pool=summary.pool.id if summary else None,
        status=wanted["status"] or None,
        fault=wanted["fault"] or None,
        versions=tuple(versions(wanted[field]) for field in ("bot", "against") if wanted[field]),
        first_at_fault=bool(wanted["bot"]),
    )


def _similar_names(typed: str, names: Collection[str]) -> Collection[str]:
    """The name itself, or else those that hold each of its words, or else the nearest one.

    Letter case, accents and punctuation do not count.
    """
    if typed in names:
        return [typed]
    wanted = _words(typed[:200])
    plain = {name: "".join(_words(name)) for name in names}
    holding = {name for name in names if wanted and all(word in plain[name] for word in wanted)}
    nearest = () if holding else get_close_matches("".join(wanted), plain.values(), 1, 0.7)
    return holding or {name for name in names if wanted and plain[name] in nearest}


def _words(name: str) -> list[str]:
    letters = "".join(each for each in normalize("NFKD", name.casefold()) if not combining(each))
    return re.findall(r"[^\W_]+", letters)


def read_number(text: str) -> int | None:
    digits = text.strip()
    if digits and not (digits.isdecimal() and len(digits) < 18):
        raise InputError(f"{text!r} is not the number of a match or a page.")
    return int(digits) if digits else None
