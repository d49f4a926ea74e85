"""Standings and matches as data: JSON, and CSV that a spreadsheet can open safely."""

import csv
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any, TextIO

from compete.leaderboard.rows import Rounds, RoundsRow, Standing, Standings
from compete.platform.records import MatchWithOrigin
from compete.platform.text.terminal import escaped

# What a spreadsheet would take for a formula, a number, a date or a truth value, and what
# would lose an apostrophe of its own on the way back in.
_NOT_TEXT = re.compile(r"\s*[=+\-@'＝＋－＠]|\s|[\d.,:/%$ eE+\-]*\d[.%]?$|(?i:true|false)$")

_RATING = ["rank", "bot", "elo", "low", "high", "matches", "wins", "draws", "losses", "score"]
_RATING += ["better_than_next", "perfect", "group", "version", "latest"]
_SCORE = ["rank", "bot", "mean", "low", "high", "matches", "forfeits", "better_than_next"]
_SCORE += ["version", "latest"]
_SEAT = ["bot", "version", "rank", "points", "fault", "label"]
_cells_of_match = attrgetter("id", "game", "pool", "run", "status", "rated", "played_at")
_cells_of_seat = attrgetter(*_SEAT)


def standings_json(standings: Standings) -> dict[str, Any]:
    seat, pool = standings.first_seat, standings.pool
    return {
        "ranked_by": pool.ranked_by,
        "ratings": _rows_json(standings.ratings),
        "scores": _rows_json(standings.scores),
        "first_seat_advantage": seat.elo if seat else 0.0,
        "first_seat_low": seat.low if seat else None,
        "first_seat_high": seat.high if seat else None,
        "game": pool.game,
        "pool": pool.id,
        "seats": pool.seats,
        "options": pool.options,
        "move_time": pool.move_time,
        "bank": pool.bank,
        "keeps_time": pool.keeps_time,
        "prior": standings.prior,
        "matches": standings.matches,
        "repeats": standings.repeats,
        "least_points": pool.least_points,
        "circles": [list(cycle.bots) for cycle in standings.cycles],
        "rounds": rounds_json(standings.rounds),
        "withdrawn": [{"bot": bot, "reason": why} for bot, why in standings.withdrawn.items()],
    }


def _rows_json(rows: Sequence[Standing]) -> list[dict[str, Any]]:
    return [{key: value for key, value in vars(row).items() if key != "ids"} for row in rows]


def rounds_json(rows: Sequence[RoundsRow]) -> list[dict[str, Any]]:
    def rounded(rounds: Rounds) -> dict[str, float]:
        return {key: round(value, 2) for key, value in rounds._asdict().items()}

    return [
        {
            "bot": row.bot,
            "rank": row.rank,
            **rounded(row.mean),
            "matches": row.matches,
            "forfeits": row.forfeits,
            "against": {opponent: rounded(rounds) for opponent, rounds in row.against.items()},
        }
        for row in rows
    ]


@lru_cache(4096)  # A list of matches has the same few names over and over.
def as_cell(text: str) -> str:
    """Keep text as text: a leading apostrophe tells a spreadsheet not to evaluate it."""
    text = escaped(text)
    return f"'{text}" if _NOT_TEXT.match(text) else text


def from_cell(cell: str) -> str:
    """Undo `as_cell`."""
    return cell[1:] if cell.startswith("'") and _NOT_TEXT.match(cell[1:]) else cell


def write_standings(standings: Standings, file: TextIO) -> None:
    """Write a row for each version of each bot."""
    rounds = {row.bot: [round(each, 2) for each in row.mean] for row in standings.rounds}
    columns = _SCORE if standings.pool.ranked_by == "points" else _RATING
    header = [*columns, *(["rounds_won", "rounds_drawn", "rounds_lost"] if rounds else [])]
    rows = (
        [*(getattr(row, column) for column in columns), *rounds.get(row.bot, ())]
        for row in standings.rows
    )
    write_csv(file, header, rows)


def write_matches(matches: Iterable[MatchWithOrigin], file: TextIO, *, seats: int = 2) -> None:
    """Write a row for each match, with room for `seats`. `compete import` reads duels back."""
    header = ["match", "game", "pool", "run", "status", "rated", "played_at"]
    header += ["first", "second", "first_score"]
    header += [f"seat_{seat}_{part}" for seat in range(max(seats, 2)) for part in _SEAT]

    def row(match: MatchWithOrigin) -> list[object]:
        cells = [*_cells_of_match(match), *_as_duel(match)]
        for seat in match.seats:
            cells += _cells_of_seat(seat)
        return cells + [None] * (len(header) - len(cells))

    write_csv(file, header, map(row, matches))


def _as_duel(match: MatchWithOrigin) -> Sequence[object]:
    if len(match.seats) != 2:
        return None, None, None
    first, second = match.seats
    if first.rank is None or second.rank is None:
        return first.label, second.label, None
    score = 0.5 if first.rank == second.rank else int(first.rank < second.rank)
    return first.label, second.label, score


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    csv.writer(file, lineterminator="\n").writerow(header)
    # Quoted, or a spreadsheet that splits at semicolons would start a new cell inside a name.
    writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([as_cell(c) if isinstance(c, str) else c for c in row] for row in rows)
