"""What a user asks of a run, and checking it before anything is started or written."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from compete.platform.errors import InputError
from compete.platform.game import Game, usual_seats
from compete.platform.limits import read_limits
from compete.platform.records import Limits, Pool
from compete.platform.registry import Registry, pool_of

MOST_MATCHES = 10_000_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The flags of `compete run`. None means the default."""

    game: str
    bots: Sequence[str] = ()
    against: Sequence[str] = ()
    matches: int | None = None
    seats: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    move_time: str | float | None = None
    bank: str | float | None = None
    memory: str | int | None = None
    load_time: str | float | None = None
    clock: str | None = None
    seed: int | None = None
    format: str | None = None
    rounds: int | None = None
    budget: int | None = None
    top_up: bool = False


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """The settings that every match of a run shares, checked and with defaults filled in."""

    game: Game
    pool: Pool
    limits: Limits
    seed: int


def read_conditions(settings: Settings, registry: Registry) -> Conditions:
    game = registry.game(settings.game, settings.options)
    seats = usual_seats(game) if settings.seats is None else settings.seats
    if seats not in game.seats:
        allowed = ", ".join(map(str, game.seats))
        raise InputError(f"{game.name} cannot be played with {seats} seats, only with {allowed}.")
    if settings.matches is not None and not 1 <= settings.matches <= MOST_MATCHES:
        raise InputError(f"--matches must be from 1 to {MOST_MATCHES:,}, not {settings.matches}.")
    if settings.seed is not None and not -(2**63) <= settings.seed < 2**63:
        raise InputError("--seed must fit in 64 bits.")
    limits = read_limits(
        game,
        move_time=settings.move_time,
        bank=settings.bank,
        memory=settings.memory,
        load_time=settings.load_time,
        clock=settings.clock,
    )
    _try_setup(game, seats)
    # A bot could search a small space of seeds for the one that made its own.
    seed = secrets.randbits(63) if settings.seed is None else settings.seed
    return Conditions(game=game, pool=pool_of(game, seats), limits=limits, seed=seed)


def _try_setup(game: Game, seats: int) -> None:
    """A bad map or book is the user's to mend now. Any other failure voids only its own match."""
    try:
        game.setup(seats, Random(0))
    except InputError:
        raise
    except Exception:
        return
