"""Helper processes, such as workers and upload checks: starting, asking, stopping and reaping one.

A helper starts clean, with no copy of its parent's memory. Requests are pickled to its stdin, and
answers and log records to its stdout. The records reach the parent's loggers as they happen.
However the parent ends, that stdin closes, and the helper tidies up and ends too.

`multiprocessing`'s launcher would run the user's script again, and import from the working folder,
where a dropped `random.py` may be. Its child would get the terminal's Ctrl-C too.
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
from queue import SimpleQueue
from typing import IO, Any

from multiprocessing_logging import MultiProcessingHandler

from compete.platform.errors import CompeteError
from compete.platform.game_files import remove_unpacked

_SECONDS_TO_TIDY = 10
_HAS_SIGNALS = hasattr(signal, "pthread_kill")
"""On Windows, a signal to a process would end it at once."""

# The parent's script and import path let a helper find the same plugins, and keep the same folders
# from bots. Python's own entries stay, as a plugin may be installed in the working folder.
# Collections find little among imported modules, and would take a sixth of its start.
_BOOT = f"""import gc, sys
gc.set_threshold(50_000)
sys.argv, sys.path[:] = sys.argv[2:3], dict.fromkeys(sys.argv[3:] + sys.path)
from {__name__} import _main; _main()"""


class HelperError(CompeteError):
    """A helper failed before it answered. If it died without a word, the message is empty."""


def _log_here(record: logging.LogRecord) -> None:
    """Log another process's record, as if this process had made it."""
    if (logger := logging.getLogger(record.name)).isEnabledFor(record.levelno):
        logger.handle(record)


class Helper(subprocess.Popen[bytes]):
    """Runs `work` in a new process, where it takes the requests and yields the answers."""

    stdin: IO[bytes]
    stdout: IO[bytes]

    def __init__(
        self,
        work: Callable[[Iterator[Any]], Generator[Any, None, None]],
        *,
        name: str,
        on_record: Callable[[logging.LogRecord], None] = _log_here,
        inherits_path: bool = True,
    ) -> None:
        path = [str(entry) for entry in sys.path if os.path.realpath(entry) != os.getcwd()]
        inherited = [sys.argv[0], *path] if inherits_path else ["-c"]
        super().__init__(
            [sys.executable, "-P", "-u", "-c", _BOOT, name, *inherited],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._requests, self._replies = _Pipe(self.stdin), _Pipe(self.stdout)
        self._log_handler = _LogHandler(self._replies, on_record)
        self.send(work)

    def is_alive(self) -> bool:
        return self.poll() is None

    def send(self, request: object) -> None:
        """Send a request. If the helper has died, `receive` says so."""
        self._requests.put_nowait(request)

    def receive(self) -> Any:
        """Wait for the next answer. Raises HelperError if there will be none."""
        if isinstance(answer := self._replies.answers.get(), HelperError):
            self._replies.answers.put(answer)  # So that a later call does not wait for ever.
            raise answer
        return answer

    def stop(self) -> None:
        """Tell the helper to end, even in the middle of its work."""
        self._requests.close()
        if _HAS_SIGNALS:  # One that is still starting does not read its pipe yet.
            self.terminate()

    def reap(self) -> None:
        """Stop the helper, and wait for its end and its last records. Kill it if it lingers."""
        self.stop()
        with suppress(subprocess.TimeoutExpired):
            self.wait(_SECONDS_TO_TIDY)
        self.kill()
        self.wait()
        self._log_handler.close()


class _Pipe:
    """One end of a pipe of pickles, with the methods of a `multiprocessing.Queue`.

    That has locks between processes, which a killed helper could leave held, and a killed parent
    would leak.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.answers: SimpleQueue[Any] = SimpleQueue()

    def put_nowait(self, message: object) -> None:
        pickled = pickle.dumps(message)
        with suppress(OSError, ValueError):  # The pipe was closed, at one end or the other.
            self._file.write(pickled)
            self._file.flush()

    def get(self, timeout: float) -> logging.LogRecord:
        """Wait for the next log record. What comes before it goes to `answers`."""
        with suppress(Exception):  # The helper has ended, perhaps in the middle of a message.
            while not isinstance(message := pickle.load(self._file), logging.LogRecord):
                self.answers.put(message)
            return message
        raise EOFError

    def qsize(self) -> int:
        return 1  # So that the handler reads on to the end of the pipe.

    def close(self) -> None:
        self.answers.put(HelperError())
        with suppress(OSError):
            self._file.close()

    def join_thread(self) -> None:
        """There is no thread that feeds this queue."""


class _LogHandler(MultiProcessingHandler):  # type: ignore[misc]
    """Gives each record of a queue to `on_record`. The base class would make a queue of its own."""

    def __init__(self, queue: _Pipe, on_record: Callable[[logging.LogRecord], None]) -> None:
        logging.Handler.__init__(self)
        self.queue, self.sub_handler, self._is_closed = queue, logging.Handler(), False
        self.sub_handler.emit = on_record  # type: ignore[method-assign, assignment]
        self._receive_thread = threading.Thread(target=self._receive, daemon=True)
        self._receive_thread.start()

    def _receive(self) -> None:
        with closing(self.queue):  # Even if `on_record` raises, so that `receive` does not hang.
            super()._receive()


# The rest runs in the helper.


def _main() -> None:
    # Copies, so that rules which print or read cannot touch the conversation.
    requests, replies = open(os.dup(0), "rb"), _Pipe(open(os.dup(1), "wb"))  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    inbox: SimpleQueue[Any] = SimpleQueue()
    try:
        if not requests.peek():  # The parent has ended.
            return
        work = pickle.load(requests)
        logging.getLogger().addHandler(QueueHandler(replies))  # type: ignore[arg-type]
        signal.signal(signal.SIGTERM, _interrupt)
        threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
        with closing(work(_until_stopped(inbox))) as answers:
            for answer in answers:
                replies.put_nowait(answer)
    except (CompeteError, OSError) as error:
        replies.put_nowait(HelperError(str(error)[:2000]))
    except Exception:
        # A library that is interrupted as it loads may raise an error of its own.
        if signal.getsignal(signal.SIGTERM) is _interrupt:
            traceback.print_exc()
    finally:
        remove_unpacked()
        os._exit(0)  # The listener holds a lock that an ordinary exit could wait for.


def _interrupt(*_: object) -> None:
    # A second signal must not cut the tidying short. With SIG_IGN, Python would report one that
    # had already arrived.
    signal.signal(signal.SIGTERM, lambda *_: None)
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
        if _HAS_SIGNALS:
            os.kill(os.getpid(), signal.SIGTERM)
        else:
            signal.raise_signal(signal.SIGTERM)
        inbox.put(None)  # The handler may have to wait until the main thread wakes.
