import re
from urllib.parse import urlsplit

import pytest
from chromium import expect, fits_the_window, serious_findings
from msgspec.structs import replace
from played import random_match, round_robin, store_run
from small_games import TicTacToe, game_of

from compete.leaderboard.site import replay_page
from compete.platform.records import Fault, Skipped
from compete.platform.replay import plies
from compete.platform.store import rulings

OPTIONS = {"gomoku": {"size": 9}, "rpsls": {}, "attrition": {"size": 6}}
OPTIONS["risk"] = {"setup": "random", "max_rounds": 4}
SCRIPT = "</script><script>alert(1)</script><img src=x onerror=alert(1)>\"'"


def drawn(page):
    return page.evaluate(
        "[...document.querySelector('.board svg').children].map(g => g.dataset.id)"
    )


def scene_at(game, match, ply):
    state = game.start(match.setup)
    for each in list(plies(match))[:ply]:
        each.advance(state)
    return [shape.id for shape in state.scene()]


def at_ply(page, ply):
    expect(page.locator(".viewer")).to_have_attribute("data-ply", str(ply))


@pytest.fixture
def open_replay(page, tmp_path):
    def opened(match, game, at=""):
        (tmp_path / "alone.html").write_text(replay_page(match, game))
        page.goto((tmp_path / "alone.html").as_uri() + at)

    return opened


@pytest.mark.parametrize("name", OPTIONS)
def test_standings_lead_to_a_replay_and_its_last_move(page, store, registry, publish, name):
    game = registry.game(name, OPTIONS[name])
    [match] = store_run(store, [random_match(game, ["ada", "bob"])])
    page.goto(publish().as_uri())
    expect(page.locator(".standings tbody tr").first).to_contain_text(match.winner or "ada")
    page.click("a.watch")
    at_ply(page, match.plies)
    for ply in (0, match.plies // 2, match.plies - 2):
        page.locator(".scrubber").fill(str(ply))
        assert drawn(page) == scene_at(game, match, ply)
    page.click("[data-do=play]")
    at_ply(page, match.plies)
    assert drawn(page) == scene_at(game, match, match.plies)
    last = game.start(match.setup).format_move(match.log[-1].move)
    expect(page.locator(".moves [aria-current]")).to_contain_text(last)
    assert page.locator(".moves li").count() < 50
    page.set_viewport_size({"width": 360, "height": 700})
    assert fits_the_window(page)
    if name == "risk":  # Its text is too small on a phone, until the window is wide again.
        expect(page.locator(".board.zoomed")).to_have_count(1)
        page.set_viewport_size({"width": 1280, "height": 800})
        expect(page.locator(".board.zoomed")).to_have_count(0)


def test_keys_the_move_list_and_the_address_all_move_through_a_replay(page, registry, open_replay):
    game = registry.game("gomoku", {"size": 9})
    match = random_match(game, ["ada", "bob"])
    open_replay(match, game, at="#7")
    at_ply(page, 7)
    steps = {
        "ArrowRight": 8,
        "Shift+ArrowRight": 18,
        "ArrowLeft": 17,
        "End": match.plies,
        "Home": 0,
    }
    for key, ply in steps.items():
        page.keyboard.press(key)
        at_ply(page, ply)
    page.click(".moves li[value='3']")
    at_ply(page, 3)
    expect(page).to_have_url(re.compile("#3$"))
    expect(page.locator(".moves [aria-current] time")).to_have_text(re.compile(r"\d(ms|µs)"))
    page.keyboard.press("+")
    expect(page.locator(".speed")).to_have_value("2")
    page.keyboard.press("Space")
    expect(page.locator(".viewer")).not_to_have_attribute("data-ply", "3")
    page.keyboard.press("End")
    assert page.locator(".board [data-id^=ring]").count() >= 5, "the winning line"


def test_a_replay_says_why_a_seat_forfeited(page, gomoku, open_replay):
    open_replay(random_match(gomoku, ["ada", "bob"], fault=Fault.TIMEOUT, public="took 9s"), gomoku)
    expect(page.locator(".result")).to_contain_text("bob ran out of time at ply 4: took 9s")
    expect(page.locator(".moves [aria-current]")).to_contain_text("forfeits")


def test_a_replay_charts_public_estimates_and_leads_to_their_turning_points(
    page, gomoku, open_replay
):
    notes = {0: {1: {"value": 0.6}, 3: {"value": 0.1, "plan": SCRIPT}}, 1: {2: {"plan": "SECRET"}}}
    match = random_match(gomoku, ["ada", "bob"], fault=Fault.TIMEOUT)
    open_replay(replace(match, notes=notes, public_notes=[0]), gomoku, at="#2")
    expect(page.locator(".readout")).to_have_text("60%")
    expect(page.locator(".remarks")).to_be_empty()
    page.get_by_role("button", name="ada's estimate fell from 60% to 10%").press("Enter")
    expect(page.locator(".remarks")).to_have_text(f"10% to win, plan {SCRIPT}")
    assert serious_findings(page) == []


def test_a_game_with_no_scene_is_replayed_as_text(page, open_replay):
    class Written(TicTacToe):
        def text(self, seat=None):
            return f"{self.cells.count(None)} <b>free</b>"

    game = game_of(Written)
    open_replay(random_match(game, ["ada", "bob"]), game, at="#2")
    expect(page.locator(".board pre")).to_have_text("7 <b>free</b>")


def test_standings_sort_and_cells_lead_to_their_matches(page, store, gomoku, publish):
    matches = round_robin(gomoku, ["bob", "ada & co", "cy"], times=2)
    matches = store_run(store, [*matches, random_match(gomoku, ["bob", "cy"], fault=Fault.CRASH)])
    page.goto(publish().as_uri())
    for order in (["ada & co", "bob", "cy"], ["cy", "bob", "ada & co"]):
        page.click(".standings th:has-text('Bot')")
        expect(page.locator(".standings .bot")).to_have_text(order)

    page.click(".cross a[href*='bot=cy&against=ada']")
    met = [str(m.id) for m in matches if {seat.bot for seat in m.seats} == {"cy", "ada & co"}]
    expect(page.locator("td.id:visible")).to_have_text(met[::-1])
    page.go_back()
    page.click("#faults td.n a")
    expect(page.locator("td.id:visible")).to_have_text(["13"])


def test_a_bots_page_has_its_versions_opponents_and_losses(page, store, gomoku, publish):
    store_run(store, round_robin(gomoku, ["ada/a", "bob"]))
    matches = store_run(store, round_robin(gomoku, ["ada/b", "bob", "cy"], times=2))
    page.goto(publish().as_uri())
    page.click(".standings a:text-is('ada')")
    expect(page.locator("#versions a")).to_have_text(["bbbbbbbb", "aaaaaaaa"])
    assert sorted(page.locator("#opponents .bot").all_inner_texts()) == ["bob", "cy"]
    lost = [str(m.id) for m in matches for seat in m.seats if (seat.bot, seat.rank) == ("ada", 2)]
    expect(page.locator("#losses td.id")).to_have_text(lost[::-1][:5])
    expect(page.locator(".figures")).to_contain_text(re.compile(r"Time a move[\d.]+ms"))


def test_a_bot_named_like_a_script_tag_stays_text_on_every_page(page, store, gomoku, out, publish):
    crash = random_match(gomoku, ["ada", SCRIPT], fault=Fault.CRASH, detail=SCRIPT, output=SCRIPT)
    store_run(store, [crash], skipped=[Skipped(SCRIPT, f"{SCRIPT}\n{SCRIPT}")])
    publish(with_output=True)
    page.on("dialog", lambda dialog: page.errors.append(dialog.message))
    page.set_viewport_size({"width": 360, "height": 700})
    for path in [out / "index.html", out / "matches-1.html", *out.glob("*/*.html")]:
        page.goto(path.as_uri())
        expect(page.locator("main")).to_contain_text(SCRIPT)
        assert page.locator("img").count() == 0
        assert fits_the_window(page), path


def test_every_page_fits_a_phone_passes_axe_and_sorts_by_keyboard(
    page, store, gomoku, out, publish
):
    late = random_match(gomoku, ["ada", "bob"], fault=Fault.TIMEOUT, public="took 9s, and had 6s")
    played = [*round_robin(gomoku, ["ada/2", "bob", "cy", "dee"]), *[late] * 20]
    store_run(store, played, skipped=[Skipped("typo", "SyntaxError")])
    rulings.withdraw(store, "dee", reason="Late")
    publish()
    page.set_viewport_size({"width": 390, "height": 800})
    # Not as files, whose style sheets axe-core may not fetch.
    page.route("**", lambda r: r.fulfill(path=out / urlsplit(r.request.url).path[1:]))
    for name in ("bots/1-bob", "matches-1", "index"):
        page.goto(f"http://127.0.0.1:8000/{name}.html")
        assert fits_the_window(page), name
        assert serious_findings(page) == [], name
    page.locator(".standings th button", has_text="Bot").press("Enter")
    expect(page.locator(".standings tbody .bot")).to_have_text(["ada", "ada@22222222", "bob", "cy"])


def test_the_theme_follows_the_system_until_it_is_switched(page, publish):
    def is_dark():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(re.search(r"\d+", colour)[0]) < 128

    page.emulate_media(color_scheme="dark")
    page.goto(publish().as_uri())
    assert is_dark()
    page.click("#theme")
    assert not is_dark()
