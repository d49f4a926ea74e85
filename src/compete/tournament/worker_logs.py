"""Workers' log records, carried whole to the coordinator's own handlers."""

import logging
import threading
from contextlib import suppress

from multiprocessing_logging import MultiProcessingHandler


class _Relay(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.name:
            logging.getLogger(record.name).handle(record)


class WorkerLogs:
    """Made in the coordinator before its workers are forked."""

    def __init__(self) -> None:
        self._handler = MultiProcessingHandler("compete-worker-logs", sub_handler=_Relay())

    def redirect(self) -> None:
        """In a worker: send every record to the coordinator, and write none here."""
        ours = logging.getLogger("compete")
        ours.handlers, ours.propagate = [], True
        logging.getLogger().handlers = [self._handler]

    def close(self) -> None:
        """Deliver what is left."""
        closing = threading.Thread(target=self._handler.close)
        closing.start()
        # A nameless record wakes the receiver, which would otherwise sleep out its 0.2 s poll.
        with suppress(ValueError):  # It has stopped already.
            self._handler.queue.put_nowait(logging.makeLogRecord({"name": ""}))
        closing.join()
