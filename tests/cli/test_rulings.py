"""What an organiser must be able to defend: pools, rulings, shared places and private words."""

import pytest
from results import duel, series, stored

import compete
from compete.platform.store import Store

SMALL = {"options": {"size": 5, "line": 3}}
SECRET = "hunter2"
LEAKER = f"""
from compete import Bot

class Leaker(Bot):
    def choose(self, state):
        print("{SECRET}")
        %s
"""


@pytest.fixture
def club(arena):
    """Two runs: ash beats birch in matches 1 to 4, and birch beats cedar in 5 to 8."""
    with Store(arena.db, create=True) as store:
        stored(series("ash", "birch", wins=4), store=store)
        stored(series("birch", "cedar", wins=4), store=store)
    return arena


def command(arena, *words):
    return arena.json_here(*words, "--out", arena.folder / "site")


def table(arena, *flags):
    return command(arena, "leaderboard", *flags)["ratings"]


def front_page(arena):
    return (arena.folder / "site" / "index.html").read_text()


def test_matches_on_different_clocks_are_rated_apart(arena):
    for move_time, bank in [("700ms", 1), (0.7, 1), ("10s", 1), ("10s", 2)]:
        arena.run("gomoku", bots=["random", "b=random"], move_time=move_time, bank=bank, **SMALL)
    pools = arena.sql(
        "SELECT move_time, bank, count(*) FROM pools JOIN matches ON pool_id = pools.id"
        " GROUP BY pool_id"
    )
    assert pools == [(0.7, 1, 4), (10, 1, 2), (10, 2, 2)]


def test_a_withdrawn_bot_counts_for_nobody_until_that_is_undone(club):
    before = table(club)
    command(club, "withdraw", "ash", "--reason", "Copied <code>")
    assert [(each["bot"], each["matches"]) for each in table(club)] == [("birch", 4), ("cedar", 4)]
    assert "Copied &lt;code&gt;" in front_page(club)
    assert len(club.json_here("matches")["matches"]) == 8
    command(club, "withdraw", "ash", "--undo")
    assert table(club) == before
    assert "Copied" not in front_page(club)


def test_a_withdrawn_bot_leaves_later_runs_under_any_of_its_names(arena):
    arena.drop("ada.py", LEAKER % "return 0, 0")
    arena.cli("withdraw", "ada")
    arena.run("gomoku", bots=["random", "greedy", "mcts:iterations=2"], **SMALL)
    command(arena, "withdraw", "mcts")
    bots = ["random", "greedy", "mcts:iterations=3", "ada"]
    played = arena.run("gomoku", bots=bots, **SMALL).matches
    assert {seat.bot for match in played for seat in match.seats} == {"random", "greedy"}
    with pytest.raises(compete.InputError, match="compete withdraw ada --undo"):
        arena.run("gomoku", bots=["random", "ada"], **SMALL)


def test_a_void_match_keeps_its_reason_and_gets_its_result_back(club):
    before = table(club), club.json_here("matches")
    assert command(club, "void", "--match", 2, "--reason", "Power cut") == {"voided": [2]}
    assert command(club, "void", "--run", 1, "--reason", "Wrong book") == {"voided": [1, 3, 4]}
    second = club.json_here("matches")["matches"][1]
    assert (second["status"], second["reason"]) == ("void", "Power cut")
    assert [each["bot"] for each in table(club)] == ["birch", "cedar"]
    assert "Wrong book" in front_page(club)
    assert command(club, "void", "--run", 1, "--undo") == {"restored": [1, 3, 4]}
    assert command(club, "void", "--match", 2, "--undo") == {"restored": [2]}
    assert (table(club), club.json_here("matches")) == before


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["void", "--match", 1], "Say why with --reason"),
        (["void", "--match", 99, "--reason", "x"], "no match 99"),
        (["void", "--run", 1, "--match", 1, "--reason", "x"], "either a match"),
        (["void", "--run", 2, "--undo"], "voided nothing of run 2"),
        (["withdraw", "ashh"], "Did you mean 'ash'"),
        (["withdraw", "ash", "--undo"], "ash is not withdrawn"),
    ],
)
def test_a_mistaken_ruling_is_refused(club, words, complaint):
    with pytest.raises(compete.InputError, match=complaint):
        command(club, *words)
    assert club.sql("SELECT * FROM rulings") == []


def test_a_voided_match_is_not_played_again_on_resume_but_a_top_up_replaces_it(arena):
    settings = {"bots": ["random", "greedy"], **SMALL}
    arena.run("gomoku", **settings)
    command(arena, "void", "--match", 1, "--reason", "Appeal")
    assert len(arena.json("run", "--resume")["matches"]) == 2
    assert len(arena.run("gomoku", top_up=True, **settings).matches) == 1


def test_current_lists_latest_versions_and_changes_no_rating(arena):
    matches = [*series("ada/1111", "bob/3333", wins=4), *series("bob/3333", "ada/2222", wins=2)]
    stored(matches, store=Store(arena.db, create=True)).close()
    old, *latest = table(arena)
    assert old["bot"] == "ada@1111"
    current = [(each["rank"] + 1, each["elo"]) for each in table(arena, "--current")]
    assert current == [(each["rank"], each["elo"]) for each in latest]
    assert "Only current versions are listed" in front_page(arena)
    command(arena, "void", "--match", 1, "--reason", "a test")
    assert "Only current versions are listed" in front_page(arena)
    table(arena)
    assert "Only current versions are listed" not in front_page(arena)


def test_neither_an_alias_nor_a_path_escapes_a_withdrawal(arena):
    path = arena.drop("ada.py", LEAKER % "return state.legal_moves(self.seat)[0]")
    arena.run("gomoku", bots=["x=ada", "random", "random"], **SMALL)
    arena.cli("withdraw", "ada")
    assert {each["bot"] for each in table(arena)} == {"random", "random#2"}
    with pytest.raises(compete.InputError, match="withdrawn: ada"):
        arena.run("gomoku", bots=["random", f"y={path}"], **SMALL)


def test_importing_a_corrected_sheet_says_how_to_void_the_first(arena):
    for result in ("1-0", "0-1"):
        (arena.folder / "club.csv").write_text(f"White,Black,Result\nash,birch,{result}")
        said = arena.cli("import", "club.csv").stderr
    assert "compete void --run 1" in said


def test_equal_results_share_a_place(arena):
    matches = series("a", "b", wins=1, losses=1) + [duel(*pair, 0.5) for pair in ("ab", "ba")]
    matches += series("b", "a", wins=1, losses=1)
    matches += series("a", "c", wins=2) + series("b", "c", wins=2)
    stored(matches, store=Store(arena.db, create=True)).close()
    assert [each["rank"] for each in table(arena)] == [1, 1, 3]
    assert front_page(arena).count("medal1") == 2


@pytest.mark.parametrize("format", ["round-robin", "swiss", "ladder"])
def test_nobody_earns_anything_from_a_match_that_every_seat_forfeits(arena, format):
    for name in ("one", "two"):
        arena.drop(f"{name}.py", LEAKER % "raise KeyError")
    matches = arena.run("rpsls", bots=["one", "two"], format=format).matches
    assert {(m.rated, m.winner, *(seat.rank for seat in m.seats)) for m in matches} == {
        (False, None, None, None)
    }
    assert table(arena) == []
    assert arena.json_here("verify")["problems"] == []


def test_a_bots_words_reach_its_own_author_alone(arena):
    arena.drop("raiser.py", LEAKER % f"raise ValueError('{SECRET}')")
    arena.drop("talker.py", LEAKER % f"return '{SECRET}'")
    arena.drop("wide.py", LEAKER % "return 19, 3")
    arena.drop("unloadable.py", f"raise SystemExit('{SECRET}')")
    bots = [f"--bot={name}" for name in ("raiser", "talker", "wide", "unloadable")]
    run = arena.cli("run", "--game=gomoku", "--option=size=19", "--against=random", *bots)
    assert SECRET in run.stderr
    assert "compete debug" not in run.stdout + run.stderr

    pages = "".join(page.read_text() for page in (arena.folder / "site").rglob("*.html"))
    assert SECRET not in pages
    assert "raiser crashed" in pages
    listed = (arena.folder / "site" / "matches-1.html").read_text()
    assert "played (19, 3): x must be 0 to 18" in listed

    assert SECRET not in arena.cli("export", 1, "--for", "random").stdout
    assert SECRET in arena.cli("export", 1).stdout
    assert SECRET in arena.cli("export", 1, "--for", "raiser").stdout
    for bot, sees in (("raiser", True), ("random", False)):
        page = arena.folder / "appeal.html"
        shown = arena.json_here("replay", 1, "--for", bot, "--html", page)
        assert (SECRET in str(shown), SECRET in page.read_text()) == (sees, sees)
    with pytest.raises(compete.InputError, match="wide did not play in match 1"):
        arena.json_here("replay", 1, "--for", "wide")


def test_time_and_memory_include_the_move_on_which_a_bot_failed(arena):
    arena.drop_samples("timeout/spinner", "memory/one_huge_allocation")
    bots = ["spinner", "one_huge_allocation"]
    limits = {"move_time": "200ms", "bank": 0, "memory": "64M"}
    late, _, greedy, _ = arena.run("gomoku", bots=bots, against=["random"], **limits).matches
    assert late.seat_of("spinner").seconds == late.seat_of("spinner").slowest >= 0.2
    assert greedy.seat_of("one_huge_allocation").peak_memory >= 64 << 20
