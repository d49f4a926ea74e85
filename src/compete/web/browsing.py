"""The routes that show results: the static site's pages, and a search of every match."""

from functools import partial
from operator import attrgetter
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from compete.leaderboard.site import links
from compete.leaderboard.site.ledger import Ledger
from compete.leaderboard.site.listing import rows
from compete.leaderboard.site.pages import MOST_FEATURED
from compete.leaderboard.site.replays import replay_context, rules_of
from compete.platform.errors import CompeteError, InputError
from compete.platform.store import Reader, Store
from compete.web.library import Library, has_replay, html
from compete.web.search import Search

PAGE = 50
_FILTERS = ("game", "bot", "against", "fault", "status", "id")


class Browsing:
    def __init__(self, library: Library) -> None:
        self._library = library
        self.routes = [
            Route("/", self.front),
            Route("/index.html", self.front),
            Route("/game-{slug}.html", self.game),
            Route("/pool-{pool:int}.html", self.pool),
            Route("/bots/{pool:int}-{slug}.html", self.bot),
            Route("/replays/{match:int}.html", self.replay),
            Route("/matches", self.matches),
            Route("/matches-{pool:int}.html", self.matches),
            Route("/stamp", lambda _: PlainTextResponse(library.stamp())),
        ]

    def front(self, request: Request) -> Response:
        library = self._library
        with library.reading():
            if not library.pools:
                return library.page("empty.html", **library.kept_current())
            return self._standings(library.pools[0].id)

    def game(self, request: Request) -> Response:
        with self._library.reading():
            for pool in self._library.pools:
                if links.slug(pool.game) == request.path_params["slug"]:
                    return self._standings(pool.id)
        raise HTTPException(404, "That game has not been played here.")

    def pool(self, request: Request) -> Response:
        with self._library.reading():
            return self._standings(request.path_params["pool"])

    def bot(self, request: Request) -> Response:
        with self._library.reading():
            ledger = self._library.ledger(request.path_params["pool"])
            for name, rating in ledger.ratings.items():
                if links.slug(name) == request.path_params["slug"]:
                    return html(self._library.pages(ledger).bot(rating))
        raise HTTPException(404, "That bot has no rating in this pool.")

    def replay(self, request: Request) -> Response:
        library = self._library
        try:
            with library.reading() as store:
                match = Reader(store).match(request.path_params["match"])
                linked = library.ledger(match.pool.id).ratings
            context = replay_context(match, rules_of(match.pool, library.registry), linked=linked)
        except CompeteError as error:
            raise HTTPException(404, str(error)) from None
        return library.page("replay.html", pool=match.pool, **context)

    def matches(self, request: Request) -> Response:
        library = self._library
        wanted = {name: request.query_params.get(name, "") for name in _FILTERS}
        with library.reading() as store:
            pool = request.path_params.get("pool")
            ledger = None if pool is None else library.ledger(pool)
            search, reader = _search(wanted, store, ledger), Reader(store)
            found = reader.count(search)
            pages = max(1, -(-found // PAGE))
            page = min(pages, _number(request.query_params.get("page", "")) or 1)
            matches = reader.matches(
                search, newest_first=True, limit=PAGE, offset=(page - 1) * PAGE
            )
            names = store.db.execute("SELECT DISTINCT name FROM bots ORDER BY 1 LIMIT 2000")
            return library.page(
                "search.html",
                pool=ledger and ledger.pool,
                wanted=wanted,
                names=sorted(ledger.ratings) if ledger else [name for (name,) in names],
                matches=list(matches),
                found=found,
                page=page,
                pages=pages,
                query=urlencode({name: value for name, value in wanted.items() if value}),
                rows=partial(
                    rows, label=ledger.label if ledger else attrgetter("bot"), has_replay=has_replay
                ),
                **library.kept_current(),
            )

    def _standings(self, pool: int) -> Response:
        ledger = self._library.ledger(pool)
        return html(
            self._library.pages(ledger).standings(ledger.listings(ledger.latest(MOST_FEATURED)))
        )


def _search(wanted: dict[str, str], store: Store, ledger: Ledger | None) -> Search:
    def versions(name: str) -> tuple[int, ...]:
        if ledger and name in ledger.ratings:
            return ledger.ratings[name].ids
        return tuple(
            id_ for (id_,) in store.db.execute("SELECT id FROM bots WHERE name = ?", [name])
        )

    return Search(
        id=_number(wanted["id"]),
        game=wanted["game"] or None,
        pool=ledger.pool.id if ledger else None,
        status=wanted["status"] or None,
        fault=wanted["fault"] or None,
        versions=tuple(versions(wanted[field]) for field in ("bot", "against") if wanted[field]),
        blame=wanted["fault"] if wanted["bot"] else None,
    )


def _number(text: str) -> int | None:
    digits = text.strip()
    if digits and not (digits.isdecimal() and len(digits) < 18):
        raise InputError(f"{text!r} is not the number of a match or a page.")
    return int(digits) if digits else None
