"""A match that is yet to be played, and the seeds that it runs on."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from random import Random

from msgspec import Struct

from compete.platform.records import Cause, Entrant, Limits, Played, Pool
from compete.platform.values import Json


class Failure(Struct, frozen=True):
    """Why a match is void."""

    cause: Cause
    detail: str

    def sentence(self) -> str:
        return f"The {self.cause} failed: {self.detail}".encode(errors="replace").decode()


class Fixture(Struct, frozen=True, kw_only=True):
    """A match to play. It holds all that decides the match, so any worker plays it the same."""

    pool: Pool
    entrants: Sequence[Entrant]
    """One for each seat."""
    setup: Json
    seed: int
    limits: Limits
    number: int = 0
    rotation: int = 0
    overrides: Mapping[int, Mapping[str, str]] = {}
    """By seat, options that are tried in place of the entrant's own."""
    given: Mapping[int, Sequence[Played]] = {}
    """By ply, the moves of a stored match with this setup, to play on from."""
    earlier_seeds: Mapping[int, int] = {}
    """The seeds of the `given` plies, as in `Match`."""
    failure: Failure | None = None
    """Why it is void before it starts."""


def derive_seed(seed: int, purpose: str, index: int) -> int:
    """A seed that fits SQLite's integers, and tells nothing of the one that it came from."""
    return int.from_bytes(sha256(f"{seed}/{purpose}/{index}".encode()).digest()[:8]) >> 1


def chance_by_ply(seed: int | None, earlier_seeds: Mapping[int, int]) -> dict[int, Random]:
    """A match's generators, each under the first ply that it serves. Most matches have just one."""
    chance, first = {}, 1
    for last, earlier in sorted(earlier_seeds.items()):
        chance[first], first = Random(earlier), last + 1
    return chance | {first: Random(seed)}


def bot_seed(match_seed: int, seat: int) -> int:
    return derive_seed(match_seed, "seat", seat)
