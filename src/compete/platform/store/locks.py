"""A lock between processes. It is SQLite's, which works on every system."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path


@contextmanager
def locked(file: Path) -> Iterator[None]:
    """Wait until nobody else holds this file, which stays empty."""
    # Ctrl-C is not heard while SQLite waits, so each wait is short.
    with closing(sqlite3.connect(file, timeout=0.2, isolation_level=None)) as connection:
        while True:
            try:
                connection.execute("PRAGMA journal_mode = OFF")
                connection.execute("BEGIN EXCLUSIVE")
                break
            except sqlite3.Error as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    break  # Some network file systems have no locks.
        yield
