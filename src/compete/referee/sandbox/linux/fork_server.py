"""A template's own process. It imports libraries, and then forks a process for each bot.

Bots are never forked from the referee, whose memory holds hidden state.
"""

import fcntl
import gc
import os
import signal
import socket
import struct
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

import msgspec

from compete.platform.cores import allowed_cores, keep_to_cores
from compete.platform.game_modules import describe_error
from compete.platform.values import encode
from compete.referee.in_bot import wire
from compete.referee.in_bot.loader import preload
from compete.referee.in_bot.main import Channel, perform_task, warm_up
from compete.referee.sandbox.linux import kernel
from compete.referee.sandbox.linux.confinement import Confinement

_read_launch = msgspec.json.Decoder(wire.Launch).decode
_PIPES = struct.Struct("4i")


def main() -> None:
    # The socket moves clear of the numbers that a fork gives its pipes.
    given = int(sys.argv[1])
    control = socket.socket(fileno=fcntl.fcntl(given, fcntl.F_DUPFD_CLOEXEC, wire.NOTICES + 1))
    os.close(given)
    config = msgspec.json.decode(sys.stdin.buffer.read(), type=wire.TemplateConfig)
    try:
        forks = _Forks(_prepare(config), is_confined=config.confined)
    except Exception as error:
        control.sendall(encode(describe_error(error)) + b"\n")
        return
    try:
        with suppress(ConnectionError):
            control.sendall(b"null\n")
            _serve(control, forks)
    finally:
        forks.end_all()
    # The referee has gone. If it was killed, nobody else will remove its files.
    import shutil

    shutil.rmtree(config.workspace, ignore_errors=True)
    os._exit(0)


def _prepare(config: wire.TemplateConfig) -> Confinement:
    # Standard input is empty, and the numbers of a fork's pipes are kept free for them.
    nothing = os.open(os.devnull, os.O_RDONLY)
    for number in (0, wire.REQUESTS, wire.ANSWERS, wire.NOTICES):
        os.dup2(nothing, number)
    if config.tmpfs:
        kernel.gain_right_to_mount()
    own_cores = allowed_cores()
    keep_to_cores(config.cores)  # Libraries size their thread pools as they load.
    preload(config.preload.modules, prepare=config.preload.prepare, rules=config.preload.rules)
    if config.preload.game:
        with suppress(Exception):  # A real match will report it.
            warm_up(config.preload)
    keep_to_cores(own_cores)
    sys.stdout.flush()
    confinement = Confinement(config)
    gc.collect()
    gc.freeze()  # Otherwise a collection in a fork would copy every page that holds an object.
    return confinement


def _serve(control: socket.socket, forks: "_Forks") -> None:
    room = socket.CMSG_LEN(_PIPES.size)
    while True:
        message, enclosed, _, _ = control.recvmsg(wire.ORDER.size, room)
        if not message:
            return
        order, pid = wire.ORDER.unpack(message)
        if order == wire.FORK:
            control.sendall(wire.ORDER.pack(order, forks.start(_PIPES.unpack(enclosed[0][2]))))
        elif order == wire.STATUS:
            control.sendall(wire.ORDER.pack(order, forks.end(pid)))
        else:
            forks.end_without_waiting(pid)


class _Forks:
    """A fork's process id stays reserved until it is waited for, so a kill never hits another."""

    def __init__(self, confinement: Confinement, *, is_confined: bool) -> None:
        self._confinement = confinement
        self._is_confined = is_confined
        self._living: set[int] = set()
        self._dying: list[int] = []

    def start(self, pipes: Sequence[int]) -> int:
        if (pid := os.fork()) == 0:
            _run_bot(self._confinement, pipes)
        self._living.add(pid)
        for pipe in pipes:
            os.close(pipe)
        return pid

    def end(self, pid: int) -> int:
        """Kill it, and give its exit status, or minus the signal that ended it."""
        self._kill(pid)
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])

    def end_without_waiting(self, pid: int) -> None:
        """Kill it, and wait only for earlier ones. An exit takes as long as the next fork."""
        self._kill(pid)
        self._dying.append(pid)
        if len(self._dying) > 2:
            os.waitpid(self._dying.pop(0), 0)

    def end_all(self) -> None:
        for pid in [*self._living]:
            self.end(pid)
        while self._dying:
            os.waitpid(self._dying.pop(), 0)

    def _kill(self, pid: int) -> None:
        self._living.remove(pid)
        os.kill(pid, signal.SIGKILL)
        if not self._is_confined:  # It then leads a group, and may have children.
            with suppress(OSError):
                os.killpg(pid, signal.SIGKILL)


def _run_bot(confinement: Confinement, pipes: Sequence[int]) -> NoReturn:
    """In a new fork: confine the process, tell the referee, and only then run the bot."""
    requests, answers, notices, output = pipes
    try:
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.dup2(requests, wire.REQUESTS)
        os.dup2(answers, wire.ANSWERS)
        os.dup2(notices, wire.NOTICES)
        channel = Channel()
        try:
            launch = _read_launch(channel.read_line())
            confinement.enter(launch)
        except Exception as error:
            channel.refuse(error)
            raise
        channel.write_line(b"")
        if launch.command:
            os.environ.update(launch.variables)
            _run_program(launch.command)
        else:
            perform_task(channel)
    finally:
        os._exit(127)


def _run_program(command: Sequence[str]) -> None:
    os.dup2(wire.REQUESTS, 0)
    os.dup2(wire.ANSWERS, 1)
    os.closerange(wire.REQUESTS, wire.NOTICES + 1)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execv(command[0], list(command))
    except OSError as error:
        print(f"Cannot run {command[0]}: {error.strerror}", file=sys.stderr)
