"""What the referee and its own processes say to each other: one JSON value a line.

A new process reads a `Launch`, confines itself and answers with an empty line, or with why it
could not. That line comes before any of the bot's code runs, so a bot cannot forge a failure of
the sandbox. A Python bot's process then reads a `Task`, and after that one request for each move:

    request    [turn, deadline, events]      deadline is on the bot's own clock
    answer     [turn, value]                 turn 0 answers the task
    failure    [fault, detail]

Asked to play a script whose `bytecode` is null, it first sends that bytecode as a JSON string. That
too comes before any of the bot's code runs, so a bot cannot leave a note in it for a later match.
"""

import struct
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from compete.platform.records import Fault
from compete.platform.values import Json

REQUESTS, ANSWERS, NOTICES = 3, 4, 5
LONGEST_LINE = 64 << 10
DEEPEST_ANSWER = 32
FORFEIT = "$forfeit"
"""The key of the event that stands for a ply of forfeits. Its value lists the seats."""

NOTICE = struct.Struct("qd")
"""A turn, and the sleep charged in it so far. On a pipe of its own, which any thread may read."""

PIPES = struct.Struct("4i")
"""With an order to fork come the new process's ends of requests, answers, notices and output."""

ORDER = struct.Struct("ci")
FORK, REAP, STATUS = b"f", b"r", b"s"
"""To a template: fork; kill and forget a fork; the same, and report how it ended."""


class ReportedFaultError(Exception):
    """A fault that the host names: raised there to be sent, and in the referee when it arrives."""

    def __init__(self, fault: Fault, detail: str) -> None:
        super().__init__(detail)
        self.fault = fault


class Recipe(Struct, frozen=True, kw_only=True):
    """How a template starts. Every fork inherits this, so it holds nothing about any match."""

    modules: Sequence[str]
    game: str = ""
    game_options: Mapping[str, Any] = {}
    prepare: str = ""
    """The module of an installed bot."""
    readable: Sequence[str] = ()
    workspace: str
    scratch: str
    """Where its forks mount their scratch folders, if they do."""
    cores: Sequence[int]
    """Those that bots may use. The template itself keeps to its referee's, which may be fewer."""
    confined: bool
    tmpfs: bool
    for_programs: bool = False


class Launch(Struct, frozen=True, kw_only=True):
    folder: str = ""
    """Where the bot's own files are."""
    files: Sequence[str] = ()
    """Those to link into its scratch folder, which is where it works."""
    runtime: Sequence[str] = ()
    command: Sequence[str] = ()
    """If given, the process becomes this program."""
    scratch: str
    scratch_size: int
    memory: int


class Code(Struct, frozen=True, kw_only=True):
    """Where a Python bot's class is."""

    target: str = ""
    script: str = ""
    is_package: bool = False
    adapters: Sequence[str] = ()
    """Games that can make a bot of a file with no `Bot`."""
    bytecode: bytes | None = None
    """The script, compiled by an earlier process. Empty if each must compile it for itself."""


class Play(Struct, frozen=True, kw_only=True, tag=True):
    code: Code
    options: Mapping[str, Any]
    game: str
    game_options: Mapping[str, Any]
    setup: Json
    seat: int
    seed: int
    move_time: float
    fair_clock: bool


class Inspect(Struct, frozen=True, kw_only=True, tag=True):
    code: Code
    name: str
    options: Mapping[str, Any]


class Prove(Struct, frozen=True, tag=True):
    canary: str


Task = Play | Inspect | Prove


class Description(Struct, frozen=True, kw_only=True):
    """The answer to `Inspect`."""

    game: str | None = None
    summary: str = ""
    options: Mapping[str, str] = {}
    """Each option's default, as one would type it."""
    bad_option: str = ""
