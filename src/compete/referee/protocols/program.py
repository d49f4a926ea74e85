"""Talking to a bot that is a program of its own, in its dialect."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from msgspec import Raw, structs

from compete.platform.dialect import (
    CHATTER,
    UNDERSTOOD,
    Briefing,
    Dialect,
    ProtocolError,
    SettingError,
)
from compete.platform.game import State
from compete.platform.notes import bounded
from compete.platform.records import Fault, Limits, TimeControl
from compete.platform.values import Event, Move, brief, clone, decode, encode
from compete.referee.in_bot.wire import ReportedFaultError, quote
from compete.referee.player import Player, judge_move
from compete.referee.poller import Poller
from compete.referee.sandbox.interface import Process
from compete.referee.sandbox.runtimes import says_out_of_memory

TIME_TO_EXIT = 0.25
_TRIAL_MOVES, _TRIAL_MOVE_TIME = 2, 0.05


@dataclass(frozen=True, kw_only=True)
class Program:
    """How to start a bot that is a program."""

    command: Sequence[str]
    """Its first word is an absolute path."""
    dialect: type[Dialect]
    game: str | None
    settings: Mapping[str, Any] = field(default_factory=dict)
    public_notes: bool = False

    def settings_with(self, options: Mapping[str, str]) -> dict[str, Any]:
        """Its `[info]` table, with a spec's options laid over it.

        An option that reads as a number becomes one, unless the table has text for that key.
        """
        settings = {**self.settings, **options}
        for key, text in options.items():
            with suppress(ValueError, RecursionError):
                value = decode(text)
                if isinstance(value, int | float) and not isinstance(self.settings.get(key), str):
                    settings[key] = value
        return settings


class ProgramPlayer(Player):
    def __init__(
        self, process: Process, limits: Limits, dialect: Dialect, *, public_notes: bool
    ) -> None:
        super().__init__(process, limits)
        self.public_notes = public_notes
        self._dialect = dialect
        self._is_finishing = False
        self.has_bad_setting = False

    def ask(self, state: State) -> None:
        if self.forfeit:
            return
        self.is_waiting = True
        events, self.unseen = self.unseen, []
        self._dialect.note, self._dialect.clocks = None, self.clocks
        if self._dialect.drops_early_requests:
            self.process.wait_until_idle()
        self._clock.start()
        left = max(0.0, self._clock.budget - self._clock.used(on_turn=False))
        self._dialect.ask(state, events=events, time_left=left, bank=self._clock.bank)

    def finish(self) -> None:
        if not self.process.is_running:
            return
        if self._dialect.drops_early_requests:
            self.process.wait_until_idle()
        if self.may_be_kept():
            self.process.is_kept = True
            return
        self.measure_memory()  # Before it exits.
        if self._dialect.finish():
            self._is_finishing = self.is_waiting = True
            self._clock.allow(TimeControl(move_time=TIME_TO_EXIT, bank=0))
            self._clock.start()

    def explain_illegal_move(self) -> str:
        return self._dialect.explain_illegal_move()

    def may_be_kept(self) -> bool:
        return self._limits.reuse and self._dialect.reusable

    def dispute(self, state: State) -> str:
        return self._dialect.dispute(state)

    def next_match(self, briefing: Briefing) -> Player:
        """Hand its kept process to a new player, whose time, memory and output start afresh."""
        dialect, own = self._dialect, self._dialect.briefing
        dialect.briefing = replace(briefing, settings=own.settings, variant=own.variant)
        self.process.resume()
        player = ProgramPlayer(self.process, self._limits, dialect, public_notes=self.public_notes)
        player._begin()
        dialect.greet_again()
        return player

    def _fail(self, fault: Fault, public: str = "", **more: Any) -> None:
        if self._is_finishing:  # It has exited, or its moment is over. The result stands.
            self._stop()
        else:
            super()._fail(fault, public, **more)

    def _greet(self) -> None:
        self._dialect.greet()

    def _read(self, line: bytes) -> Move:
        if self._is_finishing:
            return CHATTER
        try:
            answer = self._dialect.hear(line)
        except SettingError:
            self.has_bad_setting = True
            raise
        except Exception as error:
            if says_out_of_memory(line.decode(errors="replace")):
                raise ReportedFaultError(Fault.MEMORY, "ran out of memory") from None
            if isinstance(error, ProtocolError):
                raise
            # A dialect that trips over an odd line must not let a losing bot void its match.
            raise ProtocolError(f"printed {quote(line)}, which cannot be read") from None
        if answer is not CHATTER and answer is not UNDERSTOOD:
            self.note = None if self._dialect.note is None else bounded(self._dialect.note)
        return answer

    def _explain_silence(self) -> str:
        if not self._is_loaded:
            return " (it may not be flushing stdout after each line)"
        cause = self._dialect.explain_silence() if self.is_waiting else ""
        return cause and f" ({cause})"

    def _explain_death(self, printed: str) -> str:
        """Quote its last line, since a program has no traceback."""
        return f" after printing {brief(printed.splitlines()[-1], 200)}" if printed else ""


def find_variant(
    dialect: type[Dialect], briefing: Briefing, *, start: Callable[[Briefing], Player]
) -> str:
    """The first variant with which a program passes a trial, or else gets furthest in it."""
    if len(dialect.variants) == 1:
        return dialect.variants[0]
    # It is told to be quick, but may take as long as in a match.
    limits = briefing.limits
    move_time = min(limits.budget(limits.bank), _TRIAL_MOVE_TIME)
    bank = limits.bank + 2 * limits.move_time
    limits = structs.replace(limits, move_time=move_time, bank=bank, keeps_time=False)
    answers = {}
    for variant in dialect.variants:
        trial = replace(briefing, limits=limits, variant=variant)
        answers[variant] = _trial(start(trial), trial)
        if answers[variant] > _TRIAL_MOVES:
            break
    return max(answers, key=answers.__getitem__)


def _trial(player: Player, briefing: Briefing) -> int:
    """Play against random moves. It scores one for getting ready, and one for each legal move."""
    with closing(Poller(move_time=1)) as poller:
        poller.add(player)
        poller.wait()
        if player.forfeit:
            return 0
        state, rng, seat = briefing.game.start(clone(briefing.setup)), Random(0), briefing.seat

        def advance(event: Event) -> None:
            player.unseen.append(Raw(encode(state.redact(event, seat))))
            state.apply(event)

        if (deal := state.resolve_deal(rng)) is not None:
            advance(deal)
        score = 1
        while score <= _TRIAL_MOVES and (to_move := state.to_move()):
            moves = {each: state.random_move(each, rng) for each in to_move}
            if seat in to_move:
                player.ask(state)
                poller.wait()
                if player.forfeit or judge_move(state, seat, player.answer):
                    break
                moves[seat], score = player.answer, score + 1
            advance(state.resolve(moves, rng))
        return score
