"""From a fresh fork to a confined process. None of the bot's code runs until that is done."""

import os
import resource
import signal
import sys
from collections.abc import Callable, Sequence
from resource import RLIMIT_AS, RLIMIT_DATA, RLIMIT_FSIZE, RLIMIT_NOFILE, RLIMIT_STACK
from typing import NoReturn

import msgspec

from compete.referee import cores, procfs
from compete.referee.host import tasks, wire
from compete.referee.host.channel import Channel
from compete.referee.host.rehearsal import rehearse_birth
from compete.referee.sandbox import kernel, mounts
from compete.referee.sandbox.confinement import Confinement

_MOST_DESCRIPTORS = 256
_STACK = 8 << 20
# The limit on data counts pages that are reserved and never used, such as most of a thread's
# stack, so it is set above the allowance; the referee watches what is really resident. Runtimes
# such as Java's reserve far more.
_RESERVE, _RESERVE_FOR_PROGRAMS = 64 << 20, 2 << 30
# Memory that is only read costs nothing but page tables, which no other limit sees.
_ADDRESS_SPACE = 256 << 30

_read_launch = msgspec.json.Decoder(wire.Launch).decode


class Nursery:
    """Everything that can be made ready before the fork, where it costs no page faults."""

    def __init__(self, recipe: wire.Recipe, *, load: Callable[[], None]) -> None:
        self._tmpfs = recipe.tmpfs
        self._template = os.getpid()
        self._channel = Channel(wire.REQUESTS, wire.ANSWERS)
        # Standard input is nothing, and the numbers of a fork's pipes are kept free for them.
        nothing = os.open(os.devnull, os.O_RDONLY)
        for number in (0, wire.REQUESTS, wire.ANSWERS, wire.NOTICES):
            os.dup2(nothing, number)
        if recipe.tmpfs:
            mounts.gain_right_to_mount()
        home = cores.allowed()
        cores.keep_to(recipe.cores)  # Libraries size their thread pools as they load.
        load()
        cores.keep_to(home)
        self._cores = None if home == list(recipe.cores) else recipe.cores
        if recipe.tmpfs:
            _make_home(recipe.scratch)
        self._confinement = None
        if recipe.confined:
            self._confinement = Confinement(
                readable=recipe.readable, for_programs=recipe.for_programs
            )
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        reserve = _RESERVE_FOR_PROGRAMS if recipe.for_programs else _RESERVE
        self._data = procfs.data_size(self._template) + reserve
        self._descriptors = resource.getrlimit(RLIMIT_NOFILE)[0]
        if recipe.tmpfs:
            rehearse_birth(self._be_born)

    def become_bot(self, pipes: Sequence[int]) -> NoReturn:
        try:
            launch = self._be_born(self._channel, pipes)
            if launch.command:
                _become_program(launch)
            else:
                tasks.perform(self._channel)
        finally:
            os._exit(127)

    def _be_born(self, channel: Channel, pipes: Sequence[int]) -> wire.Launch:
        requests, answers, notices, output = pipes
        try:
            os.dup2(output, 1)
            os.dup2(output, 2)
            os.dup2(requests, wire.REQUESTS)
            os.dup2(answers, wire.ANSWERS)
            os.dup2(notices, wire.NOTICES)
            launch = _read_launch(channel.read_line())
            self._confine(launch)
        except Exception as error:
            os.write(answers, f"{error!s:.1000}".replace("\n", " ").encode() + b".\n")
            raise
        os.closerange(wire.NOTICES + 1, self._descriptors)
        channel.write_line(b"")
        return launch

    def _confine(self, launch: wire.Launch) -> None:
        kernel.die_with_parent(self._template)
        if self._tmpfs:
            mounts.mount_scratch(launch.scratch, size=launch.scratch_size)
        else:
            _make_home(launch.scratch)
        os.chdir(launch.scratch)
        for name in launch.files:
            os.symlink(f"{launch.folder}/{name}", name)
        for kind, most in (
            (RLIMIT_DATA, self._data + launch.memory),
            (RLIMIT_AS, _ADDRESS_SPACE + launch.memory),
            (RLIMIT_STACK, _STACK),
            (RLIMIT_FSIZE, launch.scratch_size),
        ):
            _limit(kind, most)
        if self._cores:
            cores.keep_to(self._cores)
        if self._confinement is None:
            os.setpgid(0, 0)
        else:
            self._confinement.enter(
                folder=launch.folder, runtime=launch.runtime, scratch=launch.scratch
            )
        _limit(RLIMIT_NOFILE, _MOST_DESCRIPTORS)  # Last: Landlock's rules may take more.


def _make_home(scratch: str) -> None:
    os.environ["HOME"] = os.environ["TMPDIR"] = scratch
    if tempfile := sys.modules.get("tempfile"):  # A library may have settled on a folder.
        vars(tempfile)["tempdir"] = scratch


def _limit(kind: int, most: int) -> None:
    try:  # noqa: SIM105 (`suppress` costs a fork ten page faults)
        resource.setrlimit(kind, (most, most))
    except ValueError:  # It is lower already.
        pass


def _become_program(launch: wire.Launch) -> None:
    os.dup2(wire.REQUESTS, 0)
    os.dup2(wire.ANSWERS, 1)
    os.closerange(wire.REQUESTS, wire.NOTICES + 1)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execv(launch.command[0], list(launch.command))
    except OSError as error:
        print(f"Cannot run {launch.command[0]}: {error.strerror}", file=sys.stderr)
