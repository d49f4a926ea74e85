"""A game that deals first and sends only views works with every part of the platform."""

import sys
from pathlib import Path

import pytest
from chromium import browser, expect, page  # noqa: F401
from installing import add_to_path, install, run_its_tests
from msgspec.structs import replace
from serving import serving

from compete.platform.registry import Registry
from compete.referee.verify import disagreement

EXAMPLE = Path(__file__).parents[2] / "examples" / "kuhn-poker"
TELLER = """
import json
from compete import Bot

class Teller(Bot):
    def observe(self, event):
        print(json.dumps(event))

    def choose(self, state):
        print(json.dumps(state.view(self.seat)))
        return "bet" if state.view(self.seat)["card"] == "K" else "pass"
"""
PROGRAM = """
import json, sys
input()
print('{"protocol": 1}', flush=True)
for line in sys.stdin:
    request = json.loads(line)
    if request["type"] == "move":
        print(json.dumps([request["events"], request["view"]]), file=sys.stderr, flush=True)
        print(json.dumps({"move": request["legal_moves"][1]}), flush=True)
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return install(EXAMPLE, tmp_path_factory.mktemp("kuhn-poker"))


@pytest.fixture
def arena(arena, installed, monkeypatch):
    add_to_path(arena, installed)
    monkeypatch.syspath_prepend(installed)
    yield arena
    sys.modules.pop("compete_kuhn_poker", None)


def test_its_own_tests_pass():
    assert " passed" in run_its_tests(EXAMPLE)


def test_bots_and_programs_are_told_their_card_and_the_bets_and_nothing_else(arena):
    arena.drop("teller.py", TELLER)
    arena.drop("program/main.py", PROGRAM)
    arena.drop("program/bot.toml", f"command = [{sys.executable!r}, 'main.py']")
    matches = arena.play("kuhn-poker", bots=["teller", "program"], matches=4, bank="60s")
    for match in matches:
        cards, first = match.events[:2]
        assert {seat.fault for seat in match.seats} == {None}
        view = f'{{"card": "{cards[1]}", "moves": ["{first}"]}}'
        told = f'"{first}"\n{view}' if match.seats[1].bot == "teller" else f'[["{first}"], {view}]'
        assert match.seats[1].output.strip() == told
    assert arena.cli("verify").stdout


def test_verify_draws_the_deal_again(arena):
    match = arena.play("kuhn-poker", bots=["random", "random"], matches=1, bank="60s")[0]
    game = Registry().game_of(match.pool)
    assert disagreement(game, match) is None
    swapped = replace(match, events=[match.events[0][::-1], *match.events[1:]])
    assert "not the deal" in disagreement(game, swapped)


def test_debug_gives_the_bot_the_view_that_it_had(arena):
    arena.drop("teller.py", TELLER)
    match = arena.play("kuhn-poker", bots=["teller", "random"], matches=1, bank="60s")[0]
    report = arena.json("debug", match.id, "bots/teller.py", "--ply", 2)
    assert (report["view"], report["same"]) == ({"card": match.events[0][0], "moves": []}, True)
    assert "the deal" in arena.cli("debug", match.id, "--ply", 1, status=2).stderr


def test_a_new_bot_plays_it(arena):
    arena.cli_here("new", "bot", "ada", "--game", "kuhn-poker")
    for match in arena.run("kuhn-poker", bots=["ada", "random"], matches=2, bank="60s").matches:
        assert {seat.fault for seat in match.seats} == {None}


def test_a_person_plays_it_in_the_browser_and_sees_one_card(arena, page):  # noqa: F811
    with serving(arena) as server:
        page.goto(server.url)
        page.click("a:text-is('Play')")
        page.check("[name=game][value=kuhn-poker]")
        page.get_by_label("Seat 1", exact=True).select_option("random")
        page.click("#start")
        page.wait_for_selector(".turn.open")
        shown = page.locator(".viewer").inner_text()
        page.get_by_role("button", name="bet", exact=True).click()
        expect(page.locator(".status")).to_contain_text("You scored")
        page.goto("about:blank")
        [match] = server.stored()
    assert f"Cards: {match.events[0][0]} ?" in shown
    assert match.log[0].move == "bet"
