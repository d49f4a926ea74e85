from pathlib import Path

import pytest
from compete_connect_four import ConnectFour

from compete.testing import check_game, check_playthrough


def test_the_rules_keep_every_contract():
    check_game(ConnectFour)


def test_the_rules_change_only_with_their_version():
    check_playthrough(ConnectFour, Path(__file__).with_name("playthrough.jsonl"))


@pytest.mark.parametrize(
    ("columns", "ranks"),
    [
        ("0101010", (1, 2)),
        ("0011332", (1, 2)),
        ("301122323013", (2, 1)),
        ("032211010320", (2, 1)),
        ("0123012310321032", (1, 1)),
    ],
)
def test_a_match_ends_at_four_in_any_line_or_a_full_frame(columns, ranks):
    state = ConnectFour(columns=4, rows=4).start({})
    for column in columns:
        assert state.to_move()
        state.apply(int(column))
    assert (state.to_move(), state.ranks()) == ([], ranks)
