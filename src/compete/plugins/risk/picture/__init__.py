"""The picture of a match: the map with owners and armies, over a panel."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from compete.platform.scene import Shape
from compete.plugins.risk.board import Board, Territory
from compete.plugins.risk.narration import counted
from compete.plugins.risk.picture.chart import Chart, span
from compete.plugins.risk.picture.clicks import Clicks, clicks_for
from compete.plugins.risk.picture.panel import Panel
from compete.plugins.risk.picture.world import world_chart
from compete.plugins.risk.position import Position
from compete.plugins.risk.sources import classic_board


def draw(position: Position, viewer: int | None) -> list[Shape]:
    chart = _chart(position.board)
    clicks = clicks_for(position) if viewer == position.turn else Clicks()
    panel = Panel(position, chart=chart, viewer=viewer)
    lands, discs = [], []
    for territory, (owner, armies) in enumerate(zip(position.owners, position.armies, strict=True)):
        shapes = _holding(chart, territory, owner=owner, armies=armies)
        if moves := clicks.territories.get(territory):
            shapes = [replace(shape, moves=moves) for shape in shapes]
        lands += shapes[:-1]
        discs.append(shapes[-1])
    return [
        Shape(id="sea", kind="rect", w=chart.width, h=panel.bottom, r=12, fill="panel"),
        *chart.below,
        *lands,
        *chart.above,
        *_march(position, chart),
        *discs,
        *panel.shapes(clicks),
    ]


@lru_cache(maxsize=8)
def _chart(board: Board) -> Chart:
    if board == classic_board():
        return world_chart(board)
    from compete.plugins.risk.picture.network import network_chart  # It needs numpy.

    return network_chart(board)


@lru_cache(maxsize=8192)
def _holding(chart: Chart, territory: Territory, *, owner: int | None, armies: int) -> list[Shape]:
    """A territory's land, if the map draws any, and then the disc that counts its armies."""
    board = chart.board
    colour = f"seat{owner}" if owner is not None else "neutral" if armies else "paper"
    place = f"{board.names[territory]}, {board.continent_of[territory].name}"
    holder = "neutral" if owner is None else f"seat {owner}"
    x, y = chart.centres[territory]
    disc = Shape(
        id=f"armies{territory}",
        kind="circle",
        x=x,
        y=y,
        r=chart.radius,
        fill=colour,
        stroke="paper" if armies else "muted",
        stroke_width=1.5,
        text=str(armies or ""),
        text_size=round(chart.radius * min(1.2, 2.9 / len(str(armies))), 1),
        title=f"{place}: {holder}, {counted(armies, 'army')}" if armies else f"{place}: empty",
    )
    if not chart.outlines:
        return [disc]
    land = Shape(
        id=f"territory{territory}",
        kind="polygon",
        points=chart.outlines[territory],
        fill=colour,
        stroke="ink",
        stroke_width=1.2,
        opacity=0.4,
        title=place,
    )
    return [land, disc]


def _march(position: Position, chart: Chart) -> Iterator[Shape]:
    """An arrow for the last move, if it crossed a border."""
    if position.last_route is None:
        return
    start, end = (chart.centres[each] for each in position.last_route)
    if set(position.last_route) == chart.wrapped:
        start = (-chart.radius if start[0] > end[0] else chart.width + chart.radius, end[1])
    points = span(start, end, margin=chart.radius + 3)
    yield Shape(id="march", kind="arrow", points=points, stroke="ink", stroke_width=4)
