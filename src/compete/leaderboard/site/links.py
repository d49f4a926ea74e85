"""The address of every page. The static site and the server share them."""

import re
from functools import lru_cache
from hashlib import blake2b
from urllib.parse import quote

_PLAIN = re.compile(r"[a-z0-9][a-z0-9_]{0,39}")


@lru_cache(maxsize=4096)
def slug(name: str) -> str:
    """A name as it is safe in a path or a link. No two names share one, whatever their case."""
    if _PLAIN.fullmatch(name):
        return name
    digest = blake2b(name.encode(errors="backslashreplace"), digest_size=5).hexdigest()
    words = re.findall(r"[a-z0-9]+", name.lower()[:40]) or ["x"]
    return "-".join([*words, digest])


def game_link(game: str) -> str:
    return f"game-{slug(game)}.html"


def pool_link(pool: int) -> str:
    return f"pool-{pool}.html"


def matches_link(pool: int) -> str:
    return f"matches-{pool}.html"


def bot_link(pool: int, bot: str) -> str:
    return f"bots/{pool}-{slug(bot)}.html"


def replay_link(match: int) -> str:
    return f"replays/{match}.html"


@lru_cache(maxsize=4096)
def quoted(name: str) -> str:
    """A name as a value in a query."""
    return quote(name, safe="", errors="backslashreplace")
