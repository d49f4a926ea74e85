"""Starting a hosted contest: its checks, its matches and its pages. And stopping them."""

import gc
import socket
import sys
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from urllib.parse import urlsplit

from starlette.middleware import Middleware
from starlette.routing import Route
from starlette.types import ASGIApp

from compete.hosting.checks import Checker
from compete.hosting.contest import Contest
from compete.hosting.runner import Runner
from compete.hosting.submissions import ClosedError, QuotaError, TooLargeError
from compete.platform.cores import allowed_cores
from compete.platform.errors import CompeteError
from compete.platform.options import show_value
from compete.platform.store.contest import ContestStore
from compete.web.config import Config
from compete.web.guard import Guard
from compete.web.hosting import uploads
from compete.web.hosting.access import Access
from compete.web.hosting.api import api_routes
from compete.web.hosting.embargo import Embargo
from compete.web.hosting.organiser import OrganiserPages
from compete.web.hosting.participant import ParticipantPages
from compete.web.hosting.playing import HostedPlaying
from compete.web.hosting.screen import Screen
from compete.web.hosting.site import HostedSite
from compete.web.play.live import LiveMatches
from compete.web.server import Listener, make_app

_SECONDS_TO_STOP = 15
_STATUSES: dict[type[Exception], int] = {ClosedError: 403, TooLargeError: 413, QuotaError: 429}


class HostServer(Listener):
    """Checks the contest and listens from the moment it is made. `serve_forever` answers."""

    def __init__(
        self, contest: Contest, *, address: str, port: int, url: str | None = None
    ) -> None:
        self._claim = contest.claim()
        own_bots, must_meet = contest.admit_own_bots()
        cores = len(allowed_cores())
        server_names = [address, *([urlsplit(url).hostname or ""] if url else [])]
        # With no dropped bots, so that a page starts only installed ones.
        files = [*map(show_value, contest.settings.options.values())]
        config = Config(settings=contest.settings, drops=False, current=True, files=files)
        access = Access(contest, url=url)
        site, matches = HostedSite(config, contest, access), LiveMatches(config)
        checker = Checker(contest, max_checks=max(2, cores))
        self._runner = Runner(
            contest,
            own_bots=own_bots,
            must_meet=must_meet,
            standings=lambda: site.latest.standings,
            is_held_back=lambda: (
                contest.settings.scheduler is None and checker.fresh_checks >= cores
            ),
        )
        self._stopping = Event()
        self._threads = [
            Thread(target=work, args=[self._stopping], daemon=True)
            for work in (site.keep_fresh, checker.run, self._runner.run)
        ]
        names = [entrant.name for entrant in own_bots]
        playing = HostedPlaying(matches, site, config, access=access)
        receiver = uploads.Uploads(access, most_bytes=contest.terms.upload_size)
        routes = [
            *site.routes,
            *access.routes,
            *api_routes(access, site),
            Route(uploads.PATH, receiver.receive, methods=["POST"]),
            *ParticipantPages(access, site, own_bots=names).routes,
            *OrganiserPages(access, site, checker=checker, runner=self._runner).routes,
            *Screen(site).routes,
            *playing.routes,
            *map(playing.charged, playing.starting_routes),
        ]

        def guarded(app: ASGIApp) -> ASGIApp:
            embargo = Embargo(app, contest, access, site)
            return Guard(embargo, names=server_names, origin=url, upload_path=uploads.PATH)

        app = make_app(
            routes,
            site=site,
            guard=Middleware(guarded),
            static=[Path(__file__).with_name("static")],
            statuses=_STATUSES,
        )
        super().__init__(app, site, matches, address=address, port=port)
        # Pages work on a full disk.
        with ContestStore.open(contest.db) as store, suppress(CompeteError):
            store.put("url", url or self.url)

    def serve_forever(self) -> None:
        # SQLite gives up Python's lock for each row, and waits this long to get it back.
        sys.setswitchinterval(0.0005)
        gc.set_threshold(2000)  # The command line collects so seldom that garbage would pile up.
        for thread in self._threads:
            thread.start()
        super().serve_forever()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._stopping.set()
        await super().shutdown(sockets)
        self._runner.interrupt()
        for thread in self._threads:
            thread.join(_SECONDS_TO_STOP)
        self._site.close()  # Its thread may have opened the database again.
        self._claim.release()
