"""Resigning and adjudication."""

import json

import pytest

from compete.platform.store import Reader, Store

QUITTER = """
from compete import Bot

class Quitter(Bot):
    def choose(self, state):
        return self.resign()
"""

CLAIMANT = """
from compete import Bot

class Claimant(Bot):
    def __init__(self, values=""):
        self.values = [float(each) if each else None for each in values.split("/")]

    def choose(self, state):
        self.note(self.values.pop(0) if len(self.values) > 1 else self.values[0])
        return 1
"""


def test_resigning_is_a_loss_and_no_fault(arena):
    arena.drop("quitter.py", QUITTER)
    for match in arena.play("gomoku", bots=["quitter", "random"]):
        seat = match.seat_of("quitter")
        assert (match.winner, seat.fault, seat.detail) == ("random", None, "resigned")
    with Store(arena.db) as store:
        results = Reader(store).results_of_run(1, lambda *_: 0, numbers=range(2))
        assert [each.resigned for each in results] == [(0,), (1,)]
    assert "quitter resigns" in arena.cli_here("replay", 1).stdout
    assert arena.json_here("matches", "--faults")["matches"] == []
    arena.cli_here("verify")
    report = arena.cli_here("check", "bots/quitter.py", "--game", "gomoku").stdout
    assert "resigned" in report
    assert "is sound" in report
    assert "resigned" in arena.cli_here("debug", 1, "bots/quitter.py").stdout


def test_by_points_a_bot_that_resigns_scores_the_least(arena):
    pytest.importorskip("pyspiel")
    arena.drop("quitter.py", QUITTER)
    for match in arena.play("openspiel/leduc_poker", bots=["quitter", "random"], matches=2, seed=1):
        if (seat := match.seat_of("quitter")).forfeit_ply:
            assert seat.points == match.pool.least_points == -13
    assert arena.sql("SELECT count(*) FROM seats WHERE forfeit_ply") != [(0,)]


def claim(arena, first, second, *, rounds=100, adjudicate=True):
    arena.drop("claimant.py", CLAIMANT)
    bots = [f"a=claimant:values={first}", f"b=claimant:values={second}"]
    options = {"rounds": rounds}
    return arena.play("rpsls", bots=bots, options=options, matches=1, adjudicate=adjudicate)[0]


@pytest.mark.parametrize(
    ("first", "second", "plies", "ranks"),
    [
        ("1", "0", 3, [1, 2]),
        ("0.03", "0.97/0.97/0.9/0.97", 6, [2, 1]),
        ("1/1//1", "0", 6, [1, 2]),
        ("0.51", "0.49", 80, [1, 1]),
    ],
)
def test_a_match_ends_once_both_bots_have_agreed_for_some_moves(arena, first, second, plies, ranks):
    match = claim(arena, first, second)
    assert (match.plies, [seat.rank for seat in match.seats]) == (plies, ranks)
    assert match.adjudication.startswith("Adjudicated: for ")
    assert match.adjudication in arena.cli_here("replay", 1).stdout
    arena.cli_here("verify")


@pytest.mark.parametrize(
    ("first", "second"), [("1", "/"), ("1", "1"), ("1", "0.5"), ("0", "0"), ("1", "-1")]
)
def test_one_bot_alone_can_never_claim_a_win(arena, first, second):
    match = claim(arena, first, second)
    assert (match.plies, match.winner, match.adjudication) == (100, None, "")


def test_the_rules_decide_unless_it_is_asked_for_and_whenever_they_end_the_match(arena):
    assert claim(arena, "1", "0", adjudicate=None).plies == 100
    match = claim(arena, "1", "0", rounds=3)
    assert (match.winner, match.adjudication) == (None, "")
    arena.cli_here("verify")


@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        ("DELETE FROM notes WHERE seat = 1", "do not bear out"),
        ("UPDATE matches SET adjudication = ''", "do not bear out"),
        ("UPDATE matches SET limits = json_set(limits, '$.adjudicate', json('false'))", "bear out"),
        ("UPDATE seats SET rank = 3 - rank", "ranks are stored as [2, 1]"),
    ],
)
def test_verify_finds_an_adjudication_that_the_notes_do_not_give(arena, edit, complaint):
    claim(arena, "1", "0")
    arena.sql(edit)
    assert complaint in json.dumps(arena.cli_here("verify", status=1).output)


def test_adjudication_is_refused_where_a_value_does_not_give_the_result(arena):
    refusal = arena.cli_here("run", "--game", "risk", "--seats", 3, "--adjudicate", status=2)
    assert "two seats" in refusal.stderr
