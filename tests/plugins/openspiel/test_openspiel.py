"""A sample of OpenSpiel's games. benchmarks/openspiel/games.py tries them all."""

import json
from random import Random

import pytest
from installing import python
from spiel import REGISTRY, game_of, state_after

from compete import HiddenState, InputError
from compete.platform.options import options_of
from compete.referee.verify import disagreement
from compete.testing import check_game

SAMPLE = {
    "chess": {},
    "go": {"board_size": 5},
    "hex": {"board_size": 4},
    "backgammon": {"hyper_backgammon": True},
    "kuhn_poker": {"players": 3},
    "leduc_poker": {},
    "hanabi": {},
    "goofspiel": {"imp_info": True},
    "2048": {},
}
SPY = """
import gc, json
from compete import Bot

class Spy(Bot):
    def observe(self, event):
        print(json.dumps(event))

    def choose(self, state):
        held = [each for each in gc.get_objects() if type(each).__name__ == "HiddenSpielState"]
        print(json.dumps([each.pyspiel.history() for each in held if each.pyspiel.history()]))
        print(json.dumps(state.view(self.seat)["information_state"]))
        return 1
"""


@pytest.mark.parametrize(("name", "options"), SAMPLE.items())
def test_it_plays_in_the_sandbox_and_verifies(arena, name, options):
    game = game_of(name, **options)
    bots = ["random"] * max(2, game.default_seats)
    match = arena.play(game.name, options=options, bots=bots, matches=1, bank="60s")[0]
    assert (match.status, {seat.fault for seat in match.seats}) == ("finished", {None})
    assert len(match.seats) == options.get("players", 1 if name == "2048" else 2)
    assert disagreement(REGISTRY.game_of(match.pool), match) is None


@pytest.mark.parametrize("name", ["tic_tac_toe", "catch", "kuhn_poker", "matrix_pd", "phantom_ttt"])
def test_it_keeps_every_contract(name):
    check_game(game := game_of(name), seats=game.default_seats, matches=1)


def test_a_bot_in_poker_holds_its_own_card_and_the_bets_alone(arena):
    arena.drop("spy.py", SPY)
    matches = arena.play("openspiel/kuhn_poker", bots=["random", "spy"], matches=1, bank="60s")
    (_, card), (bet,) = matches[0].events[:2]
    assert [json.loads(line) for line in matches[0].seats[1].output.splitlines()] == [
        {"seat": 0, "move": bet, "name": ["Pass", "Bet"][bet]},
        [],
        f"{card}{'pb'[bet]}",
    ]


@pytest.mark.parametrize(
    "name", ["phantom_ttt", "dark_hex", "kriegspiel", "dark_chess", "battleship"]
)
def test_a_seat_cannot_tell_which_hidden_move_was_played(name):
    start, outlooks = state_after(name), []
    [mover] = start.to_move()
    for move in start.legal_moves(mover)[:1] + start.legal_moves(mover)[-2:-1]:
        state, seat = start.copy(), 1 - mover
        event = state.resolve({mover: move}, Random(0))
        told = state.redact(event, seat)
        state.apply(event)
        outlooks.append((told, state.view(seat), state.text(seat), state.scene(seat)))
    assert outlooks[0] == outlooks[1]


@pytest.mark.parametrize(
    ("name", "given", "kept"),
    [
        ("hex", {"board_size": 4, "num_rows": 11}, {"board_size": 4, "num_rows": 11}),
        ("hex", {"board_size": 11, "num_rows": 11, "swap": False}, {}),
        ("hex", {"board_size": 11, "num_rows": 4}, {"num_rows": 4}),
        ("hex", {"board_size": 4, "num_rows": 4}, {"board_size": 4, "num_rows": 4}),
        ("quoridor", {"wall_count": 0}, {"wall_count": 0}),
        ("kriegspiel", {"fen": ""}, {}),
    ],
)
def test_an_option_that_equals_its_default_is_kept_only_where_it_matters(name, given, kept):
    game = game_of(name, **given)
    assert game.options == game_of(name, **kept).options == kept
    assert game.start({"seats": 2}).pyspiel.get_game().get_parameters().items() >= kept.items()


def test_spelling_out_every_default_starts_no_new_pool():
    for name in SAMPLE:
        defaults = {key: each.default for key, each in options_of(type(game_of(name))).items()}
        assert game_of(name, **defaults).options == {}


def test_an_option_that_hides_things_takes_the_replica_away():
    assert isinstance(state_after("goofspiel", imp_info=True), HiddenState)
    assert not isinstance(state_after("goofspiel"), HiddenState)


def test_an_illegal_action_is_a_forfeit_and_never_reaches_openspiel(arena):
    arena.drop("wild.py", "from compete import Bot\nclass B(Bot):\n def choose(s, _): return 10**6")
    for match in arena.run("openspiel/leduc_poker", bots=["wild", "random"], matches=2).matches:
        wild = match.seat_of("wild")
        assert (wild.fault, wild.rank, wild.points) == ("illegal_move", 2, -13)


def test_a_forfeit_gives_a_whole_team_the_least():
    state = state_after("coop_box_pushing")
    state.forfeit(0)
    assert state.points() == pytest.approx([-1020, -1020])


def test_mcts_searches_and_a_bot_has_openspiels_own_state(arena):
    source = "from compete import Bot\nclass B(Bot):\n def choose(s, state): return {}"
    arena.drop("first.py", source.format("state.pyspiel.legal_actions()[0]"))
    bots = ["first", "search=mcts:iterations=300"]
    run = arena.run("openspiel/tic_tac_toe", bots=bots, matches=2, seed=1, bank="60s")
    assert [(match.winner, match.seat_of("first").fault) for match in run.matches] == [
        ("search", None)
    ] * 2


def test_mcts_plays_for_points_where_it_has_no_rival(arena):
    run = arena.run("openspiel/catch", bots=["mcts:iterations=300"], matches=6, seed=1, bank="60s")
    assert [match.seats[0].points for match in run.matches] == [1] * 6


def test_a_run_that_names_no_bots_leaves_mcts_out_of_poker(arena):
    arena.drop("spy.py", SPY)
    [match] = arena.run("openspiel/kuhn_poker", matches=1).matches
    assert {seat.bot for seat in match.seats} == {"spy", "random"}


def test_a_game_of_one_seat_is_checked_played_and_listed_by_its_points(arena):
    arena.cli_here("new", "bot", "ada", "--game", "openspiel/catch")
    assert "scored" in arena.cli("check", "bots/ada.py").stdout
    arena.cli("play", "--game", "openspiel/catch", input="stay\n" * 9)
    assert "1 points" in arena.cli("matches").stdout


def test_mcts_is_refused_where_it_could_not_search(arena):
    with pytest.raises(InputError, match="mcts searches, and openspiel/hanabi gives a bot only"):
        arena.run("openspiel/hanabi", bots=["mcts", "random"])


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("openspiel/tarok", {}, "could not be replayed"),
        ("openspiel/mfg_garnet", {}, "mean-field"),
        ("openspiel/misere", {}, "from another game"),
        ("openspiel/chesss", {}, "Did you mean 'chess'"),
        ("hex", {}, "Did you mean 'openspiel/hex'"),
        ("openspiel/go", {"size": 9}, "Choose from: board_size"),
        ("openspiel/goofspiel", {"points_order": "odd"}, "OpenSpiel refuses"),
    ],
)
def test_a_refusal_gives_the_reason(name, options, reason):
    with pytest.raises(InputError, match=reason):
        REGISTRY.game(name, options)


def test_games_are_ranked_by_points_where_the_margin_matters():
    ranked = {name: game_of(name).ranked_by for name in ("chess", "kuhn_poker", "hanabi", "2048")}
    assert ranked == {"chess": "wins"} | dict.fromkeys(("kuhn_poker", "hanabi", "2048"), "points")
    assert game_of("goofspiel", returns_type="point_difference").ranked_by == "points"


def test_chess_is_drawn_in_the_terminal_and_takes_the_usual_notation():
    lines = state_after("chess", "e4", "e5", "nf3").text().splitlines()
    assert lines[3:6] == ["5 . . . . p . . .", "4 . . . . P . . .", "3 . . . . . N . ."]


def test_games_lists_a_hundred_and_stays_short(arena):
    names = [game["name"] for game in arena.json("games")["games"]]
    assert sum(name.startswith("openspiel/") for name in names) >= 100
    assert len(arena.cli("games").stdout.partition("openspiel/")[2].splitlines()) < 25


def test_other_games_never_import_openspiel(arena):
    run = "compete.run('rpsls', bots=['random'] * 2, options={'rounds': 1}, matches=1, jobs=1)"
    code = f"import compete, sys; {run}; compete.ratings('rpsls'); print('pyspiel' in sys.modules)"
    assert python("-c", code, cwd=arena.folder).strip() == "False"


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("go", {"board_size": 9, "handicap": 2}, "a handicap needs board_size=19"),
        ("go", {"handicap": 10}, "2 to 9 stones"),
        ("leduc_poker", {"starting_player": 2}, "starting_player must be 0 to 1"),
        ("crazy_eights", {"max_draw_cards": 0}, "no legal move"),
        ("connect_four", {"rows": 0}, "rows=0: OpenSpiel crashes"),
    ],
)
def test_unplayable_options_are_refused_before_any_match(arena, capfd, name, options, reason):
    with pytest.raises(InputError, match=reason):
        arena.run(f"openspiel/{name}", options=options, bots=["random", "random"])
    assert "OpenSpiel exception" not in capfd.readouterr().err
