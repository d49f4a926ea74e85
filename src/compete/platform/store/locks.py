"""A lock between processes. It is SQLite's, which works on every system."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path


@contextmanager
def locked(file: Path) -> Iterator[None]:
    """Wait until nobody else holds this file, which stays empty."""
    with closing(sqlite3.connect(file, timeout=3600, isolation_level=None)) as connection:
        with suppress(sqlite3.Error):  # Some network file systems have no locks.
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN EXCLUSIVE")
        yield
