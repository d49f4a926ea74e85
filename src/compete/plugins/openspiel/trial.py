"""Plays the first moves of a game, to find options that OpenSpiel accepts but cannot play.

It runs in a process of its own, because some such options crash OpenSpiel.
"""

import json
import subprocess
import sys
from functools import cache
from random import Random

_STEPS = 100
_SECONDS = 20


@cache
def why_unplayable(name: str, /, **parameters: object) -> str | None:
    command = [sys.executable, "-P", __file__, name, json.dumps(parameters)]
    try:
        trial = subprocess.run(command, capture_output=True, text=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        return None  # A slow game is not a broken one.
    return (trial.stdout.strip() or "OpenSpiel crashes") if trial.returncode else None


def _play(name: str, parameters: dict[str, object]) -> str | None:
    import pyspiel

    game, rng = pyspiel.load_game(name, parameters), Random(0)
    state, seats = game.new_initial_state(), range(game.num_players())
    if state.is_terminal():
        return "the match is over before its first move"
    for _ in range(_STEPS):
        if state.is_terminal():
            break
        if state.is_simultaneous_node():
            state.apply_actions([rng.choice(state.legal_actions(seat) or [-1]) for seat in seats])
        elif not state.is_chance_node() and state.current_player() not in seats:
            return f"there is no seat {state.current_player()}"
        elif actions := state.legal_actions():
            state.apply_action(rng.choice(actions))
        else:
            return "the match reaches a position with no legal move"
    return None


if __name__ == "__main__":
    if reason := _play(sys.argv[1], json.loads(sys.argv[2])):
        print(reason)
        sys.exit(1)
