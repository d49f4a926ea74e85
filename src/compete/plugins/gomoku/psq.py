"""Piskvork's `.psq` files: a header, a one-based `x,y,ms` line for each stone, then the names.

The header's last number says which name is black. Gomocup's judge adds a line such as `1,Renju`,
with the result and the league. The result is 0 for a draw, 1 if the side that moved first after the
opening won, and 2 if the other did. We write -1 for a match with no result. An opening's stones are
those at the start with a time of 0.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from compete.platform.errors import InputError
from compete.platform.records import Match, Played, Seat
from compete.platform.registry import pool_of
from compete.platform.text.files import read_text
from compete.platform.values import brief
from compete.plugins.gomoku.board import Board, Cell, Rule
from compete.plugins.gomoku.picture import COLOURS
from compete.plugins.gomoku.rules import LARGEST, SMALLEST_RENJU, Gomoku

_LINE = 5
_HEADER = re.compile(r"\w*?\s*([0-9]{1,4})\s*x\s*([0-9]{1,4})\b", re.IGNORECASE)
_STONE = re.compile(r"(-?[0-9]{1,4})\s*,\s*(-?[0-9]{1,4})(?:\s*,\s*(-?[0-9]{1,12}))?\s*,?")
_MEANT_AS_STONE = re.compile(r"-?[0-9]*\s*[,;]")
_SECOND_OPENS = re.compile(r".*:\s*[0-9]+\s*,\s*1\s*,?")
_RESULT = re.compile(r"([012]|-1)\s*,\s*(.*[^-0-9,\s].*)")
_LEAGUES: dict[Rule, str] = {
    "freestyle-caro": "FreestyleCaro",  # First, because its name holds two of the others.
    "freestyle": "Freestyle",
    "exact": "Standard",
    "renju": "Renju",
    "caro": "Caro",
}
_CODE = re.compile(r"-?[0-9]+")


class _Line(NamedTuple):
    number: int
    text: str


class _Stone(NamedTuple):
    source: _Line
    cell: Cell
    seconds: float
    in_book: bool
    """Whether its time is written as 0, as an opening's is."""


class _DamageError(Exception):
    def __init__(self, line: _Line, problem: str) -> None:
        super().__init__(f"line {line.number}: {brief(line.text, 40)} {problem}")


def write_psq(match: Match) -> str:
    """The opening's stones come first, with no time, as in Piskvork's own files."""
    size, line = match.pool.options["size"], match.pool.options["line"]
    if line != _LINE:
        raise InputError(f"A .psq file is always five in a row; match {match.id} has line={line}.")
    stones = [(cell, 0.0) for cell in (match.setup or {}).get("opening", ())]
    stones += [(played.move, played.seconds) for played in match.log]
    stones = [(cell, round(seconds * 1000)) for cell, seconds in stones]
    lines = [
        f"Piskvorky {size}x{size}, 11:11, 0",
        *(f"{x + 1},{y + 1},{milliseconds}" for (x, y), milliseconds in stones),
        *(" ".join(seat.label.replace(",", " ").split()) for seat in match.seats),
        "-1",
    ]
    rule, ranks = match.pool.options["rule"], [seat.rank for seat in match.seats]
    board = Gomoku(size=size, rule=rule).start({"opening": [cell for cell, _ in stones]})
    if rule != "freestyle" or ranks != _ranks_shown(board):
        opening = _count_leading(milliseconds == 0 for _, milliseconds in stones)
        if None in ranks:
            result = -1
        else:
            result = 0 if ranks[0] == ranks[1] else 1 + (ranks.index(1) - opening) % 2
        lines.append(f"{result},{_LEAGUES[rule]}")
    return "\n".join(lines) + "\n"


def _ranks_shown(board: Board) -> Sequence[int | None]:
    """Give the ranks that the stones alone tell: none, if they stop before the end."""
    return [None, None] if board.to_move() else board.ranks()


def _count_leading(flags: Iterable[bool]) -> int:
    return sum(takewhile(bool, flags))


def read_psq(path: Path) -> Match:
    """An unrated match, with black in seat 0."""
    numbered = enumerate(read_text(path).split("\n"), start=1)
    lines = [_Line(number, text.strip()) for number, text in numbered if text.strip()]
    if not lines:
        raise InputError(f"{path} is empty.")
    try:
        size = _read_size(lines[0])
        stones = _read_stones(lines[1:])
        names = _read_names(lines[1 + len(stones) :])
        if names and _SECOND_OPENS.fullmatch(lines[0].text):
            names = names[::-1]
        result, rule = _read_result(lines[2 + len(stones) :])
        if rule == "renju" and size < SMALLEST_RENJU:
            raise _DamageError(lines[0], "is too small a board for Renju")
        opening = _count_leading(stone.in_book for stone in stones)
        winner = (opening + result - 1) % 2 if result else None
        try:
            board = _play(stones, size=size, rule=rule or "freestyle", winner=winner)
        except _DamageError:
            if rule:
                raise
            # If play goes on after a line of six, the rule must be exact.
            board = _play(stones, size=size, rule="exact", winner=winner)
    except _DamageError as damage:
        raise InputError(f"{path}, {damage}.") from None
    if not stones and not result:
        raise InputError(f"{path} has no moves after line {lines[0].number}.")
    ranks = _ranks_shown(board)
    if result is not None and board.to_move():
        ranks = [1 + (winner == 1 - seat) for seat in (0, 1)]
    return _as_match(board, stones[: len(board.stones)], names=names or COLOURS, ranks=ranks)


def _read_result(lines: Sequence[_Line]) -> tuple[int | None, Rule | None]:
    """The judge's result if it gives one, and the rule if the league's name tells it."""
    for line in lines:
        if found := _RESULT.fullmatch(line.text):
            rules = (rule for rule, name in _LEAGUES.items() if name.lower() in found[2].lower())
            return None if found[1] == "-1" else int(found[1]), next(rules, None)
    return None, None


def _read_size(header: _Line) -> int:
    if not (found := _HEADER.match(header.text)):
        raise _DamageError(header, "is not a header such as 'Piskvorky 20x20, 11:11, 0'")
    width, height = int(found[1]), int(found[2])
    if width != height or not _LINE <= width <= LARGEST:
        raise _DamageError(header, f"is not a square board of {_LINE} to {LARGEST} cells a side")
    return width


def _read_stones(lines: Sequence[_Line]) -> list[_Stone]:
    stones = []
    for line in lines:
        if not (found := _STONE.fullmatch(line.text)):
            break
        x, y, milliseconds = map(int, found.groups("0"))
        stones.append(_Stone(line, (x - 1, y - 1), max(milliseconds, 0) / 1000, found[3] == "0"))
    return stones


def _read_names(lines: Sequence[_Line]) -> Sequence[str]:
    """The two names after the stones, or none.

    Only a number may follow the names. Otherwise a damaged stone could pass for a name.
    """
    texts = [line.text for line in lines]
    named = len(texts) >= 2 and texts[0] != "-1" and not any(map(_MEANT_AS_STONE.match, texts[:2]))
    rest = texts[2:] if named else texts
    ended = not rest or (_CODE.fullmatch(rest[0]) if named else rest[0] in ("-1", "0"))
    if not ended or any((found := _STONE.fullmatch(text)) and found[3] for text in rest):
        raise _DamageError(lines[0], "is not a move such as 10,12,350")
    if not named:
        return ()
    first, second = ("".join(filter(str.isprintable, text))[:100] or "?" for text in texts[:2])
    return first, f"{second}#2" if second == first else second


def _play(stones: Sequence[_Stone], *, size: int, rule: Rule, winner: int | None) -> Board:
    """The judge also writes an illegal move that lost the match. That one is left out."""
    board = Board(size=size, line=_LINE, rule=rule)
    for source, cell, *_ in stones:
        loses = source == stones[-1].source and winner == 1 - board.turn and board.to_move()
        if loses and board.why_illegal(board.turn, cell):
            break
        if min(cell) < 0 or max(cell) >= size:
            raise _DamageError(source, f"is off the board: x and y must be 1 to {size}")
        if reason := board.why_illegal(board.turn, cell):
            raise _DamageError(source, f"cannot be played: {reason}")
        board.apply(cell)
    return board


def _as_match(
    board: Board, stones: Sequence[_Stone], *, names: Sequence[str], ranks: Sequence[int | None]
) -> Match:
    seats = []
    for seat, name in enumerate(names):
        times = [stone.seconds for stone in stones[seat::2]]
        seats.append(
            Seat(
                bot=name,
                rank=ranks[seat],
                moves=len(times),
                seconds=sum(times),
                slowest=max(times, default=0.0),
            )
        )
    return Match(
        pool=pool_of(Gomoku(size=board.size, rule=board.rule, openings="none"), seats=2),
        seats=seats,
        rated=False,
        plies=len(stones),
        setup={"opening": []},
        events=board.stones,
        log=[
            Played(index + 1, index & 1, stone.cell, stone.seconds)
            for index, stone in enumerate(stones)
        ],
    )
