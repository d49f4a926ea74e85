"""A real server on loopback, and a client that speaks to it as its pages do."""

import json
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from threading import Thread
from urllib.parse import urlsplit

from compete.platform.store import Reader, Store
from compete.settings import Settings
from compete.web.config import Config
from compete.web.server import Server

SMALL = {"size": "7", "line": "4", "openings": "none"}


def order(*bots, game="gomoku", options=SMALL):
    """An empty name seats a person."""
    return {"game": game, "options": options, "seats": [{"bot": bot} for bot in bots]}


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Client:
    def __init__(self, url, db=None):
        self.url, self.db = url, db

    def _connect(self):
        return closing(HTTPConnection(urlsplit(self.url).netloc, timeout=120))

    def request(self, method, path, body=None, headers=()):
        with self._connect() as connection:
            connection.request(method, path, body, dict(headers))
            response = connection.getresponse()
            return response.status, response.read().decode()

    def get(self, path, **headers):
        return self.request("GET", path, headers=headers)

    def post(self, path, body=None, **headers):
        headers = {"Content-Type": "application/json", **headers}
        status, text = self.request("POST", path, json.dumps(body), headers)
        return status, json.loads(text)

    def start(self, order):
        status, reply = self.post("/play", order)
        assert status == 200, reply
        return reply["address"]

    @contextmanager
    def follow(self, address, **headers):
        """A match's updates."""
        with self._connect() as connection:
            connection.request("GET", f"{address}/updates", headers=headers)
            with connection.getresponse() as lines:
                assert lines.headers["X-Accel-Buffering"] == "no"  # Or nginx holds them back.
                yield (json.loads(line[5:]) for line in lines if line.startswith(b"data:"))

    def stored(self):
        with Store(self.db) as store:
            reader = Reader(store)
            return [reader.match(match.id) for match in list(reader.matches())]


def next_with(updates, key):
    return next(update[key] for update in updates if update[key])


@contextmanager
def serving(arena, plugins=(), **choices):
    config = Config(settings=Settings(bots_dir=arena.bots, db=arena.db, plugins=plugins), **choices)
    server = Server(config, address="127.0.0.1", port=0)
    thread = Thread(target=server.serve_forever)
    thread.start()
    try:
        yield Client(server.url, arena.db)
    finally:
        server.should_exit = True
        thread.join()
