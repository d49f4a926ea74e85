"""A hosted contest's public pages.

The ladder changes the results many times a second, and rating them takes longer than a page may.
So a thread rates them now and then, and each page is made once from what it last found.
"""

import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from threading import Event, Lock
from time import monotonic
from typing import Any, NamedTuple
from zlib import crc32

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from compete.authoring.kit import make_kit
from compete.hosting.contest import Contest
from compete.leaderboard.site.pages import MOST_FEATURED
from compete.leaderboard.site.summary import PoolSummary
from compete.platform.store import MatchFilter, Reader, Run, Store
from compete.platform.store.contest import Announcement, ContestStore
from compete.platform.store.pools import RunningPoolReader
from compete.web.browsing import ServedSite, html
from compete.web.config import Config
from compete.web.hosting.access import Access, Visit
from compete.web.play.offers import rules_of_game

log = logging.getLogger(__name__)

LONGEST_ANNOUNCEMENT = 500
"""In characters. So many still fit on the projector."""

_LEAST_WAIT = 0.5
_REST_FOR_EACH_SECOND = 9
"""So that rating takes at most a tenth of one core."""
_MOST_CACHED_BYTES = 16 << 20
_LEADERS = 10
_ON_EVERY_PAGE = ["refresh.js", "notices.css", "notices.js"]


class Notices(NamedTuple):
    """What pages say that can change while the results do not."""

    announcements: tuple[Announcement, ...]
    start: datetime | None
    """None once the contest has started."""
    deadline: datetime | None
    is_closed: bool

    @property
    def digest(self) -> str:
        return f"{crc32(repr((self.announcements[-1:], *self[1:])).encode()):x}"


class HostedSite(ServedSite):
    notices: Notices
    latest: PoolSummary
    """Of the contest's pool. Any thread may read its `standings`, which never change."""

    def __init__(self, config: Config, contest: Contest, access: Access) -> None:
        super().__init__(config, Path(__file__).with_name("templates"))
        self.templates.globals.update(contest=contest, notices=lambda: self.notices)
        self.templates.globals.update(extras=_ON_EVERY_PAGE, longest=LONGEST_ANNOUNCEMENT)
        self.notices = Notices((), None, None, is_closed=False)
        self._contest, self._access = contest, access
        self._pages: dict[str, tuple[bytes, str | None]] = {}
        self._cached_bytes = 0
        self._kit, self._making_kit = cache(partial(make_kit, contest.settings)), Lock()
        self._totals: RunningPoolReader | None = None
        self.refresh()
        own = [
            access.route("/", self.welcome),
            access.route("/index.html", self.welcome),
            access.route("/replays/{match:int}.html", self.private_replay),
            Route("/stamp", self.current_stamp),
            Route("/announcements", self.cached(self.announcements)),
            Route("/kit.zip", self.kit),
            Route("/standings", self.cached(self.ladder)),
            Route("/final", self.cached(self.final)),
            Route("/final-{run:int}", self.cached(self.final)),
        ]
        shared = [each for each in self.routes if each.path not in {r.path for r in own}]
        self.routes = [*own, *(Route(each.path, self.cached(each.endpoint)) for each in shared)]

    def keep_fresh(self, stopping: Event) -> None:
        wait = _LEAST_WAIT
        while not stopping.wait(wait):
            started = monotonic()
            try:
                self.refresh()
            except Exception as error:
                log.warning("The standings could not be read: %s", error)
            wait = max(_LEAST_WAIT, _REST_FOR_EACH_SECOND * (monotonic() - started))

    def refresh(self) -> None:
        super().refresh()
        self.refresh_notices()

    def refresh_notices(self) -> None:
        contest = self._contest
        with self.reading() as database:
            store = ContestStore(database)
            start = None if contest.has_started else contest.terms.start
            deadline, is_closed = contest.deadline(store), contest.is_closed(store)
            notices = Notices(store.announcements(), start, deadline, is_closed)
            if notices != self.notices:
                self.notices, self._pages, self._cached_bytes = notices, {}, 0

    def auto_reload(self) -> dict[str, Any]:
        """Stamp a page with the results and the notices, in two words that notices.js reads."""
        notices = self.notices
        return {"stamp": f"{'secret' if notices.start else self.revision} {notices.digest}"}

    def _rate_ahead(self, store: Store) -> dict[int, PoolSummary]:
        pool = Reader(store).with_id(self._contest.settings.pool)
        summary = PoolSummary(store, pool, self._options, self.registry)
        summary.stored = self._totals = RunningPoolReader(store, pool.id, earlier=self._totals)
        return {pool.id: summary}

    def _on_refresh(self) -> None:
        [self.latest] = self._summaries.values()
        self._pages, self._cached_bytes = {}, 0

    @contextmanager
    def reading(self) -> Iterator[Store]:
        """Give the store with no refresh, because a page cannot wait for one."""
        with self._lock, self._store.read_transaction():
            yield self._store

    def cached(
        self, make: Callable[[Request], Response]
    ) -> Callable[[Request], Awaitable[Response]]:
        """Serve a page that is the same for everybody, until the results or the notices change."""

        def make_once(request: Request, address: str) -> tuple[bytes, str | None]:
            with self._lock:
                if address not in self._pages:
                    page = make(request)
                    self._pages[address] = bytes(page.body), page.media_type
                    self._cached_bytes += len(page.body) + len(address)
                found = self._pages[address]
                if self._cached_bytes > _MOST_CACHED_BYTES:
                    self._pages, self._cached_bytes = {}, 0
                return found

        async def endpoint(request: Request) -> Response:
            address = f"{request.scope['path']!r}?{request.scope['query_string']!r}"
            page = self._pages.get(address) or await run_in_threadpool(make_once, request, address)
            return Response(page[0], media_type=page[1])

        return endpoint

    async def current_stamp(self, request: Request) -> Response:
        return Response(self.auto_reload()["stamp"], media_type="text/plain")

    def welcome(self, visit: Visit) -> Response:
        contest, summary = self._contest, self.latest
        return self.page(
            "welcome.html",
            viewer=visit.viewer,
            deadline=contest.deadline(visit.store, visit.viewer),
            is_closed=contest.is_closed(visit.store, visit.viewer),
            has_final=bool(visit.store.finals()),
            rules=rules_of_game(type(contest.settings.rules)),
            leaders=summary.standings.rows[:_LEADERS],
            pool=summary.pool,
            url=self._access.url(visit.request),
        )

    def announcements(self, request: Request) -> Response:
        return self.page("announcements.html", **self.auto_reload())

    def kit(self, request: Request) -> Response:
        with self._making_kit:
            return Response(self._kit(), media_type="application/zip")

    def ladder(self, request: Request) -> Response:
        with self.reading():
            return self._standings(self.latest.pool.id)

    def private_replay(self, visit: Visit) -> Response:
        return self.replay(visit.request, shown=visit.shown)

    def summary_of_final(self, run: Run) -> PoolSummary:
        """Rate a final, while `reading`. A finalist stays in it after uploading again."""
        pool = next(each for each in Reader(self._store).pools() if each.id == run.pool_id)
        options = replace(self._options, current=False)
        return PoolSummary(self._store, pool, options, self.registry, run=run.id)

    def final(self, request: Request) -> Response:
        with self.reading() as store:
            finals = dict(ContestStore(store).finals())
            wanted = request.path_params.get("run", next(iter(finals), None))
            if wanted is None:
                return self.page("final.html", run=None, **self.auto_reload())
            if wanted not in finals:
                raise HTTPException(404, "There is no such final.")
            reader = Reader(store)
            run, its_matches = reader.run(wanted), MatchFilter(run=wanted)
            summary = self.summary_of_final(run)
            latest = reader.matches(its_matches, newest_first=True, limit=MOST_FEATURED)
            page = self.pages(summary).render(
                "final.html",
                run=run,
                finals=finals,
                played=reader.count(its_matches),
                total=ContestStore(store).get(f"matches of run {wanted}"),
                standings=summary.standings,
                withdrawn={
                    name: reason
                    for name, reason in reader.withdrawn().items()
                    if any(each["name"] == name for each in run.plan["entrants"])
                },
                matches=list(map(self._options.published, latest)),
            )
            return html(page)
