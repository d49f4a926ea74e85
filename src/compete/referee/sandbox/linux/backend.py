"""The back end for Linux: it keeps the templates, and forks a confined process from one."""

import os
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import asdict, replace

from compete.platform.cores import allowed_cores, keep_to_cores
from compete.platform.errors import SandboxError
from compete.referee.in_bot import wire
from compete.referee.sandbox import readable
from compete.referee.sandbox.interface import Process, Sandbox
from compete.referee.sandbox.linux.own_files import own_files
from compete.referee.sandbox.linux.process import ForkedProcess
from compete.referee.sandbox.linux.scratch import WatchedScratch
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
        self._mount_point = os.path.join(self.workspace, "scratch")
        """Where each bot's own tmpfs goes, whose limits the kernel holds."""
        os.mkdir(self._mount_point)

    def close(self) -> None:
        while self._templates:
            self._templates.popitem()[1].close()
        super().close()

    def keep_to_core(self, core: int) -> None:
        super().keep_to_core(core)
        for template in self._templates.values():
            keep_to_cores([core], pid=template.pid)

    def warm(self, preload: wire.Preload) -> None:
        self._template(preload)

    def start(self, preload: wire.Preload, launch: wire.Launch) -> Process:
        template = self._template(preload)
        scratch = None if self._tmpfs else WatchedScratch(self.workspace)
        runtime = []
        if launch.command and not launch.command[0].startswith(f"{launch.folder}/"):
            runtime = readable.runtime_paths(Path(launch.command[0]), private=self._private)
        files = own_files(launch.folder) if launch.is_folder else wire.OwnFiles()
        path = scratch.path if scratch else self._mount_point
        launch = replace(launch, files=files, runtime=runtime, scratch=path)
        return ForkedProcess(template, launch, scratch)

    def config(self, tools: Sequence[Path] = ()) -> wire.SandboxConfig:
        needs = [readable.runtime_paths(tool, private=self._private) for tool in tools]
        return wire.SandboxConfig(
            readable=sorted({*self._readable}.union(*needs)),
            workspace=self.workspace,
            confined=self.confined,
            tmpfs=self._tmpfs,
        )

    def _template(self, preload: wire.Preload) -> Template:
        """The template for such processes. It is started if there is none, or if it has died."""
        key = (preload.modules, preload.prepare, preload.for_programs, preload.rules)
        if key in self._templates and not self._templates[key].is_alive:
            self._templates.pop(key).kill()
        if key not in self._templates:
            config = wire.TemplateConfig(
                **asdict(self.config()), preload=preload, cores=self._cores
            )
            if preload.rules:
                config = replace(config, readable=[*config.readable, preload.rules])
            python = self._python("compete.referee.sandbox.linux.fork_server")
            try:
                self._templates[key] = Template(config, python=python)
            except SandboxError:
                # A library that cannot be loaded ahead is left to the bot that asked for it.
                rules = preload.game.partition(":")[0]
                if set(preload.modules) <= {rules}:
                    raise
                preload = replace(preload, modules=(rules,) if rules else ())
                self._templates[key] = Template(replace(config, preload=preload), python=python)
        return self._templates[key]

    @cached_property
    def _readable(self) -> list[str]:
        return readable.shared_paths(packages=self._packages, private=self._private)
