"""Who beats whom."""

from collections.abc import Mapping
from typing import NamedTuple

SCISSORS, STONE, PAPER, LIZARD, SPOCK = 1, 2, 3, 4, 5
NAMES = {SCISSORS: "scissors", STONE: "stone", PAPER: "paper", LIZARD: "lizard", SPOCK: "Spock"}


class RuleSet(NamedTuple):
    name: str
    moves: tuple[int, ...]
    payoff: tuple[tuple[int, ...], ...]
    """`payoff[mine][theirs]` is 1 for a win, 0 for a draw and -1 for a loss."""
    equilibrium: tuple[float, ...]
    """The chance of each of `moves` in the mix that no opponent can exploit."""


def _rule_set(name: str, *, beats: Mapping[int, set[int]], odds: tuple[int, ...]) -> RuleSet:
    indices = range(len(beats) + 1)  # Row and column 0 are unused, so that a move is its own index.
    payoff = tuple(
        tuple(
            (theirs in beats.get(mine, ())) - (mine in beats.get(theirs, ())) for theirs in indices
        )
        for mine in indices
    )
    return RuleSet(name, tuple(beats), payoff, tuple(share / sum(odds) for share in odds))


RULE_SETS = {
    each.name: each
    for each in (
        _rule_set(
            "ferit",
            beats={1: {3, 4}, 2: {1, 4}, 3: {2, 4}, 4: {5}, 5: {1, 2, 3}},
            odds=(1, 1, 1, 3, 3),
        ),
        _rule_set(
            "classic",
            beats={1: {3, 4}, 2: {1, 4}, 3: {2, 5}, 4: {3, 5}, 5: {1, 2}},
            odds=(1, 1, 1, 1, 1),
        ),
        _rule_set("rps", beats={1: {3}, 2: {1}, 3: {2}}, odds=(1, 1, 1)),
    )
}
