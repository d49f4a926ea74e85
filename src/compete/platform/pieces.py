"""What several games draw alike, made of a scene's shapes. `at` is always the centre."""

from collections.abc import Iterator
from typing import Any

from compete.platform.scene import Shape
from compete.platform.values import Move

Point = tuple[float, float]

BLACK, WHITE, RED, FELT = "#1d1f24", "#f7f5ee", "#c8362e", "#1f6142"
LIGHT, DARK = "#f0d9b5", "#b58863"
"""The squares of a chessboard."""
_LAST_MOVE, _CARD_BACK = "#cdd226", "#35508f"
_CHESSMEN = dict(zip("kqrbnp", "♚♛♜♝♞♟", strict=True))
_AS_TEXT = "\ufe0e"
"""Without this mark, a phone draws a pawn or a suit as an emoji."""
_PIPS = ("4", "26", "246", "0268", "02468", "023568")
"""For each face of a die, its pips on a grid of three by three."""


def box(name: str, at: Point, w: float = 1, h: float = 1, **style: Any) -> Shape:
    """Draw a rectangle: by default, one square of a grid."""
    return Shape(name, "rect", round(at[0] - w / 2, 3), round(at[1] - h / 2, 3), w, h, **style)


def label(name: str, at: Point, text: str, *, size: float, **style: Any) -> Shape:
    return Shape(name, "text", *at, text=text, text_size=size, **style)


def last_move_mark(name: str, at: Point) -> Shape:
    return box(name, at, fill=_LAST_MOVE, opacity=0.55)


def chessman(name: str, at: Point, letter: str, *, size: float = 0.86, **style: Any) -> Shape:
    """Draw the piece for a letter, which is a capital for white."""
    fill, stroke = (WHITE, BLACK) if letter.isupper() else (BLACK, "")
    glyph = _CHESSMEN[letter.lower()] + _AS_TEXT
    return label(name, at, glyph, size=size, fill=fill, stroke=stroke, **style)


def card(name: str, at: Point, face: str, *, width: float, **style: Any) -> Iterator[Shape]:
    """Draw a card such as "10♥" or "K", or its back if `face` is empty."""
    edge = {"r": width / 9, "stroke": BLACK if face else WHITE, "stroke_width": width / 40}
    fill, ink = WHITE if face else _CARD_BACK, RED if face.endswith(("♥", "♦")) else BLACK
    yield box(name, at, width, 1.35 * width, fill=fill, title=face, **edge | style)
    if face:
        text, opacity = face + _AS_TEXT, style.get("opacity", 1)
        yield label(f"{name} face", at, text, size=0.4 * width, fill=ink, opacity=opacity)


def die(name: str, at: Point, face: int, *, side: float, fill: str, ink: str) -> Iterator[Shape]:
    edge: dict[str, Any] = {"r": side / 6, "stroke": ink, "stroke_width": side / 30}
    yield box(name, at, side, side, fill=fill, title=str(face), **edge)
    for pip in map(int, _PIPS[face - 1]):
        x, y = (
            round(mid + (n - 1) * side / 4, 3) for mid, n in zip(at, divmod(pip, 3), strict=True)
        )
        yield Shape(f"{name} pip {pip}", "circle", x, y, r=side / 11, fill=ink)


def fixed_button(
    text: str, at: Point, size: Point, *, move: Move, hint: str, why_not: str
) -> Shape:
    """Draw a button that keeps its place. With no move it is faint, and a click says `why_not`."""
    is_open = move is not None
    return box(
        f"button {text}",
        at,
        *size,
        r=size[1] / 6,
        fill=WHITE,
        opacity=1 if is_open else 0.3,
        text=text,
        text_size=0.4 * size[1],
        moves=[move] if is_open else (),
        hint=hint if is_open else why_not,
    )
