"""The sandbox's entrance: it keeps the templates, and starts a confined process from one."""

import os
import shutil
import tempfile
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from compete.platform.records import Limits
from compete.referee.host import wire
from compete.referee.sandbox import kernel, readable
from compete.referee.sandbox.kernel import SandboxError
from compete.referee.sandbox.own_files import own_files
from compete.referee.sandbox.process import Process
from compete.referee.sandbox.scratch import MountedScratch, WatchedScratch
from compete.referee.sandbox.template import Template


class Preload(NamedTuple):
    """What a process should find already loaded. Processes that need the same share a template."""

    modules: tuple[str, ...] = ()
    prepare: str = ""
    """The module of an installed bot."""
    for_programs: bool = False
    game: str = ""
    """The rules, as `module:Class`."""
    game_options: Mapping[str, Any] = {}


class Sandbox:
    """For one thread at a time.

    Bots may read `packages`, the top-level packages of the games and the installed bots. They may
    not read `private`, even where it lies inside something that they may read.
    """

    def __init__(
        self, *, confined: bool, tmpfs: bool, packages: Collection[Path], private: Sequence[Path]
    ) -> None:
        self.confined = confined
        self.workspace = os.path.realpath(tempfile.mkdtemp(prefix="compete-"))
        """A temporary folder for the bots' files, which goes when the sandbox is closed."""
        self._tmpfs = tmpfs
        self._packages = packages
        self._private = [Path.cwd(), Path(os.path.expanduser("~")), *private]
        self._private.append(Path(self.workspace).parent)
        self._cores = kernel.allowed_cores()
        self._templates: dict[tuple[object, ...], Template] = {}
        os.mkdir(MountedScratch(self.workspace).path)

    def close(self) -> None:
        while self._templates:
            self._templates.popitem()[1].close()
        shutil.rmtree(self.workspace, ignore_errors=True)

    def start(
        self, preload: Preload, limits: Limits, *, bot: Path | None, command: Sequence[str] = ()
    ) -> Process:
        """Start a Python host, or else `command`. `bot` is the file or folder that it may read."""
        template = self.template(preload)
        scratch = (MountedScratch if self._tmpfs else WatchedScratch)(self.workspace)
        is_folder = bot is not None and bot.is_dir()
        folder = "" if bot is None else str(bot if is_folder else bot.parent)
        runtime = []
        if command and not command[0].startswith(f"{folder}/"):
            runtime = readable.runtime_paths(Path(command[0]), private=self._private)
        launch = wire.Launch(
            folder=folder,
            files=own_files(folder) if is_folder else wire.OwnFiles(),
            runtime=runtime,
            command=command,
            scratch=scratch.path,
            scratch_size=limits.scratch,
            memory=limits.memory,
        )
        return Process(template, launch, scratch)

    def build_config(self, tools: Sequence[Path], *, limits: wire.BuildLimits) -> wire.BuildConfig:
        """How to confine a build, which may read what bots may, and what these programs need."""
        needs = [readable.runtime_paths(tool, private=self._private) for tool in tools]
        return wire.BuildConfig(
            readable=sorted({*self._readable}.union(*needs)),
            workspace=self.workspace,
            confined=self.confined,
            tmpfs=self._tmpfs,
            limits=limits,
        )

    def template(self, preload: Preload) -> Template:
        """The template for such processes. It is started if there is none, or if it has died."""
        key = (preload.modules, preload.prepare, preload.for_programs)
        if key in self._templates and not self._templates[key].is_alive:
            self._templates.pop(key).kill()
        if key not in self._templates:
            config = wire.TemplateConfig(
                **preload._asdict(),
                readable=self._readable,
                workspace=self.workspace,
                cores=self._cores,
                confined=self.confined,
                tmpfs=self._tmpfs,
            )
            homes = sorted(str(package.parent) for package in self._packages)
            import_path = list(dict.fromkeys(readable.import_path() + homes))
            try:
                self._templates[key] = Template(config, import_path=import_path)
            except SandboxError:
                # A library that cannot be loaded ahead is left to the bot that asked for it.
                if len(preload.modules) <= bool(preload.game):
                    raise
                config = replace(config, modules=preload.modules[: bool(preload.game)])
                self._templates[key] = Template(config, import_path=import_path)
        return self._templates[key]

    @cached_property
    def _readable(self) -> list[str]:
        return readable.shared_paths(packages=self._packages, private=self._private)
