"""The projector's page, with nobody at the keyboard."""

import json
import re
from urllib.parse import urlsplit

from chromium import expect, serious_findings
from hosting import SMALL_GOMOKU, configure, enter, hosted, invite, records_of
from msgspec.structs import replace
from processes import eventually
from results import stored

import compete

NAMES = [f"{number:03}<i>{' WIDE WORDS' * 4 * (number % 2)}" for number in range(300)]
IN_SIGHT = """() => [...document.querySelectorAll(".places li:not([hidden]) .name")].filter((name) =>
  name.getBoundingClientRect().bottom <= document.querySelector(".places").getBoundingClientRect().bottom
  && name.scrollWidth <= name.clientWidth && name.scrollHeight < 1.2 * name.clientHeight
).map((name) => name.textContent)"""  # noqa: E501
THROWS = "from compete import Bot\nclass B(Bot):\n    def choose(self, state):\n        return "


def store_a_ladder(arena):
    """Copy one real match, so that each of the NAMES beats the next two."""
    options = {"size": 5, "line": 3, "openings": "none"}
    terms = {"options": options, "move_time": 5, "matches": 2, "db": arena.folder / "model.db"}
    played = compete.run("gomoku", bots=["random", "greedy"], jobs=1, **terms)
    model = compete.replay(played.matches[0].id, db=terms["db"])

    def copy(pair):
        seats = [
            replace(seat, bot=pair[seat.rank - 1], version=pair[seat.rank - 1][:3], output="secret")
            for seat in model.seats
        ]
        return replace(model, seats=seats)

    pairs = [pair for gap in (1, 2) for pair in zip(NAMES, NAMES[gap:], strict=False)]
    with records_of(arena) as records:
        stored([*map(copy, pairs)], store=records.database)


def leftovers(page):
    """Count the nodes and listeners that outlive a collection."""
    session = page.context.new_cdp_session(page)
    session.send("HeapProfiler.collectGarbage")
    counts = session.send("Memory.getDOMCounters")
    return counts["nodes"], counts["jsEventListeners"]


def test_it_pages_through_300_names_plays_the_leaders_and_outlasts_a_restart(arena, page):
    configure(arena, SMALL_GOMOKU, ladder_matches=0, deadline="2999-01-01T00:00:00Z")
    store_a_ladder(arena)
    [chair] = invite(arena, "chair", organiser=True)
    page.set_viewport_size({"width": 1920, "height": 1080})
    page.clock.install()
    with hosted(arena) as public:
        organiser = public.holding(chair)
        organiser.post("/api/announcements", {"text": "Pizza " * 83})
        page.goto(f"{public.url}/screen")
        expect(page.get_by_role("timer")).to_have_text(re.compile(r"[\d,]+ days \d\d:\d\d:\d\d"))
        expect(page.locator("#caption")).to_contain_text("wins")
        leaders = {*[*public.ratings()][:3]}
        assert {*page.locator("#players .name").all_text_contents()} <= leaders
        assert serious_findings(page) == []
        first, *_ = json.loads(page.locator("#results").get_attribute("data-featured"))
        for path in ("/screen", f"/screen/matches/{first}"):
            assert (text := organiser.get(path).text) == public.get(path).text
            assert "secret" not in text

        seen, (nodes, listeners) = set(), leftovers(page)
        for _ in range(2 * 33):
            page.clock.fast_forward(6000)
            seen.update(shown := page.evaluate(IN_SIGHT))
            assert leaders <= {*shown}
            if len(seen) == len(NAMES):
                break
        assert seen == {*NAMES}
        later_nodes, later_listeners = leftovers(page)
        assert later_nodes < nodes + 500 and later_listeners <= listeners

    expect(page.get_by_text("Reconnecting")).to_be_visible()
    with hosted(arena, "--port", urlsplit(public.url).port):
        organiser.post("/api/announcements", {"text": "Back again"})
        organiser.do("deadline")
        expect(page.locator("#announcement")).to_contain_text("Back again")
        expect(page.locator("#banner")).to_contain_text("Time is up")
        expect(page.get_by_text("Reconnecting")).to_be_hidden()
        page.goto("about:blank")
    page.errors[:] = [each for each in page.errors if "net::ERR_" not in each]


def test_a_final_ends_with_its_winner_who_is_never_withdrawn_or_the_organisers_own(arena, page):
    rock, paper = (f"{THROWS}state.parse_move({throw!r})" for throw in ("rock", "paper"))
    (arena.folder / "staff.py").write_text(rock.replace("rock", "spock") + "  # The organiser's.")
    top = 'game = "rpsls"\nmove_time = "5s"\noptions = { rounds = 1 }\nbot = ["staff.py"]'
    contest = configure(arena, top, ladder_matches=0, deadline="2001-01-01T00:00:00Z")
    enter(arena, contest, ada=rock, bob=rock, cheat=paper)
    [chair] = invite(arena, "chair", organiser=True)
    winner = page.locator(".winner b")
    with hosted(arena) as public:
        organiser = public.holding(chair)
        page.goto(f"{public.url}/screen")
        organiser.do("final", format="knockout", matches_each=2)
        expect(winner).to_have_text("cheat")
        expect(page.locator("#bracket")).to_contain_text("Semi-finals")
        assert serious_findings(page) == []

        organiser.do("withdraw", bot="cheat")
        expect(page.locator("#results")).to_contain_text("No champion")
        expect(winner).to_have_count(0)
        expect(page.locator("#featured:visible", has_text="cheat")).to_have_count(0)

        organiser.do("final", format="gauntlet", matches_each=2)  # `staff` wins every match.
        expect(winner).to_have_text("ada, bob")

        organiser.do("deadline", deadline="2999-01-01T00:00:00Z")
        eventually(lambda: "The final" not in public.get("/screen").text)
        page.goto("about:blank")
