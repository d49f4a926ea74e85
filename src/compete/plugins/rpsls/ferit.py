"""The contest's `all_moves.txt`: a line a round, `player robot result`."""

from compete.platform.records import Match
from compete.plugins.rpsls.rulesets import RULE_SETS


def write_all_moves(match: Match) -> str:
    payoff = RULE_SETS[match.pool.options["rules"]].payoff
    rounds = [event for event in match.events if event is not None]
    return "".join(f"{a} {b} {payoff[a][b]}\n" for a, b in rounds)
