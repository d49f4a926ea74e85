"""Running a bot up to one moment of a stored match: in this process, and so unconfined."""

import time
import traceback
from bdb import BdbQuit
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from importlib import import_module

from compete.platform.bot import Bot, seat_bot
from compete.platform.errors import InputError
from compete.platform.options import options_of, read_options
from compete.platform.records import Fault
from compete.platform.registry import Registry
from compete.platform.values import Move, brief, clone, encode, freeze, same
from compete.referee.host import loader, wire
from compete.referee.host.seeding import seed_globals
from compete.referee.manifest import Program, read_manifest
from compete.referee.snapshot import UnfitBotError
from compete.tournament.authoring import surroundings
from compete.tournament.authoring.casting import Casting
from compete.tournament.authoring.finding import short_path
from compete.tournament.authoring.moment import Turn

_OUR_FRAMES = (__file__, loader.__file__, "<frozen importlib")


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """What the bot did this time."""

    ply: int
    """Where it got to: earlier than was asked for if it failed on the way, and 0 in loading."""
    has_moved: bool = False
    move: Move = None
    seconds: float = 0.0
    fault: Fault | None = None
    detail: str = ""
    error: BaseException | None = None

    def traceback(self) -> str:
        if self.error is None:
            return ""
        told = traceback.TracebackException.from_exception(self.error)
        told.stack[:] = [each for each in told.stack if not each.filename.startswith(_OUR_FRAMES)]
        return "".join(told.format())


class Reenactment:
    """Making one runs none of the bot's code, and raises InputError if it is not Python."""

    def __init__(self, casting: Casting, registry: Registry) -> None:
        self._casting = casting
        self._moment = casting.moment
        self._code, self._libraries = _code_of(casting, registry)
        self._replica = self._moment.start()
        self._ply = 0
        self._began = 0.0
        self.differed: list[int] = []
        """The earlier plies in which it now chose another move than the stored one."""

    def run(self, *, replay_earlier: bool) -> Attempt:
        """Earlier calls of `choose` are made too: they move its generator, and fill its memory."""
        *earlier, last = self._moment.turns()
        with ExitStack() as stack:
            stack.enter_context(surroundings.scratch_folder(self._casting.entry.path))
            self._warm_up()
            if self._moment.result.fault is Fault.MEMORY:
                stack.enter_context(surroundings.memory_capped(self._moment.limits.memory))
            try:
                bot = self._load()
                with surroundings.unwatched():
                    for turn in earlier:
                        self._relive(bot, turn, choose=replay_earlier)
                return self._attempt(bot, last)
            except InputError:
                raise
            except BaseException as error:
                return self._failure(error)

    def _warm_up(self) -> None:
        """As a template does, or the libraries' generators would miss their seeding."""
        for library in self._libraries:
            with suppress(ImportError):
                import_module(library)
        if module := self._code.target.partition(":")[0]:
            getattr(import_module(module), "prepare", lambda: None)()

    def _load(self) -> Bot:
        moment, casting = self._moment, self._casting
        seed_globals(moment.seed)
        self._began = time.process_time()
        kind = loader.load_bot(self._code)
        if kind.game not in (None, moment.game.name):
            raise InputError(f"{casting.entry.name} plays {kind.game}, not {moment.game.name}.")
        kept = {
            key: text for key, text in casting.stored_options.items() if key in options_of(kind)
        }
        options = read_options(kind, {**kept, **casting.typed_options}, label=casting.entry.name)
        self._began = time.process_time()
        return seat_bot(
            kind, seat=moment.seat, seed=moment.seed, time_left=self._time_left, options=options
        )

    def _time_left(self) -> float:
        # Processor time alone, so that the clock stands still at a debugger's prompt.
        return max(0.0, self._moment.limits.move_time - (time.process_time() - self._began))

    def _catch_up(self, bot: Bot, turn: Turn) -> None:
        self._ply, self._began = turn.ply, time.process_time()
        for ply in turn.news:
            ply.advance(self._replica)
            if not ply.forfeits:
                bot.observe(ply.event)

    def _relive(self, bot: Bot, turn: Turn, *, choose: bool) -> None:
        self._catch_up(bot, turn)
        if choose:
            move = bot.choose(self._replica.copy())
            if turn.played and (_why_unsendable(move) or not same(move, turn.played.move)):
                self.differed.append(turn.ply)

    def _attempt(self, bot: Bot, turn: Turn) -> Attempt:
        self._catch_up(bot, turn)
        seat = self._moment.seat
        if seat not in self._replica.to_move():
            return Attempt(ply=turn.ply, detail="loaded, and is not to move in this ply")
        move = bot.choose(self._replica.copy())
        seconds = time.process_time() - self._began
        if reason := _why_unsendable(move):
            return Attempt(ply=turn.ply, seconds=seconds, fault=Fault.ILLEGAL_MOVE, detail=reason)
        move = freeze(clone(move))
        reason = self._replica.why_illegal(seat, move)
        return Attempt(
            ply=turn.ply,
            has_moved=True,
            move=move,
            seconds=seconds,
            fault=None if reason is None else Fault.ILLEGAL_MOVE,
            detail="" if reason is None else f"played {brief(move)}: {reason}".removesuffix("."),
        )

    def _failure(self, error: BaseException) -> Attempt:
        ply, seconds = self._ply, time.process_time() - self._began
        if isinstance(error, BdbQuit):
            return Attempt(ply=ply, seconds=seconds, detail="was stopped from the debugger")
        if isinstance(error, KeyboardInterrupt):
            return Attempt(ply=ply, seconds=seconds, detail="was interrupted", error=error)
        if isinstance(error, loader.NotABotError):
            return Attempt(ply=ply, fault=Fault.CRASH, detail=f"is not a bot: {error}")
        fault = Fault.MEMORY if isinstance(error, MemoryError) else Fault.CRASH
        words = f"{type(error).__name__}: {error}".removesuffix(": ").partition("\n")[0]
        return Attempt(ply=ply, seconds=seconds, fault=fault, detail=f"raised {words}", error=error)


def _why_unsendable(move: Move) -> str | None:
    try:
        encode(move)
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        return f"returned a {type(move).__name__} that cannot be a move: {error}"
    return None


def _code_of(casting: Casting, registry: Registry) -> tuple[wire.Code, Sequence[str]]:
    entry, moment = casting.entry, casting.moment
    entry.require_extra()
    if entry.path is None:
        return wire.Code(target=entry.target), ()
    try:
        found = read_manifest(entry.path, registry.dialects)
    except UnfitBotError as error:
        raise InputError(f"{short_path(entry.path)} is not a bot: {error}.") from None
    if isinstance(found, Program):
        raise InputError(
            f"{entry.name} is a program, and only a Python bot can run in this process. "
            f"See its position with: compete replay {moment.match.id} --ply {moment.ply - 1}"
        )
    rules = type(moment.game)
    adapters = [f"{rules.__module__}:{rules.__qualname__}"]
    code = wire.Code(script=str(found.path), is_package=found.is_package, adapters=adapters)
    return code, found.libraries
