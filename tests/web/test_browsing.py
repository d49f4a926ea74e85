import re
import signal

import pytest
from chromium import expect
from played import random_match, round_robin, store_run
from serving import Client, next_with, order

from compete.platform.records import Fault, Skipped


def listed(server, path):
    status, text = server.get(path)
    assert status == 200
    return [int(id_) for id_ in re.findall(r'href="/replays/(\d+)', text)]


def test_every_match_is_found_by_paging_and_can_be_replayed(server, store, gomoku):
    store_run(store, round_robin(gomoku, ["ada", "bob", "cy"], times=20))
    pages = [listed(server, f"/matches?page={page}") for page in (1, 2, 3)]
    assert [id_ for page in pages for id_ in page] == list(range(120, 0, -1))
    assert listed(server, "/matches?page=99") == pages[-1]
    assert "match 1<" in server.get("/replays/1.html")[1]


def test_filters_tell_bots_versions_and_faults_apart(server, store, gomoku):
    tables = [(["ada/a", "bob"], None), (["ada/b", "bob"], Fault.CRASH), (["bob", "cy"], None)]
    store_run(store, [random_match(gomoku, bots, fault=fault) for bots, fault in tables])
    searches = {
        "/matches?bot=ada": [2, 1],
        "/matches-1.html?bot=ada": [2],
        "/matches-1.html?bot=ada%40aaaaaaaa&against=bob": [1],
        "/matches?bot=ada%40aaaaaaaa": [1],
        "/matches?bot=bob&against=cy": [3],
        "/matches?bot=%C3%81D": [2, 1],
        "/matches?bot=+Bob&against=C": [3],
        "/matches?bot=adda": [2, 1],
        "/matches?bot=zed": [],
        "/matches?fault=any": [2],
        "/matches?bot=bob&fault=crash": [2],
        "/matches?bot=ada&fault=crash": [],
        "/matches?game=risk": [],
        "/matches?status=void": [],
        "/matches?id=3": [3],
        "/matches?bot=%27%20OR%201--": [],
    }
    assert {path: listed(server, path) for path in searches} == searches
    assert "<title>ada@aaaaaaaa v bob" in server.get("/replays/1.html")[1]
    for path in ("/matches", "/matches-1.html"):
        assert re.findall(r'class="bot[^>]*>(ada[^<]*)', server.get(path)[1]) == [
            "ada",
            "ada@aaaaaaaa",
        ]


def test_the_static_sites_addresses_work_and_show_no_output(server, store, gomoku):
    match = random_match(gomoku, ["ada", "bob"], output="PRINTED")
    store_run(store, [match], skipped=[Skipped("typo", "SyntaxError\nSOURCE")])
    for path in ("index", "game-gomoku", "pool-1", "bots/1-ada", "matches-1", "replays/1"):
        status, text = server.get(f"/{path}.html")
        assert (status, "ada" in text) == (200, True)
        assert not re.search("PRINTED|SOURCE", text)


def test_bad_addresses_get_a_page_that_says_so(server, store, gomoku):
    store_run(store, [random_match(gomoku, ["ada", "bob"])])
    missing = ["/pool-9.html", "/bots/1-x.html", f"/replays/{10**30}.html", "/game-x.html"]
    missing += ["/play/x", "/static/..%2Fapp.py", "/compete.db"]
    statuses = dict.fromkeys(missing, 404) | {"/matches?page=x": 400, f"/matches?id={10**30}": 400}
    for path, expected in statuses.items():
        status, text = server.get(path)
        assert (status, "cannot be shown" in text) == (expected, True), path


def test_looking_leaves_no_database_behind(server, arena):
    assert "No matches yet" in server.get("/")[1]
    assert not arena.db.exists()


def test_the_command_serves_on_loopback_and_stops_cleanly_in_mid_match(arena):
    with arena.start("serve", "--port", 0) as process:
        try:
            url, port = re.search(
                r"(http://127\.0\.0\.1:(\d+)/)", process.stdout.readline()
            ).groups()
            assert "already in use" in arena.cli("serve", "--port", port, status=2).stderr
            client = Client(url)
            with client.follow(client.start(order("", "random"))) as updates:
                next_with(updates, "turn")
                process.send_signal(signal.SIGINT)
                assert next_with(updates, "ending")["reasons"] == ["The server was stopped."]
            assert (process.wait(60), process.stderr.read()) == (0, "")
        finally:
            process.kill()


@pytest.mark.parametrize("flag", ["--move-time=soon", "--db=notes.txt"])
def test_bad_settings_are_refused_before_serving(arena, flag):
    (arena.folder / "notes.txt").write_text("Not a database.")
    assert flag.partition("=")[2] in arena.cli("serve", "--port=0", flag, status=2).stderr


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
