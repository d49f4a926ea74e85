from chromium import browser, expect, page, shape  # noqa: F401
from serving import serving


def test_a_person_moves_a_chess_piece_with_two_clicks(arena, page):  # noqa: F811
    with serving(arena) as server:
        page.goto(f"{server.url.rstrip('/')}/play?game=openspiel/chess")
        page.get_by_label("Seat 1", exact=True).select_option("")
        page.get_by_label("Seat 0", exact=True).select_option("random")
        page.click("#start")
        page.wait_for_selector(".turn.open")
        shape(page, "cell 4 6").click()
        shape(page, "cell 4 4").click()
        expect(page.locator(".moves")).to_contain_text("e4")
        page.goto("about:blank")
