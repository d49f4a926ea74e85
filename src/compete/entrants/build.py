"""Building a bot from its source, once for each version.

The result is a snapshot like any other: the source with what the build made of it. It is stored
in the database, and travels to a cluster, so nothing is built twice. Run as a module, this file is
the process that supervises one build.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

import msgspec

from compete.entrants.snapshot import VENDORED, Snapshot, take_snapshot, unpack
from compete.platform.binaries import PROGRAM_STARTS
from compete.platform.errors import CompeteError
from compete.referee.in_bot.wire import BuildLimits, SandboxConfig
from compete.referee.launcher import LoadError
from compete.referee.sandbox.interface import Sandbox
from compete.referee.sandbox.system import build_sandbox
from compete.settings import Settings
from compete.settings.manifest import Manifest

_TOOLS = ("make", "cmake", "ninja", "cc", "c++", "gcc", "g++", "clang", "javac", "rustc", "cargo")
_OBJECTS = re.compile(r".*\.(o|obj|gch|pch|rlib|rmeta)|CMakeCache\.txt|CMakeFiles")
_LIBRARIES = re.compile(r".*\.(class|a|so|dylib|dll|lib|exe|d)")
_CARGO_CACHES = ("deps", "incremental", "build")
_ERROR = re.compile(r"(?i)\berror\b[:\[ ]|undefined reference|\*\*\* |^Cannot run ")
_LINES_SHOWN = 30
_SMALL_JVM = "-Xmx1g -XX:+UseSerialGC -XX:-UsePerfData"


class _Job(msgspec.Struct, kw_only=True):
    source: bytes
    manifest: Manifest
    path: Sequence[str]
    config: SandboxConfig
    limits: BuildLimits


class Builder:
    """Builds bots and stores them in `db`, or finds them there. Threads may share one."""

    def __init__(self, settings: Settings, *, db: Path | None) -> None:
        self._settings, self._db = settings, db
        self._unstored: dict[str, Snapshot | str] = {}

    def build(self, source: Snapshot, manifest: Manifest, sandbox: Sandbox) -> Snapshot:
        """Build a source, or find its build. Raises LoadError, with the compiler's first errors."""
        from compete.platform.store import Reader, Store, Writer  # The supervisor needs none.

        result = self._unstored.get(source.hash)
        if result is None:
            # A command that stores nothing may still find an earlier build.
            with Store(self._db or self._settings.db) as store:
                if stored := Reader(store).build_of(source.hash):
                    return Snapshot(*stored)
            result = self._supervise(source, manifest, sandbox)
            if self._db and not isinstance(result, str):
                with Store(self._db, create=True) as store:
                    Writer(store).add_build(source.hash, *result)
            else:  # A failure is not stored, as installing a compiler may mend it.
                self._unstored[source.hash] = result
        if isinstance(result, str):
            raise LoadError(result)
        return result

    def _supervise(self, source: Snapshot, manifest: Manifest, sandbox: Sandbox) -> Snapshot | str:
        tools = _tools()
        its = self._settings
        limits = BuildLimits(seconds=its.build_time, memory=its.build_memory, disk=its.build_disk)
        config = sandbox.config(tools)
        path = [*dict.fromkeys([*(str(tool.parent) for tool in tools), "/usr/bin", "/bin"])]
        job = _Job(
            source=source.archive, manifest=manifest, path=path, config=config, limits=limits
        )
        # Not a `Helper`, which has a second thread: such a process cannot enter a user namespace.
        with subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd="/",
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        ) as supervisor:
            try:
                answer, errors = supervisor.communicate(msgspec.msgpack.encode(job))
            finally:
                supervisor.terminate()
        if supervisor.returncode:
            cause = errors.decode(errors="replace").strip().rpartition("\n")[2]
            raise CompeteError(f"This machine could not run a build: {cause}")
        result: Snapshot | str = msgspec.msgpack.decode(answer, type=Snapshot | str)
        return result


@cache
def _tools() -> list[Path]:
    """Find the compilers on the organiser's PATH, which may be installed outside /usr."""
    found = [Path(path) for path in map(shutil.which, _TOOLS) if path and os.path.isabs(path)]
    if rustc := shutil.which("rustc"):
        # With rustup, this one needs the home folder to find the real compiler.
        answer = subprocess.run([rustc, "--print", "sysroot"], capture_output=True, cwd="/")
        real = Path(os.fsdecode(answer.stdout.strip()), "bin")
        if real.is_absolute() and (real / "cargo").exists():
            found = [
                real / tool.name if tool.name in ("rustc", "cargo") else tool for tool in found
            ]
    # Those that the organiser put ahead of the system's stay ahead.
    return sorted(found, key=lambda tool: str(tool.parent) in ("/usr/bin", "/bin"))


def _build(job: _Job) -> Snapshot:
    with closing(build_sandbox(job.config, job.limits)) as sandbox:
        home, work = Path(sandbox.folder, "home"), Path(sandbox.folder, "bot")
        home.mkdir()
        folder = unpack(job.source, work)
        _prepare(folder, products=job.manifest.command)
        environment = {
            "PATH": os.pathsep.join(job.path),
            "LANG": "C.UTF-8",
            "USER": "bot",
            "HOME": str(home),
            "TMPDIR": str(home),
            "CARGO_NET_OFFLINE": "true",
            "JAVA_TOOL_OPTIONS": f"-Djava.io.tmpdir={home} {_SMALL_JVM}",
        }
        problem, output = sandbox.run(job.manifest.build, cwd=str(folder), env=environment)
        if problem:
            raise LoadError(_failure(job.manifest.build, problem, output.replace(f"{folder}/", "")))
        # This process is not confined, and the build may have put a link in its folder's place.
        if folder.resolve() != folder or not folder.is_dir():
            raise LoadError("its build removed its own folder")
        try:
            _tidy(folder)
        except OSError as error:
            raise LoadError(f"what its build made cannot be read: {error.strerror}") from None
        return take_snapshot(folder)


def _prepare(folder: Path, *, products: Sequence[str]) -> None:
    """Remove what was built elsewhere, and mend what a trip through Windows does to scripts."""
    named = {Path(os.path.normpath(folder / word)) for word in products}
    for path in _paths(folder):
        data = path.read_bytes() if path.is_file() else b""
        is_binary = data.startswith(PROGRAM_STARTS) or (path in named and path.suffix == ".jar")
        is_binary |= path in named and data.startswith(b"MZ")
        is_cargos = path.name == "target" and path.with_name("Cargo.toml").exists()
        if is_binary or is_cargos or _OBJECTS.fullmatch(path.name):
            _remove(path)
        elif path.is_file() and _LIBRARIES.fullmatch(path.name):
            path.unlink()
        elif data.startswith(b"#!") or path.name.lower().endswith(("makefile", ".mk")):
            path.write_bytes(data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n"))
            path.chmod(0o755 if data.startswith(b"#!") else 0o644)
    for path in _paths(folder):
        if path in named:  # It may be a script that an earlier build made, or the source itself.
            os.utime(path, (1e9, 1e9))


def _tidy(folder: Path) -> None:
    """Remove what only the compiler needed. No link is followed."""
    for path in _paths(folder):
        is_cargos = path.name in _CARGO_CACHES and path.parent.parent.name == "target"
        if is_cargos or _OBJECTS.fullmatch(path.name):
            _remove(path)
        elif not path.is_symlink() and path.is_file():
            with path.open("rb") as file:
                if file.read(4).startswith((b"#!", b"\x7fELF")):
                    path.chmod(0o755)  # On some systems the build's own chmod does nothing.


def _paths(folder: Path) -> Iterator[Path]:
    """Give everything in a folder but vendored crates. A folder that is removed is not entered."""
    waiting = [folder]
    while waiting:
        for path in list(waiting.pop().iterdir()):
            yield path
            if not path.is_symlink() and path.is_dir() and not (path / VENDORED).exists():
                waiting.append(path)


def _remove(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink()
    else:
        with suppress(RecursionError):
            shutil.rmtree(path)


def _failure(build: Sequence[str], problem: str, output: str) -> str:
    """Describe a failed build in one line, then quote it from just before its first error."""
    lines = [f"{line:.300}" for line in output.splitlines() if "JAVA_TOOL_OPTIONS" not in line]
    first = next((at for at, line in enumerate(lines) if _ERROR.search(line)), None)
    start = max(0, len(lines) - _LINES_SHOWN if first is None else first - 2)
    summary = f"its build, {' '.join(build):.80}, {problem}"
    if first is not None:
        summary += f": {lines[first].strip()}"
    return "\n".join([summary, *lines[start : start + _LINES_SHOWN]])


def _main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the build is ended too.
    result: Snapshot | str
    try:
        result = _build(msgspec.msgpack.decode(sys.stdin.buffer.read(), type=_Job))
    except LoadError as error:
        result = str(error).encode(errors="replace").decode()
    sys.stdout.buffer.write(msgspec.msgpack.encode(result))


if __name__ == "__main__":
    _main()
