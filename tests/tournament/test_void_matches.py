import flawed_games
import pytest


@pytest.mark.parametrize(
    "flaw", ["setup", "why_illegal", "resolve", "event", "redact", "apply", "ranks"]
)
def test_a_game_that_raises_voids_that_match_only_and_blames_no_bot(arena, flaw):
    settings = {"bots": ["random"] * 2, "matches": 12, "options": {"flaw": flaw}, "seed": 1}
    matches = []
    with arena.tournament("flawed", plugins=[flawed_games], **settings) as tournament:
        tournament.play(matches.append)

    void = [match for match in matches if match.status == "void"]
    assert 0 < len(void) < len(matches) == 12
    assert all(match.setup == "" for match in matches if match.status == "finished")
    for match in void:
        assert match.cause == "rules"
        assert match.reason.startswith("The rules failed: ")
        assert [(seat.rank, seat.fault) for seat in match.seats] == [(None, None)] * 2


def test_a_bot_cannot_void_its_match_with_a_move_that_the_rules_trip_over(arena):
    arena.drop("odd.py", "import compete\nclass Odd(compete.Bot):\n  choose = lambda *_: 'odd'")
    settings = {"bots": ["odd", "random"], "matches": 2}
    matches = []
    with arena.tournament("flawed", plugins=[flawed_games], **settings) as tournament:
        tournament.play(matches.append)

    assert [match.seat_of("odd").fault for match in matches] == ["illegal_move"] * 2
