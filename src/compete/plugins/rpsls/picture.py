"""A match for people: the score, the last throw, and a strip of the latest rounds."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, count, repeat
from typing import TYPE_CHECKING

from compete.platform.scene import Shape
from compete.plugins.rpsls.rulesets import NAMES, RULE_SETS, RuleSet

if TYPE_CHECKING:
    from compete.plugins.rpsls.rules import RpslsState

ROUNDS_SHOWN = 20
_WIDTH, _MARGIN = 640, 20
_CELL = (_WIDTH - 2 * _MARGIN) // ROUNDS_SHOWN
_SEAT_X = (150, 490)
_STRIP_Y, _MENU_Y = 250, 330


def _won(state: "RpslsState", moves: Sequence[int], seat: int) -> bool:
    return state.beats(moves[seat], moves[1 - seat])


def menu(rules: RuleSet) -> str:
    return ", ".join(f"{move} {NAMES[move]}" for move in rules.moves)


def caption(rules: RuleSet, moves: Sequence[int]) -> str:
    first, second = moves
    verb = {1: "beats", 0: "draws with", -1: "loses to"}[rules.payoff[first][second]]
    return f"{NAMES[first]} {verb} {NAMES[second]}"


def text(state: "RpslsState") -> str:
    lines = [f"{state.round} of {state.rounds} rounds played ({menu(state.rules)}; * won)"]
    latest = state.latest(ROUNDS_SHOWN)
    for seat in (0, 1):
        moves = " ".join(f"{each[seat]}{' *'[_won(state, each, seat)]}" for each in latest)
        lines.append(f"seat {seat}: {state.points()[seat]:>5} won   {moves}".rstrip())
    return "\n".join(lines)


def scene(state: "RpslsState", *, chooser: int | None) -> list[Shape]:
    """The picture, with a button for each move if a seat is choosing one."""
    draws = state.round - sum(state.points())
    is_next = chooser is not None or not state.round
    stage = f"Round {state.round + 1}" if is_next else f"After round {state.round}"
    shapes = [
        Shape("backdrop", "rect", w=_WIDTH, h=_MENU_Y + 90, r=8, fill="panel"),
        _label("round", f"{stage} of {state.rounds}", x=_WIDTH / 2, y=40, size=20),
        _label("draws", f"{draws} drawn", x=_WIDTH / 2, y=68, size=18),
    ]
    if state.round:
        x = _MARGIN + (state.round - 1) % ROUNDS_SHOWN * _CELL - 1
        y, w, h = _STRIP_Y - 2, _CELL + 2, 2 * _CELL + 2
        shapes.append(Shape("newest", "rect", x=x, y=y, w=w, h=h, r=6, fill="ink"))
    for seat in (0, 1):
        shapes += _throw(state, seat)
    return [*shapes, *_strip(state), *_buttons(state.rules, chooser=chooser)]


def _label(name: str, words: str, *, x: float, y: float, size: float, fill: str = "muted") -> Shape:
    return Shape(name, "text", x=x, y=y, text=words, text_size=size, fill=fill)


def _throw(state: "RpslsState", seat: int) -> Iterator[Shape]:
    x, colour = _SEAT_X[seat], f"seat{seat}"
    yield _label(f"points{seat}", str(state.points()[seat]), x=x, y=48, size=44, fill=colour)
    last = state.latest(1)[0] if state.round else None
    yield Shape(
        f"throw{seat}",
        "circle",
        x=x,
        y=155,
        r=66,
        fill=colour if last and _won(state, last, seat) else "paper",
        stroke=colour,
        stroke_width=4,
        text=NAMES[last[seat]] if last else "?",
        text_size=24,
    )


def _strip(state: "RpslsState") -> list[Shape]:
    """A round keeps its cell, and the strip wraps, so that a replay stores few changes."""
    first, latest = max(0, state.round - ROUNDS_SHOWN), state.latest(ROUNDS_SHOWN)
    columns = [*map(_column, repeat(state.rules.name), count(first), latest)]
    turn = -first % ROUNDS_SHOWN
    return [*chain.from_iterable(columns[turn:] + columns[:turn])]


@lru_cache(maxsize=2 * ROUNDS_SHOWN)
def _column(rule_set: str, index: int, moves: tuple[int, int]) -> list[Shape]:
    """Draw one round. The rules come by name, because a `RuleSet` is slow to hash."""
    rules, column = RULE_SETS[rule_set], index % ROUNDS_SHOWN
    return [
        Shape(
            f"past{seat}-{column}",
            "rect",
            x=_MARGIN + column * _CELL + 1,
            y=_STRIP_Y + seat * _CELL,
            w=_CELL - 2,
            h=_CELL - 2,
            r=4,
            fill=f"seat{seat}" if rules.payoff[moves[seat]][moves[1 - seat]] > 0 else "paper",
            text=str(moves[seat]),
            text_size=17,
            title=f"Round {index + 1}: {caption(rules, moves)}",
        )
        for seat in (0, 1)
    ]


@cache
def _buttons(rules: RuleSet, *, chooser: int | None) -> list[Shape]:
    """They double as the key to the strip's numbers."""
    buttons = []
    width = (_WIDTH - 2 * _MARGIN) / len(rules.moves)
    for move in rules.moves:
        beaten = ", ".join(NAMES[other] for other in rules.moves if rules.payoff[move][other] > 0)
        button = Shape(
            f"move{move}",
            "rect",
            x=_MARGIN + (move - 1) * width + 3,
            y=_MENU_Y,
            w=width - 6,
            h=76,
            r=8,
            fill="panel" if chooser is None else f"seat{chooser}",
            text=f"{move} {NAMES[move]}",
            text_size=20,
            title=f"{NAMES[move]} beats {beaten}",
            moves=() if chooser is None else (move,),
            hint="" if chooser is None else "Click your throw.",
        )
        buttons.append(button)
    return buttons
