"""The page that replays a stored match."""

import re
import zlib
from base64 import b64decode, b64encode
from collections.abc import Container, Sequence
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import asdict

from compete.leaderboard.commentary import own_commentary
from compete.leaderboard.site import links
from compete.leaderboard.site.frames import frames_of
from compete.leaderboard.site.pages import site_templates
from compete.platform.errors import CompeteError
from compete.platform.game import Game
from compete.platform.records import Match, Pool
from compete.platform.redaction import redacted
from compete.platform.registry import Registry
from compete.platform.replay import plies
from compete.platform.text import words
from compete.platform.values import encode


class Pictures(Struct):
    """All of a replay that only the game's own code can make."""

    colours: Sequence[str]
    frames: Raw


def replay_page(match: Match, game: Game, *, with_output: bool = False) -> str:
    """A whole match as one HTML file that needs nothing else."""
    match = match if with_output else redacted(match)
    page = site_templates().get_template("replay.html")
    return page.render(replay_context(match, draw(match, game)), alone=True)


def rules_of(pool: Pool, registry: Registry) -> Game:
    """As `Registry.game_of`, with whatever a plugin raises turned into a CompeteError."""
    try:
        return registry.game_of(pool)
    except CompeteError:
        raise
    except Exception as error:
        raise CompeteError(f"{pool.game} failed: {type(error).__name__}: {error}") from error


def draw(match: Match, game: Game) -> Pictures:
    try:
        return Pictures(game.seat_colours, Raw(encode(frames_of(match, game))))
    except Exception as error:
        raise CompeteError(
            f"{match.game} failed to replay match {match.id}: {type(error).__name__}: {error}"
        ) from error


def pictures_in(page: bytes, match: Match) -> Pictures | None:
    """Read the pictures back from a replay's page, unless it is damaged or of another match.

    Another database has the same ids, so a match is known by the time that each move took.
    """
    if not (packed := re.search(rb'<script id="match"[^>]*>([^<]*)', page)):
        return None
    try:
        pictures = msgspec.json.decode(zlib.decompress(b64decode(packed[1])), type=Pictures)
        frames = msgspec.json.decode(pictures.frames)[1:]
    except (ValueError, zlib.error):
        return None
    shown = [[(seat, seconds) for seat, _, seconds in each.get("moves", ())] for each in frames]
    stored = [[(each.seat, round(each.seconds, 6)) for each in ply.moves] for ply in plies(match)]
    return pictures if shown == stored else None


def replay_context(
    match: Match, pictures: Pictures, *, linked: Container[str] = ()
) -> dict[str, Any]:
    """What the template needs. The bots named in `linked` have pages."""
    players = [
        {
            "name": seat.label,
            "note": words.place(seat.rank),
            "link": f"../{links.bot_link(match.pool.id, seat.label)}"
            if seat.label in linked
            else "",
        }
        for seat in match.seats
    ]
    document = {"players": players, "commentary": own_commentary(match), **asdict(pictures)}
    # Deflated JSON in base 64: a tenth of the size, and nothing in it can end its element.
    packed = b64encode(zlib.compress(encode(document), 3)).decode()
    return {"match": match, "packed": packed, "root": "../"}
