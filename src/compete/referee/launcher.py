"""Starting bots in the sandbox: a process for each match, and for each short task."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import msgspec

from compete.platform.dialect import Briefing
from compete.platform.errors import CompeteError, SandboxError
from compete.platform.game import Game, ranked_by
from compete.platform.game_modules import PREFIX, folder_of
from compete.platform.records import Entrant, Limits
from compete.platform.registry import Registry, target_of
from compete.platform.text.words import first_line
from compete.platform.values import Json
from compete.referee.in_bot import guard, wire
from compete.referee.installed import installed_bots
from compete.referee.player import Player
from compete.referee.poller import Poller
from compete.referee.protocols.program import Program, ProgramPlayer, find_variant
from compete.referee.protocols.python import PythonPlayer
from compete.referee.sandbox.interface import Process, Sandbox
from compete.referee.sandbox.readable import package_of
from compete.referee.sandbox.runtimes import runtime_variables
from compete.referee.sandbox.system import confined_sandbox, unconfined_sandbox

_TASK_LIMITS = Limits(move_time=1, bank=0)
MOST_KEPT = 4
"""Idle processes for each job. A run plays a table's matches together, so few are worth keeping."""
_CALL_LIMITS = Limits(move_time=1, bank=0, load_time=120, memory=2 << 30)


class LoadError(Exception):
    """A bot cannot be started. The message is one line, then any traceback."""


@dataclass(frozen=True, kw_only=True)
class Runnable:
    """A bot that is ready to be started on this machine."""

    code: wire.Code | Program
    path: Path | None = None
    """A dropped bot's file or folder."""
    libraries: tuple[str, ...] = ()
    """Slow imports that its template should do."""
    prepare: tuple[str, ...] = ()
    """The modules of the installed bots that it is or imports, which its template prepares."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """More for a program's environment."""


_NO_BOT = Runnable(code=wire.Code())


class Launcher:
    """For one thread at a time. It starts the bots that have been put in `bots`."""

    def __init__(self, sandbox: Sandbox, registry: Registry) -> None:
        self.sandbox = sandbox
        self._registry = registry
        self.bots: dict[str, Runnable] = {}
        """By version."""
        self._loadable: set[type[Game]] = set()
        self._bytecode: dict[str, bytes] = {}
        self._variants: dict[str, str] = {}
        self._kept: list[tuple[object, ProgramPlayer]] = []
        """Idle programs, each with what it was started for, the oldest first."""
        self.never_reused: set[str] = set()
        """The versions that have failed to start a second match."""

    def close(self) -> None:
        while self._kept:
            self._kept.pop()[1].process.close()
        self.sandbox.close()

    @cached_property
    def _installed(self) -> wire.InstalledBots:
        return installed_bots(self._registry)

    def runnable(self, entrant: Entrant, game: Game | None = None) -> Runnable:
        """Give an entrant's bot, kept from what it may not use.

        The game decides some of its libraries, so with no game it may import any.
        """
        bot, allowed = self.bots[entrant.version], None
        barred = self._installed if entrant.bars_installed_bots else None
        if game and entrant.libraries is not None:
            from compete.referee.libraries import allowed_libraries  # Slow to import.

            allowed = allowed_libraries(entrant.libraries, type(game))
            kept = [each for each in bot.libraries if each.partition(".")[0] in allowed.modules]
            bot = replace(bot, libraries=tuple(kept))
        if not (barred or allowed):
            return bot
        if isinstance(bot.code, wire.Code):
            code = msgspec.structs.replace(bot.code, barred=barred, libraries=allowed)
            if barred:
                bot = replace(bot, libraries=(*bot.libraries, *barred.games), prepare=())
            return replace(bot, code=code)
        if bot.code.command[0] != sys.executable:
            return bot
        both = msgspec.json.encode((barred, allowed)).decode()
        return replace(bot, variables={"PYTHONPATH": guard.STARTUP_FOLDER, guard.VARIABLE: both})

    def warm(self, entrant: Entrant, briefing: Briefing) -> None:
        """Do the slow part of starting a bot, once.

        That is to start its template, and to compile its script or find its dialect's variant.
        """
        bot, game = self.runnable(entrant, briefing.game), briefing.game
        self.sandbox.warm(self._preload(bot, game))
        if isinstance(bot.code, Program):
            if entrant.version not in self._variants:
                start = partial(self.start_program, bot)
                self._variants[entrant.version] = find_variant(
                    bot.code.dialect, briefing, start=start
                )
            return
        script = bot.code.script
        if script and script not in self._bytecode and self.sandbox.starts_quickly:
            self._bytecode[script] = b""
            with suppress(LoadError):  # It is too large to send, so each match compiles it.
                answer = self.run_task(wire.Compile(script), bot=bot, game=game)
                self._bytecode[script] = msgspec.convert(answer, bytes)

    def start_program(self, bot: Runnable, briefing: Briefing) -> Player:
        """Start a bot that is a program. `briefing.settings` are the options of its spec."""
        code, limits = bot.code, briefing.limits
        assert isinstance(code, Program)
        briefing = replace(briefing, settings=code.settings_with(briefing.settings))
        process = self._start(bot, None, limits)
        dialect = code.dialect(briefing, process.send)
        return ProgramPlayer(process, limits, dialect, public_notes=code.public_notes)

    def seat(self, entrant: Entrant, briefing: Briefing) -> Player:
        """Start a fresh process, which loads this bot for a match. Call `warm` first."""
        bot, limits, game = self.runnable(entrant, briefing.game), briefing.limits, briefing.game
        if isinstance(code := bot.code, Program):
            return self.start_program(
                bot, replace(briefing, variant=self._variants[entrant.version])
            )
        code = msgspec.structs.replace(code, bytecode=self._bytecode.get(code.script, b""))
        task = wire.Play(
            code=for_game(code, game, limits),
            options=briefing.settings,
            setup=briefing.setup,
            seat=briefing.seat,
            seed=briefing.seed,
            fair_clock=limits.clock == "fair",
            by_points=ranked_by(game, seats=briefing.seats) == "points",
        )
        return PythonPlayer(self._start(bot, game, limits), limits, task)

    def release(self, player: Player, entrant: Entrant, briefing: Briefing) -> None:
        """End a player's process after its match, unless it is kept for another."""
        if player.process.is_kept and entrant.version not in self.never_reused:
            assert isinstance(player, ProgramPlayer)
            player.process.set_paused(True)  # Nobody watches its time or memory meanwhile.
            self._kept.append((_started_for(entrant, briefing), player))
            if len(self._kept) <= MOST_KEPT:
                return
            player = self._kept.pop(0)[1]
        player.process.close()

    def reseat(self, entrant: Entrant, briefing: Briefing) -> Player | None:
        """Start a match in a process that was kept, if this bot has one that suits."""
        for index, (started_for, player) in enumerate(self._kept):
            if started_for == _started_for(entrant, briefing):
                del self._kept[index]
                return player.next_match(briefing)
        return None

    def run_task(
        self,
        task: wire.Task,
        *,
        bot: Runnable = _NO_BOT,
        game: Game | None = None,
        limits: Limits = _TASK_LIMITS,
    ) -> Json:
        """The answer to a task other than a match. Raises LoadError if there is none."""
        return first_answer(PythonPlayer(self._start(bot, game, limits), limits, task))

    def _start(self, bot: Runnable, game: Game | None, limits: Limits) -> Process:
        return self.sandbox.start(self._preload(bot, game), _launch(bot, limits))

    def _preload(self, bot: Runnable, game: Game | None) -> wire.Preload:
        if isinstance(bot.code, Program):
            return wire.Preload(for_programs=True)
        if game is None:  # A bot that is yet to name its game may import the one that is a file.
            own = max(map(folder_of, self._registry.games.values()), default="")
            return wire.Preload(bot.libraries, bot.prepare, rules=own)
        kind = type(game)
        return wire.Preload(
            (kind.__module__, *bot.libraries),
            bot.prepare,
            game=target_of(kind),
            game_options=game.options,
            rules=folder_of(kind),
        )

    def call(self, target: str, preload: wire.Preload, /, **keywords: Any) -> Json:
        """Call a function where a bot would run. Raises LoadError if it gives no answer."""
        process = self.sandbox.start(preload, _launch(_NO_BOT, _CALL_LIMITS))
        return first_answer(PythonPlayer(process, _CALL_LIMITS, wire.Call(target, keywords)))

    def rehearse(self, game: Game, **match: Any) -> str:
        """Give the error that a game's file raises in a process with no bot, if there is one."""
        preload = self._preload(_NO_BOT, game)
        keywords = {"target": preload.game, "options": game.options, **match}
        try:
            return str(self.call("compete.referee.in_bot.rehearsal:rehearse", preload, **keywords))
        except LoadError as error:
            return f"its process {first_line(str(error))}"

    def require_loadable(self, game: Game) -> None:
        """Raise CompeteError if a game's file fails in a bot's process, before a bot is blamed."""
        if not folder_of(type(game)) or type(game) in self._loadable:
            return
        try:
            problem = self.rehearse(game)
        except SandboxError as error:
            problem = str(error)
        if problem:
            raise CompeteError(f"The rules do not load in a bot's process: {problem}.")
        self._loadable.add(type(game))

    def find_breaches(self, *, game: Game | None = None) -> list[str]:
        """What a bot could do that it must not. With `game`, its matches reuse the template."""
        canary = Path(self.sandbox.workspace, "canary")
        canary.touch()
        try:
            return list(self.run_task(wire.Prove(str(canary)), game=game))
        except LoadError as error:
            raise SandboxError(f"its proof failed: {error}") from None


def _launch(bot: Runnable, limits: Limits) -> wire.Launch:
    command = bot.code.command if isinstance(bot.code, Program) else ()
    variables = runtime_variables(command[0], memory=limits.memory) if command else {}
    is_folder = bot.path is not None and bot.path.is_dir()
    return wire.Launch(
        folder="" if bot.path is None else str(bot.path if is_folder else bot.path.parent),
        is_folder=is_folder,
        command=command,
        variables={**variables, **bot.variables},
        scratch_size=limits.scratch,
        memory=limits.memory,
    )


def _started_for(entrant: Entrant, briefing: Briefing) -> object:
    game = briefing.game
    return entrant.version, briefing.settings, game.name, game.options, briefing.limits


def for_game(code: wire.Code, game: Game | None, limits: Limits) -> wire.Code:
    """Tell a bot's process which game and clock it is loaded for."""
    if game is None:
        return code
    rules = wire.Rules(target=target_of(type(game)), options=game.options, clock=limits)
    return msgspec.structs.replace(code, rules=rules)


def first_answer(player: Player) -> Json:
    """Wait for a new player's answer, and end its process. Raises LoadError if there is none."""
    with closing(Poller(move_time=1)) as poller:
        poller.add(player)
        poller.wait()
        if player.forfeit and player.answer is None:
            raise LoadError(f"{player.forfeit.detail}\n{player.process.transcript()}".strip())
        return player.answer


def proven_launcher(
    registry: Registry, *, private: Sequence[Path] = (), game: Game | None = None
) -> Launcher:
    """A launcher whose guards have just been seen to hold. Raises SandboxError, with the cause."""
    if game and folder_of(type(game)):  # Its errors must not pass for the lack of a sandbox.
        game = None

    def prove(sandbox: Sandbox) -> None:
        if breaches := Launcher(sandbox, registry).find_breaches(game=game):
            raise SandboxError(f"a confined process could {', '.join(breaches)}")

    sandbox = confined_sandbox(packages=packages_of(registry), private=private, prove=prove)
    return Launcher(sandbox, registry)


def unconfined_launcher(registry: Registry) -> Launcher:
    return Launcher(unconfined_sandbox(packages=packages_of(registry)), registry)


def packages_of(registry: Registry) -> set[Path]:
    """Give the top-level packages of the games and the installed bots."""
    modules = [__name__, *(game.__module__ for game in registry.games.values())]
    modules += [entry.target.partition(":")[0] for entry in registry.bots if entry.target]
    tops = {module.partition(".")[0] for module in modules if not module.startswith(PREFIX)}
    return {package_of(top) for top in tops if top in sys.modules}
