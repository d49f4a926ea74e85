"""What a bot's runtime is told through its environment, and its words for lack of memory."""

import os
import sys
from pathlib import Path

ENVIRONMENT = {
    "PYTHONUTF8": "1",
    "PYTHONUNBUFFERED": "1",
    "PYTHONHASHSEED": "0",  # Or the order of a set would differ between workers.
    "PYTHONBREAKPOINT": "0",  # One left in after `compete debug` does no harm.
    "MALLOC_ARENA_MAX": "1",
    # Importing numpy would start a thread, which the sandbox would not bind.
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")},
}
"""For every bot, on every system."""

JAVA_BANNER = "Picked up JAVA_TOOL_OPTIONS:"
"""How the line starts that Java prints when it reads the variable below."""

_OUT_OF_MEMORY_WORDS = (
    "bad_alloc",
    "out of memory",
    "outofmemory",
    "memory allocation",
    "insufficient memory",
    "not enough memory",
    "can't allocate memory",
    "can't start new thread",
)
_HEAP_SHARE = 0.75
"""The rest is for the runtime's own code, stacks and tables."""


def enter_scratch(scratch: str) -> None:
    """Make a folder this process's working folder, its home and its temporary folder."""
    os.chdir(scratch)
    os.environ["HOME"] = os.environ["TMPDIR"] = scratch
    if tempfile := sys.modules.get("tempfile"):  # A library may have chosen a folder already.
        vars(tempfile)["tempdir"] = scratch


def runtime_variables(program: str, *, memory: int) -> dict[str, str]:
    """Environment variables for a program. Without them a runtime sizes its heap for the machine.

    Each runtime ignores those of the others, and a flag in the bot's command overrides its own.
    """
    heap = int(memory * _HEAP_SHARE)
    variables = {
        "JAVA_TOOL_OPTIONS": (
            f"-XX:MaxRAM={memory} -XX:MaxRAMPercentage={100 * _HEAP_SHARE} -XX:-UsePerfData "
            "-XX:+NeverActAsServerClassMachine "  # It then collects garbage on one thread.
            "-XX:+DisplayVMOutputToStderr -Xlog:disable -Xlog:all=warning:stderr"
        ),
        "NODE_OPTIONS": f"--max-old-space-size={heap >> 20}",
        "GOMEMLIMIT": str(heap),
        "DOTNET_GCHeapHardLimit": hex(heap),
        "DOTNET_EnableDiagnostics": "0",  # It needs a socket.
        "DOTNET_EnableWriteXorExecute": "0",  # It needs shared memory.
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    }
    if (dotnet := Path(program).resolve()).stem == "dotnet":
        variables["DOTNET_ROOT"] = str(dotnet.parent)
    return variables


def says_out_of_memory(text: str) -> bool:
    """Whether a bot's last output, or its exception, tells of a lack of memory."""
    return any(words in text[-4000:].lower() for words in _OUT_OF_MEMORY_WORDS)
