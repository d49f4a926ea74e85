"""What a Dask worker holds for one run. The public functions are the tasks that it is sent."""

import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress

import msgspec
from distributed import Status, Worker, get_worker
from msgspec.structs import replace

from compete.tournament.cluster import wire

_SECONDS_TO_TIDY = 15
_SECONDS_BETWEEN_LOOKS = 0.25

_stations: dict[str, "_Station"] = {}


class RefusedError(Exception):
    """This worker cannot play the run. The message says why, as a sentence."""


def open_station(key: str, terms: bytes, snapshots: Mapping[str, bytes]) -> str:
    """Make ready to play, and give the reason if this worker cannot. `key` is this task's own.

    The station lasts while Dask keeps this task, so it also goes with a coordinator that is killed.
    """
    agreed = replace(msgspec.msgpack.decode(terms, type=wire.Terms), snapshots=snapshots)
    station = _stations[key] = _Station(msgspec.msgpack.encode(agreed))
    threading.Thread(target=_keep, args=(key, station, get_worker()), daemon=True).start()
    try:
        station.stand_by()
    except RefusedError as error:
        close_station(key)
        return str(error)
    return ""


def play(key: str, batch: bytes) -> bytes | str | None:
    """An encoded `Outcome`; or why the worker can play no more; or None if the hand died."""
    try:
        return _stations[key].play(batch)
    except RefusedError as error:
        return str(error)


def close_station(key: str) -> None:
    if station := _stations.get(key):
        station.close()
        _stations.pop(key, None)


def _keep(key: str, station: "_Station", worker: Worker) -> None:
    while key in worker.state.tasks and worker.status not in (Status.closing, Status.closed):
        if station.closed.wait(_SECONDS_BETWEEN_LOOKS):
            return
    close_station(key)


class _Hand:
    """A process that runs hand.py."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", f"{__package__}.hand"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # It outlives the worker's group just long enough to tidy up.
        )

    def ask(self, order: bytes) -> bytes | None:
        """None if it has died."""
        assert self._process.stdin and self._process.stdout
        try:
            wire.write_frame(self._process.stdin, order)
            return wire.read_frame(self._process.stdout)
        except (EOFError, OSError, ValueError):
            return None

    def dismiss(self) -> None:
        self._process.terminate()

    def wait(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_TIDY)
        self._process.kill()
        with suppress(OSError), self._process:  # This closes its pipes, and reaps it.
            pass


class _Station:
    def __init__(self, terms: bytes) -> None:
        self._terms = terms
        self._lock = threading.Lock()
        self._hands: set[_Hand] = set()
        self._idle: list[_Hand] = []
        self.closed = threading.Event()

    def stand_by(self) -> None:
        self._idle.append(self._hire())

    def play(self, batch: bytes) -> bytes | None:
        try:
            hand = self._idle.pop()
        except IndexError:
            hand = self._hire()
        outcome = hand.ask(batch)
        if outcome is None:
            with self._lock:
                self._hands.discard(hand)
                hand.wait()
        else:
            self._idle.append(hand)
        return outcome

    def close(self) -> None:
        with self._lock:
            self.closed.set()
            for hand in self._hands:
                hand.dismiss()
            while self._hands:
                self._hands.pop().wait()

    def _hire(self) -> _Hand:
        with self._lock:
            if self.closed.is_set():
                raise RefusedError("The run is over.")
            self._hands.add(hand := _Hand())
        objection = hand.ask(self._terms)
        if objection is None:
            raise RefusedError("Its referee did not start. The worker's own log says why.")
        if objection:
            raise RefusedError(objection.decode())
        return hand
