"""Driving a Python bot through a match, in its own process or in `compete debug`."""

import errno
import math
import os
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from random import Random
from typing import Any, NoReturn, Self

from compete.platform import game_modules
from compete.platform.bot import Bot, seat_bot, take_note
from compete.platform.game import HiddenState, State
from compete.platform.notes import bounded
from compete.platform.options import read_options
from compete.platform.records import Fault
from compete.platform.values import Event, Json, Move, brief, clone, encode, freeze
from compete.referee.in_bot import wire
from compete.referee.in_bot.loader import KAGGLE_FOLDER, NotABotError
from compete.referee.sandbox.runtimes import says_out_of_memory

_VIEW = "$view"


def view_event(state: HiddenState, seat: int) -> Event:
    """Make the event that gives a Python bot its view, in a game with no replicas."""
    return {_VIEW: (state.view(seat), list(state.legal_moves(seat)))}


class SeatView(State):
    """What `choose` gets in place of a `HiddenState`: one seat's view and its legal moves."""

    def __init__(
        self, start: HiddenState, seat: int, view: Json = None, moves: Sequence[Move] = ()
    ) -> None:
        self._start = start
        """The state before the deal, which holds no secret."""
        self._seat, self._view, self._moves = seat, view, [freeze(move) for move in moves]

    def to_move(self) -> Sequence[int]:
        return (self._seat,) if self._moves else ()

    def legal_moves(self, seat: int) -> Sequence[Move]:
        return self._moves if seat == self._seat else self._refuse()

    def view(self, seat: int) -> Json:
        return self._view if seat == self._seat else self._refuse()

    def all_moves(self) -> Sequence[Move] | None:
        return self._start.all_moves()

    def observation(self, seat: int) -> Any:
        return self._start.observation_of(self.view(seat))

    def text(self, seat: int | None = None) -> str:
        return super().text(self._seat)

    def copy(self) -> Self:
        return type(self)(self._start, self._seat, clone(self._view), self._moves)

    def resolve(self, moves: Mapping[int, Move], rng: Random) -> Event:
        self._refuse()

    def apply(self, event: Event) -> None:
        self._refuse()

    def forfeit(self, seat: int) -> None:
        """Do nothing: the next view shows it."""

    def ranks(self) -> Sequence[int]:
        self._refuse()

    def _refuse(self) -> NoReturn:
        raise NotImplementedError(
            "this game hides its state, so a bot has only view(self.seat) and "
            "legal_moves(self.seat), and cannot search"
        )


class BotSession:
    """One bot and its replica of the state. Whatever the bot raises passes through."""

    def __init__(
        self,
        kind: type[Bot],
        replica: State,
        *,
        seat: int,
        seed: int,
        options: Mapping[str, Any],
        time_left: Callable[[], float],
        bank_left: Callable[[], float],
        by_points: bool,
        name: str = "bot",
    ) -> None:
        self._seat = seat
        self._hidden = replica if isinstance(replica, HiddenState) else None
        self.replica = replica if self._hidden is None else SeatView(self._hidden, seat)
        typed = read_options(kind, options, label=name) if options else {}
        self._bot = seat_bot(
            kind, seat=seat, seed=seed, time_left=time_left, bank_left=bank_left, options=typed
        )
        if by_points:
            object.__setattr__(self._bot, "_compete_by_points", True)

    def observe(self, events: Iterable[Event]) -> None:
        for event in events:
            if type(event) is dict and wire.FORFEIT in event:
                for seat in event[wire.FORFEIT]:
                    self.replica.forfeit(seat)
            elif self._hidden is None:
                self.replica.apply(event)
                self._bot.observe(event)
            elif type(event) is dict and _VIEW in event:
                self.replica = SeatView(self._hidden, self._seat, *event[_VIEW])
            elif event is not None:
                self._bot.observe(event)

    def answer(self, turn: int) -> bytes:
        """Have the bot choose, and give the line for the referee."""
        move = self._bot.choose(self.replica.copy())
        note = take_note(self._bot)
        try:
            line = encode((turn, move, bounded(note)) if note else (turn, move))
        except RecursionError:
            detail = f"returned a move nested more than {wire.DEEPEST_ANSWER} deep"
            raise wire.ReportedFaultError(Fault.PROTOCOL, detail) from None
        except (TypeError, ValueError, OverflowError) as error:
            detail = f"returned a {type(move).__name__} that cannot be a move: {error}"
            raise wire.ReportedFaultError(Fault.ILLEGAL_MOVE, detail) from None
        # JSON writes NaN as null, and the referee would then say that it played None.
        if type(move) is not int and line.find(b"null") >= 0 and _has_nan(move):
            detail = f"played {brief(move)}, which is not a number"
            raise wire.ReportedFaultError(Fault.ILLEGAL_MOVE, detail)
        return line


def _has_nan(move: Any) -> bool:
    if isinstance(move, list | tuple):
        return any(map(_has_nan, move))
    return isinstance(move, float) and not math.isfinite(move)


def fault_of(error: BaseException) -> tuple[Fault, str]:
    """Name the fault for an exception from a bot, and say what the bot did."""
    if isinstance(error, wire.ReportedFaultError):
        return error.fault, str(error)
    if isinstance(error, NotABotError):
        return Fault.CRASH, str(error)
    words = f"{type(error).__name__}: {error}".removesuffix(": ").partition("\n")[0][:300]
    words = words.encode(errors="replace").decode()
    if (
        isinstance(error, MemoryError)
        or (isinstance(error, OSError) and error.errno == errno.ENOMEM)
        or says_out_of_memory(words)
    ):
        return Fault.MEMORY, f"ran out of memory: {words}"
    if KAGGLE_FOLDER in words:
        words += ". That folder is Kaggle's: open the file by its name alone"
    return Fault.CRASH, f"raised {words}"


def traceback_of(error: BaseException, *, hide: str = __file__) -> str:
    """Give the bot's traceback, without this package's frames or those in the file `hide`."""
    if isinstance(error, wire.ReportedFaultError | NotABotError):
        return ""
    report = traceback.TracebackException.from_exception(error)
    ours = (os.path.dirname(__file__), game_modules.__file__, "<frozen importlib", hide)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    return "".join(report.format())
