"""Running a bot up to one position of a stored match. It runs in this process, unconfined."""

import time
from bdb import BdbQuit
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from compete.authoring import in_process
from compete.authoring.position import MoveRequest, StoredPosition, find_position
from compete.entrants.catalogue import Candidate, dropped_entry
from compete.entrants.environment import Environment
from compete.entrants.runnable import read_bot, read_installed
from compete.entrants.snapshot import top_name
from compete.entrants.versions import find_installed
from compete.platform.dialect import ProtocolError
from compete.platform.errors import InputError, unknown
from compete.platform.game_modules import folder_of
from compete.platform.hooks import BotEntry
from compete.platform.options import options_of
from compete.platform.records import Entrant, Fault, Match
from compete.platform.store import Reader, Store
from compete.platform.values import Move, clone, freeze, same
from compete.referee.in_bot import loader, wire
from compete.referee.in_bot.session import BotSession, fault_of, traceback_of, view_event
from compete.referee.launcher import LoadError, Runnable, for_game
from compete.referee.player import judge_move
from compete.referee.protocols.python import read_answer
from compete.referee.sandbox.system import memory_capped


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """What a bot did in the position."""

    ply: int
    """Where it got to: earlier than was asked for if it failed on the way, and 0 in loading."""
    has_moved: bool = False
    move: Move = None
    seconds: float = 0.0
    fault: Fault | None = None
    detail: str = ""
    error: BaseException | None = None

    def traceback(self) -> str:
        return traceback_of(self.error, hide=__file__) if self.error else ""


class Debugger:
    """Making one finds the position and the bot's code, and runs none of that code.

    `seat` is a number or a bot's name. With no bot `named`, the seat's own is looked for.
    """

    def __init__(
        self,
        environment: Environment,
        *,
        match_id: int,
        ply: int | None,
        seat: str | None,
        named: Candidate | None,
    ) -> None:
        with Store(environment.db) as store:
            match = Reader(store).match(match_id)
            known = {
                (v.entrant.name, v.entrant.version): v.entrant for v in Reader(store).versions()
            }
            entrants = [known[each.bot, each.version] for each in match.seats]
            files = {
                number: Path(top_name(Reader(store).snapshot(each.source)))
                for number, each in enumerate(entrants)
                if each.source
            }
        entry = named.entry if named else None
        seats = _seats_meant(match, seat, entry=entry, files=files)
        game = environment.registry.game_of(match.pool)
        self.position = position = find_position(match, game, ply=ply, seats=seats, preferred=files)
        entrant = entrants[position.seat]
        entry = entry or _current_code(entrant, files.get(position.seat), environment)
        if entry is None:
            raise InputError(
                f"No file was found for {entrant.name}. Name the one to run: "
                f"compete debug {match.id} FILE --ply {position.ply}"
            )
        self.entry = entry
        self._code, self._bot = _python_code(entry, position, environment)
        self._stored_options = entrant.options
        self._typed_options = named.spec.options if named else {}
        self._ply, self._began, self._bank = 0, 0.0, position.limits.bank
        self.differed: list[int] = []
        """The earlier plies in which it now chose another move than the stored one."""

    def run(self, *, replay_earlier: bool) -> Attempt:
        """Earlier calls of `choose` are made too: they move its generator, and fill its memory."""
        (*earlier, last), limits = self.position.requests(), self.position.limits
        with ExitStack() as stack:
            stack.enter_context(in_process.scratch_folder(self.entry.path))
            loader.preload(self._bot.libraries, prepare=self._bot.prepare)
            if self.position.result.fault is Fault.MEMORY:
                stack.enter_context(memory_capped(limits.memory))
            try:
                session = self._load()
                with in_process.silenced():
                    for request in earlier:
                        self._tell(session, request)
                        if replay_earlier:
                            now, then = self._ask(session, request), request.played
                            if then and not (now.has_moved and same(now.move, then.move)):
                                self.differed.append(request.ply)
                        if request.played:
                            self._bank = limits.bank_after(self._bank, request.played.seconds)
                self._tell(session, last)
                return self._ask(session, last)
            except InputError:
                raise
            except BaseException as error:
                return self._failure(error)

    def _load(self) -> BotSession:
        position, name = self.position, self.entry.name
        self._began = time.process_time()
        loader.preload((), prepare=(), rules=folder_of(type(position.game)))
        kind = loader.load_bot(self._code, seed=position.seed)
        if kind.game is not None and kind.game.lower() != position.game.name.lower():
            raise InputError(f"{name} plays {kind.game}, not {position.game.name}.")
        # Today's code may no longer take every option that the stored bot had.
        kept = {key: text for key, text in self._stored_options.items() if key in options_of(kind)}
        self._began = time.process_time()
        return BotSession(
            kind,
            position.game.start(clone(position.match.setup)),
            seat=position.seat,
            seed=position.seed,
            options={**kept, **self._typed_options},
            time_left=lambda: max(0.0, position.limits.budget(self._bank) - self._seconds()),
            bank_left=self._bank_left,
            by_points=position.match.pool.ranked_by == "points",
            name=name,
        )

    def _bank_left(self) -> float:
        after = self.position.limits.bank_after(self._bank, self._seconds())
        return max(0.0, min(self._bank, after))

    def _seconds(self) -> float:
        # Processor time alone, so that the clock stands still at a debugger's prompt.
        return time.process_time() - self._began

    def _tell(self, session: BotSession, request: MoveRequest) -> None:
        self._ply, self._began = request.ply, time.process_time()
        session.observe(
            {wire.FORFEIT: ply.forfeits} if ply.forfeits else ply.event for ply in request.news
        )
        if request.hidden and self.position.seat in request.hidden.to_move():
            session.observe([clone(view_event(request.hidden, self.position.seat))])

    def _ask(self, session: BotSession, request: MoveRequest) -> Attempt:
        """Have the bot choose, and judge its answer as the referee does."""
        seat, ply = self.position.seat, self._ply
        state = request.hidden or session.replica
        if seat not in state.to_move():
            return Attempt(ply=ply, detail="loaded, and is not to move in this ply")
        try:
            wire.check_length(line := session.answer(ply))
            move = freeze(read_answer(line, turn=ply))
        except (ProtocolError, wire.ReportedFaultError) as error:
            fault = getattr(error, "fault", Fault.PROTOCOL)
            return Attempt(ply=ply, seconds=self._seconds(), fault=fault, detail=str(error))
        seconds, forfeit = self._seconds(), judge_move(state, seat, move)
        fault, detail = (forfeit.fault, forfeit.detail) if forfeit else (None, "")
        return Attempt(
            ply=ply, has_moved=True, move=move, seconds=seconds, fault=fault, detail=detail
        )

    def _failure(self, error: BaseException) -> Attempt:
        ply, seconds = self._ply, self._seconds()
        if isinstance(error, BdbQuit):
            return Attempt(ply=ply, seconds=seconds, detail="was stopped from the debugger")
        if isinstance(error, KeyboardInterrupt):
            return Attempt(ply=ply, seconds=seconds, detail="was interrupted", error=error)
        if isinstance(error, loader.NotABotError):
            return Attempt(ply=ply, fault=Fault.CRASH, detail=f"is not a bot: {error}")
        fault, detail = fault_of(error)
        return Attempt(ply=ply, seconds=seconds, fault=fault, detail=detail, error=error)


def short_path(path: Path) -> str:
    """A path as one would type it here."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _seats_meant(
    match: Match, seat: str | None, *, entry: BotEntry | None, files: Mapping[int, Path]
) -> list[int]:
    """The seat that was typed, else those that the named file played in, else all."""
    numbers = range(len(match.seats))
    if seat is None:
        own = [n for n, file in files.items() if entry and dropped_entry(file).name == entry.name]
        return own or [*numbers]
    typed = [n for n in numbers if seat == str(n)]
    if found := typed or [n for n in numbers if seat in (match.seats[n].bot, match.seats[n].label)]:
        return found
    raise unknown("seat", seat, [*map(str, numbers), *(each.label for each in match.seats)])


def _current_code(entrant: Entrant, file: Path | None, environment: Environment) -> BotEntry | None:
    """Today's code of a stored bot. `file` is what a dropped bot was called, whatever its alias."""
    if file is None:
        registry = environment.registry
        same_class = (e for e in registry.bots if e.target and e.target == entrant.target)
        return find_installed(entrant, registry) or next(same_class, None)
    dropped = environment.catalogue.dropped.get(dropped_entry(file).name)
    path = dropped.path if dropped and dropped.path else file
    return dropped_entry(path.absolute()) if path.exists() else None


def _python_code(
    entry: BotEntry, position: StoredPosition, environment: Environment
) -> tuple[wire.Code, Runnable]:
    """Where the bot's class is, and what its template would have loaded."""
    if entry.path is None:
        return wire.Code(target=entry.target), read_installed(entry)
    try:
        bot = read_bot(entry.path, environment.registry)
    except LoadError as error:
        raise InputError(f"{short_path(entry.path)} is not a bot: {error}.") from None
    if not isinstance(bot.code, wire.Code):
        raise InputError(
            f"{entry.name} is a program, and only a Python bot can run in this process. "
            f"See its position with: compete replay {position.match.id} --ply {position.ply - 1}"
        )
    return for_game(bot.code, position.game, position.limits), bot
