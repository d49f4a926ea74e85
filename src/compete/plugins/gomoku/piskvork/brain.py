"""The brain's half of the protocol: one of our bots, talking to somebody's manager."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, zip_longest

from compete.platform.dialect import ServedBot
from compete.platform.errors import CompeteError, InputError
from compete.platform.options import read_options
from compete.platform.text.words import counted
from compete.platform.values import Json, brief
from compete.plugins.gomoku.board import Board, Cell
from compete.plugins.gomoku.piskvork.lines import (
    NO_LIMIT,
    RULE_NUMBERS,
    read_numbers,
    split_command,
)
from compete.plugins.gomoku.rules import Gomoku

_OWN, _THEIRS = 1, 2
_RULES = {number: rule for rule, number in RULE_NUMBERS.items()}
_MOST_MOVES_AHEAD = 25
"""What is left of the match's time is shared between this many moves."""


class Brain:
    def __init__(self, bot: ServedBot, *, about: str, clock: Callable[[], float]) -> None:
        self._bot = bot
        self._about = about
        self._clock = clock
        self._info: dict[str, int] = {}
        self._size = 0
        self._stones: dict[Cell, int] = {}
        self._bots_match: tuple[Json, list[Cell]] | None = None
        """The options and stones that the bot knows. While they hold, it plays on."""

    def converse(self, lines: Iterable[str]) -> Iterator[str]:
        """The replies to a manager's lines, until END."""
        commands = (split_command(line) for line in lines if line.strip())
        for word, rest in commands:
            if word == "END":
                return
            try:
                if reply := self._obey(word, rest, following=commands):
                    yield reply
            except EOFError:
                return
            except CompeteError as error:
                self._bots_match = None
                yield " ".join(["ERROR", *str(error).split()])

    def _obey(self, word: str, rest: str, *, following: Iterator[tuple[str, str]]) -> str | None:
        match word:
            case "ABOUT":
                return self._about
            case "INFO":
                key, value = split_command(rest)
                if number := read_numbers(value, count=1):
                    self._info[key.lower()] = number[0]
                return None
            case "START" | "RECTSTART":
                return self._start(rest)
            case "RESTART":
                return self._start(str(self._require_size()))
            case "BEGIN":
                return self._move()
            case "TURN":
                self._place(rest, _THEIRS)
                return self._move()
            case "BOARD":
                self._set_up(_until_done(following))
                return self._move()
            case "PLAY":
                return "{},{}".format(*self._place(rest, _OWN))
            case "TAKEBACK":
                if self._stones.pop(self._cell(rest), None) is None:
                    raise InputError(f"There is no stone at {rest}.")
                return "OK"
        return f"UNKNOWN command {brief(word)}"

    def _start(self, text: str) -> str:
        sides = read_numbers(text, count=1) or read_numbers(text, count=2)
        if not sides or len(set(sides)) > 1:
            raise InputError(f"The size must be that of a square, not {brief(text)}.")
        self._size = self._game(sides[0]).size
        self._stones, self._bots_match = {}, None
        return "OK"

    def _require_size(self) -> int:
        if not self._size:
            raise InputError("START must come first.")
        return self._size

    def _cell(self, text: str) -> Cell:
        size, cell = self._require_size(), read_numbers(text, count=2)
        if not cell or not all(0 <= each < size for each in cell):
            raise InputError(f"{brief(text)} is not a cell. Write x,y, each from 0 to {size - 1}.")
        return cell[0], cell[1]

    def _place(self, text: str, owner: int) -> Cell:
        if (cell := self._cell(text)) in self._stones:
            raise InputError(f"There is already a stone at {text}.")
        self._stones[cell] = owner
        return cell

    def _set_up(self, lines: Iterable[str]) -> None:
        self._stones = {}
        for line in lines:
            stone = read_numbers(line, count=3)
            if not stone or stone[2] not in (_OWN, _THEIRS):
                raise InputError(f"{brief(line)} is not a stone. Write x,y,1 or x,y,2.")
            self._place(f"{stone[0]},{stone[1]}", stone[2])

    def _move(self) -> str:
        asked_at = self._clock()
        game, stones = self._game(self._require_size()), self._in_order()
        board = _board(game, stones)
        options, known = self._bots_match or (None, [])
        if options == game.options and stones[:-1] == known:
            self._bot.observe(stones[-1])
        else:
            self._bot.start(game, setup={"opening": [*map(list, stones)]}, seat=board.turn)
        spent = self._clock() - asked_at
        x, y = self._bot.choose(seconds=max(0.001, self._seconds() - spent))
        self._bot.observe((x, y))
        self._stones[x, y] = _OWN
        self._bots_match = (game.options, [*stones, (x, y)])
        if "time_left" in self._info:  # Not every manager says it again.
            self._info["time_left"] -= round(1000 * (self._clock() - asked_at))
        return f"{x},{y}"

    def _game(self, size: int) -> Gomoku:
        rule = self._info.get("rule", 0)
        if rule not in _RULES:
            known = ", ".join(f"{number} ({name})" for number, name in _RULES.items())
            raise InputError(f"Rule {rule} is not played here, only {known}.")
        line = self._info.get("line", min(5, size))
        given = {"size": size, "line": line, "rule": _RULES[rule], "openings": "none"}
        try:
            return Gomoku(**read_options(Gomoku, given, label="gomoku"))
        except ValueError as error:
            raise InputError(str(error)) from None

    def _in_order(self) -> list[Cell]:
        """The stones as the colours took turns. A manager may list them in any order."""
        own = [cell for cell, owner in self._stones.items() if owner == _OWN]
        theirs = [cell for cell, owner in self._stones.items() if owner == _THEIRS]
        if len(theirs) - len(own) not in (0, 1):
            stones = counted(len(own), "stone")
            raise InputError(f"It is not my turn, with {stones} against {len(theirs)}.")
        black, white = (own, theirs) if len(own) == len(theirs) else (theirs, own)
        return [cell for cell in chain.from_iterable(zip_longest(black, white)) if cell]

    def _seconds(self) -> float:
        """The time to think, less what the answer needs to reach the manager."""
        allowed: float = self._info.get("timeout_turn", 1000 * Gomoku.move_time)
        if whole := self._info.get("timeout_match", NO_LIMIT):
            allowed = min(allowed, self._info.get("time_left", whole) / _MOST_MOVES_AHEAD)
        return 0.95 * allowed / 1000 - 0.005


def _until_done(commands: Iterator[tuple[str, str]]) -> list[str]:
    lines: list[str] = []
    for word, rest in commands:
        if word == "DONE":
            return lines
        if word == "END":
            break
        lines.append(f"{word} {rest}".strip())
    raise EOFError


def _board(game: Gomoku, stones: Iterable[Cell]) -> Board:
    board = game.start({"opening": []})
    for stone in stones:
        board.apply(stone)
    if not board.to_move():
        raise InputError("The match is over.")
    return board
