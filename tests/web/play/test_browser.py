import re

from chromium import expect, fits_the_window, my_turn, serious_findings, shape
from played import random_match, store_run
from serving import order

from compete.authoring import review

SCRIPT = "<img src=x onerror=alert(1)><script>"
HARMLESS = """
from compete import Bot

class Corner(Bot):
    game = "gomoku"

    def choose(self, state):
        return max(state.legal_moves(self.seat), key=lambda cell: (cell[0] + cell[1]) % 2 * cell[1])
"""


def test_a_gomoku_match_is_set_up_and_won_by_clicks(page, server, arena):
    arena.drop(f"{SCRIPT}.py", HARMLESS)
    page.goto(server.url)
    page.click("a:text-is('Play')")
    page.check("[name=game][value=rpsls]")
    expect(page.get_by_label("Seat 1", exact=True)).not_to_contain_text(SCRIPT)
    page.check("[name=game][value=gomoku]")
    page.fill("[data-option=size]", "99")
    page.click("#start")
    expect(page.locator("label:has([data-option=size]) .problem")).to_contain_text("3 to 26")
    expect(page.locator("[data-option=size]")).to_be_focused()
    assert "400" in page.errors.pop()
    assert serious_findings(page) == []
    page.fill("[data-option=size]", "9")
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
    expect(page.locator(".status")).to_have_text("You won")
    [match] = server.stored()
    assert ([seat.bot for seat in match.seats], match.rated) == ([SCRIPT, "Zoë"], False)
    page.click("#replay")
    expect(page.locator(".players .name")).to_have_text([SCRIPT, "Zoë"])


def test_one_click_starts_a_short_match_and_the_rules_are_at_hand(page, server):
    page.goto(f"{server.url}play")
    page.get_by_label("Rules of rpsls").click()
    expect(page.locator(".rules")).to_contain_text("only lizard beats Spock")
    assert serious_findings(page) == []
    page.go_back()
    page.get_by_label("Play now: rpsls").click()
    my_turn(page)
    expect(shape(page, "round")).to_have_text("Round 1 of 20")
    page.goto("about:blank")


def test_play_now_takes_the_form_as_it_stands_and_the_form_names_the_sides(page, server):
    page.goto(f"{server.url}play?game=gomoku")
    expect(page.locator("#seats .side-name")).to_have_text(["Black", "White"])
    page.fill("[data-option=size]", "9")
    page.get_by_label("Seat 1", exact=True).select_option("")
    page.get_by_label("Play now: gomoku").click()
    my_turn(page)
    expect(page.locator(".board .live")).to_have_count(81)
    page.goto("about:blank")


def test_a_risk_turn_is_played_by_clicks_on_a_phone(page, server, sit):
    page.set_viewport_size({"width": 390, "height": 844})
    sit(order("", "random", game="risk", options={"setup": "random"}))
    turn = my_turn(page)
    assert shape(page, "name0").bounding_box()["height"] >= 10 and fits_the_window(page)
    page.locator(".board .next[data-id^=armies]").first.click()
    page.get_by_role("button", name="Place all").click()
    turn = my_turn(page, after=turn)
    expect(page.locator(".hint")).to_contain_text("attack from")
    expect(page.locator(".board [data-id^=odds]:visible")).to_have_count(0)
    page.locator(".board .next[data-id^=armies]").first.click()
    expect(page.locator(".board [data-id^=odds]:visible").first).to_contain_text("%")
    assert serious_findings(page) == []
    page.locator(".board [data-id^=odds]:visible").first.click()
    turn = my_turn(page, after=turn)
    if page.get_by_role("button", name="Move in all").count():
        page.get_by_role("button", name="Move in all").click()
        turn = my_turn(page, after=turn)
        page.wait_for_timeout(600)  # The next button is at the same spot.

    page.get_by_role("button", name="End attacks").dblclick(delay=150)
    my_turn(page, after=turn)
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#resign")
    expect(page.locator(".reasons")).to_have_text("human resigned")
    expect(page.locator(".moves .said").last).to_have_text("resigns")
    expect(page.locator(".status")).to_have_text("You lost")
    verbs = " ".join(each.move[0] for each in server.stored()[0].log if each.seat == 0)
    assert re.fullmatch("place attack( occupy)? end", verbs)


def test_attrition_takes_a_tap_for_each_army_and_names_the_players(page, sit):
    page.set_viewport_size({"width": 390, "height": 844})
    sit(order("", "random", game="attrition", options={}))
    my_turn(page)
    expect(shape(page, "army 1 0")).to_contain_text("Army 1 of random")
    for army in (0, 1):
        target = page.locator(f".board .live[data-id^='order {army}']").first
        assert target.bounding_box()["width"] >= 44
        target.click()
    expect(page.locator(".counter")).to_have_text("1 / 1")


def test_a_match_is_played_by_keyboard_alone(page, server, sit):
    sit(order("", "", options={"size": "3", "line": "3"}))
    turn = my_turn(page)
    page.locator(".board").focus()
    page.keyboard.press("Tab")
    expect(shape(page, "cell-1-1")).to_be_focused()
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(shape(page, "stone-0")).to_contain_text("black 0,0")
    while turn := page.wait_for_selector(
        f".turn.open:not([data-turn='{turn}']), #replay:visible"
    ).get_attribute("data-turn"):
        page.keyboard.press("Space")
    assert len(server.stored()) == 1


def test_a_match_that_the_server_no_longer_has_says_so(page, sit):
    sit(order("", ""))
    my_turn(page)
    page.route("**/updates", lambda route: route.fulfill(status=404))
    page.route(
        page.url, lambda route: route.fallback() if is_page(route) else route.fulfill(status=404)
    )
    page.reload()
    expect(page.locator(".status")).to_have_text("This match is gone")
    expect(page.locator("#restart")).to_be_hidden()
    page.errors[:] = [error for error in page.errors if "404" not in error]


def is_page(route):
    return route.request.is_navigation_request()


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
    shape(page, "cell-0-0").click()
    expect(page.locator(".counter")).to_have_text("1 / 1")
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.click("#restart")
    assert "start again" in asked.value.message
    shape(page, "cell-1-0").click()
    expect(page.locator(".counter")).to_have_text("2 / 2")


def test_two_bots_are_watched_to_the_end(page, server, sit):
    sit(order("random", "random", options={"size": "3", "line": "3"}))
    expect(page.locator(".status")).to_have_text(re.compile("wins|Draw"))
    [match] = server.stored()
    expect(page.locator(".counter")).to_have_text(f"{match.plies} / {match.plies}")
    expect(page.locator("#resign")).to_be_hidden()


def test_a_replay_is_reviewed_and_played_on_from(page, server, store, gomoku, monkeypatch):
    monkeypatch.setattr(review, "USUAL_SECONDS", 1.0)
    [match] = store_run(store, [random_match(gomoku, ["ada", "bob"], seed=1)])
    page.goto(f"{server.url}replays/1.html")
    page.locator(".study select").select_option("alphabeta")
    page.click("#review")
    expect(page.locator(".comments .summary")).to_contain_text("alphabeta agrees with")
    expect(page.locator(".tabs [aria-pressed=true]")).to_have_text("Review")
    first = page.locator(".comments button").first
    first.click()
    expect(page.locator(".viewer")).to_have_attribute("data-ply", first.get_attribute("value"))
    expect(page.locator(".remarks")).to_contain_text("would play")
    assert page.locator(".plot .mark").count() == page.locator(".comments button").count()
    assert serious_findings(page) == []
    page.locator(".scrubber").fill("1")
    page.click("#play-on")
    my_turn(page)
    expect(page.locator(".players .name")).to_have_text(["alphabeta", "human"])
    expect(shape(page, "stone-0")).to_contain_text("black {},{}".format(*match.log[0].move))
    page.goto("about:blank")
