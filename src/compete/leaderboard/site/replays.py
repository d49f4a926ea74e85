"""The page that replays one match."""

import zlib
from base64 import b64encode
from collections.abc import Container
from typing import Any

from compete.leaderboard.site import links, wording
from compete.leaderboard.site.frames import Film
from compete.leaderboard.site.rendering import environment
from compete.platform.errors import CompeteError
from compete.platform.game import Game
from compete.platform.records import Match, Pool
from compete.platform.registry import Registry
from compete.platform.replay import plies
from compete.platform.values import encode


def replay_page(match: Match, game: Game, *, with_output: bool = False) -> str:
    """A whole match as one HTML file that needs nothing else."""
    page = environment().get_template("replay.html")
    return page.render(replay_context(match, game), alone=True, with_output=with_output)


def rules_of(pool: Pool, registry: Registry) -> Game:
    """As `Registry.game_of`, with whatever a plugin raises turned into a CompeteError."""
    try:
        return registry.game_of(pool)
    except CompeteError:
        raise
    except Exception as error:
        raise CompeteError(f"{pool.game} failed: {type(error).__name__}: {error}") from error


def replay_context(match: Match, game: Game, *, linked: Container[str] = ()) -> dict[str, Any]:
    """What the template needs. The bots named in `linked` have pages."""
    players = [
        {
            "name": seat.bot,
            "note": wording.place(seat.rank),
            "link": f"../{links.bot_link(match.pool.id, seat.bot)}" if seat.bot in linked else "",
        }
        for seat in match.seats
    ]
    return {"match": match, "packed": _pack(match, game, players), "root": "../"}


def _pack(match: Match, game: Game, players: list[dict[str, str]]) -> str:
    """Deflated JSON in base 64: a tenth of the size, and nothing in it can end its element."""
    try:
        film = Film(game.start(match.setup))
        for ply in plies(match):
            film.advance(ply)
        colours = game.seat_colours
        document = encode({"players": players, "colours": colours, "frames": film.frames})
    except Exception as error:
        raise CompeteError(
            f"{match.game} failed to replay match {match.id}: {type(error).__name__}: {error}"
        ) from error
    return b64encode(zlib.compress(document, 3)).decode()
