"""`compete tune`, on small games whose best values are known."""

import json
import signal
from contextlib import closing

import numpy as np
import pytest
from dask_cluster import DaskCluster
from processes import eventually

from compete.platform.records import Match, Pool, Seat
from compete.referee.in_bot.wire import Description
from compete.tournament.tune.duels import gains
from compete.tournament.tune.ranges import Range
from compete.tournament.tune.search import Search, round_sizes

# It beats rock with a chance that peaks at aim=0.7 and depth=4. Past that depth it crashes.
AIMER = """
    from typing import Annotated
    from compete import Bot

    ROCK, PAPER = 2, 3

    class Aimer(Bot):
        game = "rpsls"

        def __init__(self, aim: float = 0, depth: Annotated[int, range(1, 30)] = 1, idle=0.5):
            self.skill, self.depth = 0.9 - (aim - 0.7) ** 2 - 0.1 * (4 - depth), depth

        def choose(self, state):
            if self.depth > 4:
                raise RecursionError("too deep")
            return PAPER if self.rng.random() < self.skill else ROCK
"""
GAME = ["--option", "rounds=30", "--seed", 1, "--jobs", 1]


@pytest.fixture
def tune(arena):
    arena.drop("aimer.py", AIMER)
    return lambda *words, status=0: arena.cli_here("tune", *words, *GAME, status=status)


def test_it_finds_the_best_values_and_leaves_no_trace_in_the_standings(arena, tune):
    found = json.loads(tune("aimer", "aim=0..1", "depth=1..12", "--matches", 200, "--json").stdout)

    assert found["verdict"] == "better" and found["matches"] == 200
    assert abs(found["best"]["aim"] - 0.7) < 0.2 and found["best"]["depth"] == 4
    assert found["spec"] == "aimer:aim={aim},depth={depth}".format(**found["best"])
    assert found["faults"] and all(each["values"]["depth"] > 4 for each in found["faults"])
    assert [path.name for path in arena.folder.iterdir()] == ["bots"]


def test_it_does_not_advise_against_values_that_won_all_of_an_undecided_test(arena):
    source = """
        from compete import Bot

        class Few(Bot):
            game = "rpsls"

            def __init__(self, wise=0):
                self.moves = [3, 5] if wise else [2]  # Both beat rock, so few matches differ.

            def choose(self, state):
                return self.rng.choice(self.moves)
    """
    arena.drop("few.py", source)
    flags = ["--option", "rounds=2", "--matches", 8, "--seed", 1, "--jobs", 1]
    printed = arena.cli_here("tune", "few", "wise=0..1", *flags).stdout

    assert "did better, but the test ended undecided" in printed and "Keep few" not in printed


def test_a_useless_option_gives_no_gain_and_a_drawing(tune):
    printed = tune("aimer:aim=0.4", "idle=0..1", "--matches", 40).stdout

    assert "No gain found" in printed and "aimer:aim=0.4,idle=" in printed
    assert "idle=1.0" in printed and "-o-" in printed


def test_it_tunes_against_an_opponent_and_reports_crashes(tune):
    printed = tune("aimer", "depth=1..6", "--against", "aimer:depth=3", "--matches", 96).stdout

    assert "depth=4" in printed.splitlines()[-1] and "% of score" in printed
    assert "(crash), with depth=5..6" in printed and "RecursionError: too deep" in printed


def test_it_reports_the_one_value_with_which_the_bot_does_not_crash(tune):
    printed = tune("aimer", "depth=4..5", "--matches", 32).stdout

    assert "(crash), with depth=5..5" in printed and "aimer:depth=4" in printed.splitlines()[-1]


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        (["aim=1..0"], "first number must be below"),
        (["aim=0.5"], "NAME=LOW..HIGH"),
        (["aim=0...1"], "NAME=LOW..HIGH"),
        (["aim=0..1e999"], "within 1e15"),
        (["aim=0..1", "aim=0..2"], "two ranges"),
        (["aym=0..1"], "aym"),
        (["depth=0..5"], "from 1 to 29"),
        (["depth=1.5..5"], "whole number"),
        (["aim=0..1", "--matches", 1], "at least 2"),
        (["aim=0..1", "--against", "nobody"], "nobody"),
    ],
)
def test_bad_input_is_refused_before_any_match(arena, tune, words, problem):
    assert problem in tune("aimer", *words, status=2).stderr
    assert not list(arena.folder.glob("tune-*"))


def test_after_ctrl_c_the_same_command_carries_on_to_the_same_end(arena, tune):
    words = ["aimer", "aim=0..1", "--matches", 60, "--json"]
    whole = json.loads(tune(*words).stdout)
    with arena.start("tune", *words, *GAME, "--jobs", 2) as process:
        eventually(lambda: sum(f.stat().st_size for f in arena.folder.glob("*.jsonl")) > 9000)
        process.send_signal(signal.SIGINT)
        assert "same command" in process.communicate(timeout=60)[1]
    [journal] = arena.folder.glob("*.jsonl")
    kept = journal.read_text()
    journal.write_text(kept + '{"values": [{"ai')  # As a power cut may leave it.

    assert json.loads(tune(*words).stdout) == whole

    journal.write_text(kept.replace('"fault":null', '"fault":"memory"', 1))
    assert [each["fault"] for each in json.loads(tune(*words).stdout)["faults"]] == ["memory"]


@pytest.mark.parametrize(
    ("ends", "bot", "first", "count"),
    [
        (("1", "6"), Description(), ["1", "2", "3"], 6),
        (("0", "1"), Description(fractional=["x"]), ["0.0", "0.01", "0.02"], 101),
        (("0", "1"), Description(options={"x": "0.5"}), ["0.0", "0.01", "0.02"], 101),
        (("-1000", "1000"), Description(), ["-1000", "-980", "-960"], 101),
        (("1e-4", "1"), Description(), ["0.0001", "0.00011", "0.00012"], 100),
    ],
)
def test_a_range_has_values_of_its_option_s_kind(ends, bot, first, count):
    values = Range("x", *ends).values(bot)

    assert values[:3] == first and len(values) >= count - 1 and float(values[-1]) == float(ends[1])


def test_the_search_leaves_little_elo_with_four_options_and_2000_matches():
    left, covered = [], []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        peak, costs = rng.uniform(0, 100, 4), np.array([0.1, 0.05, 0.02, 0])

        def elo(points, peak=peak, costs=costs):
            return -((points - peak) ** 2) @ costs

        search, duels, scores = Search([101] * 4, seed=seed), np.zeros((0, 2, 4), int), []
        for size in round_sizes(1000):
            new = search.ask(size)
            chance = 1 / (1 + 10 ** ((elo(new[:, 1]) - elo(new[:, 0])) / 400))
            duels, scores = np.vstack([duels, new]), np.append(scores, rng.binomial(2, chance) / 2)
            search.fit(duels, scores)
        left.append(-elo(best := search.best()))
        useless, error = np.array([*list(search.effects(best))[3].values()]).T
        covered.append(np.mean(np.abs(useless) <= 2 * error))

    assert np.mean(left) < 12 and np.mean(covered) > 0.85


def test_the_search_goes_right_up_to_the_depth_at_which_a_bot_fails():
    found = []
    for seed in range(10):
        rng, search = np.random.default_rng(seed), Search([20, 101], seed=seed)
        duels, scores = np.zeros((0, 2, 2), int), []
        for size in round_sizes(500):
            new = search.ask(size)
            chance = 1 / (1 + 10 ** ((new[:, 1, 0] - new[:, 0, 0]) * 80 / 400))
            duels, scores = np.vstack([duels, new]), np.append(scores, rng.binomial(2, chance) / 2)
            search.fit(duels, scores, failed=duels[..., 0] > 4)
        found.append(search.best()[0])

    assert found == [4] * 10


def test_a_cluster_plays_the_same_tuning(arena, tune, tmp_path):
    pytest.importorskip("distributed")
    words = ["aimer", "depth=1..4", "--matches", 16, "--json"]
    with closing(DaskCluster(tmp_path / "cluster")) as cluster:
        cluster.add_worker("east")
        there = tune(*words, "--scheduler", cluster.address).stdout

    assert there == tune(*words).stdout


def match_of(ranked_by, *, least=None, **seats):
    """Each seat is a rank, its points, and optionally the ply at which it forfeited."""
    pool = Pool(game="g", version=1, seats=len(seats), ranked_by=ranked_by, least_points=least)
    keys = ("rank", "points", "forfeit_ply")
    made = [Seat(bot=bot, **dict(zip(keys, seat, strict=False))) for bot, seat in seats.items()]
    return Match(pool=pool, seats=made)


def test_by_wins_a_duel_compares_the_shares_of_rivals_beaten():
    duel = [
        match_of("wins", first=(1,), ash=(1,), birch=(3,)),
        match_of("wins", second=(3,), ash=(1,), birch=(2,)),
    ]

    assert gains([duel]).tolist() == [0.75]


@pytest.mark.parametrize(("least", "after_forfeit"), [(None, -5), (-10, -17)])
def test_by_points_a_duel_compares_own_points_and_a_forfeit_scores_the_least(least, after_forfeit):
    def duel(*first):
        return [
            match_of("points", least=least, first=first, ash=(1, 100)),
            match_of("points", least=least, second=(1, 7), ash=(2, 3)),
        ]

    assert gains([duel(2, 9), duel(2, 2), duel(2, 50, 4)]).tolist() == [2, -5, after_forfeit]


def test_it_tunes_a_bot_of_a_game_in_a_file(arena):
    arena.cli_here("new", "game", "tron.py")
    source = """
        from compete import Bot

        class Quitter(Bot):
            def __init__(self, stays=0):
                self.stays = stays

            def choose(self, state):
                return state.random_move(self.seat, self.rng) if self.stays else self.resign()
    """
    arena.drop("quitter.py", source)
    flags = ["--game", "tron.py", "--matches", 16, "--seed", 1, "--jobs", 1]
    printed = arena.cli_here("tune", "quitter", "stays=0..1", *flags).stdout
    assert "The best values" in printed and printed.endswith("  quitter:stays=1\n")
