"""Which matches of a pool the static site lists, and which it replays."""

from collections.abc import Sequence
from itertools import chain

from compete.leaderboard.site.ledger import RATED, Ledger
from compete.platform.records import Match
from compete.platform.values import encode

MOST_LISTED = 2000
"""A pool with more matches lists a selection of about this many."""
REPLAYS, REPLAYED_PLIES, FEWEST_REPLAYS = 30, 1500, 3
"""Unless a number is asked for, a pool gets so many replays, or fewer if its matches are long."""

_LATEST_LISTED = 300
_FAULTS_LISTED = 3

_BY_PAIR = f"""
SELECT id FROM (
    SELECT m.id, row_number() OVER (PARTITION BY a.bot_id, b.bot_id ORDER BY m.id DESC) age
    FROM matches m
    CROSS JOIN seats a ON a.match_id = m.id
    CROSS JOIN seats b ON b.match_id = m.id AND a.bot_id < b.bot_id
    WHERE {RATED}
    AND +a.bot_id IN (SELECT value FROM json_each(:bots))
    AND +b.bot_id IN (SELECT value FROM json_each(:bots))
) WHERE age <= :most
"""
_BY_FAULT = f"""
SELECT id FROM (
    SELECT m.id, row_number() OVER (PARTITION BY bot_id, fault ORDER BY m.id DESC) age
    FROM matches m CROSS JOIN seats ON match_id = m.id WHERE {RATED} AND fault IS NOT NULL
) WHERE age <= :most
"""


def listed(ledger: Ledger) -> set[int]:
    """Every match or, of too many, enough that each cell of each table leads to some."""
    if ledger.counts.total() <= MOST_LISTED:
        return set(ledger.latest(MOST_LISTED))
    bots = [id_ for rating in ledger.crossed for id_ in rating.ids]
    pairs = max(1, len(bots) * (len(bots) - 1) // 2)
    return {
        *ledger.latest(_LATEST_LISTED),
        *ledger.ids(_BY_PAIR, bots=encode(bots).decode(), most=max(2, MOST_LISTED // pairs)),
        *ledger.ids(_BY_FAULT, most=_FAULTS_LISTED),
    }


def replayed(ledger: Ledger, most: int | None, *, among: Sequence[Match]) -> list[Match]:
    """The latest match, each bot's latest loss, each pairing's latest, and then the newest."""
    count = REPLAYS if most is None else min(most, ledger.counts.total())
    losers = [rating for rating in ledger.standings.ratings if rating.latest and rating.losses]
    losses = (id_ for rating in losers[:count] for id_ in ledger.losses(rating, 1))
    ids = dict.fromkeys(
        chain(ledger.latest(1), losses, _by_table(ledger, among), ledger.latest(count))
    )
    matches = ledger.listings(list(ids)[:count])
    while most is None and len(matches) > FEWEST_REPLAYS and _plies(matches) > REPLAYED_PLIES:
        matches.pop()
    return matches


def _by_table(ledger: Ledger, matches: Sequence[Match]) -> list[int]:
    """The latest match between each set of bots, from the top of the standings down."""
    places = {bot: place for place, bot in enumerate(ledger.ratings)}
    latest: dict[tuple[int, ...], int] = {}
    for match in matches:
        table = sorted(places.get(ledger.label(seat), len(places)) for seat in match.seats)
        key = tuple(reversed(table))
        latest[key] = max(latest.get(key, 0), match.id)
    return [id_ for _, id_ in sorted(latest.items())]


def _plies(matches: list[Match]) -> int:
    return sum(match.plies for match in matches)
