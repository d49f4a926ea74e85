import itertools
import time
from random import Random

import pytest
from small_games import Draws, TicTacToe

from compete import State
from compete.bots.generic.mcts import Mcts
from compete.platform.bot import seat_bot, take_note
from compete.platform.registry import Registry
from compete.platform.values import decode, encode


def mcts(seat=0, *, seed=0, time_left=lambda: 1.0, **options):
    return seat_bot(Mcts, seat=seat, seed=seed, time_left=time_left, options=options)


class OnePly(State):
    """Seats choose at once from their `menus`, and `judge(moves, rng)` gives the ranks."""

    def __init__(self, menus, judge):
        self.menus, self.judge, self.result = menus, judge, None

    def copy(self):
        return type(self)(self.menus, self.judge)

    def to_move(self):
        return () if self.result else list(self.menus)

    def legal_moves(self, seat):
        return self.menus[seat]

    def resolve(self, moves, rng):
        return self.judge(moves, rng)

    def apply(self, event):
        self.result = event

    def forfeit(self, seat):
        raise NotImplementedError

    def ranks(self):
        return self.result


def wins_if(condition):
    return (1, 2) if condition else (2, 1)


def symmetries(cells):
    for _ in range(4):
        cells = [cells[index] for index in (6, 3, 0, 7, 4, 1, 8, 5, 2)]
        yield from (tuple(cells), tuple(cells[6:] + cells[3:6] + cells[:3]))


@pytest.mark.parametrize("seat", [0, 1])
def test_it_never_loses_tic_tac_toe_whatever_the_opponent_plays(seat):
    seen, results, frontier = set(), set(), [TicTacToe()]
    while frontier:
        state = frontier.pop()
        if not seen.isdisjoint(symmetries(state.cells)):
            continue
        seen.add(tuple(state.cells))
        if not state.to_move():
            results.add(state.ranks()[seat])
            continue
        moves = state.legal_moves(state.turn)
        if state.turn == seat:
            moves = [mcts(seat, iterations=40 * len(moves) ** 2).choose(state)]
        for move in moves:
            frontier.append(state.copy())
            frontier[-1].apply(move)
    assert results == {1}


def test_fixed_iterations_and_a_seed_repeat_exactly_whatever_the_clock_says():
    def moves(seed, time_left):
        bot = mcts(seed=seed, iterations=20, time_left=time_left)
        return [bot.choose(TicTacToe()) for _ in range(12)]

    assert moves(1, lambda: 9.0) == moves(1, lambda: 0.0) != moves(2, lambda: 9.0)


@pytest.mark.parametrize(("odds", "best"), [(0.35, "draw"), (0.65, "gamble")])
def test_chance_outcomes_count_by_their_probability(odds, best):
    def judge(moves, rng):
        return (1, 1) if moves[0] == "draw" else wins_if(rng.random() < odds)

    state = OnePly({0: ["draw", "gamble"]}, judge)
    assert {mcts(seed=seed, iterations=600).choose(state) for seed in range(5)} == {best}


def test_in_a_simultaneous_ply_it_expects_the_opponent_to_play_well():
    # "Trap" wins against three replies of four, but the fourth is the one that will be played.
    def judge(moves, rng):
        return (1, 1) if moves[0] == "safe" else wins_if(moves[1] != 3)

    state = OnePly({0: ["trap", "safe"], 1: range(4)}, judge)
    assert {mcts(seed=seed, iterations=400).choose(state) for seed in range(5)} == {"safe"}


def test_in_a_simultaneous_ply_it_does_not_expect_the_opponent_to_see_its_move():
    # Hiding in one of five places wins four times in five, but never against a seeker who looks.
    def judge(moves, rng):
        return (1, 1) if moves[0] == "draw" else wins_if(moves[0] != moves[1])

    state = OnePly({0: ["draw", *range(5)], 1: range(5)}, judge)
    assert "draw" not in {mcts(seed=seed, iterations=400).choose(state) for seed in range(8)}


@pytest.mark.parametrize("seat", range(4))
def test_with_many_seats_it_plays_for_its_own(seat):
    def judge(moves, rng):
        return [1 + (other - moves[seat]) % 4 for other in range(4)]

    assert mcts(seat, iterations=50).choose(OnePly({seat: range(4)}, judge)) == seat


def test_it_searches_a_replica_by_sampling_what_is_hidden():
    replica = Draws(3)
    replica.apply((0, None))
    assert mcts(1, iterations=150).choose(replica) == ("draw", 20)


def test_it_never_tries_a_move_that_is_illegal_in_the_sample_at_hand():
    class Follow(Draws):
        def legal_moves(self, seat):
            return [("draw", card) for card in self.hands[seat]] or [("draw", 6), ("draw", 20)]

        def resolve(self, moves, rng):
            ((seat, move),) = moves.items()
            tried.append(move in self.legal_moves(seat))
            return super().resolve(moves, rng)

    tried, replica = [], Follow(2)
    for event in [(0, 6), (1, None), (0, 20), (1, None)]:
        replica.apply(event)
    mcts(iterations=200).choose(replica)
    assert set(tried) == {True}


class Endless(OnePly):
    def to_move(self):
        return (0,)


def test_it_uses_the_value_of_a_game_that_has_one_however_close_the_values_lie():
    class Valued(Endless):
        def apply(self, event):
            self.result = self.result or event

        def value(self, seat):
            return 0.5 - 1e-5 * self.result[0]

    state = Valued({0: range(9)}, lambda moves, rng: wins_if(moves[0] == 7))
    assert mcts(iterations=30).choose(state) == 7


def test_it_never_lists_a_huge_choice():
    state = OnePly({0: range(10**15)}, lambda moves, rng: wins_if(moves[0] % 10 == 0))
    assert mcts(iterations=300).choose(state) % 10 == 0


def test_moves_may_be_objects():
    state = OnePly({0: [{"bid": 1}, {"bid": 2}]}, lambda moves, _: wins_if(moves[0]["bid"] == 2))
    assert mcts(iterations=10).choose(state) == {"bid": 2}


@pytest.mark.parametrize("kind", [OnePly, Endless])
def test_on_the_clock_it_uses_most_of_its_time_and_leaves_a_margin(kind):
    ticks = itertools.count()
    state = kind({0: range(3)}, lambda moves, rng: wins_if(next(ticks) % 2 < rng.random()))
    assert mcts(time_left=lambda: 1 - next(ticks) / 1000).choose(state) in range(3)
    assert 900 < next(ticks) < 960


def tic_tac_toe(*moves):
    state = TicTacToe()
    for move in moves:
        state.apply(move)
    return state


def test_it_proves_a_win_and_then_stops():
    ticks = itertools.count()
    bot = mcts(time_left=lambda: 1 - next(ticks) / 100_000)
    assert bot.choose(tic_tac_toe(0, 1)) in (3, 4, 6)
    assert take_note(bot)["value"] == 1
    assert next(ticks) < 10_000


@pytest.mark.parametrize("draw", [lambda rng: rng.randrange(-4, 6), lambda rng: rng.gauss(0, 3)])
def test_one_lucky_outcome_proves_nothing(draw):
    state = OnePly({0: range(2)}, lambda moves, rng: wins_if(draw(rng) < 6 * moves[0] - 3))
    assert {mcts(seed=seed, iterations=100).choose(state) for seed in range(20)} == {1}


@pytest.mark.parametrize(("iterations", "is_kept"), [(None, True), (500, False)])
def test_it_keeps_its_tree_only_on_the_clock(iterations, is_kept):
    ticks = itertools.count()
    bot = mcts(iterations=iterations, time_left=lambda: max(0, 1 - next(ticks) / 2000))
    moves = [own := bot.choose(TicTacToe()), (own + 1) % 9]
    for move in moves:
        bot.observe(move)
    take_note(bot)
    bot.choose(tic_tac_toe(*moves))  # The clock has run out, so it knows only what it has kept.
    visits = take_note(bot)["iterations"]
    assert visits > 2 if is_kept else visits == 500


class Shortcuts(OnePly):
    """Its own search finds that move 2 is best, though random play would say move 0."""

    def __init__(self, visits):
        super().__init__({0: range(3)}, lambda moves, rng: wins_if(rng.random() > moves[0]))
        self.visits = visits

    def copy(self):
        return Shortcuts(self.visits)

    def fast_search(self, seconds, rng):
        return [(move, self.visits * (move == 2), move / 3, False) for move in range(3)]


@pytest.mark.parametrize(("visits", "iterations", "move"), [(9, None, 2), (1, None, 0), (9, 50, 0)])
def test_a_states_own_search_is_used_on_the_clock_if_it_is_fast(visits, iterations, move):
    ticks = itertools.count()
    bot = mcts(iterations=iterations, time_left=lambda: 1 - next(ticks) / 100)
    assert bot.choose(Shortcuts(visits)) == move


@pytest.mark.parametrize("iterations", [None, 300])
@pytest.mark.parametrize(("opening", "best"), [([0, 6, 1, 6, 2, 5], 3), ([6, 0, 6, 0, 5, 1, 6], 6)])
def test_in_openspiel_it_sees_a_win_or_a_threat_from_either_seat(iterations, opening, best):
    pytest.importorskip("pyspiel")
    state = Registry().game("openspiel/connect_four").start({"seats": 2})
    state.apply(opening)
    end = time.process_time() + 0.05
    bot = mcts(len(opening) % 2, iterations=iterations, time_left=lambda: end - time.process_time())
    assert bot.choose(state) == best


def test_of_two_proven_wins_it_plays_the_one_that_ends_the_match():
    state = tic_tac_toe(0, 1, 4, 2)  # 3 and 6 make two threats, and 8 makes the line.
    assert {mcts(seed=seed, iterations=400).choose(state) for seed in range(10)} == {8}


def test_with_fast_playouts_it_finds_the_one_win_among_many_moves():
    class Wide(OnePly):
        def fast_playout(self, choose, rng):
            raise AssertionError("every move ends the match")

    state = Wide({0: range(400)}, lambda moves, rng: wins_if(moves[0] == 333))
    assert mcts(iterations=40).choose(state) == 333


def test_with_no_time_at_all_it_still_moves():
    assert mcts(time_left=lambda: 0.0).choose(TicTacToe()) in range(9)


@pytest.mark.parametrize("name", ["attrition", "gomoku", "rpsls"])
def test_it_plays_the_open_games_legally(name):
    game = Registry().game(name)
    assert len(searched_states(game, seats=2, iterations=3, plies=8, when=lambda _: True)) == 8


def test_it_plays_legal_risk_while_others_hold_hidden_cards():
    def cards_are_hidden(replica):
        return sum(hand.count(None) for hand in replica.hands) >= 5

    game = Registry().game("risk", {"setup": "random"})
    states = searched_states(game, seats=3, iterations=80, plies=25, when=cards_are_hidden)
    assert len(states) == 25


def searched_states(game, *, seats, iterations, plies, when):
    """Play at random, but search seat 0's replica `when` it says so, and check the move."""
    rng, searched = Random(0), []
    setup = game.setup(seats, rng)
    state, replica, bot = game.start(setup), game.start(setup), mcts(iterations=iterations)
    while state.to_move() and len(searched) < plies:
        moves = {seat: state.random_move(seat, rng) for seat in state.to_move()}
        if 0 in moves and when(replica):
            searched.append(replica.copy())
            moves[0] = bot.choose(replica.copy())
            assert state.why_illegal(0, moves[0]) is None
        event = state.resolve(moves, rng)
        replica.apply(decode(encode(state.redact(event, 0))))
        state.apply(event)
    return searched
