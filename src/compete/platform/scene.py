"""The shapes from which one viewer draws, animates and clicks every game."""

from collections.abc import Sequence
from typing import Literal

import msgspec

from compete.platform.values import Json, Move


class Shape(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One thing in a picture. Later shapes are drawn over earlier ones.

    Units are the game's own, with y pointing down. The first shape of a scene is its backdrop,
    a `rect` that frames the picture. A shape that keeps its `id` between plies is animated.

    | kind      | placed by                                  |
    |-----------|--------------------------------------------|
    | `rect`    | top left `x, y`; `w, h`; corner radius `r` |
    | `circle`  | centre `x, y`; radius `r`                  |
    | `line`    | `points`: x0, y0, x1, y1, ...              |
    | `arrow`   | `points`, with the head at the last        |
    | `polygon` | `points`                                   |
    | `text`    | `x, y`, centred vertically; `anchor`       |
    | `button`  | the page, beside the board                 |

    A `rect` or `circle` shows its `text` in its middle, in a colour that contrasts with `fill`.
    A `button` shows its `text`, and plays the one move that it names.
    A colour is `#rrggbb`, or one that follows the page's theme: `seat0` to `seat5`, `neutral`,
    `paper`, `panel`, `ink`, `muted`, `accent`.
    """

    id: str
    kind: Literal["rect", "circle", "line", "arrow", "polygon", "text", "button"]
    x: float = 0
    y: float = 0
    w: float = 0
    h: float = 0
    r: float = 0
    points: Sequence[float] = ()
    fill: str = ""
    stroke: str = ""
    stroke_width: float = 0
    opacity: float = 1
    text: str = ""
    text_size: float = 0
    anchor: Literal["start", "middle", "end"] = "middle"
    title: str = ""
    """A tooltip, and the shape's name for a screen reader."""
    moves: Sequence[Move] = ()
    """The moves that this shape stands for. Each click keeps the moves that every shape clicked
    so far names. When one is left it is played; when no click can narrow them, a list is shown.
    A move that is named at exactly two spots, such as its two squares, needs a click on each."""
    part: tuple[int, Json] | None = None
    """For a move that is a list of choices: a click sets element `part[0]` to `part[1]`."""
    popup: bool | str = False
    """It is hidden until the player clicks a shape that shares one of its `moves`, as a piece's
    destinations are. With `part=(1, "north")`, it is hidden until the player has set part 0.
    For clicks that must come in order, give the `id` of the shape whose click brings it up."""
    hint: str = ""
    """What a person should do, shown while this shape is among those to click next.
    On a shape with no move, it is why not, and is shown when that shape is clicked."""
