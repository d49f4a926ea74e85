"""What can still change once versions are frozen: extensions, second checks and withdrawals."""

import json
import re
from io import BytesIO
from zipfile import ZipFile

from hosting import ANY_CELL, FIRST_CELL, SMALL_GOMOKU, configure, enter, hosted, invite, records_of
from processes import eventually

from compete.hosting.submissions import Account

PAST, FAR_OFF = "2001-01-01T00:00:00Z", "2998-01-01T00:00:00Z"
SECRET = "SELECT m.id FROM matches m JOIN runs r ON r.id = run_id WHERE kind = 'beats'"


def fail_to_check(arena, name, source):
    """Store an upload that the server gave up on."""
    with records_of(arena) as records:
        [who] = [each for each in records.participants() if each.name == name]
        file = BytesIO(source.encode())
        number = records.add_submission(who.id, filename="bot.py", file=file, size=len(source))
        records.reject(number, problem="The server could not check it.", server_failed=True)
    return number


def finished_final(organiser, **order):
    run = organiser.do("final", matches_each=2, **order)["run"]
    eventually(lambda: "Finished" in organiser.get(f"/final-{run}").text)
    return f"/final-{run}"


def test_one_with_more_time_goes_on_and_the_final_waits_unless_told_to_go_ahead(arena):
    contest = configure(arena, ladder_matches=2, deadline=PAST)
    tokens = enter(arena, contest, ada=ANY_CELL, bob=ANY_CELL)
    [chair] = invite(arena, "chair", organiser=True)
    arena.cli_here("invite", "ada", "--deadline", "2999-03-08T12:00Z")
    with hosted(arena) as public:
        ada, bob, organiser = map(public.holding, [*tokens.values(), chair])
        assert "Drop your bot" in (page := ada.get("/me").text) and "2999-03-08" in page
        assert "2999-03-08" in ada.get("/").text and "2999" not in bob.get("/").text
        assert bob.upload(FIRST_CELL).status == bob.post("/api/submissions/2/current").status == 403
        assert "ada has until 2999-03-08" in organiser.post("/api/organiser/final").json["error"]
        finished_final(organiser, go_ahead=True)

        (arena.folder / "new.py").write_text(FIRST_CELL)
        new = arena.json("submit", "new.py", "--to", ada.url, "--token", ada.token)
        eventually(lambda: public.ratings().get("ada", {}).get("version") == new["version"])
        assert ada.post("/api/submissions/1/current").status == 200

        arena.cli_here("invite", "ada", "--deadline", "2002-01-01T00:00Z")
        assert "was 2002-01-01" in ada.upload(FIRST_CELL).json["error"]
        finished_final(organiser)


def test_the_organiser_checks_again_what_the_server_failed_to_check(arena):
    contest = configure(arena, ladder_matches=2, deadline=PAST, storage="1M")
    tokens = enter(arena, contest, bob=ANY_CELL)
    [_], [chair] = invite(arena, "ada"), invite(arena, "chair", organiser=True)
    outranked, lost = (fail_to_check(arena, name, FIRST_CELL) for name in ("bob", "ada"))
    with records_of(arena) as records:
        assert Account(contest, records, records.participants()[0]).storage_left() == 1 << 20
        records.make_current(records.submission(1))  # Bob chose his first version after that.
    with hosted(arena) as public:
        organiser = public.holding(chair)
        waits = organiser.post("/api/organiser/final").json["error"]
        assert f"upload {lost} of ada" in waits and "bob" not in waits
        assert f"Check again: upload {lost}" in organiser.get("/organiser").text
        for number in (lost, outranked):
            organiser.do("recheck", submission=number)
        for number in (lost, outranked):
            assert organiser.verdict(number)["status"] == "accepted"
        for number in (lost, 99, -(10**30), 10**30):
            assert organiser.post("/api/organiser/recheck", {"submission": number}).status == 400

        assert "2 bots" in public.get(finished_final(organiser)).text
        assert "ada" in public.holding(tokens["bob"]).ratings()
    assert arena.sql("SELECT submission_id FROM participants") == [(1,), (lost,), (None,)]


def test_a_final_that_needs_seeds_waits_for_a_version_that_has_no_match_here(arena):
    contest = configure(arena, ladder_matches=4)
    tokens = enter(arena, contest, ada=ANY_CELL, bob=ANY_CELL, cy=ANY_CELL)
    tokens |= enter(arena, contest, ada=FIRST_CELL)
    [chair] = invite(arena, "chair", organiser=True)
    with hosted(arena) as public:
        organiser = public.holding(chair)
        eventually(lambda: len(public.ratings()) == 4)
        organiser.do("pause", paused=True)
        eventually(lambda: "Paused" in organiser.get("/organiser").text)
        first = organiser.get("/api/submissions/1").json["version"]
        assert public.holding(tokens["ada"]).post("/api/submissions/1/current").status == 200
        organiser.do("deadline")
        assert "yet to rate ada" in organiser.post("/api/organiser/final", {"top": 2}).json["error"]

        organiser.do("pause", paused=False)
        eventually(lambda: public.ratings().get("ada", {}).get("version") == first)
        finished_final(organiser, top=2)
        page = public.holding(tokens["ada"]).get("/me").text
        assert page.partition('id="progress"')[2].count(first[:8]) == 2


def test_the_top_few_are_not_chosen_while_nobody_is_rated(arena):
    contest = configure(arena, deadline=PAST)
    enter(arena, contest, ada=ANY_CELL, bob=ANY_CELL, cy=ANY_CELL)
    [chair] = invite(arena, "chair", organiser=True)
    with records_of(arena) as records:
        records.put("paused", True)
    with hosted(arena) as public:
        refusal = public.holding(chair).post("/api/organiser/final", {"top": 2}).json["error"]
        assert "yet to rate ada, bob, cy" in refusal


def test_a_cheat_who_is_withdrawn_after_the_final_has_not_won_it(arena):
    formats = ["knockout", "round-robin", "swiss", "ladder", "gauntlet"]
    top = 'game = "rpsls"\nmove_time = "5s"\noptions = { rounds = 1 }'
    source = "from compete import Bot\nclass B(Bot):\n    def choose(self, state):\n        return "
    rock, paper = (f"{source}state.parse_move({throw!r})" for throw in ("rock", "paper"))
    contest = configure(arena, top, ladder_matches=0, deadline=PAST)
    enter(arena, contest, ada=rock, bob=rock, cheat=paper)
    [chair] = invite(arena, "chair", organiser=True)
    with hosted(arena) as public:
        organiser = public.holding(chair)
        pages = [finished_final(organiser, format=each) for each in formats]
        assert "cheat is the champion" in public.get(pages[0]).text
        assert all('-cheat.html"' in public.get(page).text for page in pages[1:])

        organiser.do("withdraw", bot="cheat", reason="Copied.")
        for page in (public.get(each).text for each in [*pages, "/standings"]):
            assert "Copied." in page and "is the champion" not in page
            assert '-cheat.html"' not in page
        assert "cheat" not in public.ratings()

        organiser.do("withdraw", bot="cheat", undo=True)
        assert "cheat is the champion" in public.get(pages[0]).text


def test_beats_is_decided_after_each_ones_deadline_and_never_by_the_ladder(arena):
    scheme = "[marks]\nbeats = { random = 10 }\nbeats_matches = 4"
    contest = configure(arena, SMALL_GOMOKU + scheme, ladder_matches=2, deadline=FAR_OFF)
    tokens = enter(arena, contest, ada=ANY_CELL, bob=ANY_CELL, cy=ANY_CELL)
    [chair] = invite(arena, "chair", organiser=True)
    arena.cli_here("invite", "bob", "--deadline", "2999-03-08T12:00Z")
    lost = fail_to_check(arena, "cy", FIRST_CELL)

    def marked():
        marks = json.loads(arena.cli_here("marks", "--json").stdout)["marks"]
        return sorted(each["bot"] for each in marks if each["mark"] is not None)

    def tested():
        query = "SELECT json_extract(plan, '$.entrants[0].version') FROM runs WHERE kind = 'beats'"
        return [version for (version,) in arena.sql(query)]

    with hosted(arena) as public:
        organiser, bob = public.holding(chair), public.holding(tokens["bob"])
        eventually(
            lambda: "Resting" in organiser.get("/organiser").text and len(bob.ratings()) == 4
        )
        assert marked() == tested() == []
        organiser.do("deadline")
        eventually(lambda: marked() == ["ada"])

        last = bob.verdict(bob.upload(FIRST_CELL).json["id"])["version"]
        eventually(lambda: bob.ratings().get("bob", {}).get("version") == last)
        assert marked() == ["ada"] and len(tested()) == 1
        arena.cli_here("invite", "bob", "--deadline", PAST)
        organiser.do("recheck", submission=lost, give_up=True)
        eventually(lambda: marked() == ["ada", "bob", "cy"])
        assert len(tested()) == 3 and last in tested()

        organiser.do("deadline", deadline="2999-01-01T00:00:00Z")
        assert marked() == []


def test_the_ladder_and_unrated_matches_take_turns_with_the_tests_for_beats(arena):
    scheme = "[marks]\nbeats = { random = 10 }\nbeats_matches = 2000"
    contest = configure(arena, SMALL_GOMOKU + scheme, ladder_matches=2, deadline=PAST)
    slow = ANY_CELL.replace('print("my secret plan")', "__import__('time').sleep(0.02)")
    enter(arena, contest, ada=slow, cy=slow, di=slow)
    [late] = invite(arena, "bob")
    arena.cli_here("invite", "bob", "--deadline", FAR_OFF)
    with hosted(arena) as public:
        eventually(lambda: arena.sql(SECRET))
        bob = public.holding(late)
        bob.verdict(bob.upload(FIRST_CELL).json["id"])
        assert bob.post("/api/challenges", {"opponent": "random"}).status == 202
        eventually(lambda: "bob" in bob.ratings() and "Watch match" in bob.get("/me").text)
        assert arena.sql("SELECT 1 FROM runs WHERE kind = 'beats' AND finished_at IS NULL")
        so_far = len(arena.sql(SECRET))
        eventually(lambda: len(arena.sql(SECRET)) > so_far)


def test_a_match_for_beats_that_is_voided_is_replaced_while_the_server_runs(arena):
    scheme = "[marks]\nbeats = { random = 10 }\nbeats_matches = 2"
    contest = configure(arena, SMALL_GOMOKU + scheme, ladder_matches=0, deadline=PAST)
    enter(arena, contest, ada=ANY_CELL)
    [chair] = invite(arena, "chair", organiser=True)
    with hosted(arena) as public:
        organiser = public.holding(chair)
        eventually(lambda: "Resting" in organiser.get("/organiser").text)
        [(first,), _] = arena.sql(SECRET)
        organiser.do("void", match=first, reason="The machine stalled.")
        eventually(lambda: len(arena.sql(SECRET)) == 4)


def test_too_few_matches_for_beats_are_refused_before_the_contest_starts(arena):
    configure(arena, SMALL_GOMOKU + "[marks]\nbeats = { random = 10 }\nbeats_matches = 1")
    assert "beats_matches must be at least 2" in arena.cli("host", "--port=0", status=2).stderr


def test_a_final_is_refused_if_a_finalist_cannot_be_started(arena):
    contest = configure(arena, ladder_matches=0, deadline=PAST)
    enter(arena, contest, ada=ANY_CELL, bob=ANY_CELL, cy=ANY_CELL)
    [chair] = invite(arena, "chair", organiser=True)
    with records_of(arena) as records, ZipFile(empty := BytesIO(), "w") as archive:
        archive.writestr("bot.toml", 'command = ["no-such-interpreter"]\nprotocol = "piskvork"')
        archive.close()
        values = empty.getvalue(), records.entries()[2].entrant.source
        records.database.db.execute("UPDATE sources SET snapshot = ? WHERE hash = ?", values)
    with hosted(arena) as public:
        organiser = public.holding(chair)
        eventually(lambda: "cannot be started" in organiser.get("/organiser").text)
        assert "cannot start cy" in organiser.post("/api/organiser/final").json["error"]
        organiser.do("withdraw", bot="cy")
        finished_final(organiser)


def test_the_secret_matches_for_beats_do_not_crowd_out_the_recent_ones(arena):
    scheme = "[marks]\nbeats = { random = 10 }\nbeats_matches = 16"
    contest = configure(arena, SMALL_GOMOKU + scheme, ladder_matches=2)
    tokens = enter(arena, contest, ada=ANY_CELL)
    [chair] = invite(arena, "chair", organiser=True)
    with hosted(arena) as public:
        organiser, ada = public.holding(chair), public.holding(tokens["ada"])
        eventually(lambda: "Resting" in organiser.get("/organiser").text and ada.ratings())
        shown = set(re.findall(r"replays/(\d+)", ada.get("/me").text))
        organiser.do("deadline")
        eventually(lambda: len(arena.sql(SECRET)) == 16)
        assert set(re.findall(r"replays/(\d+)", ada.get("/me").text)) == shown != set()
