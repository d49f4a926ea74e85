"""What each dropped bot's source was built into, so that it is built once."""

from compete.platform.store.connection import Store


def find_build(store: Store, source: str) -> tuple[str, bytes] | None:
    """The hash and the archive of the built snapshot, if there is one."""
    query = "SELECT hash, snapshot FROM builds JOIN sources ON hash = built WHERE source = ?"
    found = store.db.execute(query, [source]).fetchone()
    return (found[0], bytes(found[1])) if found else None


def add_build(store: Store, source: str, built: str, archive: bytes) -> None:
    """Remember the snapshot that a source was built into, unless it has one already."""
    with store.transaction():
        store.db.execute("INSERT OR IGNORE INTO sources VALUES (?, ?)", [built, archive])
        store.db.execute("INSERT OR IGNORE INTO builds VALUES (?, ?)", [source, built])
