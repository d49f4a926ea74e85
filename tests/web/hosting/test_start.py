"""Before `[contest] start`, the game is a secret."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from chromium import expect, serious_findings
from hosting import ANY_CELL, SMALL_GOMOKU, configure, hosted, invite, records_of
from processes import eventually

from compete.platform.errors import InputError
from compete.web.hosting.server import HostServer

FAR_OFF = "2999-03-01T12:00:00Z"
GIVEAWAYS = re.compile(r"gomoku|my own rules|size[ =]5|line[ =]3|staffbot", re.IGNORECASE)
OPEN = {
    *("/", "/index.html", "/me", "/screen", "/stamp", "/announcements", "/api/announcements"),
    *("/api/join", "/api/signout", "/signin/{token}", "/static/{name}"),
}


def routes_of(contest, monkeypatch):
    """Every route that a server of this contest has, whoever added it."""
    found = []

    def stop(routes, **_):
        found.extend(routes)
        raise InterruptedError

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr("compete.web.hosting.server.make_app", stop)
        patch.setattr(contest, "claim", lambda: None)
        HostServer(contest, address="127.0.0.1", port=0)
    return found


def test_no_route_gives_the_game_away_to_anybody_but_the_organiser(arena, monkeypatch):
    top = SMALL_GOMOKU + 'bot = ["random", "staffbot=greedy"]'
    terms = {"start": FAR_OFF, "rules": "My own rules.", "join_key": "tea", "ladder_matches": 2}
    routes = routes_of(configure(arena, top, **terms), monkeypatch)
    [chair] = invite(arena, "chair", organiser=True)
    with hosted(arena) as public:
        organiser = public.holding(chair)
        ada = public.holding(public.post("/api/join", {"name": "ada", "key": "tea"}).json["token"])
        eventually(organiser.ratings)
        for path in ("/", "/replays/1.html", "/api/standings", "/play"):
            assert "gomoku" in organiser.get(path).text.lower()  # This fills the caches too.
        assert [each.get("/kit.zip").status for each in (organiser, ada)] == [200, 403]
        assert not GIVEAWAYS.search(organiser.get("/screen").text)

        assert len(routes) > 40
        for visitor, route in ((each, route) for each in (public, ada) for route in routes):
            path = re.sub(r"{.*?}", "1", re.sub(r"{(game|slug).*?}", "gomoku", route.path))
            reply = visitor.get(path) if "GET" in route.methods else visitor.post(path)
            assert not GIVEAWAYS.search(f"{reply.headers}{reply.text}"), path
            assert route.path in OPEN or reply.status in (401, 403), path
        for path in ("/added-later", "/static/../kit.zip", "/signin/", "/standings/"):
            assert not GIVEAWAYS.search(ada.get(path).text)
        assert ada.get("/rules/gomoku")[::2] == ada.get("/rules/rpsls")[::2]
        for name in {*re.findall(r"/static/[\w.]+", ada.get("/").text + ada.get("/screen").text)}:
            assert (asset := public.get(name)).status == 200 and not GIVEAWAYS.search(asset.text)

        for each in (ada, organiser):
            refusal = each.upload(ANY_CELL + "#" * 2_000_000)
            assert refusal.status == 403 and "starts at 2999-03-01 12:00" in refusal.text
        assert "must come before" in organiser.post("/api/organiser/deadline").json["error"]


@pytest.mark.parametrize(
    ("title", "shown"),
    [({}, "A contest"), ({"title": "GOMOKU27"}, "A contest"), ({"title": "Cup"}, "Cup")],
)
def test_a_title_that_names_the_game_is_kept_back(arena, title, shown):
    assert configure(arena, start=FAR_OFF, **title).public_title == shown


def test_the_default_title_names_the_game_in_words(arena):
    assert configure(arena, 'game = "openspiel/leduc_poker"').title == "The leduc poker contest"


def test_a_start_needs_its_zone_and_must_come_before_the_deadline(arena):
    with pytest.raises(InputError, match="start must be a date and time with its zone"):
        configure(arena, start="2999-03-01T12:00:00")
    with pytest.raises(InputError, match="must come before the deadline"):
        configure(arena, start=FAR_OFF, deadline="2999-03-01T12:30:00+01:00")
    with records_of(arena) as records:
        configure(arena).move_deadline(records, datetime.now(UTC))
    with pytest.raises(InputError, match="must come before the deadline"):
        configure(arena, start=FAR_OFF).admit_own_bots()


def test_the_countdown_opens_by_itself(arena, page):
    [token] = invite(arena, "ada")
    for seconds in (10, 30, 100):  # A slow machine may miss the start, and then gets longer.
        start = datetime.now(UTC) + timedelta(seconds=seconds)
        configure(arena, start=start.isoformat())
        with hosted(arena) as public:
            # The page is told of no change until it has been looked at.
            stamp = public.get("/stamp").text
            page.route("**/stamp", lambda route, _, stamp=stamp: route.fulfill(body=stamp))
            page.goto(f"{public.url}/signin/{token}")
            if not page.locator("#countdown").count():
                assert datetime.now(UTC) >= start
                page.goto("about:blank")
                page.unroute("**/stamp")
                continue
            expect(page.get_by_role("timer")).to_have_text(re.compile(r"00:\d\d"))
            assert serious_findings(page) == []
            page.unroute("**/stamp")
            expect(page.get_by_text("Drop your bot here")).to_be_visible(timeout=120_000)
            assert datetime.now(UTC) >= start
            assert public.holding(token).upload(ANY_CELL).status == 202
            assert "The gomoku contest" in public.get("/").text
            page.goto("about:blank")
            return
    pytest.fail("The page never came before the start.")
