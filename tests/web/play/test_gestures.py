"""One gesture makes one move, and only the move meant, in Chromium and in Firefox."""

import pytest
from chromium import expect, my_turn, shape
from serving import order

pytestmark = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def spiel(name, *bots, **options):
    return order(*bots, game=f"openspiel/{name}", options=options)


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def click(page, *ids):
    """Click where each shape is, as a person does, whether or not it can be clicked."""
    for id in ids:
        page.mouse.click(*middle(shape(page, id)))


def resign(page):
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#resign")
    expect(page.locator("#replay")).to_be_visible()


@pytest.mark.parametrize(
    ("match", "target", "gap"),
    [
        (order("", "", game="rpsls", options={}), '[data-id="move1"]', 60),
        (spiel("connect_four", "", ""), '[data-id="cell 3 0"]', 300),
        (spiel("go", "", ""), ".choices button", 150),
    ],
)
def test_a_double_click_plays_once(page, sit, match, target, gap):
    sit(match)
    turn = my_turn(page)
    page.evaluate("times = []; addEventListener('mouseup', (up) => times.push(up.timeStamp))")
    at = middle(page.locator(target))
    page.mouse.click(*at)
    page.wait_for_timeout(gap)
    page.mouse.click(*at)
    if page.evaluate("times[1] - times[0]") >= 500:
        pytest.skip("the machine is too busy to make a double click")
    page.wait_for_timeout(500)
    assert my_turn(page, after=turn) == "2"
    page.mouse.click(*at)
    expect(page.locator(".turn")).not_to_have_attribute("data-turn", "2")


def test_a_piece_moves_only_when_its_destination_is_clicked(page, sit):
    sit(spiel("chess", "", ""))
    turn = my_turn(page)
    click(page, "ground 6 7", "ground 4 4")  # The knight on g1, and e4.
    for source, target in [("3 6", "3 5"), ("0 1", "0 2"), ("3 5", "3 4")]:
        click(page, f"ground {source}")
        expect(page.locator(".turn")).to_have_attribute("data-turn", turn)
        expect(shape(page, f"cell {target}")).to_be_visible()
        click(page, f"ground {target}")
        turn = my_turn(page, after=turn)
    expect(page.locator(".moves .said")).to_have_text(["d3", "a6", "d4"])


def test_backgammon_takes_a_checker_and_a_point_for_each_die(page, sit):
    sit(spiel("backgammon", "", ""))
    turn, points = my_turn(page), []
    for _ in range(4):
        page.wait_for_timeout(500 * (len(points) == 2))  # It may be the same point again.
        marked = page.locator(".board .next").first
        points.append(marked.get_attribute("aria-label"))
        marked.click()
    my_turn(page, after=turn)
    expect(page.locator(".moves .move .said")).to_contain_text(": {}/{} {}/{}".format(*points))


def test_a_click_on_a_point_that_is_not_allowed_says_why(page, sit):
    sit(order("", "", options={"size": "15", "rule": "renju", "openings": "none"}))
    turn = my_turn(page)
    for cell in ("5-7", "0-0", "6-7", "0-2", "7-5", "0-4", "7-6", "0-6"):
        click(page, f"cell-{cell}")
        turn = my_turn(page, after=turn)
    click(page, "forbidden-7-7")
    expect(page.locator(".problem")).to_contain_text("three")
    click(page, "stone-0")
    expect(page.locator(".problem")).to_contain_text("already has a black stone")


def test_arrow_keys_move_the_tiles_and_the_buttons_stay(page, sit):
    sit(spiel("2048", ""))
    turn, ways = my_turn(page), ("Left", "Up", "Down", "Right")
    places = [middle(shape(page, f"button {way}")) for way in ways]
    while "live" in shape(page, "button Left").get_attribute("class"):
        page.keyboard.press("ArrowLeft")
        turn = my_turn(page, after=turn)
    page.keyboard.press("ArrowLeft")
    click(page, "button Left")
    expect(page.locator(".problem")).to_have_text("No tile can move that way.")
    assert my_turn(page) == turn
    for way, place in zip(ways, places, strict=True):
        assert middle(shape(page, f"button {way}")) == pytest.approx(place, abs=2)


def test_buttons_beside_a_game_of_text_keep_their_places(page, sit):
    sit(spiel("mancala", "", "random"))
    turn, buttons = my_turn(page), page.locator(".choices button")
    before = buttons.all_inner_texts()
    buttons.nth(2).click()  # Its last seed lands in the store, so the same seat moves again.
    my_turn(page, after=turn)
    expect(buttons).to_have_text(before)
    expect(buttons.nth(2)).to_be_disabled()


def test_resign_ends_a_match_of_two_people_at_once_even_from_an_earlier_ply(page, server, sit):
    sit(order("", "", game="rpsls", options={"rounds": "3"}))
    turn = ""
    for throw in ("move1", "move2"):
        turn = my_turn(page, after=turn)
        click(page, throw)
    my_turn(page, after=turn)
    page.get_by_label("Previous ply").click()
    resign(page)
    expect(page.locator(".status")).to_have_text("human#2 wins")
    assert [seat.forfeit_ply for seat in server.stored()[0].seats] == [2, None]
