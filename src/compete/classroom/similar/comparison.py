"""Finding the entries whose source is most alike.

Two entries share a window of tokens if both have its fingerprint. copydetect's own detector is
not used, as it compares files and not entries, and one pair at a time.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from copydetect.utils import get_copied_slices
from numpy.typing import NDArray

from compete.classroom.similar.fingerprints import WINDOW, any_in_windows, lex, lex_entries
from compete.classroom.similar.sources import SourceFile, Work

FEWEST_TOKENS = 40
"""An entry with less code of its own would be found in others by chance."""
LARGEST_GROUP = 10
"""Code is common if more entries than this have it, and more than half of all."""

Integers = NDArray[np.int64]


class _Windows(NamedTuple):
    """Those windows of a file that count."""

    file: SourceFile
    spans: NDArray[np.int32]
    starts: Integers
    fingerprints: Integers


@dataclass(frozen=True, kw_only=True)
class Pair:
    bots: tuple[str, str]
    shares: tuple[float, float]
    """How much of each one's own code is also in the other."""

    @property
    def share(self) -> float:
        """Take the larger, so that padding a copy does not hide it."""
        return max(self.shares)


class Passage(NamedTuple):
    """Text that the other entry has too."""

    start: int
    end: int
    fingerprints: list[int]


class Comparison:
    """Compares every entry with every other. `advance` is called as each has been read.

    An entry's own code is looked for in all of the other's files. So two entries are not alike for
    having one library, and yet a copy that is kept in `vendor/` shows.
    """

    def __init__(
        self, works: Sequence[Work], starters: Sequence[SourceFile], *, advance: Callable[[], None]
    ) -> None:
        self.works = works
        self._tokens = lex_entries(works, advance=advance)
        starter = _joined([lex(file).fingerprints for file in starters])
        common = np.setdiff1d(self._common(), starter)
        self.has_common_code = bool(common.size)
        ignored = np.union1d(starter, common)
        self._windows = {
            work.bot: [self._without(file, ignored) for file in work.files] for work in works
        }
        self._shares = self._measure()

    def pairs(self, most: int) -> list[Pair]:
        """List pairs that share anything, the most alike first."""
        firsts, seconds = np.nonzero(np.triu(self._shares + self._shares.T, 1))
        shares = np.stack([self._shares[firsts, seconds], self._shares[seconds, firsts]], axis=1)
        order = np.lexsort((-shares.min(axis=1), -shares.max(axis=1)))
        return [
            Pair(
                bots=(self.works[firsts[at]].bot, self.works[seconds[at]].bot),
                shares=(float(shares[at, 0]), float(shares[at, 1])),
            )
            for at in order[:most]
        ]

    def passages(self, bot: str, other: str) -> Iterator[tuple[SourceFile, list[Passage]]]:
        """Give each of a bot's files that shares something with the other, and what it shares."""
        for file, spans, starts, fingerprints in self._windows[bot]:
            theirs = [
                each.fingerprints
                for each in self._windows[other]
                if not (each.file.is_library and file.is_library)
            ]
            is_shared = np.isin(fingerprints, _joined(theirs))
            starts, fingerprints = starts[is_shared], fingerprints[is_shared]
            passages = [
                Passage(
                    int(spans[first, 0]),
                    int(spans[end - 1, 1]),
                    fingerprints[slice(*starts.searchsorted([first, end]))].tolist(),
                )
                for first, end in get_copied_slices(starts, WINDOW).T
            ]
            if passages:
                yield file, passages

    def _common(self) -> Integers:
        held = [
            np.unique(_joined([self._tokens[file.key].fingerprints for file in work.files]))
            for work in self.works
            if work.files
        ]
        fingerprints, holders = np.unique(_joined(held), return_counts=True)
        return fingerprints[holders > max(LARGEST_GROUP, len(held) / 2)]

    def _without(self, file: SourceFile, ignored: Integers) -> _Windows:
        """Leave out the ignored windows, and all that overlap them."""
        spans, fingerprints, counts = self._tokens[file.key]
        is_ignored = ignored.take(ignored.searchsorted(fingerprints), mode="clip") == fingerprints
        counts = counts & ~any_in_windows(np.pad(is_ignored, WINDOW - 1), 2 * WINDOW - 1)
        return _Windows(file, spans, np.flatnonzero(counts), fingerprints[counts])

    def _measure(self) -> NDArray[np.float64]:
        """Work out, for each entry in a row, the share of its own tokens that each other has."""
        held = [
            np.unique(_joined([each.fingerprints for each in files]))
            for files in self._windows.values()
        ]
        index = _joined(held)
        order = index.argsort()
        index, holders = index[order], np.repeat(range(len(held)), list(map(len, held)))[order]
        shares = np.zeros((len(held), len(held)))
        for row, work in enumerate(self.works):
            starts, fingerprints = _own(self._windows[work.bot])
            low, high = index.searchsorted(fingerprints), index.searchsorted(fingerprints, "right")
            counts = high - low
            found = np.arange(counts.sum()) + np.repeat(high - counts.cumsum(), counts)
            tokens = _covered(np.repeat(starts, counts), holders[found], entries=len(held))
            if tokens[row] >= FEWEST_TOKENS:
                shares[row] = tokens / tokens[row]
            elif work.files:
                work.problem = "it has too little code of its own"
        shares[:, [bool(work.problem and not work.libraries) for work in self.works]] = 0
        return shares


def _own(files: Sequence[_Windows]) -> tuple[Integers, Integers]:
    """Give the starts and fingerprints of an entry's own windows. What it repeats counts once."""
    own = [each for each in files if not each.file.is_library]
    offsets = np.cumsum([0, *(len(each.spans) for each in own)])
    starts = _joined([each.starts + offset for each, offset in zip(own, offsets, strict=False)])
    fingerprints, firsts = np.unique(
        _joined([each.fingerprints for each in own]), return_index=True
    )
    return starts[firsts], fingerprints


def _covered(starts: Integers, holders: Integers, *, entries: int) -> Integers:
    """Count the tokens that each holder's windows cover."""
    keys = np.sort(holders << 32 | starts)
    added = np.minimum(np.diff(keys, prepend=-WINDOW), WINDOW)
    return np.bincount(keys >> 32, weights=added, minlength=entries).astype(np.int64)


def _joined(arrays: Sequence[Integers]) -> Integers:
    return np.concatenate([np.empty(0, np.int64), *arrays])
