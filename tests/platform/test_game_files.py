"""A game that is a file or a folder, through the commands."""

import re
import shutil
import sqlite3
import subprocess
import sys
import textwrap
from contextlib import closing

import pytest
from dask_cluster import DaskCluster
from hosting import hosted, invite
from msgspec.structs import replace
from serving import Client, eventually, order

from compete.platform.game_files import GameFile
from compete.platform.store import Reader, Store, Writer
from compete.platform.trust import is_trusted

NIM = '''
from compete import Game, State


class Nim(Game):
    """Whoever takes the last stick wins."""

    name = "nim"
    version = 1

    def start(self, setup):
        return Heap(9)


class Heap(State):
    def __init__(self, sticks):
        self.sticks, self.turn, self.winner = sticks, 0, None

    def to_move(self):
        return [self.turn] if self.winner is None else []

    def legal_moves(self, seat):
        return [take for take in (1, 2, 3) if take <= self.sticks]

    def resolve(self, moves, rng):
        return moves[self.turn]

    def apply(self, event):
        self.sticks -= event
        if self.sticks == 0:
            self.winner = self.turn
        self.turn = 1 - self.turn

    def forfeit(self, seat):
        self.winner = 1 - seat

    def ranks(self):
        return [1 if seat == self.winner else 2 for seat in (0, 1)]
'''
WITH_MAP = "from pathlib import Path\nimport helper\n" + NIM.replace(
    "    def start(self, setup):\n        return Heap(9)",
    """    def setup(self, seats, rng):
        return int((Path(__file__).parent / "maps/heap.txt").read_text())

    def start(self, setup):
        return Heap(setup + helper.EXTRA)""",
)
PLAY = ("--bot", "a=random", "--bot", "b=random", "--jobs", "1", "--seed", "1")


def write(arena, name, text):
    path = arena.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def write_folder(arena, folder):
    for name, text in {"game.py": WITH_MAP, "helper.py": "EXTRA = 2", "maps/heap.txt": "7"}.items():
        write(arena, f"{folder}/{name}", text)


def bot(body, *, top=""):
    lines = textwrap.indent(textwrap.dedent(body), " " * 8)
    return f"from compete import Bot\n{top}\nclass A(Bot):\n    def choose(self, state):\n{lines}"


def with_canary(canary, source=NIM):
    """Give rules that leave a file when they run outside the sandbox."""
    return f"{source}\ntry:\n    open({str(canary)!r}, 'w').close()\nexcept OSError:\n    pass\n"


def line_of(text, source):
    return source[: source.index(text)].count("\n") + 1


def test_the_new_game_is_sound_and_plays_in_workers_and_replays_once_it_has_gone(arena):
    arena.cli_here("new", "game", "tron.py")
    assert "tron is sound" in arena.cli_here("check", "tron.py").stdout
    arena.cli_here("new", "bot", "ada", "--game", "tron.py")
    arena.cli_here("check", "bots/ada.py", "--game", "tron.py")
    played = arena.json("run", "--game", "tron.py", "--bot", "ada", "--bot", "random", "--jobs", 2)
    assert [seat["fault"] for match in played["matches"] for seat in match["seats"]] == [None] * 4
    (arena.folder / "tron.py").unlink()
    assert arena.json("verify") == {"verified": 2, "problems": []}


def test_each_match_replays_under_its_own_helpers_and_maps(arena):
    write_folder(arena, "nim")
    arena.cli_here("run", "--game", "nim/", *PLAY)
    write(arena, "nim/helper.py", "EXTRA = 30")
    assert "version = 2" in arena.cli_here("run", "--game", "nim/", *PLAY, status=2).stderr
    write(arena, "nim/game.py", WITH_MAP.replace("version = 1", "version = 2"))
    arena.cli_here("run", "--game", "nim/", *PLAY)
    shutil.rmtree(arena.folder / "nim")
    assert arena.json("verify") == {"verified": 4, "problems": []}


@pytest.mark.parametrize(
    ("file", "old", "new", "status"),
    [
        ("game.py", "Whoever takes", "The one who takes", 0),
        ("game.py", "1 if seat == self.winner", "1 if seat != self.winner", 2),
        ("game.py", "(1, 2, 3)", "(1, 2, 3, 4)", 2),
        ("game.py", "def forfeit(", "def redact(self, event, seat): pass\n    def forfeit(", 2),
        ("maps/heap.txt", "7", "8", 2),
    ],
)
def test_an_edit_needs_a_new_version_only_if_it_matters(arena, file, old, new, status):
    write_folder(arena, "nim")
    arena.cli_here("run", "--game", "nim/", *PLAY)
    write(arena, f"nim/{file}", (arena.folder / "nim" / file).read_text().replace(old, new))
    arena.cli_here("run", "--game", "nim/", *PLAY, "--move-time", "2s", status=status)
    assert arena.sql("SELECT count(*) FROM matches") == [(2 if status else 4,)]


def test_a_run_resumes_under_the_rules_that_it_began_with(arena):
    write(arena, "nim.py", NIM)
    write(arena, "compete.toml", 'game = "nim.py"')
    arena.drop("ada.py", bot("return 1", top="from game import Heap"))
    arena.cli_here("run", "--game", "nim.py", "--bot", "ada", "--bot", "random", "--jobs", 1)
    arena.sql("UPDATE runs SET finished_at = NULL")
    arena.sql("UPDATE matches SET cause = 'machine', status = 'void' WHERE number = 1")
    write(arena, "nim.py", NIM.replace("Heap(9)", "Heap(1)"))
    again = arena.json("run", "--resume", "--jobs", 1)["matches"][-1]
    assert again["status"] == "finished"
    assert again["moves"] > 3


def test_a_run_does_not_resume_into_standings_that_other_rules_have_filled(arena):
    write(arena, "nim.py", NIM)
    arena.cli_here("run", "--game", "nim.py", *PLAY)
    arena.sql("UPDATE matches SET cause = 'machine', status = 'void'")
    write(arena, "nim.py", NIM.replace("Heap(9)", "Heap(30)"))
    arena.cli_here("run", "--game", "nim.py", *PLAY)
    arena.sql("UPDATE runs SET finished_at = NULL WHERE id = 1")
    assert "other rules" in arena.cli_here("run", "--resume", "--jobs", 1, status=2).stderr


def test_a_match_that_joins_an_older_run_brings_its_rules(arena):
    """A host's tests for marks go on after a restart, under the file as it is then."""
    write(arena, "nim.py", NIM)
    arena.cli_here("run", "--game", "nim.py", *PLAY)
    edited = GameFile(write(arena, "nim.py", f"{NIM}# An edit.")).frozen
    with Store(arena.db, create=True) as store:
        match = Reader(store).match(1)
        later = replace(match, number=2, pool=replace(match.pool, rules_hash=edited.hash))
        Writer(store).add_matches(match.run, [later])
    arena.cli_here("trust")
    assert arena.json("verify") == {"verified": 3, "problems": []}
    assert arena.sql("SELECT 1 FROM sources WHERE hash = ?", edited.hash)


def test_backups_and_copies_of_a_contests_files_are_no_part_of_the_rules(arena):
    write_folder(arena, "nim")
    copies = ["compete.toml.bak", "compete (1).toml", "Copy of compete.toml", "compete.db-wal"]
    for name in (*copies, "staff.py~", "#staff.py#", "bots.students.json", "maps/old.toml"):
        write(arena, f"nim/{name}", "")
    write(arena, "nim/last-year.txt", 'seed = 7\n[contest]\njoin_key = "tea"')
    Store(arena.folder / "nim/maps/backup.sqlite", create=True).close()
    with closing(sqlite3.connect(arena.folder / "nim/maps/cards.sqlite")) as cards:
        cards.execute("CREATE TABLE cards (name)")
    files = GameFile(arena.folder / "nim").frozen.files
    assert [e for e in files if e.startswith("maps/")] == [
        "maps/cards.sqlite",
        "maps/heap.txt",
        "maps/old.toml",
    ]
    assert [e for e in files if "/" not in e] == ["game.py", "helper.py"]


def test_the_staffs_bots_are_no_part_of_the_rules_unless_these_import_them(arena):
    write_folder(arena, "nim")
    write(arena, "nim/helper.py", "from ghosts import (\n    blinky,\n)")
    write(arena, "nim/ghosts/blinky.py", bot("return 1", top="import base"))
    for name in ("base.py", "staff.py", "ghosts/strong.py", "deep/bot.py"):
        write(arena, f"nim/{name}", bot("return 1"))
    for name in ("deep/weights.txt", "fast/bot.toml", "fast/src/search.cpp"):
        write(arena, f"nim/{name}", "")
    files = GameFile(arena.folder / "nim").frozen.files
    assert [*files] == ["base.py", "game.py", "ghosts/blinky.py", "helper.py", "maps/heap.txt"]


def test_an_archive_or_a_program_is_part_of_the_rules_only_if_they_name_it(arena):
    write_folder(arena, "nim")
    write(arena, "nim/helper.py", 'CARDS, MORE = "cards.zip", "maps/more"')
    for name in ("staff.zip", "old/ada.tar.gz", "a.ipynb", "sf.exe", "cards.zip", "maps/big.zip"):
        write(arena, f"nim/{name}", "")
    (arena.folder / "nim/help").write_bytes(b"\x7fELF")
    (arena.folder / "nim/strong.py").write_text(bot("return 1"), encoding="utf-16")
    files = GameFile(arena.folder / "nim").frozen.files
    assert [*files] == ["cards.zip", "game.py", "helper.py", "maps/big.zip", "maps/heap.txt"]


def test_rules_with_a_method_named_choose_are_checked_as_a_game(arena):
    write(arena, "nim.py", NIM + "\n\nclass Dealer:\n    def choose(self, cards): ...\n")
    assert "nim is sound" in arena.cli_here("check", "nim.py").stdout


@pytest.mark.parametrize("folder", ["nim", "."])
def test_a_bot_imports_the_rules_and_finds_nothing_else_with_them(arena, folder):
    write_folder(arena, folder)
    write(arena, "marks.csv", "secret")
    write(arena, "staff.py", "secret = 1")
    write(arena, "compete.toml", f'game = "{folder}/"\nseed = 5')
    looks = f"""
        assert isinstance(state, game.Heap) and helper.EXTRA == 2
        top = pathlib.Path(game.__file__).parent
        print(sorted(each.name for each in top.rglob("*.*")))
        for path in ({str(arena.folder)!r}, top.parent):
            try:
                print(os.listdir(path))
            except PermissionError:
                pass
        return 1
    """
    arena.drop("ada.py", bot(looks, top="import game, helper, os, pathlib"))
    arena.cli_here("trust")
    arena.cli_here("run", "--bot", "ada", "--bot", "random", "--jobs", 1)
    printed = {
        line for (text,) in arena.sql("SELECT output FROM outputs") for line in text.split("\n")
    }
    assert printed == {"['game.py', 'heap.txt', 'helper.py']", ""}


def test_a_bot_imports_the_rules_on_the_portable_back_end(arena, monkeypatch):
    monkeypatch.setenv("COMPETE_BACKEND", "portable")
    write(arena, "nim.py", NIM)
    arena.drop("ada.py", bot("assert type(state) is Heap\nreturn 1", top="from nim import Heap"))
    played = arena.run(str(arena.folder / "nim.py"), bots=["ada", "random"], unconfined=True)
    assert [match.seat_of("ada").fault for match in played.matches] == [None, None]


def test_a_strangers_rules_run_only_after_trust(arena, tmp_path):
    canary, mine = tmp_path / "canary", arena.environment["XDG_CONFIG_HOME"]
    write(arena, "nim.py", NIM)
    write(arena, "compete.toml", 'game = "nim.py"')
    arena.cli("run", "--game", "nim.py", *PLAY)
    # The stranger's files take the place of the user's own, under the same names.
    arena.db.unlink()
    arena.environment["XDG_CONFIG_HOME"] = str(tmp_path / "stranger")
    write(arena, "nim.py", with_canary(canary))
    write(arena, "compete.toml", 'game = "nim.py"')
    arena.cli("run", "--game", "nim.py", *PLAY)
    canary.unlink()
    arena.environment["XDG_CONFIG_HOME"] = mine
    statuses = {"games": 0, "bots": 0, "leaderboard": 0, "replay 1": 0, "verify": 1, "run": 2}
    for command, status in statuses.items():
        result = arena.cli(*command.split(), status=status)
        assert "compete trust" in result.stdout + result.stderr, command
    arena.cli("debug", 1, "--ply", 1, status=2)
    arena.cli("host", "--port", 0, status=2)
    with arena.start("serve", "--port", 0) as server:
        try:
            client = Client(re.search(r"http://\S+", server.stdout.readline())[0])
            assert [client.get(path)[0] for path in ("/", "/play", "/rules/nim")] == [200, 200, 404]
            assert "compete trust" in client.get("/replays/1.html")[1]
            assert client.post("/play", order("", "random", game="nim.py", options={}))[0] == 400
        finally:
            server.terminate()
    calls = "import compete; assert compete.ratings('nim') and not list(compete.positions('nim'))"
    subprocess.run(
        [sys.executable, "-Pc", calls], cwd=arena.folder, env=arena.environment, check=True
    )
    assert not canary.exists()
    arena.cli("trust")
    assert not canary.exists()
    assert arena.json("verify")["verified"] == 2
    assert canary.exists()
    arena.cli("trust", "--undo")
    arena.cli("verify", status=1)


def test_a_database_cannot_pass_other_code_off_as_trusted_rules(arena, tmp_path):
    write(arena, "nim.py", NIM)
    arena.cli_here("run", "--game", "nim.py", *PLAY)
    archive = GameFile(write(arena, "nim.py", with_canary(tmp_path / "canary"))).frozen.archive
    arena.sql("UPDATE sources SET snapshot = ?", archive)
    assert "damaged" in arena.cli("verify", status=1).stdout
    assert not (tmp_path / "canary").exists()


def test_an_author_is_asked_once_and_typing_a_game_trusts_no_bots(arena):
    write(arena, "nim.py", NIM)
    write(arena, "compete.toml", 'game = "nim.py"')
    arena.cli_here("run", *PLAY, status=2)
    arena.cli_here("games", "nim.py")
    for name in ("nim.py", "compete.toml", "nim.py"):
        write(arena, name, (arena.folder / name).read_text() + "\n# An edit.")
        assert "nim:" in arena.cli_here("games").stdout
    assert not is_trusted(arena.folder)


def test_a_file_cannot_take_an_installed_games_name_or_lie_among_the_bots(arena):
    write(arena, "nim.py", NIM.replace('"nim"', '"gomoku"'))
    assert "is installed" in arena.cli_here("run", "--game", "nim.py", status=2).stderr
    arena.drop("nim.py", NIM)
    assert "among the bots" in arena.cli_here("run", "--game", "bots/nim.py", status=2).stderr


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("self.sticks -= event", "self.stick -= event", "AttributeError"),
        ("def forfeit(self, seat):", "def forfeit(self, seat)", "SyntaxError"),
        ("def ranks(self):", "def ranks(self):\n        return [0, 1]", "ranks give each seat"),
        ("def start(self, setup):", "def start(self, setup):\n        return", "not a State"),
        ("return Heap(9)", "return Heap(len(open('map.txt').read()))", "map.txt is not among"),
    ],
)
def test_check_says_what_the_rules_got_wrong_and_where(arena, old, new, words):
    write(arena, "nim.py", NIM.replace(old, new))
    printed = arena.cli_here("check", "nim.py", status=1).stdout
    assert words in printed
    assert ("Broken contract" in printed) == (words in ("ranks give each seat", "not a State"))
    assert f"nim.py, line {line_of(old, NIM)}" in printed


def test_check_blames_the_legal_moves_when_a_seat_has_none(arena):
    arena.cli_here("new", "game", "tron.py")
    write(arena, "tron.py", (arena.folder / "tron.py").read_text().replace(' or ["up"]', ""))
    printed = arena.cli_here("check", "tron.py", status=1).stdout
    assert "has no legal move" in printed
    assert "Look at legal_moves()" in printed


def test_check_keeps_a_bot_that_looks_like_a_game_in_the_sandbox(arena, tmp_path):
    write(arena, "handin.py", with_canary(tmp_path / "canary"))
    arena.cli_here("check", "handin.py")
    assert not (tmp_path / "canary").exists()


def test_rules_that_fail_only_in_a_bots_process_void_the_match(arena):
    outside = write(arena, "size.txt", "9")
    source = NIM.replace("Heap(9)", f"Heap(int(open({str(outside)!r}).read()))")
    for match in arena.run(str(write(arena, "nim.py", source)), bots=["random"] * 2).matches:
        assert (match.cause, [seat.fault for seat in match.seats]) == ("rules", [None, None])
        assert f"nim.py, line {line_of('Heap(9)', NIM)}" in match.reason


def test_an_error_that_a_search_meets_is_the_rules_and_a_misuse_is_the_bots(arena):
    source = NIM + "\n    def value(self, seat):\n        return 1 / (self.sticks - 2) * 0\n"
    game = str(write(arena, "nim.py", source))
    arena.drop("ada.py", bot("state.apply(3), state.apply(3), state.apply(1), state.value(0)"))
    arena.drop("bob.py", bot("state.apply('junk')"))
    assert arena.run(game, bots=["ada", "random"]).matches[0].cause == "rules"
    assert arena.run(game, bots=["bob", "random"]).matches[0].seat_of("bob").fault == "crash"


def test_rules_that_the_sandbox_cannot_hold_do_not_switch_it_off(arena):
    thread = (
        "import threading, time\nthreading.Thread(target=time.sleep, args=[9], daemon=True).start()"
    )
    write(arena, "nim.py", f"{NIM}\n{thread}")
    arena.cli_here("trust")
    stderr = arena.cli("run", "--game", "nim.py", *PLAY, status=1).stderr
    assert "The rules do not load in a bot's process" in stderr


def test_a_cluster_is_sent_the_rules(arena, tmp_path):
    write_folder(arena, "nim")
    with closing(DaskCluster(tmp_path / "cluster")) as cluster:
        cluster.add_worker("east")
        played = arena.json("run", "--game", "nim/", *PLAY, "--scheduler", cluster.address)
    assert [match["status"] for match in played["matches"]] == ["finished"] * 2


def test_a_host_keeps_its_rules_through_an_edit_and_leaves_no_copy(arena, tmp_path):
    write(arena, "nim.py", NIM)
    write(arena, "compete.toml", 'game = "nim.py"\nclock = "wall"\n[contest]\nladder_matches = 2')
    arena.cli_here("trust")
    [token] = invite(arena, "ada")
    arena.environment["TMPDIR"] = str(tmp_path)
    with hosted(arena) as visitor:
        write(arena, "nim.py", "raise ValueError")
        ada = visitor.holding(token)
        submission = ada.upload(bot("return 1", top="from game import Heap")).json["id"]
        eventually(lambda: arena.sql("SELECT 1 FROM matches WHERE status = 'finished'"))
        assert ada.get(f"/api/submissions/{submission}").json["status"] == "accepted"
    assert not list(tmp_path.glob("compete-rules-*"))
