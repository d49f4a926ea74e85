"""Helper processes, such as workers and upload checks: starting, asking, stopping and reaping one.

A helper starts clean, with no copy of its parent's memory. Requests are pickled to its stdin, and
answers to its stdout. Its log records reach the parent's loggers as they happen. However the
parent ends, that stdin closes, and the helper tidies up and ends too.
"""

import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from logging.handlers import QueueHandler
from multiprocessing import Pipe, context, current_process, reduction
from queue import SimpleQueue
from typing import IO, Any

from multiprocessing_logging import MultiProcessingHandler

from compete.platform.errors import CompeteError

_SECONDS_TO_TIDY = 10

# The parent's script and import path let a helper find the same plugins, and keep the same folders
# from bots. Python's own entries stay, as a plugin may be installed in the working folder.
_BOOT = f"""import sys
sys.argv, sys.path[:] = sys.argv[2:3], dict.fromkeys(sys.argv[3:] + sys.path)
from {__name__} import _main; _main()"""


class HelperError(CompeteError):
    """A helper failed before it answered. If it died without a word, the message is empty."""


def _log_here(record: logging.LogRecord) -> None:
    """Log another process's record, as if this process had made it."""
    if (logger := logging.getLogger(record.name)).isEnabledFor(record.levelno):
        logger.handle(record)


class Helper(context.SpawnProcess):
    """Runs `work` in a new process, where it takes the requests and yields the answers."""

    _popen: "_Spawn"
    _pipes: tuple[IO[bytes], IO[bytes]]

    def __init__(
        self,
        work: Callable[[Iterator[Any]], Generator[Any, None, None]],
        *,
        name: str,
        on_record: Callable[[logging.LogRecord], None] = _log_here,
        inherits_path: bool = True,
    ) -> None:
        super().__init__(name=name, daemon=True)
        self.inherits_path, self._work, self._log_queue = inherits_path, work, _LogQueue()
        # Dask's workers are daemons, which may not have children lest they leave orphans.
        current_process().daemon = False
        with self._log_queue.writer:  # From here on, only the helper has this end.
            self.start()
        self._log_handler = _LogHandler(self._log_queue, on_record)

    @staticmethod
    def _Popen(process_obj: Any) -> Any:
        return _Spawn(process_obj)

    def send(self, request: object) -> None:
        """Send a request. If the helper has died, `receive` says so."""
        _write(self._popen.stdin, pickle.dumps(request))

    def receive(self) -> Any:
        """Wait for the next answer. Raises HelperError if there will be none."""
        try:
            answer = pickle.load(self._popen.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            answer = HelperError()
        if isinstance(answer, HelperError):
            raise answer
        return answer

    def stop(self) -> None:
        """Tell the helper to end, even in the middle of its work."""
        with suppress(OSError):
            self._popen.stdin.close()

    def reap(self) -> None:
        """Stop the helper, and wait for its end and its last records. Kill it if it lingers."""
        self.stop()
        with suppress(subprocess.TimeoutExpired):
            self.join(_SECONDS_TO_TIDY)
        self.kill()
        self.join()
        self._popen.stdout.close()
        self._log_handler.close()

    def run(self) -> None:
        """Do the work. This runs in the helper."""
        requests, answers = self._pipes
        inbox: SimpleQueue[Any] = SimpleQueue()
        try:
            logging.getLogger().addHandler(QueueHandler(self._log_queue))  # type: ignore[arg-type]
            signal.signal(signal.SIGTERM, _interrupt)
            threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
            with closing(self._work(_until_stopped(inbox))) as work:
                for answer in work:
                    _write(answers, pickle.dumps(answer))
        except (CompeteError, OSError) as error:
            _write(answers, pickle.dumps(HelperError(str(error)[:2000])))
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(0)  # The listener holds a lock that an ordinary exit could wait for.


class _Spawn(subprocess.Popen[bytes]):
    """Starts a `multiprocessing` process, in place of that package's own launcher.

    That one would run the user's script again, import from the working folder, where a dropped
    `random.py` may be, and start a resource tracker. Its child would get the terminal's Ctrl-C too.
    """

    stdin: IO[bytes]
    stdout: IO[bytes]
    sentinel = None

    def __init__(self, helper: Helper) -> None:
        self._shared_fds: list[int] = []
        context.set_spawning_popen(self)  # type: ignore[arg-type]
        try:
            pickled = reduction.ForkingPickler.dumps(helper)
        finally:
            context.set_spawning_popen(None)
        path = [str(entry) for entry in sys.path if os.path.realpath(entry) != os.getcwd()]
        inherited = [sys.argv[0], *path] if helper.inherits_path else ["-c"]
        super().__init__(
            [sys.executable, "-P", "-u", "-c", _BOOT, helper.name, *inherited],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=self._shared_fds,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        _write(self.stdin, pickled)

    def duplicate_for_child(self, fd: int) -> int:
        self._shared_fds.append(fd)
        return fd

    class DupFd(int):
        def detach(self) -> int:
            os.set_inheritable(self, False)
            return int(self)


class _LogQueue:
    """The queue of one helper's records, which ends when the helper does.

    With one writer it needs no lock. A `multiprocessing.Queue` has three, which a killed helper
    could leave held, and a killed parent would leak.
    """

    def __init__(self) -> None:
        self._reader, self.writer = Pipe(duplex=False)

    def __getstate__(self) -> dict[str, Any]:
        return {"writer": self.writer}

    def put_nowait(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # The parent has ended.
            self.writer.send(record)

    def get(self, timeout: float) -> Any:
        return self._reader.recv()

    def qsize(self) -> int:
        return 1  # So that the handler reads on to the end of the pipe.

    def close(self) -> None:
        self._reader.close()

    def join_thread(self) -> None:
        """There is no thread that feeds this queue."""


class _LogHandler(MultiProcessingHandler):  # type: ignore[misc]
    """Gives each record of a queue to `on_record`. The base class would make a queue of its own."""

    def __init__(self, queue: _LogQueue, on_record: Callable[[logging.LogRecord], None]) -> None:
        logging.Handler.__init__(self)
        self.queue, self.sub_handler, self._is_closed = queue, logging.Handler(), False
        self.sub_handler.emit = on_record  # type: ignore[method-assign, assignment]
        self._receive_thread = threading.Thread(target=self._receive, daemon=True)
        self._receive_thread.start()


def _write(pipe: IO[bytes], pickled: bytes | memoryview) -> None:
    with suppress(OSError, ValueError):  # The pipe was closed, at one end or the other.
        pipe.write(pickled)
        pipe.flush()


# The rest runs in the helper.


def _main() -> None:
    # Copies, so that rules which print or read cannot touch the conversation.
    requests, answers = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    with suppress(EOFError, pickle.UnpicklingError):  # The parent has ended.
        helper = pickle.load(requests)
        helper._pipes = requests, answers
        helper._bootstrap()


def _interrupt(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # Or a second one would cut the tidying short.
    raise KeyboardInterrupt


def _until_stopped(inbox: SimpleQueue[Any]) -> Iterator[Any]:
    yield from iter(inbox.get, None)
    _interrupt()  # Now, or the signal's handler could run once the tidying has begun.


def _listen(requests: IO[bytes], inbox: SimpleQueue[Any]) -> None:
    """Pass requests on until the pipe closes, and then interrupt the work."""
    try:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                inbox.put(pickle.load(requests))
    finally:
        if hasattr(signal, "pthread_kill"):
            os.kill(os.getpid(), signal.SIGTERM)
        else:  # On Windows, `os.kill` would end the process at once.
            signal.raise_signal(signal.SIGTERM)
        inbox.put(None)  # The handler may have to wait until the main thread wakes.
