"""The system's Firefox, driven by WebDriver BiDi. Playwright needs commands that it lacks."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count

import pytest
from serving import eventually

_PREFERENCES = """
user_pref("network.dns.disabled", true);
user_pref("ui.prefersReducedMotion", 1);
"""
_KEYS = {"ArrowLeft": "\ue012"}


class FirefoxPage:
    """The few methods of Playwright's page that the tests of clicking use."""

    def __init__(self, socket):
        self._socket, self._ids = socket, count()
        self.mouse = self.keyboard = self
        self._send("session.new", capabilities={})
        self._tab = {"context": self._send("browsingContext.create", type="tab")["context"]}
        viewport = {"width": 1280, "height": 800}
        self._send("browsingContext.setViewport", viewport=viewport, **self._tab)

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        reply = json.loads(self._socket.recv(timeout=60))
        assert reply["type"] == "success", reply
        return reply["result"]

    def _perform(self, kind, *actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self._send("input.performActions", actions=[source], **self._tab)

    def goto(self, url):
        self._send("browsingContext.navigate", url=url, wait="complete", **self._tab)

    def evaluate(self, expression):
        script = f"JSON.stringify(({expression}) ?? null)"
        reply = self._send(
            "script.evaluate", expression=script, target=self._tab, awaitPromise=False
        )
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def click(self, x, y, *, again_after=None):
        """Click once, or twice with a gap in seconds, which Firefox then times itself."""
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        if again_after:
            presses += [{"type": "pause", "duration": round(1000 * again_after)}, *presses]
        self._perform("pointer", {"type": "pointerMove", "x": round(x), "y": round(y)}, *presses)

    def press(self, key):
        self._perform(
            "key", *({"type": kind, "value": _KEYS[key]} for kind in ("keyDown", "keyUp"))
        )


@contextmanager
def firefox(profile):
    from websockets.sync.client import connect

    if not (program := shutil.which("firefox-esr")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs firefox-esr")
    (profile / "user.js").write_text(_PREFERENCES)
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    address = profile / "WebDriverBiDiServer.json"
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: address.exists() and address.stat().st_size)
            port = json.loads(address.read_text())["ws_port"]
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None) as socket:
                yield FirefoxPage(socket)
        finally:
            process.terminate()
