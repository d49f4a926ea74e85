"""Standings and results as CSV that a spreadsheet can open safely."""

import csv
import re
from collections.abc import Iterable, Sequence
from tempfile import SpooledTemporaryFile
from typing import TextIO

from compete.leaderboard.records import Standings
from compete.platform.records import Match
from compete.platform.terminal import harmless
from compete.platform.values import decode, encode

# What a spreadsheet would take for a formula, a number, a date or a truth value, and what
# would lose an apostrophe of its own on the way back in.
_NOT_TEXT = re.compile(r"\s*[=+\-@'＝＋－＠]|\s|[\d.,:/%$ eE+\-]*\d[.%]?$|(?i:true|false)$")

_RATING = ["rank", "bot", "elo", "low", "high", "matches", "wins", "draws", "losses", "score"]
_RATING += ["better_than_next", "perfect", "group", "version", "latest"]
_SEAT = ["bot", "version", "rank", "points", "fault"]


def as_cell(text: str) -> str:
    """Text that stays text: a leading apostrophe tells a spreadsheet not to evaluate it."""
    text = harmless(text)
    return f"'{text}" if _NOT_TEXT.match(text) else text


def from_cell(cell: str) -> str:
    """The reverse of `as_cell`."""
    return cell[1:] if cell.startswith("'") and _NOT_TEXT.match(cell[1:]) else cell


def write_standings(standings: Standings, file: TextIO) -> None:
    """A row for each version of each bot."""
    rounds = {row.bot: [round(each, 2) for each in row.mean] for row in standings.rounds}
    header = [*_RATING, *(["rounds_won", "rounds_drawn", "rounds_lost"] if rounds else [])]
    rows = (
        [*(getattr(rating, column) for column in _RATING), *rounds.get(rating.bot, ())]
        for rating in standings.ratings
    )
    _write(file, header, rows)


def write_matches(matches: Iterable[Match], file: TextIO) -> None:
    """A row for each match. Matches of two seats can be read back by `compete import`."""
    header = ["match", "game", "pool", "run", "status", "rated", "played_at"]
    header += ["first", "second", "first_score"]
    seats = 2
    # The header needs the largest table, which is known only once every match has gone by.
    with SpooledTemporaryFile(max_size=1 << 24) as spool:
        for match in matches:
            seats = max(seats, len(match.seats))
            spool.write(encode(_match_row(match)) + b"\n")
        header += [f"seat_{seat}_{part}" for seat in range(seats) for part in _SEAT]
        spool.seek(0)
        _write(
            file, header, (row + [None] * (len(header) - len(row)) for row in map(decode, spool))
        )


def _match_row(match: Match) -> list[object]:
    return [
        *(match.id, match.game, match.pool.id, match.run, match.status, match.rated),
        match.played_at,
        *_as_duel(match),
        *(getattr(seat, part) for seat in match.seats for part in _SEAT),
    ]


def _as_duel(match: Match) -> Sequence[object]:
    if len(match.seats) != 2:
        return None, None, None
    first, second = match.seats
    if first.rank is None or second.rank is None:
        return first.bot, second.bot, None
    return (
        first.bot,
        second.bot,
        0.5 if first.rank == second.rank else int(first.rank < second.rank),
    )


def _write(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    file.write(",".join(header) + "\n")
    # Quoted, or a spreadsheet that splits at semicolons would start a new cell inside a name.
    writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([as_cell(c) if isinstance(c, str) else c for c in row] for row in rows)
