"""The back end for Linux: it keeps the templates, and forks a confined process from one."""

import os
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from compete.platform.cores import allowed_cores, keep_to_cores
from compete.platform.errors import SandboxError
from compete.platform.records import Limits
from compete.referee.in_bot import wire
from compete.referee.sandbox import readable
from compete.referee.sandbox.interface import Preload, Process, Sandbox
from compete.referee.sandbox.linux.own_files import own_files
from compete.referee.sandbox.linux.process import ForkedProcess
from compete.referee.sandbox.linux.scratch import MountedScratch, WatchedScratch
from compete.referee.sandbox.linux.template import Template


class LinuxSandbox(Sandbox):
    """Bots may read `packages`, but not `private`, even inside something that they may read."""

    starts_quickly = True

    def __init__(
        self, *, confined: bool, tmpfs: bool, packages: Collection[Path], private: Sequence[Path]
    ) -> None:
        super().__init__(confined=confined, packages=packages)
        self._tmpfs = tmpfs
        self._private = [Path.cwd(), Path(os.path.expanduser("~")), *private]
        self._private.append(Path(self.workspace).parent)
        self._cores = allowed_cores()
        self._templates: dict[tuple[object, ...], Template] = {}
        os.mkdir(MountedScratch(self.workspace).path)

    def close(self) -> None:
        while self._templates:
            self._templates.popitem()[1].close()
        super().close()

    def keep_to_core(self, core: int) -> None:
        super().keep_to_core(core)
        for template in self._templates.values():
            keep_to_cores([core], pid=template.pid)

    def warm(self, preload: Preload) -> None:
        self._template(preload)

    def start(
        self,
        preload: Preload,
        limits: Limits,
        *,
        bot: Path | None,
        command: Sequence[str] = (),
        variables: Mapping[str, str] = {},
    ) -> Process:
        template = self._template(preload)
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
            variables=variables,
            scratch=scratch.path,
            scratch_size=limits.scratch,
            memory=limits.memory,
        )
        return ForkedProcess(template, launch, scratch)

    def build_config(self, tools: Sequence[Path], *, limits: wire.BuildLimits) -> wire.BuildConfig:
        needs = [readable.runtime_paths(tool, private=self._private) for tool in tools]
        return wire.BuildConfig(
            readable=sorted({*self._readable}.union(*needs)),
            workspace=self.workspace,
            confined=self.confined,
            tmpfs=self._tmpfs,
            limits=limits,
        )

    def _template(self, preload: Preload) -> Template:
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
            try:
                self._templates[key] = Template(config, import_path=self._import_path())
            except SandboxError:
                # A library that cannot be loaded ahead is left to the bot that asked for it.
                rules = preload.game.partition(":")[0]
                if set(preload.modules) <= {rules}:
                    raise
                config = replace(config, modules=[rules] if rules else [])
                self._templates[key] = Template(config, import_path=self._import_path())
        return self._templates[key]

    @cached_property
    def _readable(self) -> list[str]:
        return readable.shared_paths(packages=self._packages, private=self._private)
