"""Opening the database: refusing what is not ours, migrating what is, and transactions."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

from compete.platform.errors import CompeteError, InputError
from compete.platform.store.migrations import APPLICATION_ID, MIGRATIONS

_LOCK_TIMEOUT = 60.0


class Store:
    """An open database, for use by one thread at a time. `Reader` and `Writer` work on it.

    With no path it lives in memory. So does a missing file unless `create` is set, which lets a
    reader see an empty store and leave nothing behind.
    """

    def __init__(self, path: Path | None, *, create: bool = False) -> None:
        from sqlite_utils import Database  # It brings numpy, and a run has other work meanwhile.

        self.path = path if path is not None and (create or path.exists()) else None
        try:
            if self.path is not None and self.path.exists():
                _require_our_format(self.path)
            connection = sqlite3.connect(
                self.path or ":memory:",
                timeout=_LOCK_TIMEOUT,
                isolation_level=None,
                check_same_thread=False,
            )
            self.db = Database(connection, execute_plugins=False)
            self._migrate()
        except sqlite3.Error as error:
            raise InputError(f"Cannot open the database {path}: {error}.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. One inside another is part of the outer one."""
        connection = self.db.conn
        if connection.in_transaction:
            yield
            return
        try:
            connection.execute("BEGIN IMMEDIATE")
            yield
            connection.execute("COMMIT")
        except sqlite3.OperationalError as error:
            raise CompeteError(f"Cannot write to {self.path}: {error}.") from None
        finally:
            if connection.in_transaction:
                connection.execute("ROLLBACK")

    @contextmanager
    def read_transaction(self) -> Iterator[None]:
        """Queries inside agree with each other, although a run may be adding matches."""
        self.db.conn.execute("SAVEPOINT reading")
        try:
            yield
        finally:
            self.db.conn.execute("RELEASE reading")

    def _migrate(self) -> None:
        self.db.execute("PRAGMA synchronous = NORMAL")
        if _format_of(self.db.conn) == len(MIGRATIONS):
            return
        self._enable_wal()
        with self.transaction():
            done = _format_of(self.db.conn)  # Again: another process may have been first.
            for position, migration in enumerate(MIGRATIONS[done:], start=done + 1):
                migration(self.db)
                self.db.execute(
                    "INSERT INTO migrations VALUES (?, ?)", [position, migration.__name__]
                )
                self.db.execute(f"PRAGMA user_version = {position}")

    def _enable_wal(self) -> None:
        # SQLite does not wait for the lock that this needs, so two new runs could collide.
        deadline = time.monotonic() + _LOCK_TIMEOUT
        while True:
            try:
                self.db.execute("PRAGMA journal_mode = WAL")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
            else:
                return


def _format_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _require_our_format(path: Path) -> None:
    not_ours = InputError(f"{path} is not a compete database. Choose another file with --db.")
    if not path.is_file():
        raise not_ours
    with closing(sqlite3.connect(path, timeout=_LOCK_TIMEOUT)) as connection:
        try:
            owner, version, tables = connection.execute(
                "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
                " FROM pragma_application_id, pragma_user_version"
            ).fetchone()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname == "SQLITE_NOTADB":
                raise not_ours from None
            raise
    # SQLite reads a file of one byte as an empty database.
    if (owner != APPLICATION_ID and (owner or version or tables)) or path.stat().st_size == 1:
        raise not_ours
    if version > len(MIGRATIONS):
        raise InputError(
            f"{path} was written by a newer compete: its format is {version}, and this one reads "
            f"up to {len(MIGRATIONS)}. Upgrade compete to open it."
        )
