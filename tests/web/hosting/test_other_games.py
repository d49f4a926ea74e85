"""Hosted contests in a game that is ranked by points: for one seat, and for two on a cluster."""

import os
import sys
from contextlib import closing

import pytest
from hosting import configure, enter, hosted, invite
from processes import eventually

GAME = """
from compete import Game, State, hookimpl

class Bids(State):
    '''Each seat gets the number that it names, and all get one roll of a large die.'''

    def __init__(self, seats):
        self.seats, self.scores = seats, None

    def to_move(self):
        return () if self.scores else range(self.seats)

    def legal_moves(self, seat):
        return [0, 100, 200]

    def resolve(self, moves, rng):
        roll = rng.randint(1, 50)
        return [moves[seat] + roll for seat in range(self.seats)]

    def apply(self, event):
        self.scores = event

    def forfeit(self, seat):
        self.scores = [0] * self.seats

    def points(self):
        return self.scores or [0] * self.seats

    def ranks(self):
        return [1 + sum(other > own for other in self.points()) for own in self.points()]

class Bidding(Game):
    name, seats, ranked_by = "bids", (1, 2), "points"

    def start(self, setup):
        return Bids(setup["seats"])

@hookimpl
def compete_games():
    return [Bidding]
"""
BIDDER = "from compete import Bot\nclass B(Bot):\n    def choose(self, state):\n        return {}"


@pytest.fixture
def arena(arena, tmp_path, monkeypatch):
    (about := tmp_path / "plugin" / "bids-1.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text("Name: bids\nVersion: 1")
    (about / "entry_points.txt").write_text("[compete]\nbids = bids")
    (about.parent / "bids.py").write_text(GAME)
    monkeypatch.syspath_prepend(about.parent)
    monkeypatch.setenv("PYTHONPATH", str(about.parent), prepend=os.pathsep)
    arena.environment = dict(os.environ)
    yield arena
    sys.modules.pop("bids", None)


def contest_of(arena, *, seats):
    top = f'game = "bids"\nseats = {seats}\nbot = []\nmove_time = "5s"'
    contest = configure(arena, top, ladder_matches=4)
    return enter(arena, contest, low=BIDDER.format(0), middle=BIDDER.format(100))


def play_through(arena, server, *, format):
    """A newcomer climbs to the top. Gives the page of a final."""
    [top], [chair] = invite(arena, "top"), invite(arena, "chair", organiser=True)
    newcomer, organiser = server.holding(top), server.holding(chair)
    eventually(lambda: server.get("/api/standings").json["matches"])
    assert newcomer.verdict(newcomer.upload(BIDDER.format(200)).json["id"])["problem"] is None

    def order():
        return [each["bot"] for each in server.get("/api/standings").json["scores"]]

    eventually(lambda: order() == ["top", "middle", "low"])
    assert "Mean points" in newcomer.get("/me").text and "Elo" not in organiser.get("/").text
    organiser.do("deadline")
    organiser.do("final", format=format, matches_each=2)
    return eventually(lambda: "Finished" in (text := server.get("/final").text) and text)


def test_for_one_seat_luck_is_shared_only_among_versions_that_were_there_before_it(arena):
    contest_of(arena, seats=1)
    with hosted(arena) as server:
        assert "3 bots, 6 rated matches" in play_through(arena, server, format="round-robin")

    query = """
        SELECT group_concat(name, ' ') FROM matches JOIN seats ON match_id = matches.id
        JOIN bots ON bots.id = bot_id GROUP BY seed ORDER BY run_id, min(matches.id)
    """
    sharing = [sorted(names.split()) for (names,) in arena.sql(query)]
    assert sharing[0] == ["low", "middle"] and sharing[-2:] == [["low", "middle", "top"]] * 2


def test_on_a_cluster_a_knockout_is_decided_by_points(arena, tmp_path):
    pytest.importorskip("distributed")
    from dask_cluster import DaskCluster

    contest_of(arena, seats=2)
    with closing(DaskCluster(tmp_path / "cluster")) as cluster:
        worker = cluster.add_worker("far")
        with hosted(arena, "--scheduler", cluster.address) as server:
            assert "top is the champion" in play_through(arena, server, format="knockout")
        assert any("matches" in key for key in worker.arrivals())


def test_a_bot_that_no_worker_can_load_is_left_off_the_ladder_and_stops_nobody(arena, tmp_path):
    pytest.importorskip("distributed")
    from dask_cluster import DaskCluster

    (site := tmp_path / "site-packages").mkdir()
    (site / "rare.py").touch()
    arena.environment["PYTHONPATH"] += os.pathsep + str(site)
    contest_of(arena, seats=2)
    with closing(DaskCluster(tmp_path / "cluster")) as cluster:
        cluster.add_worker("far")
        with hosted(arena, "--scheduler", cluster.address) as server:
            odd, top = map(server.holding, invite(arena, "odd", "top"))
            for who, source in ((odd, "import rare\n" + BIDDER), (top, BIDDER)):
                assert who.verdict(who.upload(source.format(200)).json["id"])["problem"] is None
            played = "SELECT DISTINCT name FROM seats JOIN bots ON bots.id = bot_id"
            eventually(lambda: ("top",) in arena.sql(played))
    assert ("odd",) not in arena.sql(played)
