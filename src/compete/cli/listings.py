"""Lists of matches, printed as they are read so that any number fits in memory."""

import json
import sys
from collections.abc import Iterable, Mapping

from compete.platform.records import Match
from compete.platform.values import Json, clone


def print_matches_json(matches: Iterable[Match], others: Mapping[str, Json] = {}) -> None:
    """One document, whose last key is `matches`."""
    sys.stdout.write(json.dumps(clone({**others, "matches": []})).removesuffix("]}"))
    for index, match in enumerate(matches):
        sys.stdout.write(", " * bool(index) + json.dumps(match.summary()))
    sys.stdout.write("]}\n")


def outcome(match: Match) -> str:
    if match.status == "void":
        return "void"
    if any(seat.rank is None for seat in match.seats):
        return "no result"
    best = [seat.bot for seat in match.seats if seat.rank == 1]
    result = "draw" if len(best) == len(match.seats) else f"{' and '.join(best)} won"
    forfeits = [
        f"{seat.bot}: {seat.fault or 'resigned'}" for seat in match.seats if seat.forfeit_ply
    ]
    return f"{result} ({', '.join(forfeits)})" if forfeits else result
