"""Who is asking and what they may do: tokens, cookies, signing in and joining."""

import secrets
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from ipaddress import ip_network
from pathlib import Path
from threading import Lock
from time import monotonic
from typing import TypeVar

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from compete.hosting import participants
from compete.hosting.contest import Contest
from compete.hosting.submissions import Account, QuotaError
from compete.platform.errors import InputError
from compete.platform.records import Match
from compete.platform.redaction import redacted
from compete.platform.store import Reader
from compete.platform.store.contest import ContestStore, Participant

T = TypeVar("T")

_COOKIE_SECONDS = 180 * 24 * 3600


@dataclass(frozen=True)
class Visit:
    """One request, with a connection to the database that is its own."""

    request: Request
    contest: Contest
    store: ContestStore
    viewer: Participant | None
    body: bytes

    @property
    def who(self) -> Participant:
        if self.viewer is None:
            problem = "Sign in with your personal link, or send: Authorization: Bearer TOKEN"
            raise HTTPException(401, problem, headers={"WWW-Authenticate": "Bearer"})
        return self.viewer

    @property
    def reader(self) -> Reader:
        return Reader(self.store.database, public=True)

    def account(self, owner: Participant | None = None) -> Account:
        """Open somebody's account: by default, the viewer's own."""
        return Account(self.contest, self.store, owner or self.who)

    def require_organiser(self) -> None:
        if not self.who.organiser:
            raise HTTPException(403, "Only the organiser may do that.")

    def read(self, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(self.body, type=kind, strict=False)
        except (ValueError, RecursionError) as error:
            raise InputError(f"The request cannot be read: {error}.") from None

    def shown(self, match: Match) -> Match:
        """Give a match as this viewer may see it."""
        if self.viewer and self.viewer.organiser:
            return match
        return redacted(match, owner=self.viewer.name if self.viewer else None)


class RateLimit:
    """At most `most` uses for each key in any `seconds`. A restart forgets them."""

    def __init__(self, most: int, *, seconds: float, refusal: str) -> None:
        self._most, self._seconds, self._refusal = most, seconds, refusal
        self._uses: deque[tuple[float, str]] = deque()
        self._lock = Lock()

    def use(self, key: str) -> None:
        with self._lock:
            while self._uses and self._uses[0][0] < monotonic() - self._seconds:
                self._uses.popleft()
            if sum(user == key for _, user in self._uses) >= self._most:
                raise QuotaError(self._refusal)
            self._uses.append((monotonic(), key))

    def give_back(self, key: str) -> None:
        """Forget the latest use, which came to nothing."""
        with self._lock:
            if used := [use for use in self._uses if use[1] == key]:
                self._uses.remove(used[-1])


class _Joining(msgspec.Struct):
    name: str
    key: str


class Access:
    """`url` is the public address, if the organiser gave one."""

    def __init__(self, contest: Contest, *, url: str | None) -> None:
        self._contest, self._url = contest, url
        self.reserved = contest.reserved_names()
        with ContestStore.open(contest.db) as store:
            self._cookie = cookie_name(store, contest.db)
        self._joins = RateLimit(
            contest.terms.joins_per_hour,
            seconds=3600,
            refusal="Too many have tried to join from your address. Try again in an hour.",
        )
        self.routes = [
            self.route("/signin/{token}", self.sign_in),
            self.route("/api/signout", self.sign_out, method="POST"),
            self.route("/api/join", self.join, method="POST"),
        ]

    def route(
        self, path: str, answer: Callable[[Visit], Response], *, method: str = "GET"
    ) -> Route:
        async def endpoint(request: Request) -> Response:
            body = await request.body() if method == "POST" else b""
            return await self.visit(request, answer, body=body)

        return Route(path, endpoint, methods=[method])

    async def visit(self, request: Request, work: Callable[[Visit], T], *, body: bytes = b"") -> T:
        """Do some work for a request, in a thread."""

        def in_thread() -> T:
            with ContestStore.open(self._contest.db) as store:
                viewer = self._identify(request, store)
                return work(Visit(request, self._contest, store, viewer, body))

        return await run_in_threadpool(in_thread)

    def url(self, request: Request) -> str:
        return (self._url or str(request.base_url)).rstrip("/")

    def sign_in(self, visit: Visit) -> Response:
        token = visit.request.path_params["token"]
        if (holder := participants.holder_of_token(visit.store, token)) is None:
            raise HTTPException(
                401, "That link has been replaced, or is not whole. Ask for a new one."
            )
        # Or another site could sign somebody in as a rival, who would get their next upload.
        is_foreign = visit.request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if is_foreign and visit.viewer not in (None, holder):
            raise HTTPException(403, "You are signed in as somebody else. Sign out first.")
        page = RedirectResponse("/organiser" if holder.organiser else "/me", status_code=303)
        return self.with_cookie(page, token, request=visit.request)

    def sign_out(self, visit: Visit) -> Response:
        response = JSONResponse({})
        response.delete_cookie(self._cookie)
        return response

    def join(self, visit: Visit) -> Response:
        terms, asked = self._contest.terms, visit.read(_Joining)
        if not terms.join_key:
            raise HTTPException(403, "This contest is by invitation. Ask the organiser for a link.")
        self._joins.use(_network(visit.request))
        if not secrets.compare_digest(asked.key.strip().encode(), terms.join_key.encode()):
            raise HTTPException(403, "That is not the contest's key.")
        if self._contest.is_closed(visit.store):
            raise HTTPException(403, "The deadline has passed.")
        with visit.store.durable_transaction():
            new = participants.join(
                visit.store, asked.name, bots=self.reserved, most=terms.most_participants
            )
        response = JSONResponse(new.as_json(self.url(visit.request)), status_code=201)
        return self.with_cookie(response, new.token, request=visit.request)

    def with_cookie(self, response: Response, token: str, *, request: Request) -> Response:
        response.set_cookie(
            self._cookie,
            participants.cookie_for(token),
            max_age=_COOKIE_SECONDS,
            httponly=True,
            samesite="lax",  # Strict would drop it on the way from a link in a mail.
            secure=self.url(request).startswith("https:"),
        )
        return response

    def _identify(self, request: Request, store: ContestStore) -> Participant | None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return participants.holder_of_token(store, token.strip())
        cookie = request.cookies.get(self._cookie)
        return participants.holder_of_cookie(store, cookie) if cookie else None


def cookie_name(store: ContestStore, db: Path) -> str:
    """Name this contest's cookie. A browser shares cookies among all ports of a machine.

    The path tells copies of one database apart, and the id those with one path in containers.
    """
    if not store.get("id"):
        store.put("id", secrets.token_hex(8))
    identity = bytes(db.resolve()) + store.get("id").encode()
    return f"compete_{sha256(identity).hexdigest()[:12]}"


def _network(request: Request) -> str:
    """Give the client's address, or for IPv6 the /64 from which one client may choose."""
    address = request.client.host if request.client else ""
    try:
        return address if "." in address else str(ip_network(f"{address}/64", strict=False))
    except ValueError:
        return address
