"""A game in a package of its own gets the whole platform, with no change to `compete`."""

import sys
from pathlib import Path

import pytest
from chromium import browser, expect, page, shape  # noqa: F401
from installing import add_to_path, install, run_its_tests
from serving import serving

EXAMPLE = Path(__file__).parents[2] / "examples" / "connect-four"
LEFTMOST = """
from compete import Bot

class Leftmost(Bot):
    game = "connect-four"

    def choose(self, state):
        return state.legal_moves(self.seat)[0]
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return install(EXAMPLE, tmp_path_factory.mktemp("connect-four"))


@pytest.fixture
def arena(arena, installed, monkeypatch):
    add_to_path(arena, installed)
    monkeypatch.syspath_prepend(installed)
    yield arena
    sys.modules.pop("compete_connect_four", None)


def test_its_own_tests_pass():
    assert " passed" in run_its_tests(EXAMPLE)


def test_a_tournament_rates_mcts_above_a_dropped_bot(arena):
    arena.drop("leftmost.py", LEFTMOST)
    bots = ["leftmost", "search=mcts:iterations=100"]
    run = arena.run("connect-four", bots=bots, matches=4, seed=1, bank="60s")
    assert {seat.fault for match in run.matches for seat in match.seats} == {None}
    best, worst = arena.json("leaderboard", "--game", "connect-four")["ratings"]
    assert (best["bot"], worst["bot"], best["matches"]) == ("search", "leftmost", 4)
    assert best["elo"] > worst["elo"]


def test_an_agent_for_kaggles_connectx_plays_unchanged(arena):
    arena.drop("leftmost.py", LEFTMOST)
    arena.drop(
        "agent.py",
        """
        def act(observation, configuration):
            print(observation.step, observation.mark, *observation["board"], sep="")
            return configuration.columns - configuration.inarow + configuration["rows"] - 2
        """,
    )
    options = {"columns": 5, "rows": 4}
    match = arena.play("connect-four", bots=["leftmost", "agent"], options=options, bank="60s")[0]
    assert match.seats[1].output.split()[1] == "32" + "00000" * 2 + "10000" + "10020"


def test_the_site_replays_it(arena, page):  # noqa: F811
    run = arena.json("run", "--game", "connect-four", "--bot", "random", "--bot", "random")
    page.goto((arena.folder / "site" / "index.html").as_uri())
    page.locator("a.watch").first.click()
    holes = page.locator(".board [data-id^=hole]")
    expect(holes).to_have_count(42)
    last = holes.evaluate_all("holes => holes.map(hole => hole.outerHTML)")
    page.locator(".scrubber").fill("0")
    expect(page.locator(".viewer")).to_have_attribute("data-ply", "0")
    first = holes.evaluate_all("holes => holes.map(hole => hole.outerHTML)")
    assert len(set(last) - set(first)) in [match["moves"] for match in run["matches"]]


def test_a_person_wins_it_by_clicks(arena, page):  # noqa: F811
    arena.drop("leftmost.py", LEFTMOST)
    with serving(arena) as server:
        page.goto(server.url)
        page.click("a:text-is('Play')")
        page.check("[name=game][value=connect-four]")
        page.get_by_label("Seat 1", exact=True).select_option("leftmost")
        page.click("#start")
        turn = ""
        for column in (3, 4, 5, 6):
            prompt = page.wait_for_selector(f".turn.open:not([data-turn='{turn}'])")
            turn = prompt.get_attribute("data-turn")
            shape(page, f"Column {column}").click()
        expect(page.locator(".status")).to_have_text("You won")
        page.goto("about:blank")
        [match] = server.stored()
    assert [played.move for played in match.log] == [3, 0, 4, 0, 5, 0, 6]


def test_a_plugin_that_fails_to_import_is_reported_and_stops_no_other(arena, tmp_path):
    record = tmp_path / "broken" / "broken-1.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[compete]\nbroken = broken_game\n")
    (record.parent / "broken_game.py").write_text("import a_library_that_is_missing\n")
    add_to_path(arena, record.parent)
    listing = arena.json("games")
    assert {"connect-four", "gomoku"} <= {game["name"] for game in listing["games"]}
    [problem] = listing["problems"]
    assert "'broken'" in problem
    assert "a_library_that_is_missing" in problem
    run = arena.cli("run", "--game", "connect-four", "--bot", "random", "--bot", "random")
    assert problem in run.stderr
    assert arena.sql("select distinct status from matches") == [("finished",)]
