"""What is remembered of a match. These are msgspec structs because they cross processes in bulk."""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from msgspec import Struct, convert, field, to_builtins
from msgspec.structs import force_setattr

from compete.platform.values import Event, Json, Move


class Fault(StrEnum):
    """Every way in which a bot can forfeit."""

    TIMEOUT = "timeout"
    CRASH = "crash"
    MEMORY = "memory"
    ILLEGAL_MOVE = "illegal_move"
    PROTOCOL = "protocol"


class Stage(StrEnum):
    """What a bot was doing when it faulted."""

    LOADING = "loading"
    PLAYING = "playing"


class Cause(StrEnum):
    """Why a match is void. Only a match that the machine spoiled is played again."""

    MACHINE = "machine"
    RULES = "rules"
    ORGANISER = "organiser"


DEFAULT_PRIOR = 2.0
"""Virtual draws for each bot, in its rating."""


_RESERVE, _MOVES_AHEAD = 0.2, 25


class TimeControl(Struct, frozen=True, kw_only=True):
    """The terms of a bot's clock, in seconds."""

    move_time: float
    bank: float
    """For the whole match, on top of the time for each move."""
    keeps_time: bool = False
    """Whether unused move time goes into the bank. The move time is then an increment."""

    def bank_after(self, bank: float, seconds: float) -> float:
        """Give what is in the bank after a move that took so long."""
        saved = self.move_time - seconds
        return bank + (saved if self.keeps_time else min(saved, 0.0))

    def budget(self, bank: float) -> float:
        """Give the seconds that a move should take, with so much in the bank.

        A time control is spent down towards a reserve, which pays for stopping late.
        """
        if not self.keeps_time:
            return self.move_time
        share = self.move_time + (bank - _RESERVE * self.bank) / _MOVES_AHEAD
        return max(0.0, min(share, (self.move_time + bank) / 2))

    def as_flag(self) -> str:
        """Write a clock that keeps time as `--time-control` takes it: `10+0.1`."""
        return f"{self.bank:.12g}+{self.move_time:.12g}"


class Limits(TimeControl, frozen=True, kw_only=True):
    """All that each bot may use in a match, in seconds and bytes, and how it is refereed."""

    memory: int = 512 << 20
    load_time: float = 10.0
    scratch: int = 64 << 20
    clock: Literal["fair", "wall"] = "fair"
    adjudicate: bool = False
    reuse: bool = False


class Pool(Struct, frozen=True, kw_only=True):
    """The conditions that matches must share to be rated together.

    Results imported from elsewhere have `version` 0, and any label as their `game`.
    """

    game: str
    version: int
    seats: int
    options: Mapping[str, Any] = {}
    fingerprint: str = ""
    move_time: float | None = None
    bank: float | None = None
    """In seconds. None for matches that were played elsewhere."""
    keeps_time: bool = False
    ranked_by: Literal["wins", "points"] = "wins"
    least_points: float | None = None
    """What the game declared for the pool's latest run. Like `id`, it sets no pool apart."""
    rules_hash: str = field(default="", name="rules")
    """The hash of the game's frozen files, or empty if it is installed. It sets no pool apart: a
    match's pool has those that played it, and any other has those of its version's latest run."""
    id: int = 0


class Played(Struct, frozen=True, array_like=True, gc=False):
    """One move. Plies count from 1."""

    ply: int
    seat: int
    move: Move
    seconds: float


class Seat(Struct, frozen=True, kw_only=True):
    """Who sat in one seat of a match, and how it went."""

    bot: str
    version: str = ""
    """The hash of the bot's source and options. Empty for people and imported names."""
    label: str = ""
    """The name to show, as the standings do: `ada`, or `ada@1f2e3d4c` for an earlier version."""
    rank: int | None = None
    """None in a void match, and in one that every seat forfeited."""
    points: float | None = None
    fault: Fault | None = None
    stage: Stage | None = None
    """None if there is no `fault`."""
    forfeit_ply: int | None = None
    """The ply in which it faulted or, with no `fault`, resigned."""
    detail: str = ""
    """Why it forfeited, in one line. It may quote the bot; a traceback goes in `output`."""
    public_detail: str = ""
    """As much of `detail` as is the referee's own, with nothing that the bot wrote."""
    output: str = ""
    moves: int = 0
    seconds: float = 0.0
    """With the turn on which it faulted, which is not one of its `moves`."""
    slowest: float = 0.0
    peak_memory: int = 0

    def __post_init__(self) -> None:
        if not self.label:
            force_setattr(self, "label", self.bot)


class Match(Struct, frozen=True, kw_only=True, gc=False):
    """One match. Listings leave out `setup`, `events`, `log`, `notes` and the seats' `output`."""

    pool: Pool
    seats: Sequence[Seat]
    status: Literal["finished", "void"] = "finished"
    cause: Cause | None = None
    reason: str = ""
    """Why it is void, as a sentence."""
    adjudication: str = ""
    """If it ended early on the bots' notes: why, as a sentence."""
    rated: bool = True
    plies: int = 0
    setup: Json = None
    events: Sequence[Event] = ()
    """One for each ply. A ply in which seats forfeit holds None."""
    log: Sequence[Played] = ()
    notes: Mapping[int, Mapping[int, dict[str, Json]]] = {}
    """What bots noted with their moves, by seat and then by ply."""
    public_notes: Sequence[int] = ()
    """The seats whose notes anybody may read: built-in bots, and engines that allow it."""
    seed: int | None = None
    """None for an imported match, whose chance cannot be drawn again."""
    earlier_seeds: Mapping[int, int] = {}
    """If it was played on from another match: the seeds of the plies that it took over, each
    under the last ply that it served. `seed` serves the rest. Not in listings."""
    digest: int = 0
    """Equal for matches that repeat each other. See `match_digest`. 0 if there are no moves."""
    limits: Limits | None = None
    id: int = 0
    run: int = 0
    number: int = 0
    """Its place in its run's schedule."""
    rotation: int = 0
    """Matches of one run with the same rotation share a setup, and count as one sample."""
    played_at: str = ""
    against: Sequence[str] = ()
    """The bots that its run named with `--against`. Not in listings."""

    @property
    def game(self) -> str:
        return self.pool.game

    @property
    def moves(self) -> int:
        return sum(seat.moves for seat in self.seats)

    @property
    def winner(self) -> str | None:
        """The bot that came first alone, if one did."""
        best = [seat.bot for seat in self.seats if seat.rank == 1]
        return best[0] if len(best) == 1 else None

    def seat_of(self, bot: str) -> Seat:
        """The seat of the bot with this name or label."""
        labelled = {seat.label: seat for seat in self.seats}
        return (labelled | {seat.bot: seat for seat in self.seats})[bot]

    def summary(self) -> dict[str, Any]:
        """The match as `--json` prints it."""
        summary = convert(self, MatchSummary, from_attributes=True)
        return dict(to_builtins(summary))


class SeatSummary(Struct, gc=False):
    """The fields of a `Seat` that `--json` prints."""

    bot: str
    label: str
    rank: int | None
    points: int | float | None
    fault: Fault | None
    version: str
    detail: str


class MatchSummary(Struct, gc=False):
    """The fields of a `Match` that `--json` prints."""

    id: int
    game: str
    status: str
    moves: int
    seats: list[SeatSummary]
    rated: bool
    reason: str
    adjudication: str


class MatchWithOrigin(MatchSummary):
    """A summary with the further fields that `--csv` prints."""

    pool: int
    run: int
    played_at: str


class Result(NamedTuple):
    """A finished match, seat by seat, as formats see it. A bot is its index in the field."""

    bots: tuple[int, ...]
    ranks: tuple[int, ...]
    """All 0 if every seat forfeited. Nobody earns anything from such a match."""
    faulted: tuple[bool, ...]
    points: tuple[float, ...] = ()
    digest: int = 0
    resigned: tuple[int, ...] = ()
    """The seats that did."""


class Skipped(Struct, frozen=True):
    """A bot that was left out of a run, with why: one line, then any traceback."""

    bot: str
    reason: str

    def explain(self) -> str:
        return f"{self.bot} did not load: {self.reason}"


class Entrant(Struct, frozen=True, kw_only=True):
    """One version of a bot, with its options: all that is needed to start it."""

    name: str
    version: str
    target: str = ""
    """An installed bot's `module:Class`."""
    source: str = ""
    """The hash of a dropped bot's snapshot."""
    options: Mapping[str, Any] = {}
    alias_of: str = ""
    """The bot's own name, if it plays under another."""
    bars_installed_bots: bool = False
    """Whether it is an entry that may not use a built-in or a plugin's bot."""
    libraries: tuple[str, ...] | None = None
    """What it may import, as `compete.toml` lists them. With None, all that is installed."""


def match_digest(
    *, setup: bytes, moves: bytes, events: bytes, forfeits: Mapping[int, int], seed: int | None
) -> int:
    """Hash the JSON of all that happened in a match, and the ply at which each seat forfeited.

    Give the `seed` only if the rules drew chance. Then two deals that merely fall alike, as they
    often do in a small card game, are still two samples.
    """
    from hashlib import blake2b  # OpenSSL would slow each fork of a bot's process.

    whole = b"\n".join([setup, moves, events, str((sorted(forfeits.items()), seed)).encode()])
    return int.from_bytes(blake2b(whole, digest_size=8).digest(), signed=True)


def name_with_version(name: str, version: str) -> str:
    """How an earlier version of a bot is shown and entered: `ada@1f2e3d4c`."""
    return f"{name}@{version[:8]}"


def split_version(text: str) -> tuple[str, str]:
    """`ada@1f2e` as its name and its digits. Any other text is all name."""
    found = re.fullmatch(r"(.+)@([0-9a-fA-F]{4,})", text)
    return (found[1], found[2].lower()) if found else (text, "")


def name_without_version(name: str, version: str) -> str:
    """`ada`, for a bot of this version that played as `ada@1f2e`. Any other name is kept."""
    plain, digits = split_version(name)
    return plain if version.startswith(digits) else name


def base_name(name: str, version: str) -> str:
    """`ada`, for any of `ada@1f2e`, `ada#2` and `ada:depth=3`. A name with no version is kept."""
    if not version:
        return name
    plain = name_without_version(re.sub(r"#\d+$", "", name), version)
    return re.sub(r":\w[\w ()./-]*=.*", "", plain)
