from chromium import browser, expect, page, shape  # noqa: F401
from engines import fake_engine
from serving import serving


def test_a_person_castles_promotes_and_types_against_an_engine(arena, page):  # noqa: F811
    replies = "set -- h6h5 h5h4 h4h3 h3g2"
    fake_engine(arena.bots / "fake", 'echo "bestmove $1"; shift', start=replies)
    (book := arena.folder / "book.epd").write_text("8/P7/7p/2k5/8/8/4P1P1/4K2R w K -")
    with serving(arena, files=[str(book)]) as server:
        page.goto(f"{server.url.rstrip('/')}/play?game=chess")
        page.get_by_label("openings").fill(str(book))
        page.get_by_label("Seat 1", exact=True).select_option("fake")
        page.click("#start")
        moves = page.locator(".moves")
        shape(page, "from-e1").click()
        shape(page, "to-g1").click()
        expect(moves).to_contain_text("h5")
        shape(page, "from-a7").click()
        shape(page, "to-a8").click()
        page.locator(".menu").get_by_text("a8=N").click()
        expect(moves).to_contain_text("h4")
        for typed, reply in (("e4", "h3"), ("e4e5", "hxg2")):
            page.wait_for_selector(".turn.open")
            page.locator(".turn input").fill(typed)
            page.keyboard.press("Enter")
            expect(moves).to_contain_text(reply)
        expect(moves.locator(".said")).to_contain_text(["O-O", "a8=N", "e4", "e5"])
        page.goto("about:blank")
