"""Rock, paper, scissors, lizard, Spock: two seats move at once, round after round."""

from collections.abc import Mapping, Sequence
from random import Random
from types import MappingProxyType, ModuleType
from typing import Annotated, Any, Literal, Self

from compete.platform.bot import Bot
from compete.platform.game import Game, KaggleAgent, State
from compete.platform.scene import Shape
from compete.platform.values import Event, Json, Move
from compete.plugins.rpsls import kaggle, picture
from compete.plugins.rpsls.ferit import robot_from
from compete.plugins.rpsls.history import ROUND_BYTES, ROUND_MOVES, MoveHistory
from compete.plugins.rpsls.rulesets import NAMES, RULE_SETS, RuleSet

MOST_ROUNDS = 100_000
ROLLING_ROUNDS = 50
OBSERVED_ROUNDS = 20
_NEWER_ROUNDS = 256
_MOVE_NAMED = {name.lower(): move for move, name in NAMES.items()} | {"rock": 2}


class RpslsState(State):
    """An event is the pair of moves. Every field is immutable, so copies share them safely."""

    __slots__ = ("_forfeits", "_newer", "_older", "_points", "round", "rounds", "rules")

    def __init__(self, rules: RuleSet, rounds: int) -> None:
        self.rules = rules
        self.rounds = rounds
        self.round = 0
        self._points = (0, 0)
        self._forfeits: tuple[int, ...] = ()
        # In two parts, so that adding a round copies only a few bytes however long the match is.
        self._older = self._newer = b""

    def history(self, seat: int) -> MoveHistory:
        """A seat's moves so far, oldest first."""
        return MoveHistory.of(seat, older=self._older, newer=self._newer)

    def beats(self, move: int, other: int) -> bool:
        return self.rules.payoff[move][other] > 0

    def to_move(self) -> Sequence[int]:
        return (0, 1) if self.round < self.rounds and not self._forfeits else ()

    def legal_moves(self, seat: int) -> list[int]:
        return [*self.rules.moves]

    def why_illegal(self, seat: int, move: Move) -> str | None:
        if type(move) is int and move in self.rules.moves:
            return None
        return f"a move is a whole number from 1 to {len(self.rules.moves)}"

    def resolve(self, moves: Mapping[int, Move], rng: Random) -> Event:
        return moves[0], moves[1]

    def apply(self, event: Event) -> None:
        first, second = event
        if payoff := self.rules.payoff[first][second]:
            won, lost = self._points
            self._points = (won + 1, lost) if payoff > 0 else (won, lost + 1)
        self._newer += ROUND_BYTES[first][second]
        self.round += 1
        if not self.round % _NEWER_ROUNDS:
            self._older += self._newer
            self._newer = b""

    def forfeit(self, seat: int) -> None:
        self._forfeits += (seat,)

    def points(self) -> Sequence[int]:
        return self._points

    def ranks(self) -> Sequence[int]:
        first, second = (
            [seat not in self._forfeits for seat in (0, 1)] if self._forfeits else self._points
        )
        return 1 + (second > first), 1 + (first > second)

    def value(self, seat: int) -> float:
        lead = self._points[seat] - self._points[1 - seat]
        return 0.5 + 0.5 * lead / self.rounds

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.rules = self.rules
        twin.rounds = self.rounds
        twin.round = self.round
        twin._points = self._points
        twin._forfeits = self._forfeits
        twin._older = self._older
        twin._newer = self._newer
        return twin

    def latest(self, count: int) -> list[tuple[int, int]]:
        """Give the moves of the last `count` rounds, oldest first."""
        return [ROUND_MOVES[code] for code in (self._older[-count:] + self._newer)[-count:]]

    def view(self, seat: int) -> Json:
        # Only the last round, so that a ply costs the same however long the match is.
        return {
            "rules": self.rules.name,
            "round": self.round,
            "rounds": self.rounds,
            "points": list(self._points),
            "last": list(self.latest(1)[0]) if self.round else None,
        }

    def all_moves(self) -> Sequence[int]:
        return self.rules.moves

    def observation(self, seat: int) -> Any:
        """The latest rounds, newest first. Each has a row for own move, and one for the other's."""
        import numpy

        rounds = numpy.zeros((OBSERVED_ROUNDS, 2, len(self.rules.moves)), numpy.float32)
        for age, moves in enumerate(reversed(self.latest(OBSERVED_ROUNDS))):
            rounds[age, 0, moves[seat] - 1] = rounds[age, 1, moves[1 - seat] - 1] = 1
        return rounds

    def gauges(self) -> Mapping[str, Sequence[float]]:
        payoff = self.rules.payoff
        payoffs = [payoff[a][b] for a, b in self.latest(ROLLING_ROUNDS)]
        rates = [round(100 * payoffs.count(win) / max(len(payoffs), 1), 1) for win in (1, -1)]
        return {"Score": self._points, f"Win rate, last {ROLLING_ROUNDS} (%)": rates}

    def text(self, seat: int | None = None) -> str:
        return picture.text(self)

    def scene(self, seat: int | None = None) -> Sequence[Shape]:
        return picture.scene(self, chooser=seat if seat in self.to_move() else None)

    def describe(self, event: Event) -> str:
        return picture.caption(self.rules, event)

    def format_move(self, move: Move) -> str:
        return NAMES[move] if type(move) is int and move in NAMES else super().format_move(move)

    def parse_move(self, text: str) -> Move:
        word = text.strip().lower()
        for move in self.rules.moves:
            if word == str(move) or _MOVE_NAMED.get(word) == move:
                return move
        raise ValueError(f"a move is one of {picture.menu(self.rules)}")


class Rpsls(Game):
    """Rock, paper, scissors, lizard, Spock: both seats move at once, and more rounds won wins.

    Under the classic rules, scissors beat paper and lizard. Stone beats scissors and lizard. Paper
    beats stone and Spock. Lizard beats paper and Spock. Spock beats scissors and stone.

    The ferit rules differ in two ways: paper beats lizard, and Spock beats paper. So Spock beats
    three moves, and only lizard beats Spock. The rps rules have scissors, stone and paper alone.
    """

    name = "rpsls"
    least_points = 0
    move_time = 0.1
    bank = 30.0  # A bot that learns spends nearly all of its time on a few moves.
    scores_rounds = True
    options_for_people = MappingProxyType({"rounds": 20})

    def __init__(
        self,
        *,
        rounds: Annotated[int, range(1, MOST_ROUNDS + 1), "Rounds in a match."] = 2000,
        rules: Annotated[Literal["ferit", "classic", "rps"], "Who beats whom."] = "ferit",
    ) -> None:
        self.rounds = rounds
        self.rules = RULE_SETS[rules]

    def start(self, setup: Json) -> RpslsState:
        return RpslsState(self.rules, self.rounds)

    @classmethod
    def adapt(cls, module: ModuleType) -> type[Bot] | None:
        return robot_from(module)

    def adapt_kaggle(self, agent: KaggleAgent) -> type[Bot]:
        return kaggle.bot_from(agent, self.rules)
