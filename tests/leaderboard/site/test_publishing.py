import re
from concurrent.futures import ThreadPoolExecutor
from html import unescape
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from played import random_match, round_robin, store_run
from results import duel, stored

from compete import CompeteError, InputError
from compete.leaderboard.site import links, publishing, replay_page, write_site
from compete.leaderboard.site.replays import pictures_in
from compete.platform.records import Fault, Match, Pool, Seat, Skipped
from compete.platform.store import Reader, Store, rulings

BOTS = ["ada", "bob", "cy"]


def files(out):
    return {str(path.relative_to(out)): path for path in out.rglob("*") if path.is_file()}


def writings(out):
    return {
        name: (path.stat().st_ino, path.stat().st_mtime_ns) for name, path in files(out).items()
    }


def everything(out):
    return "".join(path.read_text() for path in files(out).values())


def replays(out):
    return sorted(int(path.stem) for path in out.glob("replays/*"))


def test_the_front_page_has_the_standings_last_played_and_links_to_replays(
    store, registry, gomoku, publish
):
    store_run(store, round_robin(registry.game("rpsls", {"rounds": 5}), ["old1", "old2"]))
    store_run(store, round_robin(gomoku, BOTS))
    front = publish().read_text()
    assert all(f">{bot}<" in front for bot in BOTS)
    assert "old1" not in front
    assert 'href="replays/8.html"' in front


def test_an_unrated_match_does_not_push_the_standings_off_the_front_page(
    store, registry, gomoku, publish
):
    store_run(store, round_robin(gomoku, BOTS))
    friendly = random_match(registry.game("rpsls", {"rounds": 5}), ["human", "nash"])
    store_run(store, [replace(friendly, rated=False)])
    assert ">ada<" in publish().read_text()


def test_an_empty_store_gives_a_page_that_says_what_to_do(publish):
    assert "compete run" in publish().read_text()


def test_every_link_leads_to_a_file(store, registry, gomoku, out, publish):
    names = ["ada/1", "Ada", "../up", "a b?#%", "ada/2"]
    store_run(store, round_robin(gomoku, names))
    store_run(store, round_robin(registry.game("rpsls", {"rounds": 5}), ["ada", "ada@11", "bob"]))
    store_run(store, [replace(random_match(gomoku, ["guest", "ada"]), rated=False)])
    publish(replays=4)
    found = {
        (path.parent / target).resolve()
        for path in out.rglob("*.html")
        for link in re.findall(r'(?:href|src)="(?!data:)([^"]*)"', path.read_text())
        if (target := urlsplit(unescape(link)).path)
    }
    assert found == {path for name, path in files(out).items() if not name.startswith(".")}


@given(st.lists(st.text(), unique=True, max_size=5))
def test_any_names_give_distinct_plain_file_names(names):
    slugs = [links.slug(name) for name in [*names, *{name.swapcase() for name in names} - {*names}]]
    assert len(set(slugs)) == len(slugs)
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,99}", slug) for slug in slugs)


def test_only_what_changed_is_written_again(store, registry, gomoku, out, publish):
    store_run(store, round_robin(registry.game("rpsls", {"rounds": 5}), BOTS))
    store_run(store, round_robin(gomoku, BOTS))
    publish()
    before = writings(out)
    publish()
    assert writings(out) == before

    store_run(store, [random_match(gomoku, ["ada", "bob"], seed=99)])
    publish()
    changed = {name for name, _ in writings(out).items() - before.items()}
    assert {name for name in changed if name.startswith("replays")} == {"replays/13.html"}
    assert "index.html" in changed
    assert not [name for name in changed if re.search("static|rpsls|-1[.]|/1-", name)]


def test_a_replay_is_drawn_once(store, gomoku, publish, monkeypatch):
    store_run(store, round_robin(gomoku, BOTS))
    publish()
    publish()
    store_run(store, [random_match(gomoku, ["ada", "bob"], seed=99)])
    started, start = [], type(gomoku).start
    monkeypatch.setattr(type(gomoku), "start", lambda *given: started.append(1) or start(*given))
    publish()
    assert len(started) == 1


def test_a_deleted_page_or_damaged_notes_are_made_again(store, gomoku, out, publish):
    store_run(store, round_robin(gomoku, BOTS))
    publish()
    before = everything(out), sorted(files(out))
    for damage in [
        (out / "replays/2.html").unlink,
        lambda: (out / ".compete-site.json").write_text("["),
    ]:
        damage()
        publish()
        assert (len(everything(out)), sorted(files(out))) == (len(before[0]), before[1])


def test_the_stated_number_of_replays_covers_each_bots_latest_loss(store, gomoku, out, publish):
    matches = store_run(store, round_robin(gomoku, BOTS, times=8))
    publish(replays=0)
    assert replays(out) == []
    publish(replays=4)
    losses = {seat.bot: match.id for match in matches for seat in match.seats if seat.rank > 1}
    assert len(replays(out)) == 4
    assert {48, *losses.values()} <= set(replays(out))
    publish()
    assert len(replays(out)) == 30
    publish(replays=10**30)
    assert len(replays(out)) == 48


def test_a_published_replay_keeps_its_address_and_is_kept_up_to_date(store, gomoku, out, publish):
    store_run(store, [random_match(gomoku, ["ada", "bob"], output="PRINTED")])
    publish(with_output=True)
    store_run(store, round_robin(gomoku, BOTS, times=8))
    rulings.void(store, match=1, reason="On appeal")
    publish(replays=1)
    assert replays(out) == [1, 49]
    page = (out / "replays/1.html").read_text()
    assert "On appeal" in page and "PRINTED" not in page


def test_a_heading_names_only_the_unusual_options(store, gomoku, out, publish):
    store_run(store, round_robin(gomoku, BOTS))
    facts = re.search('class="facts">(.*?)</p>', publish().read_text())[1]
    assert facts == "<span>line 3</span><span>size 5</span>"


def test_every_cell_of_a_small_field_leads_to_a_replay(store, gomoku, out, publish):
    early = store_run(store, round_robin(gomoku, BOTS))
    store_run(store, round_robin(gomoku, ["dee", "ada", "cy"], times=8))
    publish()
    tables = [{seat.bot for seat in match.seats} for match in early if match.id in replays(out)]
    assert {"ada", "bob"} in tables
    assert {"bob", "cy"} in tables


def test_long_matches_get_fewer_replays_but_every_bot_has_a_loss(store, gomoku, out, publish):
    played = [replace(match, plies=2000) for match in round_robin(gomoku, "abcdef")]
    matches = store_run(store, played)
    publish()
    losses = {seat.bot: match.id for match in matches for seat in match.seats if seat.rank > 1}
    assert len(losses) == 6
    assert set(replays(out)) == {30, *losses.values()}


def test_a_large_pool_lists_few_matches_but_some_for_every_cell(
    store, gomoku, out, publish, monkeypatch
):
    monkeypatch.setattr(publishing, "MOST_LISTED", 12)
    store_run(store, [random_match(gomoku, ["cy", "ada"], fault=Fault.MEMORY)])
    store_run(store, round_robin(gomoku, BOTS, times=5))
    store_run(store, [random_match(gomoku, ["ada", "bob"])] * 400)
    publish(replays=0)
    listing = (out / "matches-1.html").read_text()
    assert listing.count('class="id"') == 300 + 2 * 4 + 1
    assert "309 of 431 matches" in listing
    assert 'data-fault="memory"' in listing


def test_output_and_tracebacks_are_published_only_when_asked_for(store, gomoku, out, publish):
    match = random_match(gomoku, BOTS[:2], fault=Fault.CRASH, detail="KeyError", output="PRINTED")
    store_run(store, [match], skipped=[Skipped("typo", "SyntaxError: no\n  SOURCE = (")])
    for asked in (False, True, False):
        publish(with_output=asked)
        text = everything(out)
        assert "bob crashed" in text and "typo" in text
        assert {word in text for word in ("KeyError", "SyntaxError", "PRINTED", "SOURCE")} == {
            asked
        }
    assert "PRINTED" not in replay_page(match, gomoku)
    assert "PRINTED" in replay_page(match, gomoku, with_output=True)


def test_a_folder_reused_for_another_database_keeps_nothing_of_the_first(
    store, registry, gomoku, out, publish
):
    store_run(store, round_robin(gomoku, ["first1", "first2"]))
    publish()
    with Store(None) as other:
        store_run(other, round_robin(gomoku, ["other1", "other2"]))
        write_site(other, registry, out)
    assert "other1" in (out / "replays/1.html").read_text()
    assert not re.search("first[12]", everything(out) + " ".join(files(out)))


def test_files_that_are_not_ours_are_never_removed(store, gomoku, out, publish):
    store_run(store, round_robin(gomoku, BOTS))
    publish()
    theirs = {"CNAME": "x", "bots/ada.py": "x", "replays/900.html": "x", "static/mine.css": "x"}
    theirs["replays/final.html"] = (out / "replays/1.html").read_text()
    for name, text in theirs.items():
        (out / name).write_text(text)
    publish(replays=0)
    assert {name: (out / name).read_text() for name in theirs} == theirs


def test_someone_elses_front_page_is_refused_before_anything_is_written(out, publish):
    out.mkdir()
    (out / "index.html").write_text("mine")
    with pytest.raises(InputError, match="not written by compete"):
        publish()
    assert everything(out) == "mine"


def test_a_file_in_place_of_the_folder_is_named(out, publish):
    out.write_text("mine")
    with pytest.raises(InputError, match="it is a file"):
        publish()


def test_refreshes_at_once_leave_one_whole_site(store, registry, gomoku, out):
    store_run(store, round_robin(gomoku, BOTS))

    def refresh(count):
        with Store(store.path) as own:
            write_site(own, registry, out, replays=count)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(refresh, [1, 6, 2, 5, 3, 4]))
    linked = re.findall(r"replays/(\d+)", (out / "index.html").read_text())
    assert sorted(map(int, linked)) == replays(out) != []


def test_a_game_that_is_gone_or_raises_costs_only_its_replays(
    store, gomoku, out, publish, monkeypatch
):
    matches = round_robin(gomoku, BOTS)
    store_run(store, [replace(each, pool=replace(each.pool, game="gone")) for each in matches])
    store_run(store, matches)
    monkeypatch.setattr(type(gomoku.start(matches[0].setup)), "scene", lambda *_: 1 / 0)
    front = publish().read_text()
    assert ">ada<" in front
    assert "ZeroDivisionError" in front
    assert "is not installed" in (out / "game-gone.html").read_text()
    assert replays(out) == []
    with pytest.raises(CompeteError, match="failed to replay"):
        replay_page(matches[0], gomoku)


@pytest.mark.parametrize("loss", ["plugin", "version", "picture", "file"])
def test_a_published_replay_that_cannot_be_drawn_again_stays_linked_and_up_to_date(
    store, registry, gomoku, out, publish, monkeypatch, loss
):
    store_run(store, [random_match(gomoku, ["ada", "bob"], output="PRINTED")])
    publish(with_output=True)
    (match,) = store_run(store, [random_match(gomoku, ["ada", "bob"], seed=1)])
    first, page = Reader(store).match(1), out / "replays/1.html"
    before = pictures_in(page.read_bytes(), first)
    if loss == "plugin":
        monkeypatch.setattr(registry, "games", {})
    elif loss == "version":
        monkeypatch.setattr(type(gomoku), "version", 2)
    elif loss == "picture":
        monkeypatch.setattr(type(gomoku.start(match.setup)), "scene", lambda *_: 1 / 0)
    else:
        monkeypatch.setattr(type(gomoku), "__init__", lambda *_, **__: (out / "gone").read_text())
    rulings.void(store, match=1, reason="On appeal")
    (out / ".compete-site.json").unlink()

    assert "Replays are missing" in publish().read_text()
    assert replays(out) == [1]
    assert "replays/1.html" in (out / "matches-1.html").read_text()
    assert pictures_in(page.read_bytes(), first) == before is not None
    assert "On appeal" in page.read_text() and "PRINTED" not in page.read_text()


def test_pictures_are_not_kept_from_another_match_or_a_damaged_page(
    store, registry, gomoku, out, publish, monkeypatch
):
    store_run(store, [random_match(gomoku, ["ada", "bob"])])
    publish()
    page = (out / "replays/1.html").read_bytes()
    for cut in range(0, page.index(b"</script>", page.index(b'id="match"')) - 4, 97):
        assert pictures_in(page[:cut], Reader(store).match(1)) is None
    monkeypatch.setattr(registry, "games", {})
    with Store(None) as other:
        store_run(other, [random_match(gomoku, ["ada", "bob"], seed=1)])
        write_site(other, registry, out)
    assert replays(out) == []


def test_imported_results_show_groups_circles_and_perfect_scores(store, out, publish):
    wins = [("rock", "scissors"), ("scissors", "paper"), ("paper", "rock")] * 30 + [("x", "y")]
    pool = Pool(game="Club <night>", version=0, seats=2)
    seats = [[Seat(bot=a, rank=1), Seat(bot=b, rank=2)] for a, b in wins]
    store_run(store, [Match(pool=pool, seats=each[::way]) for each in seats for way in (1, -1)])
    front = publish().read_text()
    for phrase in ("Club &lt;night&gt;", "group 2", "go in a circle", "It won every match"):
        assert phrase in front
    assert replays(out) == []


def test_a_bots_page_has_no_loss_to_a_withdrawn_bot_and_keeps_names_as_text(store, out, publish):
    stored([duel("a", "<b>", 0), duel("a", "gone", 0)], store=store)
    rulings.withdraw(store, "gone", reason="")
    publish(replays=0)
    page = (out / "bots/1-a.html").read_text()
    assert "gone" not in page and "<b>" not in page.partition('id="opponents"')[2]
    assert page.count(">&lt;b&gt;<") == 2


def test_void_matches_are_listed_and_not_counted(store, gomoku, publish):
    match = random_match(gomoku, BOTS[:2])
    unranked = [replace(seat, rank=None) for seat in match.seats]
    store_run(store, [match, replace(match, status="void", reason="No disk.", seats=unranked)])
    front = publish().read_text()
    for phrase in ("1 rated match", "Not counted: 1 void match", "No disk."):
        assert phrase in front


def test_a_game_that_scores_rounds_is_also_ranked_by_them(store, registry, publish):
    [match] = store_run(store, [random_match(registry.game("rpsls", {"rounds": 50}), BOTS[:2])])
    table = publish().read_text().partition("Rounds won")[2].partition("</table>")[0]
    assert all(f">{seat.points:.1f}" in table for seat in match.seats)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_named_with_the_sites_path(publish, out):
    out.mkdir()
    (out / ".compete-draft").symlink_to("/dev/full")
    with pytest.raises(CompeteError, match=f"{out}: No space left on device"):
        publish()


def test_a_replay_of_an_old_version_is_not_credited_to_the_new_one(store, gomoku, out, publish):
    store_run(store, [random_match(gomoku, ["ada/1", "bob"], fault=Fault.CRASH)])
    publish()
    store_run(store, [random_match(gomoku, ["bob", "ada/2"], fault=Fault.CRASH)])
    publish()
    for page in ("replays/1.html", "matches-1.html"):
        text = (out / page).read_text()
        assert "ada@11111111 wins" in text and "ada wins" not in text


def test_a_bot_that_did_not_load_is_listed_until_it_plays(store, gomoku, publish):
    store_run(store, round_robin(gomoku, BOTS), skipped=[Skipped("typo", "SyntaxError")])
    slower = [replace(m, pool=replace(m.pool, bank=9.0)) for m in round_robin(gomoku, BOTS)]
    store_run(store, slower)
    assert "Did not load" in publish().read_text()
    store_run(store, round_robin(gomoku, ["typo", "ada"]))
    publish()
    assert "Did not load" not in everything(publish().parent)
