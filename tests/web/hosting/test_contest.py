"""A hosted contest, through its commands and routes."""

import json
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from io import BytesIO
from types import SimpleNamespace

import pytest
from arena import Arena
from hosting import (
    ANY_CELL,
    FIRST_CELL,
    RAISES,
    SMALL_GOMOKU,
    configure,
    enter,
    hosted,
    invite,
    multipart,
    records_of,
)
from processes import eventually
from systems import without_syscalls

from compete.web.hosting.access import cookie_name

CRASHES_LATER = FIRST_CELL.replace("return", "assert self.seat, 'my secret bug'; return")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Ada and Bob play already. Tests that upload invite somebody of their own."""
    arena = Arena(tmp_path_factory.mktemp("contest"))
    contest = configure(
        arena,
        SMALL_GOMOKU + "seed = 7",
        title="Spring <Gomoku>",
        join_key="tea",
        submissions_per_day=3,
        challenges_per_day=2,
        plays_per_day=1,
        joins_per_hour=3,
        ladder_matches=6,
        upload_size="1M",
        storage="1M",
    )
    tokens = enter(arena, contest, ada=CRASHES_LATER, bob=ANY_CELL.replace("my secret", "bob's"))
    with hosted(arena) as public:
        eventually(lambda: len(public.ratings()) == 3)
        yield SimpleNamespace(
            arena=arena,
            public=public,
            ada=public.holding(tokens["ada"]),
            bob=public.holding(tokens["bob"]),
            organiser=public.holding(*invite(arena, "chair", organiser=True)),
            newcomer=lambda name: public.holding(*invite(arena, name)),
        )
    assert not any(token in (arena.folder / "host.log").read_text() for token in tokens.values())


def zipped(files):
    with zipfile.ZipFile(archive := BytesIO(), "w") as writer:
        for name, text in files.items():
            writer.writestr(name, text)
    return archive.getvalue()


def test_an_upload_climbs_a_rejection_changes_nothing_and_a_version_can_be_put_back(site):
    cy, arena = site.newcomer("Cy & co"), site.arena
    (folder := arena.folder / "work").mkdir()
    (folder / "player.py").write_text(FIRST_CELL)
    (folder / "broken.txt").write_text(RAISES)
    arena.environment["COMPETE_TOKEN"] = cy.token

    first = arena.json("submit", folder, "--to", cy.url)
    assert first["status"] == "accepted" and " ".join(first["report"]).count("From seat") == 2
    eventually(lambda: "Cy & co" in cy.ratings())

    (folder / "bot.py").write_text(RAISES)
    refused = arena.cli("submit", folder / "bot.py", "--to", cy.url, status=1).stdout
    assert "my secret bug" in refused and "Traceback" in refused
    assert cy.ratings()["Cy & co"]["version"] == first["version"]

    sent = cy.upload(zipped({"v2/src/mine.py": ANY_CELL, "v2/report.pdf": "x"}), "../../v2.zip")
    assert (sent.status, sent.json["status"]) == (202, "checking")
    second = cy.verdict(sent.json["id"])
    eventually(lambda: cy.ratings().get("Cy & co", {}).get("version") == second["version"])

    assert cy.post(f"/api/submissions/{first['id'] + 1}/current").status == 400
    assert cy.post(f"/api/submissions/{first['id']}/current").status == 200
    eventually(lambda: cy.ratings().get("Cy & co", {}).get("version") == first["version"])
    assert (over := cy.upload(FIRST_CELL)).status == 429 and "3 uploads" in over.json["error"]


def test_an_upload_that_cannot_be_taken_is_refused_with_the_reason(site):
    di, large = site.newcomer("di"), b"#" * (3 << 20)
    in_chunks = iter([multipart(large)])
    replies = [
        site.public.upload(large),
        site.public.holding("guess").upload(FIRST_CELL),
        di.upload(large),
        di.send(in_chunks),
        di.upload(b"#" * ((1 << 20) + 1)),
        di.send(b"no multipart"),
        di.send(multipart(FIRST_CELL).replace(b'"file"', b'"other"')),
        di.send(multipart(FIRST_CELL)[:-9]),
        di.post("/api/submissions"),
        di.upload(FIRST_CELL, Origin="https://example.org"),
        site.bob.upload(b"#" * ((1 << 20) - 1)),
    ]
    assert [each.status for each in replies] == [401, 401, 413, 413, 413, *[400] * 4, 403, 429]
    assert all(each.json["error"] for each in replies)
    assert "Nothing has been uploaded" in di.get("/me").text


def test_a_bots_words_and_files_go_only_to_its_owner_and_the_organiser(site):
    def crashes(visitor):
        matches = visitor.get("/api/matches?with=ada").json["matches"]
        return [each["id"] for each in matches if each["seats"][0]["fault"]]

    match = eventually(lambda: crashes(site.public))[0]
    private = [f"/api/matches/{match}", "/api/matches?with=ada", f"/replays/{match}.html"]
    others = ["/", "/standings", "/matches", "/matches?fault=any", "/bots/1-ada.html", "/me"]
    others += ["/api/standings", "/api/submissions/1", "/organiser/participant?name=ada"]

    for visitor in (site.ada, site.organiser):
        assert all("my secret bug" in visitor.get(path).text for path in private)
        assert visitor.get("/api/submissions/1").json["status"] == "accepted"
        files = zipfile.ZipFile(BytesIO(visitor.get("/api/submissions/1/files").body))
        assert files.read("ada.py").decode() == CRASHES_LATER
    assert "my secret" in site.ada.get("/me").text
    assert "bob's plan" not in site.ada.get("/api/matches?with=bob").text
    for visitor in (site.public, site.bob):
        assert not any("my secret" in visitor.get(path).text for path in [*private, *others])
        assert visitor.get("/api/submissions/1").status == 404
        assert visitor.get("/api/submissions/1/files").status == 404
        assert visitor.get("/api/submissions/1/upload").status == 404
        assert visitor.post("/api/submissions/1/current").status in (401, 404)


def test_no_seed_is_shown_used_twice_or_taken_from_the_settings(site):
    stored = site.arena.sql("SELECT id, seed FROM matches")
    first = site.arena.run("rpsls", bots=["random"] * 2, seed=7, options={"rounds": 1}, db=None)

    assert len({seed for _, seed in stored} | {first.matches[0].seed}) == len(stored) + 1
    for match, seed in stored[:3]:
        for path in (f"/api/matches/{match}", f"/replays/{match}.html"):
            assert str(seed) not in site.organiser.get(path).text


def test_the_routes_give_what_the_commands_print(site):
    def agree():
        printed = site.arena.json_here("leaderboard", "--current", "--no-site")
        return site.public.get("/api/standings").json == printed

    eventually(agree)
    assert site.organiser.get("/api/matches/1").json == site.arena.json_here("replay", 1)
    listed = site.organiser.get("/api/matches?with=bob").json["matches"]
    assert listed == site.arena.json_here("matches", "--with", "bob")["matches"][: len(listed)]
    assert site.public.get("/api/matches/99999").json == {"error": "There is no match 99999."}


def test_a_link_is_exchanged_for_a_cookie_that_ends_when_the_link_is_replaced(site):
    token = site.newcomer("eve").token
    given = site.public.get(f"/signin/{token}").headers["Set-Cookie"]
    cookie = given.partition(";")[0]

    assert "HttpOnly" in given and "SameSite=lax" in given and token not in given
    assert "<h1>eve" in site.public.get("/me", Cookie=cookie).text
    lured = site.public.get(f"/signin/{site.bob.token}", Cookie=cookie, Sec_Fetch_Site="cross-site")
    assert lured.status == 403 and "Set-Cookie" not in lured.headers
    assert (
        site.public.post("/api/signout", Cookie=cookie, Origin="http://127.0.0.1:1").status == 403
    )

    refused = site.organiser.post("/api/organiser/invite", {"names": "not yet\neve"})
    assert refused.status == 400 and "already has eve" in refused.json["error"]
    assert "not yet" not in site.organiser.get("/organiser").text
    assert "<h1>eve" in site.public.get("/me", Cookie=cookie).text
    site.organiser.do("invite", names="eve", replace=True)
    assert "<h1>Sign in" in site.public.get("/me", Cookie=cookie).text
    assert site.public.get(f"/signin/{token}").status == 401


def test_joining_needs_the_key_and_a_free_name_and_has_a_quota(site):
    attempts = [("fay", "coffee"), ("Bob", "tea"), ("<i>fay", "tea"), ("gus", "tea")]
    replies = [site.public.post("/api/join", {"name": n, "key": key}) for n, key in attempts]

    assert [each.status for each in replies] == [403, 400, 201, 429]
    assert "<h1>&lt;i&gt;fay" in site.public.holding(replies[2].json["token"]).get("/me").text
    assert "<i>fay" not in site.organiser.get("/organiser").text
    assert "Spring &lt;Gomoku&gt;" in site.public.get("/").text


def test_only_the_organiser_runs_the_contest(site):
    actions = ["invite", "withdraw", "void", "pause", "deadline", "final", "abandon"]
    for action in [*actions, "recheck", "storage"]:
        path = f"/api/organiser/{action}"
        assert (site.public.post(path).status, site.ada.post(path).status) == (401, 403)
    assert (site.public.get("/organiser").status, site.ada.get("/organiser").status) == (401, 403)
    assert "not frozen" in site.organiser.post("/api/organiser/final").json["error"]

    site.organiser.do("withdraw", bot="bob", reason="Copied.")
    assert "bob" not in site.public.ratings()
    assert "Copied." in site.bob.upload(FIRST_CELL).json["error"]
    site.organiser.do("withdraw", bot="bob", undo=True)
    assert "bob" in site.public.ratings()


def test_a_misspelt_field_does_not_freeze_the_contest(site):
    reply = site.organiser.post("/api/organiser/deadline", {"dedline": "2999-01-01T00:00:00Z"})
    assert reply.status == 400 and "dedline" in reply.json["error"]
    assert "frozen" not in site.ada.get("/me").text


def test_a_challenge_is_one_unrated_match_within_a_quota(site):
    asked = [site.bob.post("/api/challenges", {"opponent": n}) for n in ["x", *["ada"] * 3]]
    assert [each.status for each in asked] == [400, 202, 202, 429]

    eventually(lambda: site.bob.get("/me").text.count("Watch match") == 2)
    matches = site.public.get("/api/matches?with=bob&with=ada").json["matches"]
    assert [each["rated"] for each in matches].count(False) == 2


def test_playing_in_the_browser_needs_a_sign_in_and_keeps_to_the_contest_and_a_quota(site):
    order = {"game": "gomoku", "options": {"size": "19"}, "seats": [{"bot": "random"}] * 2}
    assert site.public.post("/play", order).status == 401
    assert site.ada.post("/play", order | {"game": "rpsls"}).status == 400
    address = site.ada.post("/play", order).json["address"]

    assert site.public.post(f"{address}/restart").status == 401
    assert site.ada.post(f"{address}/restart").status == 429
    review = {"match": 1, "bot": "mcts"}
    assert [each.post("/reviews", review).status for each in (site.public, site.ada)] == [401, 429]
    last = json.loads(site.public.get(f"{address}/updates").text.rpartition("data:")[2])
    assert last["ending"]["replay"]
    assert site.arena.sql("SELECT count(*) FROM pools") == [(1,)]


def test_playing_on_from_a_ladder_match_is_unrated_and_seats_no_participants_bot(site):
    cy, start = site.newcomer("cy plays on"), {"match": 1, "ply": 0}
    order = {"game": "gomoku", "seats": [{"bot": "random"}] * 2, "start": start}
    assert cy.post("/play", order | {"seats": [{"bot": "ada"}, {"bot": "random"}]}).status == 400
    address = cy.post("/play", order).json["address"]

    last = json.loads(site.public.get(f"{address}/updates").text.rpartition("data:")[2])
    played = re.search(r"\d+", last["ending"]["replay"])[0]
    assert site.public.get(f"/api/matches/{played}").json["rated"] is False


def test_a_game_of_a_family_can_be_played_before_any_match_is_stored(arena):
    pytest.importorskip("pyspiel")
    configure(arena, 'game = "openspiel/tic_tac_toe"\nbot = []')
    with hosted(arena) as public:
        assert "openspiel/tic_tac_toe" in public.get("/play").text.partition("<main")[2]


def test_a_challenge_does_not_seem_to_wait_for_a_bot_that_is_withdrawn(arena):
    tokens = enter(arena, configure(arena, ladder_matches=0), ada=ANY_CELL, bob=ANY_CELL)
    [chair] = invite(arena, "chair", organiser=True)
    with hosted(arena) as public:
        ada, organiser = public.holding(tokens["ada"]), public.holding(chair)
        organiser.do("pause", paused=True)
        eventually(lambda: "Paused" in organiser.get("/organiser").text)
        ada.post("/api/challenges", {"opponent": "bob"})
        assert "data-waiting" in ada.get("/me").text

        organiser.do("withdraw", bot="bob")
        assert "Withdrawn" in (page := ada.get("/me").text) and "data-waiting" not in page


def test_matches_started_together_leave_a_participant_only_one(arena):
    configure(arena, ladder_matches=0)
    [token] = invite(arena, "ada")
    order = {"game": "gomoku", "seats": [{}, {"bot": "random"}]}
    with hosted(arena) as public, ThreadPoolExecutor(3) as threads:
        ada = public.holding(token)
        started = list(threads.map(lambda _: ada.post("/play", order).json["address"], range(3)))
        with ada.connect() as connection:
            assert sum(is_waiting(connection, address) for address in started) == 1


def is_waiting(connection, address):
    """Whether a live match comes to ask its person for a move, rather than end."""
    connection.request("GET", f"{address}/updates")
    with closing(connection), connection.getresponse() as stream:
        updates = (json.loads(line[5:]) for line in stream if line.startswith(b"data:"))
        return not next(each for each in updates if each["turn"] or each["ending"])["ending"]


def test_marks_and_feedback_work_while_it_runs(site):
    with (site.arena.folder / "compete.toml").open("a") as file:
        file.write("[marks]\nsound = 10\n")
    hal = site.newcomer("hal")
    assert hal.verdict(hal.upload("", "notes.txt").json["id"])["status"] == "rejected"
    marks = {each["bot"]: each for each in site.arena.json("marks")["marks"]}
    site.arena.cli("feedback", "--out", "pages")

    assert marks["hal"]["mark"] == 0 < marks["ada"]["mark"] < marks["bob"]["mark"] == 10
    assert not {"random", "chair"} & marks.keys()
    pages = {name: (site.arena.folder / f"pages/{name}.html").read_text() for name in marks}
    assert [name for name, text in pages.items() if "my secret bug" in text] == ["ada"]


def test_a_second_server_on_one_contest_is_refused_before_it_writes(site, arena):
    configure(arena, 'game = "rpsls"')
    assert "already" in arena.cli("host", "--port", 0, "--db", site.arena.db, status=2).stderr
    assert site.arena.sql("SELECT game FROM pools") == [("gomoku",)]


def test_each_contest_has_a_cookie_name_of_its_own_which_lasts(site, arena):
    site.arena.sql("VACUUM INTO ?", str(arena.db))
    given = site.public.get(f"/signin/{site.ada.token}").headers["Set-Cookie"]
    contest = configure(arena)
    with records_of(arena) as records:
        first, second = (cookie_name(records, contest.db) for _ in range(2))
        assert first == second != given.split("=")[0]


def test_rejected_uploads_are_kept_and_counted_and_the_organiser_can_add_room(site):
    ivy, large = site.newcomer("ivy"), RAISES + "#" * 600_000
    verdict = ivy.verdict(ivy.upload(large, "zoë.py").json["id"])
    assert (verdict["status"], verdict["storage_left"]) == ("rejected", (1 << 20) - len(large))
    assert ivy.get(f"/api/submissions/{verdict['id']}/upload").text == large

    refused = ivy.upload(large)
    assert refused.status == 429 and "rejected uploads are kept" in refused.json["error"]
    assert "Add 1M: ivy" in site.organiser.get("/organiser").text
    site.organiser.do("storage", name="ivy")
    assert ivy.upload(large).status == 202

    # An earlier release deleted an upload once it had its verdict.
    site.arena.sql("DELETE FROM uploads WHERE submission_id = ?", verdict["id"])
    assert site.organiser.get("/organiser/participant?name=ivy").status == 200
    assert ivy.get(f"/api/submissions/{verdict['id']}/upload").status == 404
    assert (
        site.organiser.post("/api/organiser/recheck", {"submission": verdict["id"]}).status == 400
    )


def test_it_refuses_to_start_without_a_sandbox(arena):
    configure(arena)
    no_landlock = without_syscalls("landlock_create_ruleset")
    failed = arena.cli("host", "--port", 0, status=1, preexec_fn=no_landlock)
    assert "needs the sandbox" in failed.stderr
