"""Choosing a back end, and the few other things that differ between systems.

Code outside this package calls these, and only `entrants/runnable.py` asks which system it is on.
"""

import io
import logging
import os
import re
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from compete.platform.errors import InputError, SandboxError
from compete.referee.in_bot.wire import BuildLimits, SandboxConfig
from compete.referee.sandbox.interface import Sandbox
from compete.referee.sandbox.linux import procfs

if TYPE_CHECKING:
    from compete.referee.sandbox.linux.build import BuildSandbox
    from compete.referee.sandbox.portable.backend import PortableBuild

log = logging.getLogger(__name__)

NAME = {"linux": "Linux", "win32": "Windows", "darwin": "macOS"}.get(sys.platform, sys.platform)
PROGRAM_SUFFIX = ".exe" if NAME == "Windows" else ""


def why_portable() -> str:
    """Why bots start in the portable back end. Empty if they start in Linux's."""
    chosen = os.environ.get("COMPETE_BACKEND", "")
    if chosen not in ("", "linux", "portable"):
        raise InputError(f"COMPETE_BACKEND must be linux or portable, not {chosen!r}.")
    if NAME != "Linux":
        return f"it needs Linux, and this is {NAME}"
    if not procfs.AVAILABLE:
        return "/proc is not mounted"
    return "COMPETE_BACKEND is portable" if chosen == "portable" else ""


def unconfined_sandbox(*, packages: Collection[Path]) -> Sandbox:
    if why_portable():
        from compete.referee.sandbox.portable.backend import PortableSandbox

        return PortableSandbox(packages=packages)
    from compete.referee.sandbox.linux.backend import LinuxSandbox

    return LinuxSandbox(confined=False, tmpfs=False, packages=packages, private=())


def confined_sandbox(
    *, packages: Collection[Path], private: Sequence[Path], prove: Callable[[Sandbox], None]
) -> Sandbox:
    """A sandbox that has passed `prove`. Raises SandboxError, with the cause."""
    if reason := why_portable():
        raise SandboxError(reason)
    from compete.referee.sandbox.linux.backend import LinuxSandbox

    def attempt(*, tmpfs: bool) -> Sandbox:
        sandbox = LinuxSandbox(confined=True, tmpfs=tmpfs, packages=packages, private=private)
        try:
            prove(sandbox)
        except BaseException:
            sandbox.close()
            raise
        return sandbox

    try:
        return attempt(tmpfs=True)
    except SandboxError as error:
        sandbox = attempt(tmpfs=False)
        log.warning("Scratch folders are on disk, and capped by measuring them: %s.", error)
        return sandbox


def build_sandbox(config: SandboxConfig, limits: BuildLimits) -> "BuildSandbox | PortableBuild":
    if why_portable() and not config.confined:
        from compete.referee.sandbox.portable.backend import PortableBuild

        return PortableBuild(config, limits)
    from compete.referee.sandbox.linux.build import BuildSandbox

    return BuildSandbox(config, limits)


def set_up_output() -> None:
    """Let any text be printed. Windows would write files and pipes in a small code page."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            if NAME == "Windows" and not (stream.isatty() or "PYTHONIOENCODING" in os.environ):
                stream.reconfigure(encoding="utf-8", newline="\n")  # CSV brings its own CR.
            stream.reconfigure(errors="backslashreplace")


def is_reserved(name: str) -> bool:
    """Whether this system takes a file of this name for a device, as Windows does `aux.py`."""
    device = re.fullmatch(r"(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\..*)?", name, re.IGNORECASE)
    return NAME == "Windows" and device is not None


@contextmanager
def memory_capped(allowance: int) -> Iterator[None]:
    """On Linux, raise MemoryError in code that would otherwise take all that the machine has."""
    if not procfs.AVAILABLE:
        yield
        return
    import resource

    before = resource.getrlimit(resource.RLIMIT_DATA)
    if before[0] == resource.RLIM_INFINITY:
        most = procfs.sizes(os.getpid()).data + allowance
        resource.setrlimit(resource.RLIMIT_DATA, (most, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)
