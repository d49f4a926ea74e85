"""The picture of a match: the map with owners and armies, over a panel."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import repeat
from operator import attrgetter

from msgspec.structs import replace

from compete.platform.scene import Shape
from compete.platform.text.words import counted
from compete.plugins.risk.board import RiskBoard, Territory
from compete.plugins.risk.mapfile import classic_board
from compete.plugins.risk.moves import attack
from compete.plugins.risk.picture import panel
from compete.plugins.risk.picture.clicks import Clicks
from compete.plugins.risk.picture.drawing import MapDrawing, span
from compete.plugins.risk.picture.world import draw_world
from compete.plugins.risk.position import Position

_fill = attrgetter("fill")


def draw(position: Position, viewer: int | None) -> list[Shape]:
    drawing = _drawing(position.board)
    clicks = Clicks(position, is_to_move=viewer == position.turn)
    strip = panel.strip_under(drawing, for_player=viewer is not None)
    territories, owners, armies = position.board.territories, position.owners, position.armies
    discs = list(map(_disc, repeat(drawing), territories, owners, armies))
    lands = list(map(_land, repeat(drawing), range(len(drawing.outlines)), map(_fill, discs)))
    targets = list(_targets(clicks, lands=lands, discs=discs))
    for territory, moves in clicks.sources.items():
        for layer in filter(None, (lands, discs)):
            layer[territory] = replace(layer[territory], moves=moves, hint=clicks.hint)
    return [
        Shape(id="backdrop", kind="rect", w=drawing.width, h=strip.bottom, r=12, fill="panel"),
        *drawing.below,
        *lands,
        *drawing.above,
        *_last_route(position, drawing),
        *discs,
        *targets,
        *panel.shapes(position, strip=strip, viewer=viewer, trades=clicks.cards),
        *clicks.buttons,
    ]


def _targets(clicks: Clicks, *, lands: list[Shape], discs: list[Shape]) -> Iterator[Shape]:
    """What appears once a source is clicked: the places that it reaches, and the odds of each."""
    for layer, style in ((lands, {"fill": "", "opacity": 1}), (discs, {})):
        for territory, moves in clicks.targets.items() if layer else ():
            shape = layer[territory]
            hint = clicks.target_hint
            yield replace(shape, id=f"to-{shape.id}", moves=moves, popup=True, hint=hint, **style)
    for (source, target), odds in clicks.odds.items():
        disc = discs[target]
        width = 14 + 10 * len(odds)
        yield Shape(
            f"odds{source}-{target}",
            "rect",
            x=disc.x - width / 2,
            y=max(0, disc.y - disc.r - 24),
            w=width,
            h=23,
            r=6,
            fill="accent",
            text=odds,
            text_size=16,
            title=f"Attack {disc.title}. Your chance: {odds}",
            moves=[attack(source, target)],
            popup=True,
        )


@lru_cache(maxsize=8)
def _drawing(board: RiskBoard) -> MapDrawing:
    if board == classic_board():
        return draw_world(board)
    from compete.plugins.risk.picture.network import draw_network  # It needs numpy.

    return draw_network(board)


# A ply changes two territories at most, so nearly every shape of a replay comes from these caches.
@lru_cache(maxsize=8192)
def _disc(drawing: MapDrawing, territory: Territory, owner: int | None, armies: int) -> Shape:
    holder = "neutral" if owner is None else f"seat {owner}"
    holding = f"{holder}, {counted(armies, 'army')}" if armies else "empty"
    x, y = drawing.centres[territory]
    return Shape(
        id=f"armies{territory}",
        kind="circle",
        x=x,
        y=y,
        r=drawing.radius,
        fill=f"seat{owner}" if owner is not None else "neutral" if armies else "paper",
        stroke="paper" if armies else "muted",
        stroke_width=1.5,
        text=str(armies or ""),
        text_size=round(drawing.radius * min(1.2, 2.4 / len(str(armies))), 1),
        title=f"{_full_name(drawing.board, territory)}: {holding}",
    )


@lru_cache(maxsize=512)
def _land(drawing: MapDrawing, territory: Territory, fill: str) -> Shape:
    return Shape(
        id=f"territory{territory}",
        kind="polygon",
        points=drawing.outlines[territory],
        fill=fill,
        stroke="ink",
        stroke_width=1.2,
        opacity=0.4,
        title=_full_name(drawing.board, territory),
    )


def _full_name(board: RiskBoard, territory: Territory) -> str:
    return f"{board.names[territory]}, {board.continent_of[territory].name}"


def _last_route(position: Position, drawing: MapDrawing) -> Iterator[Shape]:
    """An arrow for the last move, if it crossed a border."""
    if position.last_route is None:
        return
    start, end = (drawing.centres[each] for each in position.last_route)
    if set(position.last_route) == drawing.wrapped:
        start = (-drawing.radius if start[0] > end[0] else drawing.width + drawing.radius, end[1])
    points = span(start, end, margin=drawing.radius + 3)
    yield Shape(id="march", kind="arrow", points=points, stroke="ink", stroke_width=4)
