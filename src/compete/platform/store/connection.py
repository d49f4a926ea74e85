"""Opening the database: refusing what is not ours, migrating what is, and transactions."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from shutil import disk_usage
from typing import Any, Self, TypeVar

import msgspec

from compete.platform.errors import CompeteError, InputError
from compete.platform.store.migrations import APPLICATION_ID, MIGRATIONS
from compete.platform.store.results import pack_all
from compete.platform.values import decode

T = TypeVar("T")

_LOCK_TIMEOUT = 60.0


class DiskFullError(CompeteError):
    """The database has no room to grow."""


class Store:
    """An open database, for use by one thread at a time. `Reader` and `Writer` work on it.

    With no path it lives in memory. So does a missing file unless `create` is set, which lets a
    reader see an empty store and leave nothing behind. A file that cannot be written opens for
    reading, and is refused if `create` is set.
    """

    def __init__(self, path: Path | None, *, create: bool = False) -> None:
        from sqlite_utils import Database  # It brings numpy, and a run has other work meanwhile.

        self.path = path if path is not None and (create or path.exists()) else None
        self._read_only = _read_only_part(self.path) if self.path else None
        if create:
            self._require_writable()
        try:
            self.db = Database(self._connect(), execute_plugins=False)
            self._migrate()
        except sqlite3.Error as error:
            raise InputError(f"Cannot open the database {path}: {self._cause(error)}.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    def value(self, query: str, *values: object) -> Any:
        """Give the first column of a query's first row, or None if it has no row."""
        found = self.db.conn.execute(query, values).fetchone()
        return found and found[0]

    def read(self, kind: type[T], query: str, *values: object, json: Iterable[str] = ()) -> list[T]:
        """Give a query's rows as structs. The columns named in `json` are decoded."""
        rows = self.db.query(query, values)
        decoded = (row | {column: decode(row[column]) for column in json} for row in rows)
        return [msgspec.convert(row, kind, strict=False) for row in decoded]

    def write(self, statement: str, *values: object) -> int:
        """Run a statement in a transaction, and give the id of any row that it adds."""
        with self.transaction():
            return self.db.conn.execute(statement, values).lastrowid or 0

    def insert(self, table: str, **row: object) -> int:
        """Add a row inside the caller's transaction, which `Table.insert` would commit."""
        statement = _insert_statement(table, tuple(row))
        return self.db.conn.execute(statement, tuple(row.values())).lastrowid or 0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. One inside another is part of the outer one."""
        if self.db.conn.in_transaction:
            yield
            return
        self._require_writable()
        with self._begun():
            yield

    @contextmanager
    def read_transaction(self) -> Iterator[None]:
        """Queries inside agree with each other, although a run may be adding matches."""
        self.db.conn.execute("SAVEPOINT reading")
        try:
            yield
        finally:
            self.db.conn.execute("RELEASE reading")

    @contextmanager
    def _begun(self) -> Iterator[None]:
        connection = self.db.conn
        try:
            connection.execute("BEGIN IMMEDIATE")
            yield
            connection.execute("COMMIT")
        except sqlite3.OperationalError as error:
            is_full = error.sqlite_errorname == "SQLITE_FULL" or self._is_disk_full()
            kind = DiskFullError if is_full else CompeteError
            raise kind(f"Cannot write to {self.path}: {self._cause(error)}.") from None
        finally:
            if connection.in_transaction:
                connection.execute("ROLLBACK")

    def _require_writable(self) -> None:
        if self._read_only:
            raise InputError(f"Cannot write to {self.path}: {self._read_only} is read-only.")

    def _cause(self, error: sqlite3.Error) -> str:
        return "its disk is full" if self._is_disk_full() else str(error)

    def _is_disk_full(self) -> bool:
        """SQLite reports some writes to a full disk as an I/O error, or as a failure to open."""
        folder = self.path and self.path.parent
        return folder is not None and folder.is_dir() and disk_usage(folder).free < 1 << 16

    def _connect(self) -> sqlite3.Connection:
        connect = partial(
            sqlite3.connect,
            timeout=_LOCK_TIMEOUT,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        if self.path is None:
            return connect(":memory:")
        path = self.path.resolve()
        if path.exists() and not path.is_file():
            raise _not_ours(self.path)
        address = _address(path) if self._read_only else path.as_uri()
        with ExitStack() as stack:
            connection = stack.enter_context(closing(connect(address)))
            _require_ours(connection, self.path)
            if self._read_only and _schema_version(connection) < len(MIGRATIONS):
                copy = connect("")  # A temporary file, which can be migrated.
                connection.backup(copy)
                return copy
            stack.pop_all()
        return connection

    def _migrate(self) -> None:
        self.db.execute("PRAGMA synchronous = NORMAL")
        if not self._read_only:
            self._enable_wal()  # Not only when it is new: a copy by VACUUM INTO has lost the mode.
        if _schema_version(self.db.conn) == len(MIGRATIONS):
            return
        with self._begun():
            done = _schema_version(self.db.conn)  # Again: another process may have been first.
            for position, migration in enumerate(MIGRATIONS[done:], start=done + 1):
                migration(self.db)
                self.db.execute(
                    "INSERT INTO migrations VALUES (?, ?)", [position, migration.__name__]
                )
                self.db.execute(f"PRAGMA user_version = {position}")
            pack_all(self.db.conn)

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


def has_stored_rules(path: Path) -> bool:
    """Tell whether any file is a database with a game's rules in it, and leave it as it is."""
    query = (
        "SELECT 1 FROM pools WHERE rules != '' UNION ALL SELECT 1 FROM matches WHERE rules != ''"
    )
    if not os.path.isfile(path):
        return False
    with suppress(sqlite3.Error, OSError), closing(sqlite3.connect(_address(path), uri=True)) as db:
        return bool(db.execute(query).fetchone())
    return False


def _address(path: Path) -> str:
    """Give the address at which a database is only read.

    Reading in WAL mode needs two files beside the database, which we may be unable to make.
    If they are not there, nobody is writing and the file is whole.
    """
    path = path.resolve()
    return path.as_uri() + ("?mode=ro" if Path(f"{path}-wal").exists() else "?immutable=1")


@cache
def _insert_statement(table: str, columns: tuple[str, ...]) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


def _schema_version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _read_only_part(path: Path) -> str | None:
    """What keeps an existing database from being written, if anything does."""
    if not path.exists():
        return None
    if not os.access(path, os.W_OK):
        return "the file"
    return None if os.access(path.resolve().parent, os.W_OK) else "its folder"


def _not_ours(path: Path) -> InputError:
    return InputError(f"{path} is not a compete database. Choose another file with --db.")


def _require_ours(connection: sqlite3.Connection, path: Path) -> None:
    try:
        owner, version, tables = connection.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname == "SQLITE_NOTADB":
            raise _not_ours(path) from None
        raise
    # SQLite reads a file of one byte as an empty database.
    if (owner != APPLICATION_ID and (owner or version or tables)) or path.stat().st_size == 1:
        raise _not_ours(path)
    if version > len(MIGRATIONS):
        raise InputError(
            f"{path} was written by a newer compete: its schema is {version}, and this one reads "
            f"up to {len(MIGRATIONS)}. Upgrade compete to open it."
        )
