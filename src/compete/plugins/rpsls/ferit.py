"""The FERIT contest's forms: robots that define `get_robot_move(A, B, i)`, and `all_moves.txt`."""

from types import ModuleType
from typing import TYPE_CHECKING

from compete.platform.bot import Bot
from compete.platform.values import Event, Move
from compete.plugins.rpsls.rulesets import RULE_SETS

if TYPE_CHECKING:
    from compete.platform.records import Match
    from compete.plugins.rpsls.rules import RpslsState

_CHECKED_MOVES = 32


class _LentList:
    """A plain list that grows, as the contest's did, lent to code that might change it.

    Copying it for every round would make a long match quadratic, so only a robot that has been
    seen to change its length or its latest moves is given copies.
    """

    def __init__(self) -> None:
        self._true: list[int] = []
        self._lent: list[int] = []
        self._trusted = True

    def append(self, move: int) -> None:
        true, lent = self._true, self._lent
        if len(lent) != len(true) or lent[-_CHECKED_MOVES:] != true[-_CHECKED_MOVES:]:
            self._trusted = False
        true.append(move)
        lent.append(move)

    def lend(self) -> list[int]:
        return self._lent if self._trusted else self._true.copy()


def robot_from(module: ModuleType) -> type[Bot] | None:
    """The bot that plays a module's `get_robot_move`, if it has one."""
    if not callable(getattr(module, "get_robot_move", None)):
        return None
    get_robot_move = module.get_robot_move

    class ContestRobot(Bot):
        """A robot in the form of the FERIT contest."""

        game = "rpsls"

        def __init__(self) -> None:
            self._theirs, self._own = _LentList(), _LentList()

        def observe(self, event: Event) -> None:
            self._theirs.append(event[1 - self.seat])
            self._own.append(event[self.seat])

        def choose(self, state: "RpslsState") -> Move:
            if state.round == 0:
                return get_robot_move([-1], [], 0)  # Robots read A[-1] without looking at i.
            return get_robot_move(self._theirs.lend(), self._own.lend(), state.round)

    return ContestRobot


def write_all_moves(match: "Match") -> str:
    """A line for each round: `player robot result`."""
    payoff = RULE_SETS[match.pool.options["rules"]].payoff
    robot = _robot_seat(match)
    rounds = [(event[1 - robot], event[robot]) for event in match.events if event is not None]
    return "".join(f"{mine} {theirs} {payoff[mine][theirs]}\n" for mine, theirs in rounds)


def _robot_seat(match: "Match") -> int:
    """Seats rotate, so it is the bot named with `--against`, or else the one called a robot."""
    first, second = (
        (seat.bot in match.against, "robot" in seat.bot.lower()) for seat in match.seats
    )
    return 0 if first > second else 1
