"""`submit` against a stand-in server, for the answers that a contest itself never gives."""

import os
import socket
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from compete import CompeteError
from compete.hosting.client import Client


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.path, self.headers["Authorization"], body))
        status, answer = self.server.answer
        self.send_response(status)
        if status // 100 == 3:
            self.send_header("Location", f"{self.server.url}/moved/api/submissions")
        self.end_headers()
        self.wfile.write(answer)

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.seen = f"http://127.0.0.1:{server.server_port}", []
        server.answer = 201, b'{"id": 7, "status": "checking"}'
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def closed():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{unused.getsockname()[1]}"


@pytest.fixture
def bot(tmp_path):
    (path := tmp_path / 'zoë "1".py').write_text("pass")
    return path


@pytest.mark.parametrize(
    ("status", "answer", "message"),
    [
        (302, b"", r"answered 302 Found\. Try --to http://\S+/moved$"),
        (307, b"", r"answered 307 Temporary Redirect\. Try --to http://\S+/moved$"),
        (401, b"", "does not know that token"),
        (413, b'{"error": "Too large."}', r"^Too large\.$"),
        (502, b"<html>", r"answered 502 Bad Gateway\.$"),
        (200, b"<html>", "does not answer as a hosted contest does"),
    ],
)
def test_each_refusal_is_explained_and_no_redirect_is_followed(
    server, bot, status, answer, message
):
    server.answer = status, answer
    with pytest.raises(CompeteError, match=message):
        Client(server.url, "secret").upload(bot)
    ((path, token, body),) = server.seen
    assert (path, token) == ("/api/submissions", "Bearer secret")
    assert 'filename="zoë _1_.py"'.encode() in body


def test_the_users_proxy_settings_are_followed(server, closed, bot, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks5://{closed}")
    monkeypatch.setenv("http_proxy", server.url.removeprefix("http://"))
    assert Client(f"http://{closed}", "secret").upload(bot) == 7
    assert server.seen[0][0] == f"http://{closed}/api/submissions"

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with pytest.raises(CompeteError, match=f"^Cannot reach http://{closed}: .*refused\\.$"):
        Client(f"http://{closed}", "secret").upload(bot)
