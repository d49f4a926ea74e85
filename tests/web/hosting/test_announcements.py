"""What the organiser announces reaches every page and terminal, as text."""

from chromium import expect, fits_the_window, serious_findings
from hosting import ANY_CELL, configure, enter, hosted, invite
from processes import eventually

PATH = "/api/announcements"
MARKUP = "<img src=x onerror=alert(1)> Pizza & {{ tea }} at 6"


def test_only_the_organiser_announces_and_submit_prints_each_once(arena, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(arena.folder / "config"))
    configure(arena, ladder_matches=0)
    [token], [chair] = invite(arena, "ada"), invite(arena, "chair", organiser=True)
    (arena.folder / "bot.py").write_text(ANY_CELL)
    with hosted(arena) as public:
        organiser, ada = public.holding(chair), public.holding(token)
        assert [each.post(PATH, {"text": "Hi"}).status for each in (public, ada)] == [401, 403]
        for text in (" \n", "x" * 501, 7, "\ud800"):
            assert organiser.post(PATH, {"text": text}).status == 400
        assert public.get(PATH).json == {"announcements": []}

        first = organiser.post(PATH, {"text": "Zoë\x1b[2J\nAccepted."})
        assert first.status == 201 and first.json.keys() == {"id", "text", "at"}
        assert public.get(PATH).json == {"announcements": [first.json]}
        submit = "submit", "bot.py", "--to", ada.url, "--token", token
        assert "  | Zoë\\x1b[2J\n  | Accepted.\n" in arena.cli_here(*submit).stdout

        assert organiser.post(PATH, {"text": "é" * 500}).status == 201
        organiser.do("deadline")
        refused = arena.cli_here(*submit, "--json", status=1)
        assert "é" * 500 in refused.stderr and "Zoë" not in refused.stderr and not refused.stdout


def test_an_announcement_appears_on_every_kind_of_page_with_no_reload(arena, page):
    enter(arena, configure(arena, ladder_matches=2), ada=ANY_CELL)
    [chair] = invite(arena, "chair", organiser=True)
    with hosted(arena) as public:
        eventually(public.ratings)
        page.goto(f"{public.url}/signin/{chair}")
        page.get_by_label("Announcement, of up to 500").fill(MARKUP)
        page.get_by_role("button", name="Announce").click()
        expect(page.locator("#announcement bdi")).to_have_text(MARKUP)
        page.set_viewport_size({"width": 390, "height": 800})
        for path in ("/standings", "/replays/1.html", "/play"):
            page.goto(public.url + path)
            page.evaluate("window.isSamePage = true")
            public.holding(chair).post(PATH, {"text": (text := MARKUP + path * 9)})
            expect(page.locator("#announcement bdi")).to_have_text(text)
            assert page.evaluate("window.isSamePage") and fits_the_window(page)
        page.get_by_role("link", name="and 3 earlier").click()
        expect(page.locator(".announced > p").last).to_have_text(MARKUP)
        assert serious_findings(page) == []
        page.goto("about:blank")
