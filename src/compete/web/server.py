"""Running the application on uvicorn."""

import asyncio
import os
import socket
from typing import cast

import uvicorn

from compete.leaderboard.standings import check_prior
from compete.platform.errors import InputError
from compete.platform.game import Game
from compete.platform.limits import read_limits
from compete.web.app import make_app
from compete.web.config import Config
from compete.web.library import Library
from compete.web.lobby import Lobby


class Server(uvicorn.Server):
    """Checks its settings and listens from the moment it is made. `serve_forever` answers."""

    def __init__(self, config: Config, *, host: str, port: int) -> None:
        check_prior(config.prior)
        self.lobby, self._library = Lobby(config), Library(config)
        # Only class attributes are read, and any game's will do to check the flags.
        read_limits(cast(Game, Game), **config.limits)
        with self._library.reading():
            self._socket = _listen(host, port)
        app = make_app(config, lobby=self.lobby, library=self._library)
        super().__init__(
            uvicorn.Config(app, log_level="warning", lifespan="off", timeout_graceful_shutdown=5)
        )
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1", "": "127.0.0.1"}.get(host, host)
        shown = f"[{shown}]" if ":" in shown else shown
        self.url = f"http://{shown}:{self._socket.getsockname()[1]}/"

    def serve_forever(self) -> None:
        self.run(sockets=[self._socket])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # First, because uvicorn waits for open streams, and they last as long as their matches.
        await asyncio.to_thread(self.lobby.close)
        await super().shutdown(sockets)
        self._library.close()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise InputError(
            f"Cannot listen on {host}, port {port}: {reason}. Choose another --port or --host."
        ) from None
    # Accepted connections inherit this. Without it each reply waits 40 ms for its second half.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
