"""A match as the viewer reads it, one frame for each ply, and the page that replays it."""

import re
import zlib
from base64 import b64decode, b64encode
from collections.abc import Container, Mapping, Sequence
from itertools import compress, count
from operator import attrgetter, ne
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import asdict, replace

from compete.leaderboard.commentary import own_commentary
from compete.leaderboard.site import links
from compete.leaderboard.site.pages import environment
from compete.platform.errors import CompeteError
from compete.platform.game import Game, State
from compete.platform.records import Match, Pool
from compete.platform.registry import Registry
from compete.platform.replay import Ply, plies, redacted
from compete.platform.scene import Shape
from compete.platform.text import words
from compete.platform.values import encode

Difference = list[Shape | tuple[int, int]]
"""A scene, as new shapes and as runs (start, length) that are copied from the scene before."""


class Frame(Struct, omit_defaults=True, gc=False):
    """The state after one ply, and how it came about."""

    scene: Difference
    to_move: Sequence[int] = ()
    text: str = ""
    """The picture of a game that has no scene."""
    moves: Sequence[tuple[int, str, float]] = ()
    """Seat, move and seconds."""
    forfeits: Sequence[int] = ()
    caption: str = ""
    points: Sequence[float] | None = None
    gauges: Mapping[str, Sequence[float]] | None = None


class Pictures(Struct):
    """All of a replay that only the game's own code can make."""

    colours: Sequence[str]
    frames: Raw


class FrameRecorder:
    """Advances a state and keeps its frames, as a seat or else a spectator sees them."""

    def __init__(self, state: State, *, seat: int | None = None) -> None:
        self.state = state
        self.frames: list[Frame] = []
        self._seat = seat
        self._scene: list[Shape] = []
        self.frames.append(self._picture())

    def advance(self, ply: Ply) -> None:
        state = self.state
        moves = [
            (each.seat, state.format_move(each.move), round(each.seconds, 6)) for each in ply.moves
        ]
        caption = ply.caption(state)
        ply.advance(state)
        frame = self._picture()
        frame.moves, frame.caption, frame.forfeits = moves, caption, ply.forfeits
        self.frames.append(frame)

    def _picture(self) -> Frame:
        state = self.state
        before, self._scene = self._scene, list(state.scene(self._seat))
        if self._seat is not None:  # A past frame is not clicked, and moves would swell it.
            shown = [each for each in self._scene if not (each.popup or each.kind == "button")]
            self._scene = [replace(shape, moves=(), part=None, hint="") for shape in shown]
        points = state.points()
        # Copies, because a game may hand out the very lists that its next ply changes.
        return Frame(
            scene=difference(before, self._scene),
            to_move=tuple(state.to_move()),
            text="" if self._scene else state.text(self._seat),
            points=None if points is None else tuple(points),
            gauges={title: tuple(values) for title, values in state.gauges().items()} or None,
        )


def difference(before: Sequence[Shape], after: Sequence[Shape]) -> Difference:
    at = _shared_length(before, after)
    parts: Difference = [(0, at)] if at else []
    places = dict(zip(map(attrgetter("id"), before[at:]), count(at)))
    while at < len(after):
        start = places.get(after[at].id)
        if start is None or before[start] != after[at]:
            parts.append(after[at])
            at += 1
        else:
            length = _shared_length(before[start:], after[at:])
            parts.append((start, length))
            at += length
    return parts


def _shared_length(one: Sequence[Shape], other: Sequence[Shape]) -> int:
    return next(compress(count(), map(ne, one, other)), min(len(one), len(other)))


def replay_page(match: Match, game: Game, *, with_output: bool = False) -> str:
    """A whole match as one HTML file that needs nothing else."""
    match = match if with_output else redacted(match)
    page = environment().get_template("replay.html")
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
        recorder = FrameRecorder(game.start(match.setup))
        for ply in plies(match):
            recorder.advance(ply)
        return Pictures(game.seat_colours, Raw(encode(recorder.frames)))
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
