from pathlib import Path

import pytest
from compete_kuhn_poker import KuhnPoker

from compete.testing import check_game, check_playthrough


def test_the_rules_keep_every_contract():
    check_game(KuhnPoker, matches=20)


def test_the_rules_change_only_with_their_version():
    check_playthrough(KuhnPoker, Path(__file__).with_name("playthrough.jsonl"))


@pytest.mark.parametrize(
    ("moves", "chips"),
    [
        ("pass pass", -1),
        ("bet bet", -2),
        ("bet pass", 1),
        ("pass bet pass", -1),
        ("pass bet bet", -2),
    ],
)
def test_what_a_jack_wins_against_a_king(moves, chips):
    state = KuhnPoker().start({})
    for event in (["J", "K"], *moves.split()):
        assert state.to_move()
        state.apply(event)
    assert (state.to_move(), state.points()) == ([], [chips, -chips])
