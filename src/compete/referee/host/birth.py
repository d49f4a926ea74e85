"""From a fresh fork to a confined process. None of the bot's code runs until that is done."""

import os
import resource
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

import msgspec

from compete.referee import procfs
from compete.referee.host import tasks, wire
from compete.referee.host.channel import Channel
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
    """Everything that can be made ready before the fork."""

    def __init__(self, recipe: wire.Recipe, *, load: Callable[[], None]) -> None:
        self._recipe = recipe
        self._template = os.getpid()
        if recipe.tmpfs:
            mounts.gain_right_to_mount()
        load()
        self._confinement = None
        if recipe.confined:
            self._confinement = Confinement(
                readable=recipe.readable, for_programs=recipe.for_programs
            )
        nothing = os.open(os.devnull, os.O_RDONLY)
        os.dup2(nothing, 0)
        os.close(nothing)
        _limit(resource.RLIMIT_CORE, 0)
        reserve = _RESERVE_FOR_PROGRAMS if recipe.for_programs else _RESERVE
        self._data = procfs.data_size(self._template) + reserve

    def become_bot(self, requests: int, answers: int, output: int) -> NoReturn:
        try:
            try:
                launch = _read_launch(Channel(requests, answers).read_line())
                self._confine(launch)
            except Exception as error:
                os.write(answers, f"{error!s:.1000}".replace("\n", " ").encode() + b".\n")
                raise
            _keep_only({1: output, 2: output, wire.REQUESTS: requests, wire.ANSWERS: answers})
            os.write(wire.ANSWERS, b"\n")
            if launch.command:
                _become_program(launch)
            else:
                tasks.perform(Channel(wire.REQUESTS, wire.ANSWERS))
        finally:
            os._exit(127)

    def _confine(self, launch: wire.Launch) -> None:
        kernel.die_with_parent(self._template)
        if self._recipe.tmpfs:
            mounts.mount_scratch(launch.scratch, size=launch.scratch_size)
        os.chdir(launch.scratch)
        for name in launch.files:
            os.symlink(f"{launch.folder}/{name}", name)
        os.environ["HOME"] = os.environ["TMPDIR"] = launch.scratch
        if tempfile := sys.modules.get("tempfile"):  # A library may have settled on a folder.
            vars(tempfile)["tempdir"] = launch.scratch
        _limit(resource.RLIMIT_DATA, self._data + launch.memory)
        _limit(resource.RLIMIT_AS, _ADDRESS_SPACE + launch.memory)
        _limit(resource.RLIMIT_STACK, _STACK)
        _limit(resource.RLIMIT_FSIZE, launch.scratch_size)
        if self._confinement is None:
            os.setpgid(0, 0)
        else:
            own = [launch.folder, *launch.runtime]
            self._confinement.enter(readable=own, scratch=launch.scratch)


def _limit(kind: int, most: int) -> None:
    with suppress(ValueError):  # It is lower already.
        resource.setrlimit(kind, (most, most))


def _keep_only(descriptors: dict[int, int]) -> None:
    # By way of higher numbers, or one could land on another that has yet to move.
    spare = max(*descriptors, *descriptors.values()) + 1
    for wanted, current in descriptors.items():
        os.dup2(current, spare + wanted)
    for wanted in descriptors:
        os.dup2(spare + wanted, wanted)
    os.closerange(max(descriptors) + 1, resource.getrlimit(resource.RLIMIT_NOFILE)[0])
    _limit(resource.RLIMIT_NOFILE, _MOST_DESCRIPTORS)


def _become_program(launch: wire.Launch) -> None:
    os.dup2(wire.REQUESTS, 0)
    os.dup2(wire.ANSWERS, 1)
    os.closerange(wire.REQUESTS, wire.ANSWERS + 1)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execv(launch.command[0], list(launch.command))
    except OSError as error:
        print(f"Cannot run {launch.command[0]}: {error.strerror}", file=sys.stderr)
