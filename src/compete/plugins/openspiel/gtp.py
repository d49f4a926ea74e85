"""The Go Text Protocol, version 2: the referee, talking to an engine."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from compete.platform.dialect import (
    CHATTER,
    UNDERSTOOD,
    Briefing,
    Dialect,
    ProtocolError,
    SettingError,
)
from compete.platform.game import State
from compete.platform.options import show_value
from compete.platform.values import RESIGN, Event, Move, brief
from compete.plugins.openspiel.go_score import Goban, capturing_move, dead_stones

_Talk: TypeAlias = Generator[Sequence[str], list[str], Move]
"""Yields commands, is sent the words of each one's response, and returns the engine's answer."""

_CLEAN_UP = "kgs-genmove_cleanup"
_MARK = "protocol_version"
"""Its response shows that the one before, which may have many lines, is over."""
_MAY_FAIL = {"list_commands", "kgs-rules", "time_settings", "time_left", "final_status_list"}
_GAME_OPTIONS = {"boardsize": "board_size", "komi": "komi", "fixed_handicap": "handicap"}
"""By the command that would give an engine other rules than the referee's."""
_MOST_LINES, _LONGEST_RESPONSE = 20_000, 64 << 10
_STONES_NAMED = 5


class Gtp(Dialect):
    name = "gtp"
    game = "openspiel/go"
    signature = b"protocol_version"
    data_files = (".gz", ".cfg", ".bin", ".onnx", ".dat", ".weights")
    drops_early_requests = False
    reusable = True

    def __init__(self, briefing: Briefing, send: Callable[[bytes], None]) -> None:
        super().__init__(briefing, send)
        self._start = Goban.of(_pyspiel(briefing.game.start(briefing.setup)))
        self._points = {self._start.name(n).lower(): n for n in range(self._start.size**2 + 1)}
        self._known: set[str] = set()
        self._told: list[Move] = []
        """The moves that are on the engine's board."""
        self._talk: _Talk
        self._unanswered: deque[str] = deque()
        self._responses: list[str] = []
        self._lines = 0
        self._state: Any = None
        self._answer = ""
        """The engine's last move as it wrote it, which was for `_state`."""
        self._threads = briefing.settings.get("threads", 1)
        """The protocol has no way to ask for this, so its user says."""

    @classmethod
    def arguments_for(cls, program: Path) -> Sequence[str]:
        """Start GNU Go, under any name, in this protocol and with these rules."""
        if b"gnugo-gmp" not in program.read_bytes():
            return ()
        return ["--mode", "gtp", "--chinese-rules", "--positional-superko"]

    def greet(self) -> None:
        self._begin(self._greeting())

    def ask(self, state: State, *, events: Sequence[Event], time_left: float, bank: float) -> None:
        self._begin(self._turn(_pyspiel(state), time_left))

    def explain_silence(self) -> str:
        if self._threads > 1 or self.briefing.limits.clock != "fair":
            return ""
        return "every thread's time is charged. If it has several, say how many, as in threads=4"

    def explain_illegal_move(self) -> str:
        if (point := self._points.get(self._answer.lower())) is None:
            return f"played {brief(self._answer)}: it is not a point on this board"
        reason = Goban.of(self._state).why_refused(point, self.briefing.seat)
        return f"played {self._answer}. {reason}".removesuffix(".")

    def dispute(self, state: State) -> str:
        """Object to a loss that is due only to dead stones which the engine could not clear."""
        final, seat = _pyspiel(state), self.briefing.seat
        has_passed = final.history()[-2:] == [self._points["pass"]] * 2
        if final.returns()[seat] >= 0 or (has_passed and _CLEAN_UP in self._known):
            return ""
        dead = dead_stones(final)
        if Goban.of(final).without(dead).margin(seat) <= 0:
            return ""
        names = ", ".join(map(self._start.name, dead[:_STONES_NAMED]))
        remedy = (
            f"An engine avoids this with {_CLEAN_UP}" if has_passed else "Raise max_game_length"
        )
        return (
            "they count every stone as alive, and the winner depends on stones that look dead, "
            f"such as {names}. {remedy}."
        )

    def hear(self, line: bytes) -> Move:
        self._lines += 1
        if self._lines > _MOST_LINES:
            raise ProtocolError(f"printed more than {_MOST_LINES:,} lines where a response was due")
        text = line.decode("utf-8-sig", errors="replace").strip()
        if not (text.startswith(("=", "?")) and self._unanswered):
            if self._unanswered and self._unanswered[0] == _MARK and self._responses:
                self._responses[-1] = f"{self._responses[-1]} {text}"[:_LONGEST_RESPONSE]
                return UNDERSTOOD
            return CHATTER
        command, has_failed = self._unanswered.popleft(), text.startswith("?")
        if has_failed and (word := command.split()[0]) not in _MAY_FAIL:
            kind = SettingError if word in self.briefing.settings else ProtocolError
            raise kind(f"answered {brief(text, 200)} to {brief(command)}")
        self._responses.append("" if has_failed else text[1:].strip())
        if not self._unanswered:
            try:
                self._say(self._talk.send(self._responses))
            except StopIteration as end:
                return end.value
        return UNDERSTOOD

    def _begin(self, talk: _Talk) -> None:
        self._talk, self._lines = talk, 0
        self._say(next(talk))

    def _say(self, commands: Sequence[str]) -> None:
        self._unanswered, self._responses = deque(commands), []
        self.send("".join(f"{each}\n" for each in commands).encode(errors="replace"))

    def _greeting(self) -> _Talk:
        listed, _ = yield ["list_commands", _MARK]
        if type(self._threads) is not int or self._threads < 1:
            raise SettingError("its threads must be a whole number from 1")
        self._known, limits = set(listed.split()), self.briefing.limits
        if limits.keeps_time:  # The protocol has no increment. `time_left` shows what is gained.
            clock = f"{math.ceil(self._wall_time(limits.bank + limits.move_time))} 0 0"
        else:
            clock = f"0 {_period(self._wall_time(limits.move_time))}"
        seed = self.briefing.seed % 2**31
        yield [
            f"boardsize {self._start.size}",
            *self._clear_board(),
            *self._if_known(
                "kgs-rules chinese", f"time_settings {clock}", f"set_random_seed {seed}"
            ),
            f"komi {self._start.komi:g}",
            *self._settings(),
        ]
        return None

    def _settings(self) -> Iterator[str]:
        """Give a command for each of the bot's settings, such as `level 5`."""
        for key, value in self.briefing.settings.items():
            if key in _GAME_OPTIONS:
                raise SettingError(f"its {key} is set by the game's option {_GAME_OPTIONS[key]}")
            if key in self._known:
                yield " ".join([key, *show_value(value).split()])
            elif key != "threads":
                raise SettingError(
                    f"it has no command {key!r}. It has: {', '.join(sorted(self._known))}"
                )

    def _clear_board(self) -> list[str]:
        self._told = []
        stones = [*map(self._start.name, self._start.stones(0))]
        handicap = self._if_known(f"set_free_handicap {' '.join(stones)}") if stones else []
        return ["clear_board", *(handicap or (f"play b {stone}" for stone in stones))]

    def _turn(self, state: Any, time_left: float) -> _Talk:
        seat, played = self.briefing.seat, state.history()
        # The move that was played may not be the one that the engine gave, as in a review.
        commands = [] if played[: len(self._told)] == self._told else self._clear_board()
        for each in state.full_history()[len(self._told) :]:
            commands.append(f"play {'bw'[each.player]} {self._start.name(each.action)}")
        left = self._wall_time(self.clocks[seat] if self.clocks else time_left)
        clock = f"{max(0, int(left))} 0" if self.clocks else _period(left)
        asking = _CLEAN_UP if _CLEAN_UP in self._known else "genmove"
        colour = "bw"[seat]
        commands += [*self._if_known(f"time_left {colour} {clock}"), f"{asking} {colour}"]
        *_, answer = yield commands
        self._state, self._answer = state, answer
        if answer.lower() == "resign":
            self._told = played  # A reviewer is asked again.
            return RESIGN
        move = self._points.get(answer.lower(), answer)
        self._told = [*played, move]
        may_leave_dead = answer.lower() == "pass" and asking != _CLEAN_UP
        if (
            may_leave_dead
            and "final_status_list" in self._known
            and Goban.of(state).margin(seat) <= 0
        ):
            # It takes dead stones as captured, and the rules do not. So they are captured for it.
            listed, _ = yield ["final_status_list dead", _MARK]
            dead = [self._points.get(name, -1) for name in listed.lower().split()]
            if (capture := capturing_move(state, dead)) is not None:
                self.note = {"text": "The engine passed. This takes stones that it called dead."}
                return capture
        return move

    def _wall_time(self, seconds: float) -> float:
        return self.briefing.wall_time(seconds, threads=self._threads)

    def _if_known(self, *commands: str) -> list[str]:
        return [each for each in commands if each.split()[0] in self._known]


def _period(seconds: float) -> str:
    """Write the time for one move as whole seconds for some stones: a tenth is `1 10`."""
    return (
        f"{int(seconds + 0.01)} 1"
        if seconds > 0.99
        else f"1 {round(1 / max(seconds, 0.001) + 0.4)}"
    )


def _pyspiel(state: Any) -> Any:
    return state.pyspiel
