"""A match for people: the score, the last throw, and a strip of the latest rounds."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from compete.platform.scene import Shape
from compete.plugins.rpsls.rulesets import NAMES, RuleSet

ROUNDS_SHOWN = 20
_WIDTH, _MARGIN = 640, 20
_CELL = (_WIDTH - 2 * _MARGIN) // ROUNDS_SHOWN
_SEAT_X = (150, 490)
_STRIP_Y, _MENU_Y = 250, 330


class Scoreboard(NamedTuple):
    rules: RuleSet
    round: int
    rounds: int
    points: Sequence[int]
    latest: Sequence[Sequence[int]]

    def won(self, moves: Sequence[int], seat: int) -> bool:
        return self.rules.payoff[moves[seat]][moves[1 - seat]] > 0


def menu(rules: RuleSet) -> str:
    return ", ".join(f"{move} {NAMES[move]}" for move in rules.moves)


def caption(rules: RuleSet, moves: Sequence[int]) -> str:
    first, second = moves
    verb = {1: "beats", 0: "draws with", -1: "loses to"}[rules.payoff[first][second]]
    return f"{NAMES[first]} {verb} {NAMES[second]}"


def text(board: Scoreboard) -> str:
    lines = [f"{board.round} of {board.rounds} rounds played ({menu(board.rules)}; * won)"]
    for seat in (0, 1):
        moves = " ".join(f"{each[seat]}{' *'[board.won(each, seat)]}" for each in board.latest)
        lines.append(f"seat {seat}: {board.points[seat]:>5} won   {moves}".rstrip())
    return "\n".join(lines)


def scene(board: Scoreboard, *, chooser: int | None) -> list[Shape]:
    """The picture, with a button for each move if a seat is choosing one."""
    draws = board.round - sum(board.points)
    shapes = [
        Shape("backdrop", "rect", w=_WIDTH, h=_MENU_Y + 90, r=8, fill="panel"),
        _label("round", f"Round {board.round} of {board.rounds}", x=_WIDTH / 2, y=40, size=20),
        _label("draws", f"{draws} drawn", x=_WIDTH / 2, y=68, size=18),
    ]
    if board.latest:
        x = _MARGIN + (board.round - 1) % ROUNDS_SHOWN * _CELL - 1
        y, w, h = _STRIP_Y - 2, _CELL + 2, 2 * _CELL + 2
        shapes.append(Shape("newest", "rect", x=x, y=y, w=w, h=h, r=6, fill="ink"))
    for seat in (0, 1):
        shapes += _throw(board, seat)
        shapes += _strip(board, seat)
    return [*shapes, *_buttons(board.rules, chooser=chooser)]


def _label(name: str, words: str, *, x: float, y: float, size: float, fill: str = "muted") -> Shape:
    return Shape(name, "text", x=x, y=y, text=words, text_size=size, fill=fill)


def _throw(board: Scoreboard, seat: int) -> Iterator[Shape]:
    x, colour = _SEAT_X[seat], f"seat{seat}"
    yield _label(f"points{seat}", str(board.points[seat]), x=x, y=48, size=44, fill=colour)
    last = board.latest[-1] if board.latest else None
    yield Shape(
        f"throw{seat}",
        "circle",
        x=x,
        y=155,
        r=66,
        fill=colour if last and board.won(last, seat) else "paper",
        stroke=colour,
        stroke_width=4,
        text=NAMES[last[seat]] if last else "?",
        text_size=24,
    )


def _strip(board: Scoreboard, seat: int) -> Iterator[Shape]:
    """A round keeps its cell, and the strip wraps, so that a replay stores few changes."""
    rounds = enumerate(board.latest, start=board.round - len(board.latest))
    for index, moves in sorted(rounds, key=lambda each: each[0] % ROUNDS_SHOWN):
        column = index % ROUNDS_SHOWN
        yield Shape(
            f"past{seat}-{column}",
            "rect",
            x=_MARGIN + column * _CELL + 1,
            y=_STRIP_Y + seat * _CELL,
            w=_CELL - 2,
            h=_CELL - 2,
            r=4,
            fill=f"seat{seat}" if board.won(moves, seat) else "paper",
            text=str(moves[seat]),
            text_size=17,
            title=f"Round {index + 1}: {caption(board.rules, moves)}",
        )


def _buttons(rules: RuleSet, *, chooser: int | None) -> Iterator[Shape]:
    """They double as the key to the strip's numbers."""
    width = (_WIDTH - 2 * _MARGIN) / len(rules.moves)
    for move in rules.moves:
        beaten = ", ".join(NAMES[other] for other in rules.moves if rules.payoff[move][other] > 0)
        yield Shape(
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
