"""The contract between the referee and a game: `Game` is the rules, `State` is one match."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from random import Random
from types import ModuleType
from typing import Any, ClassVar, Literal, Self, TypeAlias

from compete.platform.bot import Bot
from compete.platform.options import options_of
from compete.platform.scene import Shape
from compete.platform.values import Event, Json, Move, clone, decode, encode, freeze, same

KaggleAgent: TypeAlias = Callable[[Mapping[str, Json], Mapping[str, Json]], Any]
"""Takes the game's own fields of an observation and of a configuration, and gives an action."""


class State(ABC):
    """One match in progress.

    The referee holds the true state. Each bot's process holds a replica, which starts from the
    same setup and applies the events that its seat may see.

    Moves are JSON values, with tuples for arrays. An event is any JSON value; `apply` gets it
    either as `resolve` made it or after a trip through JSON, so it must accept both.
    """

    @abstractmethod
    def to_move(self) -> Sequence[int]:
        """The seats that move now: several in a simultaneous ply, none when the match is over."""

    @abstractmethod
    def legal_moves(self, seat: int) -> Sequence[Move]:
        """Every move open to a seat that is to move. A huge sequence may be lazy."""

    @abstractmethod
    def resolve(self, moves: Mapping[int, Move], rng: Random) -> Event:
        """What these legal moves lead to. All chance is drawn here, and nothing is changed.

        The event carries effects, not only causes: a replica cannot see hidden things.
        """

    @abstractmethod
    def apply(self, event: Event) -> None:
        """Advance by one event. All change happens here, and no chance."""

    @abstractmethod
    def forfeit(self, seat: int) -> None:
        """Take a seat out of the match. It may be called for several seats in one ply."""

    @abstractmethod
    def ranks(self) -> Sequence[int]:
        """Each seat's place once the match is over: 1 is best, and ties share a rank."""

    def draws_on_timeout(self, seat: int) -> bool:
        """Whether this seat draws, as the only one to run out of time. Asked after `forfeit`."""
        return False

    def resolve_deal(self, rng: Random) -> Event:
        """Chance before the first move, such as a deal of cards, or None for a game with none.

        It is called once, on the state that `start` gave, and changes nothing. Its event is ply 1,
        which has no moves.
        """
        return None

    def copy(self) -> Self:
        """An independent state. It is called for every move, so a fast one pays."""
        return copy.deepcopy(self)

    def why_illegal(self, seat: int, move: Move) -> str | None:
        """The reason that a move is illegal, or None. `move` may be any JSON value at all."""
        if any(freeze(legal) == move and same(legal, move) for legal in self.legal_moves(seat)):
            return None
        return "it is not one of the legal moves"

    def random_move(self, seat: int, rng: Random) -> Move:
        """A legal move by chance, for rollouts and the `random` bot."""
        return rng.choice(self.legal_moves(seat))

    def points(self) -> Sequence[float] | None:
        """Each seat's score, in a game that keeps one."""
        return None

    def value(self, seat: int) -> float | None:
        """How well an unfinished match stands for a seat, from 0 (lost) to 1 (won), for search."""
        return None

    def redact(self, event: Event, seat: int) -> Event:
        """The event as a seat may see it. Called on the true state, before `apply`."""
        return event

    def is_public_move(self, move: Move) -> bool:
        """Whether people in other seats see a move, though `redact` hides part of its event."""
        return False

    def sample(self, rng: Random) -> Self:
        """A copy in which whatever this replica cannot see is filled in by chance."""
        return self.copy()

    def view(self, seat: int) -> Json:
        """What a seat may see, for bots in other languages."""
        return None

    def all_moves(self) -> Sequence[Move] | None:
        """Every move that these options and seats ever allow, for learning. They are hashable.

        A move's place here is its number, or action. A `range` or a `tuple` is quickest.
        """
        return None

    def observation(self, seat: int) -> Any:
        """What a seat may see, for learning: a new float32 numpy array, always of one shape."""
        return None

    def action_mask(self, seat: int) -> Any:
        """A numpy array that is true for each of `all_moves()` that the seat may play now."""
        import numpy

        if (moves := self.all_moves()) is None:
            raise NotImplementedError("this game does not number its moves: see State.all_moves")
        numbers = _numbers(moves if type(moves) is range else tuple(moves))
        mask = bytearray(len(moves))
        for move in self.legal_moves(seat) if seat in self.to_move() else ():
            mask[numbers[move]] = True
        return numpy.frombuffer(mask, bool)

    def text(self, seat: int | None = None) -> str:
        """A picture for the terminal: a seat's, or that of a spectator who sees everything."""
        return "" if (view := self.view(seat or 0)) is None else encode(view).decode()

    def scene(self, seat: int | None = None) -> Sequence[Shape]:
        """Draw the position for the browser. For a seat that is to move, shapes name its moves.

        A replay calls this for every ply, so reuse the shapes that did not change.
        """
        return ()

    def shown_points(self) -> Sequence[float] | None:
        """Give the number beside each player's name, where people count in another way."""
        return self.points()

    def gauges(self) -> Mapping[str, Sequence[float]]:
        """Numbers that a replay charts over time: for each title, one number a seat."""
        return {}

    def describe(self, event: Event) -> str:
        """A caption for an event, such as the dice that fell. Called before `apply`."""
        return ""

    def format_move(self, move: Move) -> str:
        """A move as a person reads and types it."""
        return encode(move).decode()

    def parse_move(self, text: str) -> Move:
        """The reverse of `format_move`. Raises ValueError, saying what form is expected."""
        for attempt in (text, f"[{text}]"):
            try:
                return freeze(decode(attempt))
            except ValueError:
                continue
        return text.strip()


@lru_cache(maxsize=8)
def _numbers(moves: Sequence[Move]) -> dict[Move, int]:
    return {move: number for number, move in enumerate(moves)}


class HiddenState(State):
    """A match that stays with the referee. There are no replicas, so nothing needs to be redacted.

    When a seat is to move, its bot is sent `view(seat)` and `legal_moves(seat)`. A person also
    sees `text(seat)`, `scene(seat)`, `points()` and `gauges()`.
    """

    @abstractmethod
    def view(self, seat: int) -> Json:
        """All that a seat may know."""

    def observation_of(self, view: Json) -> Any:
        """Make `observation` from a view alone. A bot calls it on the state that `start` gave."""
        return None

    def observation(self, seat: int) -> Any:
        return self.observation_of(clone(self.view(seat)))

    def redact(self, event: Event, seat: int) -> Event:
        """What a seat is told of an event as it happens. With None, it is told nothing."""
        return None


class Game(ABC):
    """A set of rules. The keyword parameters of `__init__` are its options.

    `__init__` raises ValueError for options that do not go together. It reads no files, because
    it also runs inside the sandbox and long after a match: `setup` reads them.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 1
    """Raise this when the rules change. Matches of different versions are never rated together."""
    seats: ClassVar[Sequence[int]] = (2,)
    default_seats: ClassVar[int | None] = None
    """The fewest allowed, if None."""
    move_time: ClassVar[float] = 1.0
    bank: ClassVar[float] = 5.0
    """Seconds for each move, and for the whole match on top of that, unless a run sets others."""
    seat_colours: ClassVar[Sequence[str]] = ()
    """`#rrggbb` for each seat, where pieces have colours of their own, such as black and white."""
    sides: ClassVar[Sequence[str]] = ()
    """What players call each seat, such as "White" and "Black"."""
    scores_rounds: ClassVar[bool] = False
    """Every ply is a round worth a point to its winner, so bots are also ranked by rounds won."""
    ranked_by: ClassVar[Literal["wins", "points"]] = "wins"
    """With "points", bots are ranked by the mean of `State.points()`, and not by whom they beat."""
    least_points: float | None = None
    """The fewest points that a seat can score. Where bots are ranked by points, a forfeit scores
    this. With None, they are ranked by their share of forfeits first. `__init__` may set it."""
    options_for_people: ClassVar[Mapping[str, Any]] = {}
    """What the browser suggests in place of defaults that suit bots, such as a shorter match."""

    _given: dict[str, Any]

    def __new__(cls, **options: Any) -> Self:
        game = super().__new__(cls)
        object.__setattr__(game, "_given", options)  # A subclass may be a frozen dataclass.
        return game

    @property
    def options(self) -> dict[str, Any]:
        """The value of every option, defaults included."""
        known = options_of(type(self)).values()
        return {option.name: self._given.get(option.name, option.default) for option in known}

    def setup(self, seats: int, rng: Random) -> Json:
        """What a match starts from, such as a map or an opening. Every bot sees all of it."""
        return {"seats": seats}

    def setups(self, seats: int) -> Sequence[Json]:
        """Every setup, if they can be listed, as a book's can. A long sequence may be lazy."""
        return ()

    @abstractmethod
    def start(self, setup: Json) -> State:
        """The state before the first ply. It depends on nothing but `setup` and the options."""

    def fingerprint(self) -> str:
        """A digest of any file that an option names, so that an edited file starts a new pool."""
        return ""

    @classmethod
    def adapt(cls, module: ModuleType) -> type[Bot] | None:
        """A bot made from a dropped file that has no `Bot`, if it follows this game's own form."""
        return None

    def adapt_kaggle(self, agent: KaggleAgent) -> type[Bot] | None:
        """A bot that calls an agent written for Kaggle, if Kaggle has this game.

        Raises ValueError, saying what to change, if the options do not suit such an agent.
        """
        return None


def start_at_random(game: Game, *, seats: int, rng: Random) -> State:
    """A new match, set up and dealt, in which somebody is to move."""
    state = game.start(game.setup(seats, rng))
    if (deal := state.resolve_deal(rng)) is not None:
        state.apply(deal)
    return state


def shares_beaten(ranks: Sequence[int]) -> list[float]:
    """Give the share of the other seats that each one beat, with a tie as half."""
    rivals = max(1, len(ranks) - 1)
    beaten = [sum(rank < other for other in ranks) + (ranks.count(rank) - 1) / 2 for rank in ranks]
    return [count / rivals for count in beaten]


def hides_state(game: Game) -> bool:
    """Whether bots get only views. False if the rules fail, which their matches will report."""
    try:
        return isinstance(game.start(game.setup(usual_seats(game), Random(0))), HiddenState)
    except Exception:
        return False


def ranked_by(game: Game | type[Game], *, seats: int) -> Literal["wins", "points"]:
    """How its matches are ranked at a table of this size. A lone bot has nobody to beat."""
    return "points" if seats == 1 else game.ranked_by


def usual_seats(game: Game | type[Game]) -> int:
    """The size of a table when nobody names one."""
    return game.default_seats or min(game.seats)
