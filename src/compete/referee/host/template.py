"""The template: a clean process that has only imported libraries, and forks bots on request.

Bots are never forked from the referee, whose memory holds hidden state.
"""

import fcntl
import os
import socket
import sys
from contextlib import suppress
from importlib import import_module

import msgspec

from compete.platform.values import encode
from compete.referee.host import wire
from compete.referee.host.birth import Nursery
from compete.referee.host.forks import Forks
from compete.referee.host.heap import settle_heap
from compete.referee.host.rehearsal import rehearse_match


def main() -> None:
    # Moved clear of the numbers that a fork gives its pipes.
    given = int(sys.argv[1])
    control = socket.socket(fileno=fcntl.fcntl(given, fcntl.F_DUPFD_CLOEXEC, wire.NOTICES + 1))
    os.close(given)
    recipe = msgspec.json.decode(sys.stdin.buffer.read(), type=wire.Recipe)
    try:
        nursery = Nursery(recipe, load=lambda: _load(recipe))
    except Exception as error:
        control.sendall(encode(f"{type(error).__name__}: {error}") + b"\n")
        return
    settle_heap()
    forks = Forks(is_confined=recipe.confined)
    try:
        with suppress(ConnectionError):
            control.sendall(b"null\n")
            _serve(control, nursery, forks)
    finally:
        forks.end_all()
    # The referee has gone. If it was killed, nobody else will tidy up.
    import shutil

    shutil.rmtree(recipe.workspace, ignore_errors=True)
    os._exit(0)


def _load(recipe: wire.Recipe) -> None:
    for module in recipe.modules:
        with suppress(ImportError):  # The bot that needs it meets the same error, as its own.
            import_module(module)
    if recipe.prepare:
        getattr(import_module(recipe.prepare), "prepare", lambda: None)()
    rehearse_match(recipe)
    sys.stdout.flush()


def _serve(control: socket.socket, nursery: Nursery, forks: Forks) -> None:
    """Each fork makes this loop fault on every page that it writes, so it calls little but C."""
    room = socket.CMSG_LEN(wire.PIPES.size)
    while True:
        message, enclosed, _, _ = control.recvmsg(wire.ORDER.size, room)
        if not message:
            return
        order, child = wire.ORDER.unpack(message)
        if order == wire.FORK:
            pipes = wire.PIPES.unpack(enclosed[0][2])
            child = os.fork()
            if child == 0:
                nursery.become_bot(pipes)
            forks.living.add(child)
            for pipe in pipes:
                os.close(pipe)
            control.sendall(wire.ORDER.pack(order, child))
        elif order == wire.REAP:
            forks.dismiss(child)
        else:
            control.sendall(wire.ORDER.pack(order, forks.end(child)))
