import re

import pytest
from chromium import expect, fits_the_window, shape
from played import random_match, round_robin, store_run
from serving import order

SCRIPT = "<img src=x onerror=alert(1)><script>"
HARMLESS = """
from compete import Bot

class Corner(Bot):
    game = "gomoku"

    def choose(self, state):
        return max(state.legal_moves(self.seat), key=lambda cell: (cell[0] + cell[1]) % 2 * cell[1])
"""


@pytest.fixture
def sit(page, server):
    def sit(order):
        page.goto(server.url + server.start(order)[1:])

    yield sit
    page.goto("about:blank")


def my_turn(page, after=""):
    """Wait for a turn other than the last, and give its number."""
    return page.wait_for_selector(f".turn.open:not([data-turn='{after}'])").get_attribute(
        "data-turn"
    )


def test_a_gomoku_match_is_set_up_and_won_by_clicks(page, server, arena):
    arena.drop(f"{SCRIPT}.py", HARMLESS)
    page.goto(server.url)
    page.click("a:text-is('Play')")
    page.check("[name=game][value=rpsls]")
    expect(page.get_by_label("Seat 1", exact=True)).not_to_contain_text(SCRIPT)
    page.check("[name=game][value=gomoku]")
    page.fill("[data-option=size]", "9")
    page.fill("[data-option=openings]", "none")
    page.get_by_label("Seat 0: name").fill("Zoë")
    page.get_by_label("Seat 1", exact=True).select_option(SCRIPT)
    page.click("#rotate")
    page.click("#start")
    turn = ""
    for x in range(5):
        turn = my_turn(page, after=turn)
        if x == 2:
            page.reload()
        shape(page, f"cell-{x}-2").click()
    expect(page.locator(".status")).to_have_text("Zoë wins")
    [match] = server.stored()
    assert ([seat.bot for seat in match.seats], match.rated) == ([SCRIPT, "Zoë"], False)
    page.click("#replay")
    expect(page.locator(".players .name")).to_have_text([SCRIPT, "Zoë"])


def test_a_risk_turn_is_played_by_clicks(page, server, sit):
    sit(order("", "random", game="risk", options={"setup": "random"}))
    turn = my_turn(page)

    def finish_move():
        nonlocal turn
        for step in (".board .next[data-id^=armies]", ".menu button"):
            if page.locator(step).count():
                page.locator(step).first.click()
        turn = my_turn(page, after=turn)

    for _ in ("place", "attack"):
        page.locator(".board .live[data-id^=armies]").first.click()
        finish_move()
    buttons = page.locator(".board .live", has_text=re.compile("Move all in|End attacks|End turn"))
    for _ in range(3):
        label = buttons.text_content()
        buttons.click()
        turn = my_turn(page, after=turn)
        if "End turn" in label:
            break
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#resign")
    expect(page.locator(".reasons")).to_have_text("human resigned")
    verbs = " ".join(each.move[0] for each in server.stored()[0].log if each.seat == 0)
    assert re.fullmatch("place attack( occupy)? end( end)?", verbs)


def test_attrition_takes_a_click_for_each_army(page, sit):
    sit(order("", "random", game="attrition", options={}))
    my_turn(page)
    for army in (0, 1):
        page.locator(f".board .live[data-id^='order {army}']").first.click()
    expect(page.locator(".counter")).to_have_text("1 / 1")


def test_moves_can_be_clicked_or_typed_on_a_phone_and_a_typo_is_explained(page, server, sit):
    page.set_viewport_size({"width": 360, "height": 700})
    sit(order("", "random", game="rpsls", options={"rounds": "2"}))
    turn = my_turn(page)
    assert fits_the_window(page)
    page.get_by_role("button", name=re.compile("^lizard")).click()
    my_turn(page, after=turn)
    page.fill(".typed input", "dynamite")
    page.keyboard.press("Enter")
    expect(page.locator(".problem")).to_contain_text("not a move")
    assert "400" in page.errors.pop()
    page.fill(".typed input", "spock")
    page.keyboard.press("Enter")
    expect(page.locator("#replay")).to_be_visible()
    assert [each.move for each in server.stored()[0].log if each.seat == 0] == [4, 5]


def test_two_people_share_a_screen_and_can_restart(page, sit):
    sit(order("", "", options={"size": "3", "line": "3"}))
    for x, y in [(0, 0), (0, 1), (1, 0), (1, 1), (2, 2), (2, 1)]:
        expect(page.locator(".status")).to_have_text(f"{'human#2' if y == 1 else 'human'} to move")
        shape(page, f"cell-{x}-{y}").click()
    expect(page.locator(".status")).to_have_text("human#2 wins")
    page.click("#restart")
    expect(page.locator(".counter")).to_have_text("0 / 0")


def test_two_bots_are_watched_to_the_end(page, server, sit):
    sit(order("random", "random", options={"size": "3", "line": "3"}))
    expect(page.locator(".status")).to_have_text(re.compile("wins|Draw"))
    [match] = server.stored()
    expect(page.locator(".counter")).to_have_text(f"{match.plies} / {match.plies}")
    expect(page.locator("#resign")).to_be_hidden()


def test_standings_follow_a_run_and_keep_their_sorting(page, server, store, gomoku):
    page.goto(server.url)
    expect(page.locator("h1")).to_have_text("No matches yet")
    store_run(store, round_robin(gomoku, ["bob", "cy"]))
    page.click(".standings th:has-text('Bot')")
    store_run(store, [random_match(gomoku, ["ada", "bob"], seed=seed) for seed in range(3)])
    expect(page.locator(".standings .bot")).to_have_text(["ada", "bob", "cy"])
    page.click(".cross a[href*='bot=bob&against=ada']")
    expect(page.locator("#found")).to_have_text("3 matches")
    page.fill("[name=against]", "cy")
    page.click("button:text-is('Find')")
    expect(page.locator("td.id")).to_have_text(["2", "1"])
