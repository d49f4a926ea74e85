"""What the referee and its own processes say to each other: one JSON value a line.

A new process reads a `Launch`, confines itself and answers with an empty line, or with why it
could not. That line comes before any of the bot's code runs, so a bot cannot forge a failure of
the sandbox. A Python bot's process then reads a `Task`, and after that one request for each move:

    request    [turn, times, events]         see `times` in `main._Timer`
    answer     [turn, value]                 turn 0 answers the task; a note may follow a move
    failure    [fault, detail]
"""

import struct
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from compete.platform.dialect import ProtocolError
from compete.platform.records import Fault, TimeControl
from compete.platform.values import Json, brief, decode

REQUESTS, ANSWERS, NOTICES = 3, 4, 5
LONGEST_LINE = 64 << 10
DEEPEST_ANSWER = 32
FORFEIT = "$forfeit"
"""The key of the event that stands for a ply of forfeits. Its value lists the seats."""

NOTICE = struct.Struct("qd")
"""A turn, and the sleep charged in it so far. On a pipe of its own, which any thread may read."""


ORDER = struct.Struct("ci")
"""What the referee sends to a template: one of the letters below, and a process id."""
FORK, REAP, STATUS = b"f", b"r", b"s"
"""Fork, on the pipes enclosed; kill a fork; kill a fork and report how it ended."""


class ReportedFaultError(Exception):
    """A fault that a bot's own process reports. It is raised there, and again in the referee."""

    def __init__(self, fault: Fault, detail: str) -> None:
        super().__init__(detail)
        self.fault = fault


class Preload(Struct, frozen=True):
    """What a process should have loaded before its bot's clock starts."""

    modules: tuple[str, ...] = ()
    prepare: tuple[str, ...] = ()
    """The modules of installed bots."""
    for_programs: bool = False
    game: str = ""
    """The rules, as `module:Class`."""
    game_options: Mapping[str, Any] = {}
    rules: str = ""
    """The folder of a game's frozen files, which the process may read and import."""


class SandboxConfig(Struct, frozen=True, kw_only=True):
    """How a bot or a build is confined."""

    readable: Sequence[str]
    workspace: str
    confined: bool
    tmpfs: bool
    """Whether the system allows namespaces."""


class TemplateConfig(SandboxConfig, frozen=True, kw_only=True):
    """How a template starts. Every fork inherits this, so it holds nothing about any match."""

    preload: Preload
    cores: Sequence[int]
    """The cores that bots may use. The template itself stays on its referee's."""


class OwnFiles(Struct, frozen=True):
    """How a bot's files appear in its scratch folder, which is where it works."""

    folders: Sequence[str] = ()
    links: Sequence[str] = ()
    copies: Sequence[str] = ()


class Launch(Struct, frozen=True, kw_only=True):
    """One process to start. Linux's back end fills in `files`, `runtime` and `scratch`."""

    folder: str
    """Where the bot's own files are, which it may read."""
    is_folder: bool
    """Whether the bot is that whole folder, whose files then appear in its scratch folder."""
    command: Sequence[str]
    """If given, the process becomes this program."""
    variables: Mapping[str, str]
    """More for that program's environment."""
    scratch_size: int
    memory: int
    files: OwnFiles = OwnFiles()
    runtime: Sequence[str] = ()
    scratch: str = ""


class BuildLimits(Struct, frozen=True, kw_only=True):
    seconds: float
    memory: int
    disk: int


class Rules(Struct, frozen=True, kw_only=True):
    """The game that a bot is loaded for, and its clock."""

    target: str
    options: Mapping[str, Any]
    clock: TimeControl


class InstalledBots(Struct, frozen=True, kw_only=True):
    """Where the code of the built-in and the plugins' bots is."""

    classes: Sequence[str] = ()
    """Each as `module:Class`."""
    paths: tuple[str, ...] = ()
    """Their files, and their folders, which end in a separator."""
    listings: Sequence[str] = ()
    """The `__init__.py` of the packages above a bot's module, which only register bots."""
    games: Sequence[str] = ()
    """The games' modules that may load such a bot."""


class Libraries(Struct, frozen=True, kw_only=True):
    """What an entry may import, beside the standard library and its own files."""

    listed: Sequence[str]
    """As the organiser wrote them."""
    modules: frozenset[str]
    """The top-level modules of those, of the game and of compete, and of all that they need."""


class Code(Struct, frozen=True, kw_only=True):
    """Where a Python bot's class is."""

    target: str = ""
    script: str = ""
    is_package: bool = False
    above: Sequence[str] = ()
    """The bot's own folders above the script's, which it may import from too."""
    adapters: Sequence[str] = ()
    """Games that can make a bot of a file with no `Bot`."""
    rules: Rules | None = None
    """The game to play. An agent written for Kaggle names none, and is taken to be for this."""
    bytecode: bytes = b""
    """The script, as a `Compile` task gave it. If empty, each process compiles it."""
    barred: InstalledBots | None = None
    """The installed bots, if this bot is barred from using them."""
    libraries: Libraries | None = None
    is_profiled: bool = False


class Play(Struct, frozen=True, kw_only=True, tag=True):
    code: Code
    options: Mapping[str, Any]
    setup: Json
    seat: int
    seed: int
    fair_clock: bool
    by_points: bool


class Inspect(Struct, frozen=True, kw_only=True, tag=True):
    """Load and construct a bot. The answer is its `Description`."""

    code: Code
    name: str
    options: Mapping[str, Any]
    game: str | None
    """A bot that names another game is not constructed."""
    seats: int
    clock: TimeControl


class Compile(Struct, frozen=True, tag=True):
    """Give a script's bytecode. None of it is run, so a bot cannot leave a note in the answer."""

    script: str


class Prove(Struct, frozen=True, tag=True):
    """Try what the sandbox forbids, on a file made for that. The answer lists what worked."""

    canary: str


class Call(Struct, frozen=True, tag=True):
    """Call one of our own functions, given as `module:function`. No bot is loaded."""

    target: str
    keywords: Mapping[str, Any]


Task = Call | Play | Inspect | Compile | Prove


class Description(Struct, frozen=True, kw_only=True):
    """What a bot says about itself."""

    game: str | None = None
    summary: str = ""
    options: Mapping[str, str] = {}
    """Each option's default, as one would type it."""
    fractional: Sequence[str] = ()
    """The options that take any number, and not only a whole one."""
    bad_option: str = ""


class FunctionTime(Struct, frozen=True):
    """The time that a bot spent in a function's own lines, and in total with what it called."""

    function: str
    file: str
    line: int
    own: float
    total: float


def check_length(line: bytes) -> None:
    if len(line) > LONGEST_LINE:
        raise ProtocolError(f"sent a line of more than {LONGEST_LINE:,} bytes")


def read_json(line: bytes) -> Json:
    """Decode a line from a process that cannot be trusted. Raises ProtocolError."""
    try:
        value = decode(line)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise ProtocolError(f"sent {quote(line)}, which is not a line of JSON") from None
    except RecursionError:
        pass
    else:
        if len(line) <= 2 * DEEPEST_ANSWER or not _is_deeper(value, DEEPEST_ANSWER):
            return value
    raise ProtocolError(f"sent an answer nested more than {DEEPEST_ANSWER} deep")


def quote(line: bytes) -> str:
    return brief(line[:200].decode(errors="replace"))


def _is_deeper(value: Json, depth: int) -> bool:
    if not isinstance(value, list | dict):
        return False
    parts = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(_is_deeper(part, depth - 1) for part in parts)
