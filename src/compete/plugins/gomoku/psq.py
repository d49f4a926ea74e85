"""Piskvork's `.psq` files: a header, a one-based `x,y,ms` line for each stone, then the names."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from compete.platform.errors import InputError
from compete.platform.records import Match, Played, Seat
from compete.platform.registry import pool_of
from compete.platform.textfiles import read_text
from compete.platform.values import brief
from compete.plugins.gomoku.board import Board, Cell, Rule
from compete.plugins.gomoku.picture import COLOURS
from compete.plugins.gomoku.rules import Gomoku

_LINE, _LARGEST = 5, 26
_HEADER = re.compile(r"\w*?\s*([0-9]{1,4})\s*x\s*([0-9]{1,4})\b", re.IGNORECASE)
_STONE = re.compile(r"(-?[0-9]{1,4})\s*,\s*(-?[0-9]{1,4})(?:\s*,\s*(-?[0-9]{1,12}))?\s*,?")
_MEANT_AS_STONE = re.compile(r"-?[0-9]*\s*[,;]")
_CODE = re.compile(r"-?[0-9]+")


class _Line(NamedTuple):
    number: int
    text: str


class _Stone(NamedTuple):
    source: _Line
    cell: Cell
    seconds: float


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
    lines = [
        f"Piskvorky {size}x{size}, 11:11, 0",
        *(f"{x + 1},{y + 1},{round(seconds * 1000)}" for (x, y), seconds in stones),
        *(" ".join(seat.bot.replace(",", " ").split()) for seat in match.seats),
        "-1",
    ]
    return "\n".join(lines) + "\n"


def read_psq(path: Path) -> Match:
    """An unrated match. The names are seated in the file's order, which may not be black first."""
    numbered = enumerate(read_text(path).split("\n"), start=1)
    lines = [_Line(number, text.strip()) for number, text in numbered if text.strip()]
    if not lines:
        raise InputError(f"{path} is empty.")
    try:
        size = _read_size(lines[0])
        stones = _read_stones(lines[1:])
        names = _read_names(lines[1 + len(stones) :])
        try:
            board = _play(stones, size=size, rule="freestyle")
        except _DamageError:  # No rule is recorded, but play that goes on after six shows it.
            board = _play(stones, size=size, rule="exact")
    except _DamageError as damage:
        raise InputError(f"{path}, {damage}.") from None
    if not stones:
        raise InputError(f"{path} has no moves after line {lines[0].number}.")
    return _record(board, stones, names)


def _read_size(header: _Line) -> int:
    if not (found := _HEADER.match(header.text)):
        raise _DamageError(header, "is not a header such as 'Piskvorky 20x20, 11:11, 0'")
    width, height = int(found[1]), int(found[2])
    if width != height or not _LINE <= width <= _LARGEST:
        raise _DamageError(header, f"is not a square board of {_LINE} to {_LARGEST} cells a side")
    return width


def _read_stones(lines: Sequence[_Line]) -> list[_Stone]:
    stones = []
    for line in lines:
        if not (found := _STONE.fullmatch(line.text)):
            break
        x, y, milliseconds = map(int, found.groups("0"))
        stones.append(_Stone(line, (x - 1, y - 1), max(milliseconds, 0) / 1000))
    return stones


def _read_names(lines: Sequence[_Line]) -> Sequence[str]:
    """Strict about what follows the stones, or a damaged one would pass for a name."""
    texts = [line.text for line in lines]
    named = len(texts) >= 2 and texts[0] != "-1" and not any(map(_MEANT_AS_STONE.match, texts[:2]))
    rest = texts[2:] if named else texts
    ended = not rest or (_CODE.fullmatch(rest[0]) if named else rest[0] in ("-1", "0"))
    if not ended or any((found := _STONE.fullmatch(text)) and found[3] for text in rest):
        raise _DamageError(lines[0], "is not a move such as 10,12,350")
    if not named:
        return COLOURS
    first, second = ("".join(filter(str.isprintable, text))[:100] or "?" for text in texts[:2])
    return first, f"{second}#2" if second == first else second


def _play(stones: Sequence[_Stone], *, size: int, rule: Rule) -> Board:
    board = Board(size=size, line=_LINE, rule=rule)
    for source, cell, _ in stones:
        if min(cell) < 0 or max(cell) >= size:
            raise _DamageError(source, f"is off the board: x and y must be 1 to {size}")
        if reason := board.why_illegal(board.turn, cell):
            raise _DamageError(source, f"cannot be played: {reason}")
        board.apply(cell)
    return board


def _record(board: Board, stones: Sequence[_Stone], names: Sequence[str]) -> Match:
    seats = []
    for seat, name in enumerate(names):
        times = [stone.seconds for stone in stones[seat::2]]
        seats.append(
            Seat(
                bot=name,
                rank=board.ranks()[seat],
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
