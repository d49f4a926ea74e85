"""Starting bots: their unpacked files, their warm templates, and a fresh process for each match."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import msgspec

from compete.platform.dialect import Briefing
from compete.platform.game import Game
from compete.platform.records import Entrant, Limits
from compete.platform.registry import Registry
from compete.referee import clock, cores
from compete.referee.foreign import ForeignPlayer
from compete.referee.host import wire
from compete.referee.manifest import Program, Script, read_manifest
from compete.referee.native import NativePlayer
from compete.referee.player import Player
from compete.referee.process import Process
from compete.referee.sandbox import readable
from compete.referee.scratch import MountedScratch, WatchedScratch
from compete.referee.snapshot import unpack
from compete.referee.template import Template


@dataclass(frozen=True, kw_only=True)
class Guards:
    """How bots are confined. `proven_launcher` finds what the system can do."""

    confined: bool
    tmpfs: bool = False
    private: Sequence[Path] = ()
    """Kept from bots even where they lie inside something that bots may read."""


@dataclass(frozen=True, kw_only=True)
class _Start:
    """What is worked out once for each bot."""

    folder: str = ""
    files: Sequence[str] = ()
    runtime: Sequence[str] = ()
    libraries: tuple[str, ...] = ()
    code: wire.Code = wire.Code()  # noqa: RUF009 (it is frozen)
    program: Program | None = None


class Launcher:
    """For one thread at a time. `snapshots` gives the archive for a source hash."""

    def __init__(
        self, registry: Registry, guards: Guards, *, snapshots: Callable[[str], bytes]
    ) -> None:
        self.registry = registry
        self.guards = guards
        self.snapshots = snapshots
        self._cores = cores.allowed()
        self._starts: dict[str, _Start] = {}
        self._templates: dict[tuple[tuple[str, ...], str, bool], Template] = {}
        self.workspace = os.path.realpath(tempfile.mkdtemp(prefix="compete-"))
        os.mkdir(MountedScratch(self.workspace).path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for template in self._templates.values():
            template.close()
        self._templates.clear()
        shutil.rmtree(self.workspace, ignore_errors=True)

    def another(self) -> "Launcher":
        """One with the same guards and bots, for another process."""
        return Launcher(self.registry, self.guards, snapshots=self.snapshots)

    def warm(self, entrant: Entrant, game: Game) -> None:
        """Do the slow part of starting this bot, if it has not been done."""
        self._template(self._start_of(entrant), game)

    def seat(self, entrant: Entrant, briefing: Briefing) -> Player:
        """A fresh process, loading this bot for a match."""
        start, limits, game = self._start_of(entrant), briefing.limits, briefing.game
        process = self._process(start, limits, game=game)
        if start.program:
            settings = start.program.settings_with(entrant.options)
            briefing = replace(briefing, settings=settings)
            return ForeignPlayer(process, limits, start.program.dialect(briefing, process.send))
        task = wire.Play(
            code=start.code,
            options=entrant.options,
            game=_target(type(game)),
            game_options=game.options,
            setup=briefing.setup,
            seat=briefing.seat,
            seed=briefing.seed,
            move_time=limits.move_time,
            fair_clock=clock.is_fair(limits),
        )
        is_new = start.code.script and start.code.bytecode is None
        keep = partial(self._keep_bytecode, entrant.source) if is_new else None
        return NativePlayer(process, limits, task, keep_bytecode=keep)

    def _keep_bytecode(self, source: str, bytecode: bytes) -> None:
        start = self._starts[source]
        code = msgspec.structs.replace(start.code, bytecode=bytecode)
        self._starts[source] = replace(start, code=code)

    def assign(
        self,
        task: wire.Task,
        limits: Limits,
        *,
        entrant: Entrant | None = None,
        game: Game | None = None,
    ) -> Player:
        """A fresh process for a task other than a match, from the template that a match uses."""
        process = self._process(self._start_of(entrant) if entrant else _Start(), limits, game=game)
        return NativePlayer(process, limits, task)

    def code_of(self, entrant: Entrant) -> wire.Code | Program:
        """Raises UnfitBotError if its files do not make a bot."""
        start = self._start_of(entrant)
        return start.program or start.code

    def _start_of(self, entrant: Entrant) -> _Start:
        key = entrant.target or entrant.source
        if key not in self._starts:
            installed = _Start(code=wire.Code(target=entrant.target))
            self._starts[key] = installed if entrant.target else self._unpack(entrant.source)
        return self._starts[key]

    def _unpack(self, source: str) -> _Start:
        path = unpack(self.snapshots(source), Path(tempfile.mkdtemp(dir=self.workspace)))
        folder = path if path.is_dir() else path.parent
        files = os.listdir(path) if path.is_dir() else []
        match read_manifest(path, self.registry.dialects):
            case Script(path=script, is_package=is_package, libraries=libraries):
                code = wire.Code(script=str(script), is_package=is_package, adapters=self._adapters)
                return _Start(folder=str(folder), files=files, libraries=libraries, code=code)
            case program:
                executable = Path(program.command[0])
                runtime = readable.runtime_paths(executable, private=self._private)
                runtime = [] if folder in executable.parents else runtime
                return _Start(folder=str(folder), files=files, runtime=runtime, program=program)

    def _process(self, start: _Start, limits: Limits, *, game: Game | None) -> Process:
        template = self._template(start, game)
        scratch = (MountedScratch if self.guards.tmpfs else WatchedScratch)(self.workspace)
        launch = wire.Launch(
            folder=start.folder,
            files=start.files,
            runtime=start.runtime,
            command=start.program.command if start.program else (),
            scratch=scratch.path,
            scratch_size=limits.scratch,
            memory=limits.memory,
        )
        return Process(template, launch, scratch)

    def _template(self, start: _Start, game: Game | None) -> Template:
        game = None if start.program else game
        rules = (type(game).__module__,) if game else ()
        key = (rules + start.libraries, start.code.target.partition(":")[0], bool(start.program))
        if key not in self._templates or not self._templates[key].is_alive:
            modules, prepare, for_programs = key
            recipe = wire.Recipe(
                modules=modules,
                game=_target(type(game)) if game else "",
                game_options=game.options if game else {},
                prepare=prepare,
                readable=self._readable,
                workspace=self.workspace,
                scratch=MountedScratch(self.workspace).path,
                cores=self._cores,
                confined=self.guards.confined,
                tmpfs=self.guards.tmpfs,
                for_programs=for_programs,
            )
            if key in self._templates:
                self._templates.pop(key).kill()
            self._templates[key] = Template(recipe, import_path=self._import_path)
        return self._templates[key]

    @cached_property
    def _adapters(self) -> list[str]:
        plain = vars(Game)["adapt"].__func__
        games = self.registry.games.values()
        return [_target(game) for game in games if getattr(game.adapt, "__func__", 0) is not plain]

    @cached_property
    def _packages(self) -> set[Path]:
        modules = [game.__module__ for game in self.registry.games.values()]
        modules += [entry.target.partition(":")[0] for entry in self.registry.bots if entry.target]
        tops = {module.partition(".")[0] for module in [__name__, *modules]}
        return {readable.package_of(top) for top in tops if top in sys.modules}

    @cached_property
    def _import_path(self) -> list[str]:
        homes = sorted(str(package.parent) for package in self._packages)
        return list(dict.fromkeys(readable.import_path() + homes))

    @cached_property
    def _private(self) -> list[Path]:
        return [
            Path.cwd(),
            Path(os.path.expanduser("~")),
            Path(self.workspace).parent,
            *self.guards.private,
        ]

    @cached_property
    def _readable(self) -> list[str]:
        return readable.shared_paths(packages=self._packages, private=self._private)


def _target(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"
