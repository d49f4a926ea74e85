"""What people are shown of OpenSpiel's games, and what they may type."""

import re
from random import Random

import pytest
from played import random_match
from spiel import game_of, state_after

from compete.leaderboard.site.frames import FrameRecorder
from compete.leaderboard.site.pages import match_rows
from compete.plugins.openspiel.pictures import PICTURES
from compete.testing import check_game
from compete.web.play.offers import rules_of_game

GRIDS = [name for name in PICTURES if not re.search("poker|hearts|backgammon", name)]
KO = ("b2", "c2", "a3", "d3", "b4", "c4", "c3", "b3")


def texts(state, seat=None):
    return {each.id: each.text.removesuffix("\ufe0e") for each in state.scene(seat) if each.text}


def cards(state, seat):
    return {text for name, text in texts(state, seat).items() if name.endswith(" face")}


def dealt(name, deal, *moves, **options):
    state = game_of(name, **options).start({"seats": options.get("players", 2)})
    state.apply([*deal, *moves])
    return state


def played_out(state, seed=1):
    """Give the state before each ply, and at the end."""
    rng = Random(seed)
    while seats := state.to_move():
        yield state
        state.apply(state.resolve({seats[0]: state.random_move(seats[0], rng)}, rng))
    yield state


@pytest.mark.parametrize("name", PICTURES)
def test_every_move_can_be_clicked(name):
    for _, state in zip(range(12), played_out(state_after(name)), strict=False):
        for seat in state.to_move():
            named = {move for shape in state.scene(seat) for move in shape.moves}
            assert named == set(state.legal_moves(seat))


@pytest.mark.parametrize("name", [name for name in GRIDS if name not in ("2048", "pentago")])
def test_a_move_changes_a_cell_that_names_it(name):
    def pieces(state, seat):
        shapes = (shape for shape in state.scene(seat) if shape.id.startswith("piece"))
        return {(shape.id.partition(" ")[2], shape.fill) for shape in shapes}

    start = state_after(
        name, *{"amazons": ["X From (7, 1)"], "ultimate_tic_tac_toe": ["5"]}.get(name, [])
    )
    [seat] = start.to_move()
    cells = [shape for shape in start.scene(seat) if shape.id.startswith("cell")]
    for move in (cells[0].moves[0], cells[-2].moves[0]):
        state = start.copy()
        state.apply(state.resolve({seat: move}, Random(0)))
        new = {cell for cell, _ in pieces(state, seat) - pieces(start, seat)}
        assert new & {shape.id.partition(" ")[2] for shape in cells if move in shape.moves}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("leduc_poker", {"players": 3, "action_mapping": True, "suit_isomorphism": True}),
        ("hearts", {}),
        ("backgammon", {"hyper_backgammon": True, "max_player_turns": 30}),
        ("go", {"board_size": 4}),
        ("maedn", {}),
    ],
)
def test_each_name_is_read_back_as_its_move_and_has_no_id(name, options):
    for state in played_out(state_after(name, **options)):
        for seat in state.to_move():
            for move in state.legal_moves(seat)[:8]:
                assert state.parse_move(text := state.format_move(move)) == move
                assert not re.match(r"\d+ - ", text)


def test_leduc_keeps_every_contract():
    check_game(game_of("leduc_poker"), matches=3)


@pytest.mark.parametrize("name", ["chess", "antichess", "crazyhouse", "dark_chess"])
def test_a_piece_is_moved_by_its_two_squares_and_never_by_one(name):
    state = state_after(name)
    move = state.parse_move("e4")
    assert {state.parse_move(text) for text in ("e2e4", "E2-E4", "e2 e4")} == {move}
    naming = {(each.id, each.popup) for each in state.scene(1) if move in each.moves}
    assert naming == {("cell 4 6", False), ("cell 4 4", True)}


def test_chess_marks_the_last_move_and_castles_with_the_king():
    state = state_after("chess", "e4", "e5", "Nf3", "Nf6", "Be2", "Be7", "e1g1")
    marked = [each.id for each in state.scene() if each.id.startswith("last")]
    assert marked == [f"last ({x}, 7)" for x in range(4, 8)]


@pytest.mark.parametrize(("name", "other"), [("kuhn_poker", 2), ("leduc_poker", 5)])
def test_poker_hides_the_other_card_unless_there_is_a_showdown(name, other):
    bet = 1 if name == "kuhn_poker" else 2
    for moves in ([], [bet], [bet, 0]):
        one, another = (dealt(name, [0, card], *moves) for card in (1, other))
        assert one.scene(0) == another.scene(0)
    showdown = [0, 0] if name == "kuhn_poker" else [1, 1, 2, 1, 1]
    seen = cards(dealt(name, [0, other], *showdown), 0)
    assert seen == ({"J", "K"} if name == "kuhn_poker" else {"J♠", "K♥", "Q♠"})


def test_poker_names_each_bet_with_its_cost():
    def names(state):
        return [state.format_move(move) for move in state.legal_moves(state.to_move()[0])]

    assert names(dealt("kuhn_poker", [0, 1])) == ["Check", "Bet 1"]
    assert names(dealt("kuhn_poker", [0, 1], 1)) == ["Fold", "Call 1"]
    second_round = dealt("leduc_poker", [0, 4], 2, 1, 2, 2)
    assert names(second_round) == ["Fold", "Call 4", "Raise 4"]
    assert texts(second_round, 1)["pot"] == f"Pot {second_round.pyspiel.pot()}" == "Pot 10"


@pytest.mark.parametrize("seed", range(4))
def test_hearts_shows_a_seat_its_own_cards_and_those_played_face_up(seed):
    state = game_of("hearts").start({"seats": 4})
    state.apply([seed, *Random(seed).sample(range(52), 52)])
    for ply, _ in enumerate(played_out(state, seed)):
        if not state.to_move():
            break
        assert state.is_public_move(None) == (ply >= 12 or not seed)
        known = state.view(1)["information_state"]
        suits = re.findall(r"^([CDHS]) (\w+)$", known.replace("none", ""), re.MULTILINE)
        hand = {rank + suit for suit, ranks in suits for rank in ranks}
        played = set(re.findall(r"\b\w[CDHS]\b", known.partition("Tricks:")[2]))
        letters = str.maketrans("♣♦♥♠", "CDHS")
        shown = {face.translate(letters).replace("10", "T") for face in cards(state, 1)}
        assert hand <= shown <= hand | played
        assert not any(name.startswith("hand") for name in texts(state, 1))
        assert f"{26 - state.shown_points()[1]} taken" == texts(state, 1)["taken 1"]
    taken = [texts(state, 1)[f"taken {seat}"] for seat in range(4)]
    assert taken == [f"{26 - score:.0f} taken" for score in state.points()]


def test_hearts_says_why_the_seat_that_took_every_point_came_first():
    state = game_of("hearts").start({"seats": 4})
    state.apply([0, *range(52)])  # No passing, and each seat holds one suit.
    *_, end = played_out(state)
    shown = texts(end, 1)
    assert (shown["taken 0"], shown["place 0"]) == ("Shot the moon", "1st · scores 26")
    assert (shown["taken 1"], shown["place 1"]) == ("0 taken", "2nd · scores 0")
    assert end.shown_points() == end.points() == [26, 0, 0, 0]
    assert "shoot the moon" in " ".join(PICTURES["hearts"].rules.split())


def test_backgammon_says_whose_dice_they_are_and_takes_the_usual_notation():
    state = game_of("backgammon").start({"seats": 2})
    roll = next(a for a in range(30) if "X starts, (roll: 56" in state.pyspiel.action_to_string(a))
    assert state.describe([roll]) == "Seat 0 has rolled 6-5."
    state.apply([roll])
    assert state.format_move(move := state.parse_move("24/18 18/13")) == "6-5: 24/18 18/13"
    assert state.describe([move, 0]) == "Seat 0 played 6-5: 24/18 18/13. Seat 1 has rolled 2-1."


def test_backgammon_has_thirty_checkers_and_a_click_for_every_move():
    for state in played_out(state_after("backgammon")):
        scene = state.scene((*state.to_move(), 0)[0])
        drawn = [int(each.text or 5) - 4 for each in scene if each.id.startswith("checker")]
        assert sum(drawn) == 30
        for seat in state.to_move():
            ends = [str(state.pyspiel.child(move)) for move in state.legal_moves(seat)]
            clicked = {move for each in scene for move in each.moves}
            assert {str(state.pyspiel.child(move)) for move in clicked} == set(ends)


def test_go_shows_the_last_stone_the_captures_and_why_a_point_is_closed():
    state = state_after("go", *KO, board_size=5)
    shapes = {each.id: each for each in state.scene(0)}
    assert (shapes["last"].x, shapes["last"].y) == (shapes["piece 1 2"].x, shapes["piece 1 2"].y)
    assert texts(state)["tally 0"] == "Captures: Black 0, White 1"
    assert "ko" in shapes["cell 2 2"].hint
    corner = state_after("go", "e5", "a2", "e4", "b1", board_size=5)
    assert "suicide" in next(each.hint for each in corner.scene(0) if each.id == "cell 0 4")
    ended = state_after("go", *KO, "pass", "pass", board_size=5, komi=0.5)
    assert texts(ended)["tally 1"] == "Black 3, White 5 + komi 0.5 = 5.5"
    assert (state.shown_points(), ended.shown_points()) == (None, [3, 5.5])


def test_returns_stand_beside_the_names_only_where_they_are_a_score():
    for name, is_score in (("tic_tac_toe", False), ("kuhn_poker", True)):
        *_, end = played_out(state_after(name))
        (recorder := FrameRecorder(end)).draw()
        assert recorder.frames[0].points == (tuple(end.points()) if is_score else None)


@pytest.mark.parametrize("seed", range(6))
def test_the_score_of_go_names_the_winner_that_openspiel_does(seed):
    *_, end = played_out(state_after("go", board_size=5, komi=0.5), seed)
    expected = {1: "Black wins", -1: "White wins", 0: "A draw"}[end.points()[0]]
    assert texts(end)["tally 2"].startswith(expected)


@pytest.mark.parametrize("name", ["kuhn_poker", "leduc_poker", "backgammon", "hearts", "go"])
def test_the_page_of_rules_says_what_to_type(name):
    assert "type" in rules_of_game(type(game_of(name)))["paragraphs"][-1].lower()


def test_a_list_of_matches_leaves_out_returns_that_say_only_who_won():
    match = random_match(game_of("go", board_size=5), ["ada", "bob"], seed=1)
    assert {seat.points for seat in match.seats} == {1, -1}
    [row] = match_rows([match], has_replay=bool)
    assert not row.remark
