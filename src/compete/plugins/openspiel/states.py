"""A `State` around one of OpenSpiel's.

A move is an action's number. An event lists what is applied in turn: the move (a list of all the
seats' moves, where they move at once), and then each outcome of chance up to the next move.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from random import Random
from typing import Any, Self

import pyspiel

from compete.platform.game import HiddenState, State
from compete.platform.scene import Shape
from compete.platform.values import Event, Json, Move
from compete.plugins.openspiel.pictures import picture_of
from compete.plugins.openspiel.pictures.picture import without_colour, without_ids
from compete.plugins.openspiel.searching import native_search

_CHANCE, _SIMULTANEOUS = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.SIMULTANEOUS)
_TERMINAL = int(pyspiel.PlayerId.TERMINAL)
_MOST_DESCRIBED = 12
_SEAT_LABEL = re.compile(r"^\[P\d+\]")

_ALL_MOVES_PUBLIC = {
    *("bargaining", "bridge", "go_fish", "hanabi", "kuhn_poker", "leduc_poker", "liars_dice"),
    *("oh_hell", "spades", "tiny_bridge_2p", "tiny_bridge_4p", "tiny_hanabi", "universal_poker"),
}
"""Games with hidden cards in which every seat sees each move. OpenSpiel does not say which."""
_TENSOR_SHOWS_MORE = {"kriegspiel", "phantom_go"}
"""Games whose observation tensor changes with moves that their observation string hides."""
_RANKED_BY_POINTS_WITHIN_ONE = {"skat"}
"""Games whose returns lie between -1 and 1, and yet are scores."""


def ranked_by(loaded: Any) -> str:
    """By wins where one side's gain is the other's loss, and there is no margin to win by."""
    kind = loaded.get_type()
    is_contest = kind.utility == pyspiel.GameType.Utility.ZERO_SUM and loaded.num_players() > 1
    has_margin = loaded.max_utility() > 1 or kind.short_name in _RANKED_BY_POINTS_WITHIN_ONE
    return "wins" if is_contest and not has_margin else "points"


class SpielState(State):
    """What both kinds share. OpenSpiel may end the process on an illegal action, so none passes."""

    def __init__(self, game: Any) -> None:
        self.pyspiel = game.new_initial_state()
        self._game, self._type, self._seats = game, game.get_type(), game.num_players()
        self._has_chance = self._type.chance_mode != pyspiel.GameType.ChanceMode.DETERMINISTIC
        self._picture = picture_of(self._type.short_name)
        self._forfeits: tuple[int, ...] = ()

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__ = {**self.__dict__, "pyspiel": self.pyspiel.clone()}
        return twin

    def to_move(self) -> Sequence[int]:
        player = self.pyspiel.current_player()
        if self._forfeits:
            return ()
        if player == _SIMULTANEOUS:
            return [seat for seat in range(self._seats) if self.pyspiel.legal_actions(seat)]
        return (player,) if player >= 0 else ()

    def legal_moves(self, seat: int) -> list[int]:
        moves: list[int] = self.pyspiel.legal_actions(seat)
        return moves

    def why_illegal(self, seat: int, move: Move) -> str | None:
        if type(move) is not int:
            return "a move is an action's number"
        return None if move in self.legal_moves(seat) else "it is not one of the legal actions"

    def resolve_deal(self, rng: Random) -> Event:
        return _draw_chance(self.pyspiel.clone(), rng) or None

    def resolve(self, moves: Mapping[int, Move], rng: Random) -> Event:
        if (player := self.pyspiel.current_player()) == _SIMULTANEOUS:
            step = [moves.get(seat, pyspiel.INVALID_ACTION) for seat in range(self._seats)]
        else:
            step = moves[player]
        if not self._has_chance:
            return [step]
        after = self.pyspiel.clone()
        _apply(after, step)
        return [step, *_draw_chance(after, rng)]

    def apply(self, event: Event) -> None:
        for step in event:
            _apply(self.pyspiel, step)

    def forfeit(self, seat: int) -> None:
        """End the match: OpenSpiel cannot take a seat out."""
        self._forfeits += (seat,)

    def points(self) -> Sequence[float]:
        """The returns. A forfeit gets the least that the game allows.

        A sole rival wins as much. A team that shares one score gets that least together.
        """
        is_dealt = self.pyspiel.current_player() != _CHANCE
        points: list[float] = self.pyspiel.returns() if is_dealt else [0.0] * self._seats
        if not self._forfeits:
            return points
        least = self._game.min_utility()
        if self._type.utility == pyspiel.GameType.Utility.IDENTICAL:
            return [least] * self._seats
        if self._seats == 2 and self._type.utility == pyspiel.GameType.Utility.ZERO_SUM:
            points = [-least, -least]
        return [least if seat in self._forfeits else each for seat, each in enumerate(points)]

    def shown_points(self) -> Sequence[float] | None:
        """Give the picture's score, or else the returns, unless they say only who won."""
        is_dealt = self.pyspiel.current_player() != _CHANCE
        if is_dealt and (score := self._picture.score(self.pyspiel)) is not None:
            return score
        return self.points() if ranked_by(self._game) == "points" else None

    def ranks(self) -> Sequence[int]:
        points = self.points()
        return [1 + sum(other > own for other in points) for own in points]

    def view(self, seat: int) -> Json:
        state, kind, view = self.pyspiel, self._type, {}
        if state.current_player() != _CHANCE:
            if kind.provides_observation_string:
                view["observation"] = state.observation_string(seat)
            if kind.provides_information_state_string:
                view["information_state"] = state.information_state_string(seat)
            if kind.provides_observation_tensor and kind.short_name not in _TENSOR_SHOWS_MORE:
                view["observation_tensor"] = state.observation_tensor(seat)
        return view

    def all_moves(self) -> Sequence[int]:
        return range(self._game.num_distinct_actions())

    def _array(self, tensor: Sequence[float]) -> Any:
        import numpy  # Not at the top: listing the games loads this module.

        return numpy.array(tensor, numpy.float32).reshape(self._game.observation_tensor_shape())

    def text(self, seat: int | None = None) -> str:
        if self.pyspiel.current_player() == _CHANCE:
            return "Before the deal."
        return self._picture.diagram(without_colour(self._text(seat)).rstrip())

    def _text(self, seat: int | None) -> str:
        return str(self.pyspiel)

    def scene(self, seat: int | None = None) -> Sequence[Shape]:
        if self.pyspiel.current_player() == _CHANCE:
            return ()
        moves = self.legal_moves(seat) if seat is not None and seat in self.to_move() else []
        names = {move: self._label(seat or 0, move) for move in moves}
        return self._picture.scene(self.pyspiel, names, seat=seat)

    def describe(self, event: Event) -> str:
        """Give the picture's caption, or else the outcomes of chance."""
        after = self.copy()
        after.apply(event)
        if (caption := self._picture.caption(self.pyspiel, after.pyspiel)) is not None:
            return caption
        if len(event) == 1 and self.pyspiel.current_player() != _CHANCE:
            return ""
        if len(event) > _MOST_DESCRIBED:
            return "The deal."
        state, outcomes = self.pyspiel.clone(), []
        for step in event:
            if state.current_player() == _CHANCE:
                outcomes.append(state.action_to_string(_CHANCE, step))
            _apply(state, step)
        return "; ".join(outcomes)

    def format_move(self, move: Move) -> str:
        for seat in self.to_move():
            if self.why_illegal(seat, move) is None:
                return self._label(seat, move)
        return super().format_move(move)

    def parse_move(self, text: str) -> Move:
        typed = " ".join(text.split())
        legal = [(seat, move) for seat in self.to_move() for move in self.legal_moves(seat)]
        folds: tuple[Callable[[str], str], ...] = (str, _loosely)
        for spell, fold in product((self._labels, self._spellings), folds):
            fitting = {
                without_ids(self._name(seat, move)): move  # Two actions with one name do the same.
                for seat, move in legal
                if fold(typed) in map(fold, spell(seat, move))
            }
            if len(set(fitting.values())) == 1:
                return fitting.popitem()[1]
        if re.fullmatch(r"[0-9]{1,9}", typed):
            return int(typed)
        raise ValueError("type a legal move's name, or its action's number")

    def _label(self, seat: int, move: int) -> str:
        """Name a move for people."""
        return self._picture.name(self.pyspiel, move, self._name(seat, move))

    def _labels(self, seat: int, move: int) -> list[str]:
        return [self._label(seat, move)]

    def _spellings(self, seat: int, move: int) -> list[str]:
        name = self._name(seat, move)
        return [name, without_ids(name), *self._picture.spellings(self.pyspiel, move)]

    def _name(self, seat: int, move: int) -> str:
        """Name a move as OpenSpiel does, and as bots are told it."""
        name = _SEAT_LABEL.sub("", self.pyspiel.action_to_string(seat, move))
        return " ".join(name.split()) or str(move)


class PublicSpielState(SpielState):
    """A game of perfect information. `pyspiel` is OpenSpiel's own state, a bot's to change."""

    def observation(self, seat: int) -> Any:
        if not self._type.provides_observation_tensor:
            return None
        return self._array(self.pyspiel.observation_tensor(seat))

    def fast_playout(self, choose: Callable[[int, Sequence[int]], int], rng: Random) -> None:
        state = self.pyspiel
        mover, legal, apply = state.current_player, state.legal_actions, state.apply_action
        while (seat := mover()) != _TERMINAL:
            if seat >= 0:
                apply(choose(seat, legal()))
            elif seat == _CHANCE:
                _draw_chance(state, rng)
            else:
                moves = {each: choose(each, legal(each)) for each in self.to_move()}
                self.apply(self.resolve(moves, rng))

    def fast_search(self, seconds: float, rng: Random) -> list[tuple[int, int, float, bool]]:
        return native_search(self.pyspiel, seconds, rng)


class HiddenSpielState(SpielState, HiddenState):
    """A seat gets OpenSpiel's observations, and never `str(state)` or `history()`."""

    def observation_of(self, view: Json) -> Any:
        return self._array(view["observation_tensor"]) if "observation_tensor" in view else None

    def redact(self, event: Event, seat: int) -> Event:
        mover = self.pyspiel.current_player()
        if mover in (seat, _CHANCE) or self._type.short_name not in _ALL_MOVES_PUBLIC:
            return None
        return {"seat": mover, "move": event[0], "name": self._name(mover, event[0])}

    def is_public_move(self, move: Move) -> bool:
        return self._type.short_name in _ALL_MOVES_PUBLIC or self._picture.shows_move(self.pyspiel)

    def describe(self, event: Event) -> str:
        """Leave what a seat is told to the move list."""
        return "" if isinstance(event, dict) else super().describe(event)

    def _text(self, seat: int | None) -> str:
        if seat is None:
            return str(self.pyspiel)
        strings = [each for each in self.view(seat).values() if isinstance(each, str)]
        return "\n\n".join(dict.fromkeys(each.rstrip() for each in strings))

    def _name(self, seat: int, move: int) -> str:
        name = super()._name(seat, move)
        # A mark of check would tell where the unseen king is.
        return name.rstrip("+#") if self._type.short_name == "dark_chess" else name


def _loosely(name: str) -> str:
    """Drop a name's case, its mark of check, and what stands between two squares."""
    return re.sub(r"[+#]$|(?<=\d)[-x ](?=[a-z]\d)", "", name.lower())


def _apply(state: Any, step: int | list[int]) -> None:
    if type(step) is int:
        state.apply_action(step)
    else:
        state.apply_actions(step)


def _draw_chance(state: Any, rng: Random) -> list[int]:
    """Advance a state to its next move, and give the outcomes that were drawn on the way."""
    drawn: list[int] = []
    while state.current_player() == _CHANCE:
        outcomes, chances = zip(*state.chance_outcomes(), strict=True)
        drawn += rng.choices(outcomes, chances)
        state.apply_action(drawn[-1])
    return drawn
