"""The picture of a match: the map with owners and armies, over a panel."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import repeat
from operator import attrgetter

from msgspec.structs import replace

from compete.platform.scene import Shape
from compete.plugins.risk.board import Board, Territory
from compete.plugins.risk.narration import counted
from compete.plugins.risk.picture import panel
from compete.plugins.risk.picture.chart import Chart, span
from compete.plugins.risk.picture.clicks import Clicks, clicks_for
from compete.plugins.risk.picture.world import world_chart
from compete.plugins.risk.position import Position
from compete.plugins.risk.sources import classic_board

_fill = attrgetter("fill")


def draw(position: Position, viewer: int | None) -> list[Shape]:
    chart = _chart(position.board)
    clicks = clicks_for(position) if viewer == position.turn else Clicks()
    strip = panel.strip_under(chart, for_player=viewer is not None)
    territories, owners, armies = position.board.territories, position.owners, position.armies
    discs = list(map(_disc, repeat(chart), territories, owners, armies))
    lands = list(map(_land, repeat(chart), range(len(chart.outlines)), map(_fill, discs)))
    for territory, moves in clicks.territories.items():
        for layer in filter(None, (lands, discs)):
            layer[territory] = replace(layer[territory], moves=moves)
    return [
        Shape(id="backdrop", kind="rect", w=chart.width, h=strip.bottom, r=12, fill="panel"),
        *chart.below,
        *lands,
        *chart.above,
        *_march(position, chart),
        *discs,
        *panel.shapes(position, strip=strip, viewer=viewer, clicks=clicks),
    ]


@lru_cache(maxsize=8)
def _chart(board: Board) -> Chart:
    if board == classic_board():
        return world_chart(board)
    from compete.plugins.risk.picture.network import network_chart  # It needs numpy.

    return network_chart(board)


# A ply changes two territories at most, so nearly every shape of a replay comes from these caches.
@lru_cache(maxsize=8192)
def _disc(chart: Chart, territory: Territory, owner: int | None, armies: int) -> Shape:
    holder = "neutral" if owner is None else f"seat {owner}"
    holding = f"{holder}, {counted(armies, 'army')}" if armies else "empty"
    x, y = chart.centres[territory]
    return Shape(
        id=f"armies{territory}",
        kind="circle",
        x=x,
        y=y,
        r=chart.radius,
        fill=f"seat{owner}" if owner is not None else "neutral" if armies else "paper",
        stroke="paper" if armies else "muted",
        stroke_width=1.5,
        text=str(armies or ""),
        text_size=round(chart.radius * min(1.2, 2.4 / len(str(armies))), 1),
        title=f"{_address(chart.board, territory)}: {holding}",
    )


@lru_cache(maxsize=512)
def _land(chart: Chart, territory: Territory, fill: str) -> Shape:
    return Shape(
        id=f"territory{territory}",
        kind="polygon",
        points=chart.outlines[territory],
        fill=fill,
        stroke="ink",
        stroke_width=1.2,
        opacity=0.4,
        title=_address(chart.board, territory),
    )


def _address(board: Board, territory: Territory) -> str:
    return f"{board.names[territory]}, {board.continent_of[territory].name}"


def _march(position: Position, chart: Chart) -> Iterator[Shape]:
    """An arrow for the last move, if it crossed a border."""
    if position.last_route is None:
        return
    start, end = (chart.centres[each] for each in position.last_route)
    if set(position.last_route) == chart.wrapped:
        start = (-chart.radius if start[0] > end[0] else chart.width + chart.radius, end[1])
    points = span(start, end, margin=chart.radius + 3)
    yield Shape(id="march", kind="arrow", points=points, stroke="ink", stroke_width=4)
