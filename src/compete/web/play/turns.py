"""What a person who is to move is shown, and how their answer becomes a move."""

from itertools import islice
from random import Random

import msgspec
from msgspec import UNSET, Struct
from msgspec.structs import replace

from compete.platform.errors import InputError
from compete.platform.game import State
from compete.platform.scene import Shape
from compete.platform.values import Json, Move, encode, freeze
from compete.tournament.single_match import read_move, require_legal

MOST_LISTED = 40
"""Up to this many legal moves, those that no shape names get buttons, if the scene has none."""
MOST_LISTED_WITH_NO_SCENE = 400


class Turn(Struct, frozen=True):
    id: int
    seat: int
    scene: list[Shape]
    """Each shape's `moves` are places in `moves`."""
    text: str
    moves: list[tuple[Move, str]]
    """With the label of each."""
    buttons: list[int]
    """The moves that have a button before any click."""
    hint: str
    """That of those buttons."""
    example: str


class PageAnswer(Struct, frozen=True):
    """A move that was clicked, or else text that was typed."""

    turn: int
    move: Json = UNSET
    text: str = ""


def make_turn(state: State, *, seat: int, id: int) -> Turn:
    places: dict[bytes, int] = {}

    def place(move: Move) -> int:
        return places.setdefault(encode(move), len(places))

    scene = [replace(shape, moves=list(map(place, shape.moves))) for shape in state.scene(seat)]
    own = [shape for shape in scene if shape.kind == "button" and shape.moves]
    labels = {shape.moves[0]: shape.text for shape in own}
    shown = [shape for shape in own if not shape.popup]
    named = len(places)
    most = MOST_LISTED if scene else MOST_LISTED_WITH_NO_SCENE
    legal = list(islice(state.legal_moves(seat), most + 1))
    if len(legal) <= most and not own and not any(shape.part for shape in scene):
        for move in legal:
            place(move)
    moves = [freeze(msgspec.json.decode(move)) for move in places]
    return Turn(
        id=id,
        seat=seat,
        scene=[shape for shape in scene if shape.kind != "button"],
        text="" if scene else state.text(seat),
        moves=[(move, labels.get(at) or state.format_move(move)) for at, move in enumerate(moves)],
        buttons=[*(shape.moves[0] for shape in shown), *range(named, len(places))],
        hint=next((shape.hint for shape in shown if shape.hint), ""),
        example=state.format_move(state.random_move(seat, Random(id))),
    )


def read_answer(state: State, answer: PageAnswer, *, seat: int) -> Move:
    """The legal move that an answer stands for. Raises InputError with why it is none."""
    if answer.move is UNSET:
        return read_move(state, answer.text, seat=seat)
    try:
        return require_legal(state, freeze(answer.move), seat=seat)
    except RecursionError:
        raise InputError("That is not a move: it is nested too deeply.") from None
