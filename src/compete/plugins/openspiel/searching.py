"""OpenSpiel's own tree search, which a state offers to `mcts` as its `fast_search`."""

from random import Random
from typing import Any

import pyspiel

_UCT_C = 1.0


def native_search(state: Any, seconds: float, rng: Random) -> list[tuple[int, int, float, bool]]:
    """Run OpenSpiel's C++ search. Give each move's visits, mean from 0 to 1, and if it is certain.

    Give nothing unless two seats take turns, and one's win at the end is the other's loss.
    """
    game, kinds = state.get_game(), pyspiel.GameType
    kind = game.get_type()
    if (game.num_players(), game.max_utility(), kind.utility, kind.dynamics, kind.reward_model) != (
        *(2, 1, kinds.Utility.ZERO_SUM),
        *(kinds.Dynamics.SEQUENTIAL, kinds.RewardModel.TERMINAL),
    ):
        return []
    playout, seed = pyspiel.RandomRolloutEvaluator(1, rng.getrandbits(31)), rng.getrandbits(31)
    limits = {"max_simulations": 10**9, "max_memory_mb": 100, "max_wall_clock_time": seconds}
    bot = pyspiel.MCTSBot(game, playout, _UCT_C, solve=True, seed=seed, verbose=False, **limits)
    found = []
    for child in bot.mcts_search(state).children:
        visits, outcome = child.explore_count, child.outcome
        mean = outcome[child.player] if outcome else child.total_reward / max(visits, 1)
        found.append((child.action, visits, (mean + 1) / 2, bool(outcome)))
    return found
