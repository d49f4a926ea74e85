"""Working through any number of rows in the same memory, a piece at a time.

Most of a rating is sums by bot, to which each piece just adds. The rest needs certain rows
together, such as the matches of one rotation. A `Spool` brings those together in a temporary file.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from itertools import pairwise
from operator import itemgetter
from tempfile import SpooledTemporaryFile, gettempdir
from threading import Lock
from typing import Any, TypeAlias
from weakref import finalize

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int64]
Rows: TypeAlias = NDArray[np.void]
"""A structured array. In one of matches, a field of the seats has a column for each seat."""

ROWS_IN_A_PIECE = 40_000
_BUCKETS = 1024
"""A part is some whole buckets, so parts grow only past this many pieces: 40 million rows."""
_MOST_IN_MEMORY = 1 << 20
"""In bytes, before a file is made."""


def make_rows(base: Rows | None = None, /, **fields: NDArray[Any]) -> Rows:
    """Make rows from arrays of one length, and from the other fields of `base`."""
    if base is not None:
        fields = {name: base[name] for name in base.dtype.names or ()} | fields
    kind = np.dtype([(name, each.dtype, each.shape[1:]) for name, each in fields.items()])
    rows = np.empty(len(next(iter(fields.values()))), kind)
    for name, each in fields.items():
        rows[name] = each
    return rows


def key_of(*columns: NDArray[Any]) -> Ints:
    """Hash columns of whole numbers into one. At 64 bits, two rows never clash in practice."""
    keys = np.zeros(1, np.uint64)
    for column in columns:
        keys = (keys ^ column.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(32)
    return keys.view(np.int64)


class Spool:
    """Rows in a temporary file. Each reading gives them in parts, and any thread may read.

    Rows for which `by` gives the same number are in the same part, in the order that they came in.
    """

    def __init__(self, pieces: Iterable[Rows], *, by: Callable[[Rows], Ints]) -> None:
        self._file, self._lock = SpooledTemporaryFile(_MOST_IN_MEMORY), Lock()  # noqa: SIM115
        finalize(self, self._file.close)
        sizes = []
        for rows in filter(len, pieces):
            buckets = (key_of(by(rows)) & (_BUCKETS - 1)).astype(np.uint16)
            try:
                self._file.write(rows.take(buckets.argsort(kind="stable")).view(np.uint8).data)
            except OSError as error:
                raise OSError(f"Rating needs room in {gettempdir()}: {error.strerror}.") from None
            sizes.append(np.bincount(buckets, minlength=_BUCKETS))
            self._kind = rows.dtype
        self._sizes = np.array(sizes, dtype=np.int64).reshape(-1, _BUCKETS)
        """For each piece that was written, how many of its rows are in each bucket."""

    def __iter__(self) -> Iterator[Rows]:
        return (self._read(part) for part in self._parts())

    def in_pieces(self) -> Iterator[Callable[[], Iterator[Rows]]]:
        """Give a reader of each part's pieces, for where very many rows may share a number."""
        for part in self._parts():
            pieces = [part[batch] for batch in _batches(part[:, 1], size=2 * ROWS_IN_A_PIECE)]
            yield partial(map, self._read, pieces)

    def _parts(self) -> Iterator[Ints]:
        """Give each part as stretches of the file: a first row and a number of rows."""
        starts = self._sizes.cumsum().reshape(self._sizes.shape) - self._sizes
        for buckets in _batches(self._sizes.sum(axis=0), size=ROWS_IN_A_PIECE):
            yield np.column_stack([starts[:, buckets.start], self._sizes[:, buckets].sum(axis=1)])

    def _read(self, stretches: Ints) -> Rows:
        rows = np.empty(stretches[:, 1].sum(), self._kind)
        unread = rows.view(np.uint8).data
        with self._lock:
            for start, size in (stretches * self._kind.itemsize).tolist():
                self._file.seek(start)
                unread = unread[self._file.readinto(unread[:size]) :]
        return rows


def _batches(sizes: Ints, *, size: int) -> list[slice]:
    """Cut a list of sizes into slices that each add up to about `size`, and never to 0."""
    filled = np.flatnonzero(sizes)
    starts = filled[is_start((sizes.cumsum() - sizes)[filled] // size)]
    return [slice(*ends) for ends in pairwise([*starts.tolist(), len(sizes)])]


def is_start(ordered: Ints) -> NDArray[np.bool_]:
    """Mark the first of each stretch of equal numbers."""
    starts = np.ones(len(ordered), dtype=bool)
    starts[1:] = ordered[1:] != ordered[:-1]
    return starts


def merged(rows: Rows) -> Rows:
    """Keep the row with the least `id` for each `key`, with the total `amount` of them all."""
    order = rows["key"].argsort()
    starts = np.flatnonzero(is_start(rows["key"][order]))
    # One number holds a row's id and its place, so that the least id brings its place along.
    id_and_place = rows["id"][order].astype(np.int64) * len(rows) + order
    firsts = rows.take(np.minimum.reduceat(id_and_place, starts) % len(rows))
    firsts["amount"] = np.add.reduceat(rows["amount"][order], starts)
    return firsts


def all_merged(pieces: Iterable[Rows]) -> Iterator[Rows]:
    """Give the `merged` rows of all the pieces."""
    return map(_merged_part, Spool(pieces, by=itemgetter("key")).in_pieces())


def with_merged(pieces: Iterable[Rows]) -> Iterator[tuple[Rows, Rows]]:
    """Give all the rows again, and beside each the `merged` row of its key."""
    for part in Spool(pieces, by=itemgetter("key")).in_pieces():
        firsts = _merged_part(part)
        keys = firsts["key"].copy()
        for rows in part():
            yield rows, firsts.take(keys.searchsorted(rows["key"]))


def _merged_part(part: Callable[[], Iterator[Rows]]) -> Rows:
    return reduce(lambda *both: merged(np.concatenate(both)), map(merged, part()))
