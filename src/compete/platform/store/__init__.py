"""The SQLite store: one file in WAL mode, and a match with all its moves in one transaction."""

from compete.platform.store.connection import Store
from compete.platform.store.pools import PoolReader
from compete.platform.store.reading import Labels, MatchFilter, Reader, Run, Version
from compete.platform.store.writing import Writer

__all__ = ["Labels", "MatchFilter", "PoolReader", "Reader", "Run", "Store", "Version", "Writer"]
