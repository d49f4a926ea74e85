"""Confining a bot's process. None of the bot's code runs until this is done."""

import os
import resource

from compete.platform.cores import keep_to_cores
from compete.platform.errors import SandboxError
from compete.referee.in_bot import wire
from compete.referee.sandbox.linux import kernel, procfs
from compete.referee.sandbox.linux.landlock import Landlock
from compete.referee.sandbox.linux.own_files import fill_scratch
from compete.referee.sandbox.linux.seccomp import bot_filter, template_filter
from compete.referee.sandbox.runtimes import enter_scratch

_STACK = 8 << 20
# The limit on data counts pages that are reserved and never used, such as most of a thread's
# stack, so it is set above the allowance; the referee watches what is really resident. This has
# room for more stacks than a bot may have threads. Runtimes such as Java's reserve more still.
_RESERVE, _RESERVE_FOR_PROGRAMS = 272 * _STACK, 512 * _STACK
# Memory that is only read costs nothing but page tables, which no other limit of the kernel sees.
_ADDRESS_SPACE = 256 << 30


class Confinement:
    """Made once in a template, which it restricts. Each fork then calls `enter`."""

    def __init__(self, config: wire.TemplateConfig) -> None:
        self._config = config
        self._template = os.getpid()
        reserve = _RESERVE_FOR_PROGRAMS if config.preload.for_programs else _RESERVE
        self._data = procfs.sizes(self._template).data + reserve
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if config.confined:
            # Landlock and seccomp bind only the calling thread and its future children.
            if len(os.listdir("/proc/self/task")) != 1:
                raise SandboxError("an import or a prepare() left a thread running")
            kernel.forbid_new_privileges()
            self._landlock = Landlock(config.readable)
            self._bot_filter = bot_filter(landlock_holds_signals=self._landlock.holds_signals)
            template_filter(for_programs=config.preload.for_programs).install()

    def enter(self, launch: wire.Launch) -> None:
        """Confine this process for good. The order of the steps matters."""
        kernel.die_with_parent(self._template)
        self._enter_scratch(launch)
        kernel.limit(resource.RLIMIT_DATA, self._data + launch.memory)
        kernel.limit(resource.RLIMIT_AS, _ADDRESS_SPACE + launch.memory)
        kernel.limit(resource.RLIMIT_STACK, _STACK)
        kernel.limit(resource.RLIMIT_FSIZE, launch.scratch_size)
        keep_to_cores(self._config.cores)
        if self._config.confined:
            self._landlock.restrict(
                folder=launch.folder, runtime=launch.runtime, scratch=launch.scratch
            )
            kernel.drop_capabilities()
            self._bot_filter.install()
        else:
            os.setpgid(0, 0)  # So that its children can be ended with it.
        kernel.close_from(wire.NOTICES + 1)
        kernel.limit(resource.RLIMIT_NOFILE, procfs.MOST_DESCRIPTORS)

    def _enter_scratch(self, launch: wire.Launch) -> None:
        if self._config.tmpfs:
            kernel.mount_scratch(launch.scratch, size=launch.scratch_size)
        enter_scratch(launch.scratch)
        fill_scratch(launch.folder, launch.files)
