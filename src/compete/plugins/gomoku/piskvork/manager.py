"""The manager's half of the protocol: the referee, talking to a brain."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from compete.platform.dialect import CHATTER, Briefing, Dialect, ProtocolError, ServedBot
from compete.platform.game import State
from compete.platform.values import Event, Move, brief
from compete.plugins.gomoku.board import Board
from compete.plugins.gomoku.piskvork.brain import Brain
from compete.plugins.gomoku.piskvork.lines import (
    NO_LIMIT,
    RULE_NUMBERS,
    read_numbers,
    split_command,
)
from compete.plugins.gomoku.rules import LARGEST

log = logging.getLogger(__name__)

_MOST_MESSAGES, _LONGEST_MESSAGE = 3, 160
_PLAIN_MOVES = {b"%d,%d" % (x, y): (x, y) for x in range(LARGEST) for y in range(LARGEST)}
"""Nearly every line is one of these, and reading it would take longer than a quick move."""


class Piskvork(Dialect):
    name = "piskvork"
    game = "gomoku"
    executables = "pbrain-*"
    # The protocol says CR LF, but most brains were written against managers that send LF.
    # Many students' brains have never been sent INFO, and fail on it.
    variants = ("LF", "CR LF", "no INFO")
    reusable = True

    def __init__(self, briefing: Briefing, send: Callable[[bytes], None]) -> None:
        super().__init__(briefing, send)
        self._settings = {key.lower(): value for key, value in briefing.settings.items()}
        self._ending = "\r\n" if briefing.variant == "CR LF" else "\n"
        keys = [key for key in ("timeout_turn", "time_left") if key not in self._settings]
        self._clock_lines = self._text(self._info({key: f"{{{key}}}" for key in keys})).format
        move_time = briefing.limits.move_time
        self._slack = min(0.010 + move_time / 50, move_time / 2)
        self._is_ready = False
        self._may_suggest = False
        self._stones_known = 0
        self._answer: Move = None

    def greet(self) -> None:
        options, limits = self.briefing.game.options, self.briefing.limits
        info = {
            "rule": RULE_NUMBERS[options["rule"]],
            "timeout_match": round(1000 * (limits.bank + limits.move_time)) * limits.keeps_time,
            "timeout_turn": self._turn_time(limits.budget(limits.bank), bank=limits.bank),
            # Brains size their tables to this, and their code and stacks come on top.
            "max_memory": limits.memory // 2,
        }
        if options["line"] != 5:
            _warn_of_line(options["line"])
            info["line"] = options["line"]
        # Before START, so that allocating those tables is not charged to the first move.
        self._say([*self._info(info | self._settings), f"START {options['size']}"])

    def greet_again(self) -> None:
        self._is_ready, self._may_suggest, self._stones_known, self._answer = False, False, 0, None
        self._say(["RESTART"])

    def ask(self, state: State, *, events: Sequence[Event], time_left: float, bank: float) -> None:
        assert isinstance(state, Board)
        in_all = max(1, int(1000 * self.clocks[self.briefing.seat])) if self.clocks else NO_LIMIT
        turn = self._turn_time(time_left, bank=bank)
        clock = self._clock_lines(timeout_turn=turn, time_left=in_all)
        self.send((clock + self._text(self._position(state))).encode())
        self._stones_known = len(state.stones) + 1
        self._may_suggest = True

    def hear(self, line: bytes) -> Move:
        if self._is_ready and (move := _PLAIN_MOVES.get(line)):
            self._answer = move
            return move
        text = line.decode("utf-8-sig", errors="replace").strip()
        word, rest = split_command(text)
        if word.rstrip(":") == "MESSAGE" and rest:
            self._note_message(rest)
        if not text or word.rstrip(":") in ("MESSAGE", "DEBUG"):
            return CHATTER
        if word in ("ERROR", "UNKNOWN"):
            raise ProtocolError(f"said {brief(text, 200)}")
        if not self._is_ready:
            if word != "OK":
                raise _unexpected(text, due="OK")
            self._is_ready = True
            return None
        if word == "SUGGEST" and self._may_suggest and (cell := read_numbers(rest, count=2)):
            self._may_suggest = False
            self._say([f"PLAY {cell[0]},{cell[1]}"])
            return CHATTER
        if cell := read_numbers(text, count=2):
            self._answer = cell
            return cell
        raise _unexpected(text, due="a move such as 7,7")

    def _note_message(self, text: str) -> None:
        """Keep a turn's last messages, which are those of its deepest search."""
        lines = [*(self.note["message"].split("\n") if self.note else ()), text[:_LONGEST_MESSAGE]]
        self.note = {"message": "\n".join(lines[-_MOST_MESSAGES:])}

    def finish(self) -> bool:
        self._say(["END"])
        return True

    @classmethod
    def serve(cls, bot: ServedBot, lines: Iterable[str]) -> Iterator[str]:
        name = bot.name.replace('"', "'")
        about = f'name="{name}", version="{bot.version[:8]}"'
        return Brain(bot, about=about, clock=time.monotonic).converse(lines)

    def _turn_time(self, time_left: float, *, bank: float) -> int:
        """Milliseconds that a brain can use to the last, and still answer in time.

        The protocol has no bank, so that is only the slack for a brain that stops a little late.
        """
        return max(1, round(1000 * min(time_left, time_left + bank - self._slack)))

    def _position(self, board: Board) -> list[str]:
        if not board.stones:
            return ["BEGIN"]
        # In a review, the move that was played may not be the one that the brain gave.
        is_in_step = self._answer is None or self._answer in board.stones[-2:-1]
        if is_in_step and len(board.stones) == self._stones_known + 1:
            return ["TURN {},{}".format(*board.stones[-1])]
        stones = [
            f"{x},{y},{1 if index % 2 == board.turn else 2}"
            for index, (x, y) in enumerate(board.stones)
        ]
        return ["BOARD", *stones, "DONE"]

    def _info(self, values: Mapping[str, Any]) -> list[str]:
        if self.briefing.variant == "no INFO":
            return []
        plain = {key: int(value) if type(value) is bool else value for key, value in values.items()}
        return [" ".join(f"INFO {key} {value}".splitlines()) for key, value in plain.items()]

    def _text(self, lines: Sequence[str]) -> str:
        return self._ending.join([*lines, ""])

    def _say(self, lines: Sequence[str]) -> None:
        self.send(self._text(lines).encode(errors="replace"))


def _unexpected(text: str, *, due: str) -> ProtocolError:
    return ProtocolError(
        f"printed {brief(text)} where {due} was due. Start other lines with MESSAGE, "
        "or print them on stderr"
    )


@cache
def _warn_of_line(line: int) -> None:
    log.warning("Most Piskvork brains play for five in a row, and here %d in a row win.", line)
