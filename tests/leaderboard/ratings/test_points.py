"""Ranking by points: the means, and whole runs of a game for one seat or a team."""

import csv
import io
import sys
from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from installing import add_to_path
from msgspec.structs import replace
from results import rated, stored
from simulated import points_coverage

import compete
from compete import Fault, Match, Seat
from compete.leaderboard.comparison.by_points import ByPoints
from compete.leaderboard.comparison.sprt import Sprt
from compete.leaderboard.reports import standings_json, write_standings
from compete.leaderboard.site import write_site
from compete.leaderboard.wording import remarks
from compete.platform.records import Pool
from compete.platform.registry import Registry

REGISTRY = Registry()
GAME = """
from compete import Game, State, hookimpl

class Bets(State):
    '''Each seat names a number, which is added to one roll of a large die. All share the total.'''

    def __init__(self, seats):
        self.seats, self.total = seats, None

    def to_move(self):
        return range(self.seats) if self.total is None else ()

    def legal_moves(self, seat):
        return [0, 1, 2]

    def resolve(self, moves, rng):
        return sum(moves.values()) - rng.randint(10, 1000)

    def apply(self, event):
        self.total = event

    def forfeit(self, seat):
        self.total = 0

    def ranks(self):
        return [1] * self.seats

    def points(self):
        return [self.total or 0] * self.seats

class Betting(Game):
    name, seats, ranked_by = "bets", (1, 2), "points"

    def start(self, setup):
        return Bets(setup["seats"])

class SureBets(Bets):
    def resolve(self, moves, rng):
        return moves[0]

class Alone(Game):
    name, seats = "sure-bets", (1,)

    def start(self, setup):
        return SureBets(1)

@hookimpl
def compete_games():
    return [Betting, Alone]
"""


def scored(points, *, least=None, **fields):
    """A match in which each bot got its points. Those given in a list forfeited with them."""
    seats = [
        Seat(bot=bot, points=each[0], fault=Fault.CRASH, forfeit_ply=1)
        if isinstance(each, list)
        else Seat(bot=bot, points=each, rank=1)
        for bot, each in points.items()
    ]
    pool = Pool(game="made-up", version=0, seats=len(seats), ranked_by="points", least_points=least)
    return Match(pool=pool, seats=seats, **{"seed": 0} | fields)


def alone(least=None, **series):
    return [
        scored({bot: points}, seed=seed, least=least)
        for bot, each in series.items()
        for seed, points in enumerate(each)
    ]


def test_a_mean_has_students_interval():
    [score] = rated(alone(ada=[2, 4, 4, 4, 5, 5, 7, 9])).scores
    # The standard error is 0.7559, and t with 7 degrees of freedom is 2.365.
    assert (score.mean, score.low, score.high) == pytest.approx((5, 3.212, 6.788), abs=0.01)


def test_one_match_gives_a_wide_interval():
    best, _ = rated(alone(ada=[100], bob=[0])).scores
    assert best.low < 10 and best.better_than_next < 0.9


def test_a_pool_of_equal_scores_gives_an_interval_that_narrows_with_more_matches():
    [few], [many] = (rated(alone(ada=[0] * count)).scores for count in (2, 50))
    assert few.low < many.low < 0 < many.high < few.high
    comparison = ByPoints("new", Sprt(), seats=1)
    for number, bot in enumerate(["new", "old"] * 2):
        comparison.add(scored({bot: 0}, number=number))
    assert comparison.gain() == pytest.approx((0, few.low, few.high))


@pytest.mark.parametrize("seats", [1, 2])
def test_intervals_hold_the_true_mean_when_tables_share_their_luck(seats):
    assert 0.93 < points_coverage(trials=200, bots=4, deals=20, seats=seats) < 0.98


def test_shared_luck_cancels_out_of_a_difference():
    luck = [number * 37 % 100 for number in range(100)]
    best, next_ = rated(alone(ada=[each + 4 for each in luck], bob=luck)).scores
    assert best.low < next_.mean and best.better_than_next > 0.99


def test_equal_means_share_a_place_and_a_forfeit_never_beats_playing_on():
    table = rated(
        alone(-9, a=[-1, -3], b=[-3, -1], bad=[-9, -9], quits=[[0], [0]], picky=[-1, [0]])
    )
    assert [(row.bot, row.rank, row.value) for row in table.rows] == [
        ("a", 1, -2),
        ("b", 1, -2),
        ("picky", 3, -5),
        ("bad", 4, -9),
        ("quits", 5, -9),
    ]


@pytest.mark.parametrize(("least", "mean"), [(-20, -5), (None, 5)])
def test_quitting_before_a_loss_that_nobody_has_had_does_not_pay(least, mean):
    table = rated(alone(least, careful=[0, 0], quitter=[10, [0]]))
    assert [(row.bot, row.rank, row.value) for row in table.rows] == [
        ("careful", 1, 0),
        ("quitter", 2, mean),
    ]
    assert ("share of forfeits first" in " ".join(remarks(table))) == (least is None)


@pytest.mark.parametrize("beside_bad", [-9, 9], ids=["team", "rivals"])
def test_a_forfeit_neither_helps_nor_harms_the_other_seat(beside_bad):
    matches = [scored({"ada": -9, "bad": beside_bad}), scored({"ada": 0, "quits": [0]}, seed=1)]
    assert {row.bot: row.mean for row in rated(matches).scores}["ada"] == -9


@given(st.integers(2, 4), st.sampled_from([0.1, 0.5, 1]), st.randoms(use_true_random=True))
def test_equal_bots_get_equal_means_whoever_crashes_at_their_table(seats, risk, rng):
    bots, matches = [*"abcde"], []
    worth = [[rng.randint(0, 26) for _ in range(seats)] for _ in range(3)]
    tables = [*combinations(bots, seats), *[("crash", *rng.sample(bots, seats - 1)) for _ in "123"]]
    for table, deal, turn in product(tables, range(3), range(seats)):
        points = dict(zip(table[turn:] + table[:turn], worth[deal], strict=True))
        if "crash" in table and rng.random() < risk:
            points = dict.fromkeys(points, 0) | {"crash": [0]}
        matches.append(scored(points, seed=deal, least=0))
    rows = [
        row
        for row in rated(matches, rotation=seats, registry=REGISTRY).scores
        if row.bot != "crash"
    ]
    assert [row.mean for row in rows] == pytest.approx([sum(map(sum, worth)) / 3 / seats] * 5)
    assert len({row.rank for row in rows}) == 1


def test_a_quitter_cannot_rob_its_rival_of_the_matches_that_it_would_lose():
    hands = [{"quits": 1, "ada": -1}] * 2 + [{"quits": [-2], "ada": 2}]
    table = rated([scored(hand, seed=seed, least=-2) for seed, hand in enumerate(hands)])
    assert [(row.bot, row.mean) for row in table.scores] == [("ada", 0), ("quits", 0)]


@pytest.mark.parametrize("luck", ["shared", "fresh"])
@pytest.mark.parametrize(("seats", "field"), [(2, 2), (2, 3), (3, 3), (3, 4), (4, 4), (4, 6)])
def test_quitting_each_loss_does_not_pay_where_a_loss_scores_the_least(seats, field, luck):
    """The bots are equal: each wins its table's one point as often, and on different deals."""
    matches = []
    for number, table in enumerate(combinations(["quits", *"abcde"][:field], seats)):
        for deal, turn in product(range(seats), repeat=2):
            winner = table[(deal + number) % seats]
            points = {bot: int(bot == winner) for bot in table[turn:] + table[:turn]}
            if points.get("quits") == 0:
                points["quits"] = [0]
            matches.append(scored(points, seed=deal if luck == "shared" else len(matches), least=0))
    rows = rated(matches, rotation=seats if luck == "shared" else 1).scores
    assert [row.mean for row in rows] == pytest.approx([1 / seats] * field)
    assert (rows[-1].bot, rows[-1].rank) == ("quits", field)


def test_a_third_bots_crash_does_not_move_two_bots_points_together():
    tables = [{"ada": 7, "bob": 5, "cy": 6}, {"ada": 0, "bob": 0, "crash": [0]}]
    beside = rated([scored(each, seed=seed) for seed, each in enumerate(tables)]).points_beside
    assert (beside["ada"]["bob"].matches, beside["ada"]["bob"].mean) == (2, 7)


def test_a_bot_with_two_seats_is_not_its_own_company():
    match = scored({"ada": 7, "bob": 5, "cy": 6})
    ada, bob, _ = match.seats
    assert rated([replace(match, seats=[ada, bob, ada])]).points_beside["ada"].keys() == {"bob"}


def test_a_bot_that_only_met_a_crasher_is_shown_apart():
    table = rated([scored({"ada": -5, "bob": -7}), scored({"cy": 0, "crash": [0]}, seed=1)])
    assert [[row.bot for row in group] for group in table.groups] == [
        ["ada", "bob", "crash"],
        ["cy"],
    ]


def test_repeats_do_not_narrow_a_mean():
    def play(times):
        sure = [("ada", 3, 1), ("ada", 5, 2), ("bob", 1, 1), ("bob", 4, 2)] * times
        matches = [
            scored({bot: points}, seed=n // 4 * 2 + digest, digest=digest)
            for n, (bot, points, digest) in enumerate(sure)
        ]
        return [
            (row.low, row.mean, row.high, row.better_than_next) for row in rated(matches).scores
        ]

    assert play(20) == play(1)


def test_a_newcomer_is_not_behind_its_equal_for_having_missed_a_weak_earlier_version():
    def against(bot, version, points):
        match = scored({bot: points, "eve": -points})
        return replace(match, seats=[match.seats[0], replace(match.seats[1], version=version)])

    table = rated([against("ada", "old", 9), against("ada", "new", 1), against("bob", "new", 1)])
    means = {row.bot: row.mean for row in table.scores}
    assert means == {"ada": 1, "bob": 1, "eve": -1, "eve@old": -9}


def test_two_versions_are_compared_in_the_same_company():
    tables = [{"old": 9, "weak": 0}, {"old": 1, "strong": 8}, {"new": 3, "strong": 6}] * 4
    table = rated([scored(each, seed=seed) for seed, each in enumerate(tables)])
    assert table.gap("new", "old").elo == 2 and table.gap("new", "weak") is None


def test_in_a_comparison_a_partners_forfeit_is_no_gain():
    comparison = ByPoints("new", Sprt(), seats=2)
    tables = [{"new": 0, "old": [0]}, {"old": [0], "new": 0}, {"old": -9, "old again": -9}]
    for number, table in enumerate(tables):
        comparison.add(scored(table, number=number))
    assert (comparison.pairs, comparison.gain()[0]) == (1, 0)


@pytest.mark.parametrize("least", [-20, None])
def test_in_a_comparison_quitting_does_not_pay(least):
    comparison = ByPoints("new", Sprt(), seats=1)
    for number in range(0, 400, 2):
        comparison.add(scored({"new": [0] if number % 3 else 10}, number=number, least=least))
        comparison.add(scored({"old": 0}, number=number + 1, least=least))
    assert (comparison.verdict, comparison.forfeits_more) == ("not_better", least is None)


def test_a_bot_is_better_than_one_that_ends_every_match_by_crashing():
    comparison = ByPoints("new", Sprt(), seats=2)
    tables = [{"new": 0, "old": [0]}, {"old": [0], "new": 0}, {"old": [0], "old again": 0}]
    for number, table in enumerate(tables * 100):
        comparison.add(scored(table, number=number, least=0))
    assert comparison.verdict == "better"


def test_a_comparison_by_points_counts_a_repeated_set_once():
    comparison = ByPoints("new", Sprt(), seats=1)
    for number, points in enumerate([{"new": 2}, {"old": 1}] * 100):
        comparison.add(scored(points, number=number, digest=1 + number % 2))
    assert (comparison.verdict, comparison.pairs, comparison.is_stale) == ("undecided", 1, True)


def test_a_lone_bot_that_always_crashes_is_not_first():
    assert rated(alone(quits=[[0], [0]])).rows == ()


def test_each_partner_weighs_the_same_however_often_it_was_met(tmp_path):
    teams = [{"ada": 10, "bob": 10}] * 9 + [{"ada": 2, "cy": 2}, {"bob": 4, "cy": 4}]
    matches = [scored(team, seed=seed) for seed, team in enumerate(teams)]
    table = rated(matches)
    shown = [(row["bot"], row["mean"], row["matches"]) for row in standings_json(table)["scores"]]
    assert shown == [("bob", 7, 10), ("ada", 6, 10), ("cy", 3, 2)]
    write_standings(table, file := io.StringIO())
    assert next(csv.DictReader(io.StringIO(file.getvalue())))["mean"] == "7.0"
    with stored(matches) as store:
        page = write_site(store, Registry(), tmp_path).read_text()
    assert "Points together" in page and "Elo" not in page


@pytest.mark.parametrize(
    ("new", "verdict"), [(-4, "better"), (-6, "not_better"), ([0], "not_better")]
)
def test_a_comparison_by_points_gives_a_forfeit_the_fewest(new, verdict):
    comparison = ByPoints("new", Sprt(), seats=1)
    for number in range(0, 400, 2):
        comparison.add(scored({"new": new}, number=number))
        comparison.add(scored({"old": -5 if number % 4 else -4}, number=number + 1))
    assert comparison.verdict == verdict


@pytest.fixture
def betting(arena, tmp_path, monkeypatch):
    """An arena with the game installed, and bots that always bet 0, 1 and 2."""
    package = tmp_path / "installed" / "bets-1.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Name: bets\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[compete]\nbets = bets\n")
    (package.parent / "bets.py").write_text(GAME)
    add_to_path(arena, package.parent)
    monkeypatch.syspath_prepend(package.parent)
    monkeypatch.chdir(arena.folder)
    for bet, name in enumerate(["low", "middle", "high", "crash"]):
        move = "1 / 0" if name == "crash" else bet
        source = f"from compete import Bot\nclass B(Bot):\n  def choose(self, state): return {move}"
        arena.drop(f"{name}.py", source)
    yield arena
    sys.modules.pop("bets", None)


def test_a_forfeit_is_stored_with_the_least_points_and_verifies(betting, monkeypatch):
    first = betting.run("bets", seats=1, bots=["crash"], matches=1).matches
    monkeypatch.setattr(sys.modules["bets"].Betting, "least_points", -1000)
    later = betting.run("bets", seats=1, bots=["crash", "low"], matches=1).matches
    assert [match.seats[0].points for match in (*first, later[0])] == [0, -1000]
    assert compete.scores("bets", db=betting.db)[-1].mean == -1000
    assert betting.json_here("verify")["problems"] == []


def test_mcts_plays_for_points_alone_although_the_game_does_not_say_so(betting):
    run = betting.run("sure-bets", bots=["mcts:iterations=50"], matches=8, seed=1, bank="60s")
    assert [match.seats[0].points for match in run.matches] == [2] * 8


@pytest.mark.parametrize(("seats", "step"), [(1, 1), (2, 0.5)])
def test_all_bots_meet_the_same_luck_so_a_small_edge_shows(betting, seats, step):
    bots = ["--bot=low", "--bot=middle", "--bot=high", *["--bot=crash"] * (seats == 1)]
    shown = betting.cli("run", "--game=bets", f"--seats={seats}", "--matches=4", "--jobs=1", *bots)
    assert "Points" in shown.stdout
    high, middle, low, *crashed = betting.json_here("leaderboard")["scores"]
    assert compete.scores("bets", db=betting.db)[0].mean == high["mean"]
    assert [each["bot"] for each in (high, middle, low)] == ["high", "middle", "low"]
    assert high["mean"] - middle["mean"] == middle["mean"] - low["mean"] == step
    assert [(each["bot"], each["forfeits"]) for each in crashed] == [("crash", 4)] * (seats == 1)


@pytest.mark.parametrize("seats", [1, 2])
def test_lone_bots_and_partners_get_marks_and_feedback(betting, seats):
    (betting.folder / "compete.toml").write_text("[marks]\nbeats = { middle = 5 }\nrank = 2")
    betting.run("bets", seats=seats, matches=8 * seats, bots=["low", "middle", "high"])
    betting.cli_here("run", "--resume", "--jobs=1")
    rows = betting.json_here("marks")["marks"]
    assert [each["close_to"] for each in rows] == [[], []]  # Shared luck shows a small gap.
    marks = {each["bot"]: each["parts"] for each in rows}
    assert marks == {"high": {"beats": 5, "rank": 2}, "low": {"beats": 0, "rank": 0}}
    betting.cli("feedback")
    assert "It made -" in (betting.folder / "feedback/low.html").read_text()


@pytest.mark.parametrize("seats", [1, 2])
def test_compare_tells_lone_bots_and_partners_apart(betting, seats):
    flags = ["--game=bets", f"--seats={seats}", "--jobs=1", "--elo1=400"]
    found = betting.json_here("compare", "high", "low", *flags)
    assert (found["verdict"], found["mean"]) == ("better", 2)
