"""The files that docs/deployment.md gives, as they are but for paths, ports and the name."""

import json
import socket
import ssl
import subprocess
import sys
from contextlib import contextmanager, suppress
from functools import partial
from http.client import HTTPSConnection
from pathlib import Path

from hosting import FIRST_CELL, Visitor, configure, hosted, invite
from manual import blocks
from processes import eventually
from systems import needs

PAGE = Path(__file__).parents[3] / "docs" / "deployment.md"


def from_the_manual(language, **changes):
    [text] = [block.code for block in blocks(PAGE.read_text()) if block.language == language]
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, str(new))
    return text


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def nginx(folder, *, port, upstream):
    certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    certify += " -addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    changes = {
        "listen 80": f"listen 127.0.0.1:{free_port()}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/letsencrypt/live/contest.example.org": folder,
        "http://127.0.0.1:8000": upstream,
    }
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {} http { access_log access.log;"
        + "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        + f"\n{from_the_manual('nginx', **changes)} }}"
    )
    command = ["nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log"]
    with subprocess.Popen(command) as process:
        try:
            eventually(lambda: process.poll() is not None or is_listening(port))
            yield
        finally:
            process.terminate()


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


def test_behind_nginx_with_tls_people_sign_in_upload_and_follow_live_matches(arena):
    needs("nginx", "openssl")
    configure(arena, ladder_matches=0, upload_size="2M")
    [token], port = invite(arena, "ada"), free_port()
    url, folder = f"https://127.0.0.1:{port}", arena.folder
    with hosted(arena, "--url", url) as inner, nginx(folder, port=port, upstream=inner.url):
        trust = ssl.create_default_context(cafile=folder / "fullchain.pem")
        public = Visitor(url, connection=partial(HTTPSConnection, context=trust))
        given = public.get(f"/signin/{token}").headers["Set-Cookie"]
        browser = {"Cookie": given.partition(";")[0], "Origin": url}
        assert "Secure" in given
        assert arena.json_here("invite", "bob")["participants"][0]["link"].startswith(url)

        (folder / "bot.py").write_text(f"{FIRST_CELL}#{'x' * 1_500_000}")  # Past nginx's default.
        arena.environment["SSL_CERT_FILE"] = str(folder / "fullchain.pem")
        assert "Accepted" in arena.cli("submit", "bot.py", "--to", f"{url}/signin/{token}").stdout
        assert "2M" in public.upload(bytes(3 << 20), **browser).json["error"]

        order = {"game": "gomoku", "seats": [{}, {"bot": "random"}]}
        address = public.post("/play", order, **browser).json["address"]
        with public.connect() as connection:  # The match waits for us, so its stream stays open.
            connection.request("GET", f"{address}/updates", headers={"Accept-Encoding": "gzip"})
            lines = (line for line in connection.getresponse() if line.startswith(b"data:"))
            assert any(json.loads(line[5:])["turn"] for line in lines)

    logs = "".join(path.read_text() for path in folder.glob("*.log"))
    assert "/api/submissions" in logs and token not in logs


def test_systemd_accepts_the_unit(tmp_path):
    needs("systemd-analyze")
    unit = from_the_manual("ini", **{"/opt/compete/.venv/bin/compete": sys.executable})
    (path := tmp_path / "contest.service").write_text(unit)
    checked = subprocess.run(["systemd-analyze", "verify", path], capture_output=True, text=True)
    assert checked.returncode == 0 and "contest.service" not in checked.stderr
