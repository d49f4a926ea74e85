"""The contest's `all_moves.txt`: a line a round, `player robot result`."""

from compete.platform.records import Match
from compete.plugins.rpsls.rulesets import RULE_SETS


def write_all_moves(match: Match) -> str:
    payoff = RULE_SETS[match.pool.options["rules"]].payoff
    robot = _robot_seat(match)
    rounds = [(event[1 - robot], event[robot]) for event in match.events if event is not None]
    return "".join(f"{mine} {theirs} {payoff[mine][theirs]}\n" for mine, theirs in rounds)


def _robot_seat(match: Match) -> int:
    """Seats rotate, so it is the bot named with `--against`, or else the one called a robot."""
    first, second = (
        (seat.bot in match.against, "robot" in seat.bot.lower()) for seat in match.seats
    )
    return 0 if first > second else 1
