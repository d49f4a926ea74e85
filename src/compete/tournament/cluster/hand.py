"""The process that referees for one thread of a Dask worker, until its stdin closes.

It is a process so that referees do not share the worker's interpreter lock, can be stopped in
mid-match, and run the code that is installed now, however long the worker has been up.
"""

import logging
import os
import signal
import threading
import traceback
from contextlib import ExitStack, suppress
from queue import SimpleQueue
from typing import IO

import msgspec

from compete.platform.errors import CompeteError
from compete.platform.game import Game
from compete.platform.records import Entrant, Pool
from compete.platform.registry import Registry
from compete.platform.values import encode
from compete.referee.errands import proven_launcher
from compete.referee.fixture import Fixture
from compete.referee.launcher import Guards, Launcher
from compete.referee.sandbox.kernel import SandboxError
from compete.referee.snapshot import UnfitBotError
from compete.tournament.cluster import wire
from compete.tournament.crew import play_batch
from compete.tournament.versions import require_same_code

_read_batch = msgspec.json.Decoder(list[Fixture]).decode


class _Notebook(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._entries: list[tuple[str, int, str]] = []

    def emit(self, record: logging.LogRecord) -> None:
        text = self.format(record).encode(errors="replace").decode()
        self._entries.append((record.name, record.levelno, text))

    def tear_off(self) -> list[tuple[str, int, str]]:
        entries, self._entries = self._entries, []
        return entries


def main() -> None:
    # Copies, so that rules which print or read cannot touch the conversation.
    orders, answers = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGTERM, _stop)
    inbox: SimpleQueue[bytes] = SimpleQueue()
    try:
        with suppress(BrokenPipeError):
            threading.Thread(target=_listen, args=(orders, inbox), daemon=True).start()
            _work(inbox, answers)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)  # The listener holds a lock that an ordinary exit could wait for.


def _stop(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # Or a second one would cut the tidying short.
    raise KeyboardInterrupt


def _listen(orders: IO[bytes], inbox: SimpleQueue[bytes]) -> None:
    """Also the lifeline: however the worker ends, the pipe closes, and the match is dropped."""
    with suppress(EOFError):
        while True:
            inbox.put(wire.read_frame(orders))
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _work(inbox: SimpleQueue[bytes], answers: IO[bytes]) -> None:
    terms = msgspec.msgpack.decode(inbox.get(), type=wire.Terms)
    notebook = _Notebook()
    logging.basicConfig(handlers=[notebook], format="%(message)s")
    logging.getLogger("compete").setLevel(terms.log_level)
    with ExitStack() as stack:
        try:
            registry = Registry()
            game = _same_game(terms.pool, registry)
            launcher = stack.enter_context(_launcher(terms, registry, game))
            for entrant in terms.entrants:
                _require_playable(entrant, launcher)
        except CompeteError as error:
            stack.close()
            wire.write_frame(answers, str(error).encode(errors="replace"))
            return
        wire.write_frame(answers, b"")
        while True:
            batch = _read_batch(inbox.get())
            played, took = play_batch(batch, game=game, launcher=launcher, patience=terms.patience)
            outcome = wire.Outcome(matches=played, seconds=took, logged=notebook.tear_off())
            wire.write_frame(answers, encode(outcome))


def _same_game(pool: Pool, registry: Registry) -> Game:
    kind = registry.games.get(pool.game)
    if kind is not None and kind.version != pool.version:
        raise CompeteError(
            f"It has version {kind.version} of {pool.game}'s rules, "
            f"and the run has version {pool.version}."
        )
    return registry.game_of(pool)


def _launcher(terms: wire.Terms, registry: Registry, game: Game) -> Launcher:
    snapshots = terms.snapshots.__getitem__
    if terms.unconfined:
        return Launcher(registry, Guards(confined=False), snapshots=snapshots)
    try:
        return proven_launcher(registry, snapshots=snapshots, game=game)
    except SandboxError as error:
        raise CompeteError(f"It has no sandbox: {error}.") from None


def _require_playable(entrant: Entrant, launcher: Launcher) -> None:
    """Whatever this machine lacks must not become a bot's forfeit."""
    require_same_code(entrant)
    for entry in launcher.registry.bots:
        if entry.target and entry.target == entrant.target:
            entry.require_extra()
    try:
        launcher.code_of(entrant)
    except UnfitBotError as error:
        raise CompeteError(f"It cannot start {entrant.name}: {error}.") from None


if __name__ == "__main__":
    main()
