"""The Universal Chess Interface: the referee, talking to an engine."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from compete.platform.dialect import (
    CHATTER,
    UNDERSTOOD,
    Briefing,
    Dialect,
    ProtocolError,
    SettingError,
)
from compete.platform.game import State
from compete.platform.notes import Note
from compete.platform.options import show_value
from compete.platform.text.words import show_bytes
from compete.platform.values import Event, Move

if TYPE_CHECKING:
    from compete.plugins.chess.position import Position

_STARTING_FEN = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
_SEARCH_LIMITS = ("nodes", "depth")
_THREAD_OPTIONS = ("threads", "number of threads")
_NO_MOVES = ("(none)", "0000", "")
_MOST_LINES = 200_000
"""For one answer. Reading a flood costs the referee more than writing it costs the engine."""
_MOST_OPTIONS, _LONGEST_PV = 2000, 12
_BESIDE_HASH = 32 << 20
"""Bytes that an engine needs at least, beyond its hash."""

_OPTION = re.compile(r"option name (.+?) type (\w+)(?: default ?(.*?))?(?= min | max | var |$)(.*)")
_SCORE = re.compile(rb"\sscore\s+(cp|mate)\s+([-+]?\d{1,9})")
_DEPTH = re.compile(rb"\sdepth\s+(\d{1,9})")
_PV = re.compile(rb"\spv((?:\s+[a-h][1-8][a-h][1-8][qrbn]?){1,%d})" % _LONGEST_PV)
_NO_VERDICT = re.compile(rb"\sstring\s|\smultipv\s+(?!1\b)|\s(?:lower|upper)bound")
"""In a line whose score is a remark, a lesser move's, or only a bound."""


class _Option(NamedTuple):
    """One that the engine declares."""

    name: str
    type: str
    default: str
    rest: str
    """Such as ` min 1 max 64`, or ` var Solid var Risky`."""

    def command(self, value: Any) -> str:
        """Give the line that sets it, or nothing for a button that is not pressed."""
        text = " ".join(show_value(value).split())
        if self.type in ("check", "button", "combo"):
            choices = self.rest.split(" var ")[1:] if self.type == "combo" else ["true", "false"]
            if not (found := [each for each in choices if each.lower() == text.lower()]):
                raise SettingError(f"its {self.name} must be {' or '.join(choices)}, not {text!r}")
            text = found[0]
        elif self.type == "spin":
            bounds = dict(re.findall(r"(min|max) (-?\d+)", self.rest))
            low, high = int(bounds.get("min", -(2**63))), int(bounds.get("max", 2**63))
            text = str(_whole(self.name, value, low=low, high=high))
        if self.type == "button":
            return f"setoption name {self.name}" if text == "true" else ""
        return f"setoption name {self.name} value {text}"


class Uci(Dialect):
    name = "uci"
    game = "chess"
    signature = b"uciok"
    data_files = (".nnue", ".nn", ".net", ".network", ".weights", ".bin", ".onnx", ".pb", ".gz")
    drops_early_requests = False
    reusable = True

    def __init__(self, briefing: Briefing, send: Callable[[bytes], None]) -> None:
        super().__init__(briefing, send)
        self._declared: dict[str, _Option] = {}
        """By name in lower case, since the protocol ignores case."""
        self._awaited = b"uciok"
        self._search_limits = ""
        self._threads = 1
        self._lines = 0
        self._infos: list[bytes] = []
        """This turn's lines that have a score."""
        self._move = ""

    def greet(self) -> None:
        self.send(b"uci\n")

    def greet_again(self) -> None:
        self.send(b"ucinewgame\nisready\n")
        self._awaited, self._lines = b"readyok", 0

    def ask(self, state: State, *, events: Sequence[Event], time_left: float, bank: float) -> None:
        fen, moves = self.briefing.setup["fen"], cast("Position", state).moves
        start = "startpos" if fen == _STARTING_FEN else f"fen {fen}"
        played = f" moves {' '.join(moves)}" if moves else ""
        self.send(f"position {start}{played}\ngo{self._go(time_left, bank)}\n".encode())
        self._awaited, self._lines, self._infos = b"bestmove", 0, []

    def hear(self, line: bytes) -> Move:
        self._lines += 1
        if self._lines > _MOST_LINES:
            due = self._awaited.decode()
            raise ProtocolError(f"printed more than {_MOST_LINES:,} lines where {due} was due")
        if line.startswith(b"info"):
            if b"score" in line:
                self._infos.append(line)
            return CHATTER
        word, *rest = line.split() or [b""]
        if word == b"option" and self._awaited == b"uciok":
            self._declare(" ".join(line.decode(errors="replace").split()))
            return UNDERSTOOD
        if word != self._awaited:
            return CHATTER  # The protocol says to ignore what is not understood.
        if word == b"uciok":
            lines = "".join(f"{line}\n" for line in self._settings() if line)
            self.send(lines.encode(errors="replace"))
            self.greet_again()
            return CHATTER
        self._awaited = b"bestmove"
        if word == b"readyok":
            return None
        self.note = _note(self._infos)
        self._move = rest[0].decode(errors="replace") if rest else ""
        return self._move

    def explain_silence(self) -> str:
        if not self._search_limits or self.clocks:
            return ""
        return (
            f"it was told only `go{self._search_limits}`. It may ignore that limit, as some "
            "engines ignore nodes, or it may need a longer --move-time"
        )

    def explain_illegal_move(self) -> str:
        if self._move not in _NO_MOVES:
            return ""
        return (
            f"played {self._move!r} though it had a legal move. Some engines do so when their "
            "search is stopped too early: give it more nodes, depth or time"
        )

    def finish(self) -> bool:
        self.send(b"quit\n")
        return True

    def _declare(self, line: str) -> None:
        if len(self._declared) < _MOST_OPTIONS and (found := _OPTION.match(line[:2000])):
            self._declared[found[1].lower()] = _Option(*found.groups(default=""))

    def _settings(self) -> Iterator[str]:
        """Check the bot's settings against what its engine declared, and give their commands."""
        given = {key.lower(): value for key, value in self.briefing.settings.items()}
        for key in self.briefing.settings:
            if key.lower() not in (*self._declared, *_SEARCH_LIMITS):
                names = ", ".join([*_SEARCH_LIMITS, *(o.name for o in self._declared.values())])
                raise SettingError(f"it has no option {key!r}. It has: {names}")
        for key in filter(given.__contains__, _SEARCH_LIMITS):
            self._search_limits += f" {key} {_whole(key, given.pop(key), low=1, high=2**63 - 1)}"
        if self.briefing.game.options["chess960"]:
            if "uci_chess960" not in self._declared:
                raise ProtocolError("cannot play Chess960: it declares no option UCI_Chess960")
            given["uci_chess960"] = True
        elif show_value(given.get("uci_chess960")).lower() == "true":
            raise SettingError("its UCI_Chess960 is set by the game's option chess960")
        for key in filter(self._declared.__contains__, _THREAD_OPTIONS):
            if self._declared[key].default not in ("0", "1"):  # Such as one for each core.
                given.setdefault(key, 1)
        # Threads go first, so that an engine clears its hash only once, with all of them.
        for key in sorted(given, key=lambda key: key not in _THREAD_OPTIONS):
            yield self._declared[key].command(given[key])
        self._check_needs({key: each.default for key, each in self._declared.items()} | given)

    def _check_needs(self, values: Mapping[str, Any]) -> None:
        counts = {key: int(str(each)) for key, each in values.items() if str(each).isdecimal()}
        self._threads = max(1, *(counts.get(key, 1) for key in _THREAD_OPTIONS))
        memory, megabytes = self.briefing.limits.memory, counts.get("hash", 0)
        if (megabytes << 20) + _BESIDE_HASH > memory:
            raise SettingError(
                f"its Hash of {megabytes} MB does not fit in its {show_bytes(memory)} of memory. "
                f"Raise that, as with --memory {megabytes + 512}M"
            )

    def _go(self, time_left: float, bank: float) -> str:
        """Give the limits of a search. An engine reads the wall clock, and is charged by thread."""
        limits = self.briefing.limits
        scale = 1000 * self.briefing.wall_time(1, threads=self._threads)
        if self.clocks:
            white, black = (max(1, int(scale * seconds)) for seconds in self.clocks)
            gain = int(scale * limits.move_time)
            return f"{self._search_limits} wtime {white} btime {black} winc {gain} binc {gain}"
        if self._search_limits:  # With no time, so that a busy machine cannot change its moves.
            return self._search_limits
        # Engines stop late, so the bank is kept for that. As it runs low, they are told less.
        slack = min(0.05 + limits.move_time / 50, limits.move_time / 2)
        return f" movetime {max(1, int(scale * min(time_left, time_left + bank / 2 - slack)))}"


def _whole(name: str, value: Any, *, low: int, high: int) -> int:
    if type(value) not in (int, float) or value % 1 or not low <= value <= high:
        wanted = f"a whole number from {low:,}" + f" to {high:,}" * (high < 2**62)
        raise SettingError(f"its {name} must be {wanted}, not {show_value(value)!r}")
    return int(value)


def _note(infos: Sequence[bytes]) -> Note | None:
    """Read the last exact score of the best line. Four pawns up is taken as ten to one."""
    for line in reversed(infos):
        if (score := _SCORE.search(line)) and not _NO_VERDICT.search(line):
            break
    else:
        return None
    amount = int(score[2])
    if score[1] == b"mate":
        note: Note = {"value": int(amount > 0), "score": f"{'-+'[amount > 0]}M{abs(amount)}"}
    else:
        odds_against = 10 ** (-min(max(amount, -4000), 4000) / 400)
        note = {"value": 1 / (1 + odds_against), "score": f"{amount / 100:+.2f}"}
    if depth := _DEPTH.search(line):
        note["depth"] = int(depth[1])
    if pv := _PV.search(line):
        note["pv"] = pv[1].strip().decode()
    return note
