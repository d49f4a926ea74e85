"""Every built-in game, with no exemption.

After a change of rules, raise the game's `version` and record its playthroughs again:
`COMPETE_RECORD=1 pytest tests/plugins/test_every_game.py`.
"""

from pathlib import Path

import pytest

from compete.platform.registry import Registry
from compete.testing import check_game, check_playthrough

REGISTRY = Registry()
BUILT_IN = [
    name for name, game in REGISTRY.games.items() if game.__module__.startswith("compete.plugins")
]
PLAYTHROUGHS = {
    "attrition": {},
    "attrition-crowded": {"size": 4, "armies": "90,50,70,30", "start": "mirrored"},
    "chess": {},
    "gomoku": {"openings": "none"},
    "risk": {},
    "rpsls": {"rounds": 200},
}


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_game_keeps_every_contract(name):
    game = REGISTRY.game(name)
    check_game(game, seats=game.default_seats, matches=1)
    assert game.least_points is not None


@pytest.mark.parametrize("name", PLAYTHROUGHS)
def test_the_rules_change_only_with_their_version(name):
    game = REGISTRY.game(name.partition("-")[0], PLAYTHROUGHS[name])
    check_playthrough(game, Path(__file__).with_name("playthroughs") / f"{name}.jsonl")


def test_every_built_in_game_has_a_playthrough():
    assert set(BUILT_IN) == {name.partition("-")[0] for name in PLAYTHROUGHS}
