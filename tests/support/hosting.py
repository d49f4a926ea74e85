"""A real `compete host` on loopback, and people who use it."""

import json
import re
import textwrap
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from io import BytesIO
from typing import NamedTuple
from urllib.parse import urlsplit

from processes import eventually

from compete.entrants.admit import admit, require
from compete.hosting import participants
from compete.hosting.contest import Contest
from compete.platform.store import Store
from compete.platform.store.contest import ContestStore
from compete.settings import Scope, read_settings

SMALL_GOMOKU = """
game = "gomoku"
move_time = "5s"
options = { size = 5, line = 3, openings = "none" }
"""

FIRST_CELL = """
from compete import Bot

class Entry(Bot):
    def choose(self, state):
        print("my secret plan")
        return state.legal_moves(self.seat)[0]
"""
ANY_CELL = FIRST_CELL.replace(
    "state.legal_moves(self.seat)[0]", "state.random_move(self.seat, self.rng)"
)
RAISES = FIRST_CELL.replace("return", "raise ValueError('my secret bug')  #")


def configure(arena, top=SMALL_GOMOKU, **contest):
    keys = "".join(f"{key} = {json.dumps(value)}\n" for key, value in contest.items())
    (arena.folder / "compete.toml").write_text(f"{textwrap.dedent(top)}\n[contest]\n{keys}")
    return Contest(
        read_settings(arena.folder, scope=Scope.FIELD).replace(db=arena.db, bots_dir=arena.bots)
    )


@contextmanager
def records_of(arena):
    with Store(arena.db, create=True) as store:
        yield ContestStore(store)


def invite(arena, *names, organiser=False):
    """Their tokens."""
    with records_of(arena) as records:
        invited = participants.invite(records, names, bots=(), organiser=organiser, replace=True)
    return [each.token for each in invited]


def enter(arena, contest, **sources):
    """Invite people and accept their bots, with no check. Gives their tokens by name."""
    tokens = dict(zip(sources, invite(arena, *sources), strict=True))
    settings = contest.settings
    with contest.environment() as environment, records_of(arena) as records:
        for name, source in sources.items():
            (path := arena.folder / f"{name}.py").write_text(source)
            verdict = admit(path, environment, game=settings.rules, limits=settings.limits)
            who = participants.holder_of_token(records, tokens[name])
            number = records.add_submission(who.id, filename=path.name, file=BytesIO(), size=0)
            records.accept(number, require(verdict), environment.snapshots, report="")
    return tokens


class Reply(NamedTuple):
    status: int
    headers: dict
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def json(self):
        return json.loads(self.body)


def multipart(content, filename="bot.py"):
    head = f'--b\r\nContent-Disposition: form-data; name="file"; filename="{filename}"\r\n\r\n'
    content = content.encode() if isinstance(content, str) else content
    return head.encode() + content + b"\r\n--b--\r\n"


class Visitor:
    def __init__(self, url, token=None, connection=HTTPConnection):
        self.url, self.token, self._connection = url.rstrip("/"), token, connection

    def holding(self, token):
        return Visitor(self.url, token, self._connection)

    def connect(self):
        return closing(self._connection(urlsplit(self.url).netloc, timeout=120))

    def request(self, method, path, body=None, **headers):
        headers = {key.replace("_", "-"): value for key, value in headers.items()}
        headers |= {"Authorization": f"Bearer {self.token}"} if self.token else {}
        with self.connect() as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())

    def get(self, path, **headers):
        return self.request("GET", path, **headers)

    def post(self, path, body=(), **headers):
        body = json.dumps(dict(body))
        return self.request("POST", path, body, Content_Type="application/json", **headers)

    def do(self, action, **body):
        """One of the organiser's actions, which must succeed."""
        reply = self.post(f"/api/organiser/{action}", body)
        assert reply.status == 200, reply.text
        return reply.json

    def send(self, body, **headers):
        kind = "multipart/form-data; boundary=b"
        return self.request("POST", "/api/submissions", body, Content_Type=kind, **headers)

    def upload(self, content, filename="bot.py", **headers):
        return self.send(multipart(content, filename), **headers)

    def verdict(self, submission):
        def settled():
            found = self.get(f"/api/submissions/{submission}").json
            return found["status"] != "checking" and found

        return eventually(settled)

    def ratings(self):
        return {each["bot"]: each for each in self.get("/api/standings").json["ratings"]}


@contextmanager
def hosted(arena, *flags, **popen):
    """Gives an anonymous visitor, with the server's `process`. Its log is in host.log."""
    with (
        open(arena.folder / "host.log", "a") as log,
        arena.start("host", "--port", 0, "--jobs", 1, *flags, **{"stderr": log} | popen) as process,
    ):
        try:
            found = re.search(r"http://\S+", process.stdout.readline())
            assert found, (arena.folder / "host.log").read_text()
            visitor = Visitor(found[0])
            visitor.process = process
            yield visitor
        finally:
            process.terminate()
            process.wait(60)
    logged = (arena.folder / "host.log").read_text()
    assert "Traceback" not in logged, logged
