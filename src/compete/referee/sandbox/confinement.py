"""All the guards together, in the order in which they must go up."""

import os
from collections.abc import Sequence

from compete.referee.sandbox import kernel
from compete.referee.sandbox.landlock import Landlock
from compete.referee.sandbox.seccomp import bot_filter, template_filter


class Confinement:
    """Begun once in a template, and completed by each of its forks."""

    def __init__(self, *, readable: Sequence[str], for_programs: bool) -> None:
        # Landlock and seccomp bind only the calling thread and its future children.
        if len(os.listdir("/proc/self/task")) != 1:
            raise kernel.SandboxError("an import or a prepare() left a thread running")
        kernel.look_up_calls()
        kernel.forbid_new_privileges()
        self._landlock = Landlock(readable)
        self._filter = bot_filter()
        template_filter(for_programs=for_programs).install()

    def enter(self, *, folder: str, runtime: Sequence[str], scratch: str) -> None:
        self._landlock.restrict(folder=folder, runtime=runtime, scratch=scratch)
        kernel.drop_capabilities()
        self._filter.install()
