"""Matches that repeat an earlier one: the same bots in the same seats, and the same digest."""

from collections.abc import Iterable, Iterator

import numpy as np

from compete.leaderboard.ratings.outcomes import RANKED
from compete.leaderboard.ratings.spool import Rows, all_merged, key_of, make_rows, with_merged


def keyed_by_play(matches: Rows, *kept: str) -> Rows:
    """Give one `key` to matches that repeat each other. A match with no digest repeats none."""
    ids, digest = matches["id"], matches["digest"]
    key = key_of(*matches["bot"].T, digest, np.where(digest == 0, ids, 0))
    return make_rows(matches[list(kept)], id=ids, key=key, amount=np.ones(len(ids), np.int32))


def first_of_each(matches: Iterable[Rows]) -> Iterator[Rows]:
    """Keep the first of each set of like matches. Its `amount` is how many there are."""
    return all_merged(keyed_by_play(rows, *RANKED) for rows in matches)


def without_repeats(matches: Iterable[Rows]) -> Iterator[Rows]:
    """Keep the first of each set of like matches, and give it a `weight`.

    Each seating keeps its score, but counts for only as many matches as differ. Dropping the
    repeats would not do: a bot that wins 90 in one way and loses 10 in ten ways is ahead.
    """

    def by_seating(firsts: Rows) -> Rows:
        amount = np.column_stack([np.ones_like(firsts["amount"]), firsts["amount"]])
        return make_rows(firsts, key=key_of(*firsts["bot"].T), amount=amount)

    for rows, seatings in with_merged(map(by_seating, first_of_each(matches))):
        different, played = seatings["amount"].T
        yield make_rows(rows[RANKED], weight=rows["amount"][:, 1] * (different / played))
