"""PGN as clubs and pairing programs write it."""

import pytest

from compete.leaderboard.imports.pgn import is_pgn, read_pgn


def game(white, black, result, more=""):
    return (
        f'[Event "Club"]\n[White "{white}"]\n[Black "{black}"]\n[Result "{result}"]\n{more}\n*\n\n'
    )


PLAYED = game("ash", "birch", "1-0")


@pytest.mark.parametrize(
    ("unplayed", "why"),
    [
        *(
            (game("ash", "cedar", result), "forfeited without play")
            for result in ("+/-", "-/+", "-/-", "+ - -", "--+", "+:-", "0-0", "1F-0F", "0-1 ff")
        ),
        (game("ash", "cedar", "1-0", '[Termination "Unplayed"]'), "forfeited without play"),
        (game("cedar", "BYE", "1-0"), "a bye"),
        (game("Bye", "cedar", "+"), "a bye"),
    ],
)
def test_a_game_that_was_never_played_is_left_out_with_a_note(caplog, unplayed, why):
    assert read_pgn(unplayed + PLAYED, source="x.pgn") == [("ash", "birch", 1)]
    assert f"left out 1 game of x.pgn: {why}." in caplog.text


def test_a_loss_on_time_counts():
    text = game("ash", "birch", "0-1", '[Termination "time forfeit"]')
    assert read_pgn(text, source="x.pgn") == [("ash", "birch", 0)]


def test_a_tag_may_span_lines():
    text = PLAYED.replace(' "', '\n"').replace("[", "[\n").replace("]", "\n]")
    assert is_pgn(text)
    assert read_pgn(text, source="x.pgn") == [("ash", "birch", 1)]


def test_games_with_no_moves_are_told_apart_whichever_tag_comes_first():
    text = '[Result "1-0"][Black "b"][White "a"]\n[Result "0-1"][Black "d"][White "c"]'
    assert read_pgn(text, source="x.pgn") == [("a", "b", 1), ("c", "d", 0)]
