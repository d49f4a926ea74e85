"""Any map but the classic one, drawn as discs joined by lines, on a tint for each continent."""

from collections.abc import Iterator, Sequence
from colorsys import hls_to_rgb
from math import ceil, sqrt

from compete.platform.scene import Shape
from compete.plugins.risk.board import Board, Point
from compete.plugins.risk.picture.chart import Chart, span
from compete.plugins.risk.picture.layout import lay_out

_WIDTH, _HEIGHT = 1200, 680
_ROOMY = 48
"""The territories that fit at full size. A map with more gets a larger sheet."""
_RADIUS, _MARGIN, _GAP = 15, 64, (92, 66)
_LONGEST_LABEL = 18
_HUES = (28, 182, 305, 105, 222, 355, 55, 265)
_KEY_WIDTH, _KEY_HEIGHT = 230, 24


def network_chart(board: Board) -> Chart:
    scale = max(1, sqrt(len(board.names) / _ROOMY) ** 0.85)
    width, height = round(_WIDTH * scale), round(_HEIGHT * scale)
    points = lay_out(board, width=width - 2 * _MARGIN, height=height - 2 * _MARGIN, gap=_GAP)
    centres = [(round(x + _MARGIN, 1), round(y + _MARGIN - 16, 1)) for x, y in points]
    columns = width // _KEY_WIDTH
    return Chart(
        board=board,
        width=width,
        height=height + _KEY_HEIGHT * ceil(len(board.continents) / columns),
        centres=centres,
        radius=_RADIUS,
        below=[*_tints(board, centres), *_borders(board, centres)],
        above=[*_names(board, centres), *_key(board, top=height, columns=columns)],
    )


def _tint(continent: int) -> str:
    lap, place = divmod(continent, len(_HUES))
    channels = hls_to_rgb((_HUES[place] + 13 * lap) / 360, (0.52, 0.36, 0.7)[lap % 3], 0.65)
    return "#" + "".join(f"{round(255 * each):02x}" for each in channels)


def _tints(board: Board, centres: Sequence[Point]) -> Iterator[Shape]:
    for index, continent in enumerate(board.continents):
        for each in continent.territories:
            x, y = centres[each]
            yield Shape(
                id=f"tint{each}", kind="circle", x=x, y=y, r=31, fill=_tint(index), opacity=0.32
            )


def _borders(board: Board, centres: Sequence[Point]) -> Iterator[Shape]:
    tints = {each: _tint(index) for index, each in enumerate(board.continents)}
    for source, target in board.borders:
        home = board.continent_of[source]
        inland = home is board.continent_of[target]
        one_way = board.is_one_way(source, target)
        yield Shape(
            id=f"border{source}-{target}",
            kind="arrow" if one_way else "line",
            points=span(centres[source], centres[target], margin=_RADIUS + 2),
            stroke=tints[home] if inland else "muted",
            stroke_width=4 if one_way else 2.5 if inland else 1.5,  # An arrow's head grows with it.
            opacity=0.7,
        )


def _names(board: Board, centres: Sequence[Point]) -> Iterator[Shape]:
    for index, (name, (x, y)) in enumerate(zip(board.names, centres, strict=True)):
        text = _clipped(name)
        yield Shape(
            id=f"name{index}", kind="text", x=x, y=y + 25, text=text, text_size=12, fill="ink"
        )


def _key(board: Board, *, top: float, columns: int) -> Iterator[Shape]:
    for index, continent in enumerate(board.continents):
        row, column = divmod(index, columns)
        x, y = 30 + column * _KEY_WIDTH, top + row * _KEY_HEIGHT
        yield Shape(id=f"key{index}", kind="circle", x=x, y=y, r=8, fill=_tint(index), opacity=0.6)
        yield Shape(
            id=f"bonus{index}",
            kind="text",
            x=x + 14,
            y=y,
            anchor="start",
            text=f"{_clipped(continent.name)} +{continent.bonus}",
            text_size=14,
            fill="muted",
        )


def _clipped(name: str) -> str:
    # In the middle, because names often differ only in a last word such as North.
    return name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 7]}…{name[-6:]}"
