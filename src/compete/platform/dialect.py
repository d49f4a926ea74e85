"""The contract for a line protocol, spoken on stdin and stdout with a bot that is a program."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol

from compete.platform.game import Game, State
from compete.platform.records import Limits
from compete.platform.values import Event, Json, Move

CHATTER: Any = object()
"""What `hear` gives for a line that is no answer. The line is kept with the bot's output."""
UNDERSTOOD: Any = object()
"""The same for a line that is not worth keeping, such as an acknowledgement."""


class ProtocolError(Exception):
    """The bot broke the protocol. The message quotes what it said."""


class SettingError(ProtocolError):
    """The bot cannot take one of its settings. The message says which, and what it can take."""


@dataclass(frozen=True, kw_only=True)
class Briefing:
    """What a bot may be told as its match starts."""

    game: Game
    setup: Json
    seat: int
    seats: int
    seed: int
    """The bot's own seed, never the match's."""
    limits: Limits
    settings: Mapping[str, Any]
    """The `[info]` table of its `bot.toml`, with the options of its spec laid over it."""
    variant: str = ""
    """The one of its dialect's `variants` that this bot understands."""

    def wall_time(self, seconds: float, *, threads: int) -> float:
        """Give the elapsed time in which so many busy threads are charged `seconds`."""
        return seconds / threads if self.limits.clock == "fair" else seconds


class ServedBot(Protocol):
    """One of our bots, playing for another program. Its methods raise CompeteError if it fails."""

    name: str
    version: str

    def start(self, game: Game, *, setup: Json, seat: int) -> None:
        """Begin a match, in a fresh process."""

    def observe(self, event: Event) -> None:
        """Apply an event, including that of its own move."""

    def choose(self, *, seconds: float) -> Move:
        """A legal move. The bot is told that it has `seconds`."""


class Dialect(ABC):
    """The referee's half of one conversation. It handles text; pipes and clocks are not its job."""

    name: ClassVar[str]
    game: ClassVar[str | None] = None
    """The only game that this protocol can play, if any."""
    executables: ClassVar[str | None] = None
    """A glob for dropped executables that speak this protocol with no `bot.toml`."""
    signature: ClassVar[bytes] = b""
    """A word that its engines' files contain. With one, it is its game's usual protocol: any
    executable that is entered for the game speaks it, and one with the word needs no game named."""
    data_files: ClassVar[tuple[str, ...]] = ()
    """The endings of files, such as networks, that such an engine may load from beside itself."""
    drops_early_requests: ClassVar[bool] = True
    """Whether a program may miss a request that comes while its last search is still ending."""
    reusable: ClassVar[bool] = False
    """Whether one process can play several matches, under `--reuse`. See `greet_again`."""
    clocks: Sequence[float] = ()
    """Under a time control, the seconds that each seat has left. It is set before each `ask`."""
    note: Json = None
    """`hear` may set this to what the bot says about its move. It is cleared before each `ask`."""
    variants: ClassVar[Sequence[str]] = ("",)
    """Ways to speak it. Each bot gets the first with which it makes its trial moves."""

    def __init__(self, briefing: Briefing, send: Callable[[bytes], None]) -> None:
        self.briefing = briefing
        self.send = send

    @abstractmethod
    def greet(self) -> None:
        """Send the opening words. The first answer from `hear` means that the bot is ready."""

    def greet_again(self) -> None:
        """Open the next match, in a process that was kept and so never got `finish`.

        `briefing` has a new setup, seat and seed. If this fails, a fresh process is started.
        """
        self.greet()

    @abstractmethod
    def ask(self, state: State, *, events: Sequence[Event], time_left: float, bank: float) -> None:
        """Ask for a move. `state` is the true state.

        `events` are those since the last request, redacted and already encoded (`msgspec.Raw`).
        """

    @abstractmethod
    def hear(self, line: bytes) -> Move:
        """The answer in one line, RESIGN or CHATTER. Raises ProtocolError."""

    def finish(self) -> bool:
        """Say that the match is over, if the protocol can. If so, the bot has a moment to exit."""
        return False

    def explain_silence(self) -> str:
        """Name a likely cause for a turn on which the bot had to be stopped, if one is known."""
        return ""

    def explain_illegal_move(self) -> str:
        """Say what the bot played and why that is wrong, if the rules' words would not suit it."""
        return ""

    def dispute(self, state: State) -> str:
        """Say why the rules would wrong this bot, in a match that was played to its end.

        The match is then void, so the reason must never rest on the bot's own word.
        """
        return ""

    @classmethod
    def arguments_for(cls, program: Path) -> Sequence[str]:
        """Give the arguments that make the engine in this file speak the protocol."""
        return ()

    @classmethod
    def serve(cls, bot: ServedBot, lines: Iterable[str]) -> Iterator[str]:
        """The program's half, for `compete brain`: a bot's replies to a manager's lines.

        It is optional. A dialect that defines it also names its `game`.
        """
        raise NotImplementedError
