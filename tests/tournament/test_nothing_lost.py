import os
import resource
import signal
import tempfile
from contextlib import contextmanager

import psutil
import pytest
from processes import are_gone, children, descendants, eventually

# While the file GATE exists, it holds up about one match in four. With seed 5 that spares the
# first few, so a run waits midway for however long a test takes to get there.
DAWDLER = """
import os, time
from compete import Bot
class Dawdler(Bot):
    def __init__(self):
        self.holds = self.rng.random() > 0.75
    def choose(self, state):
        while self.holds and os.path.exists(GATE):
            open("holding", "w").close()
            time.sleep(0.05)
        time.sleep(0.01)
        return state.random_move(self.seat, self.rng)
"""
SMALL = {"size": 3, "line": 3}
RUN = ["run", "--game", "gomoku", "--option", "size=3", "--option", "line=3", "--seed", 5]
RUN += ["--bot", "dawdler", "--bot", "random", "--matches", 24]
MOVES = """
    SELECT number, ply, seat, move FROM moves JOIN matches ON match_id = id
    WHERE run_id = ? AND status = 'finished' ORDER BY 1, 2, 3
"""


def drop_dawdler(arena, source):
    arena.drop("dawdler.py", source.replace("GATE", repr(str(arena.folder / "gate"))))


@pytest.fixture
def arena(arena, tmp_path):
    drop_dawdler(arena, DAWDLER)
    (tmp_path / "temporary").mkdir()
    arena.environment["TMPDIR"] = str(tmp_path / "temporary")
    return arena


def stored(arena):
    return arena.db.exists() and arena.sql("SELECT count(*) FROM matches")[0][0]


@contextmanager
def held_midway(arena, *, jobs):
    """A run with matches stored and every job in a match. Gives it, and one of the holding bots."""
    (gate := arena.folder / "gate").touch()
    process = arena.start(*RUN, "--move-time", "10m", "--jobs", jobs, process_group=0)

    def holding():
        return [
            pid for pid in descendants(process.pid) if os.path.exists(f"/proc/{pid}/cwd/holding")
        ]

    try:
        eventually(lambda: stored(arena) >= 2 and len(holding()) == jobs)
        yield process, psutil.Process(holding()[0])
    finally:
        gate.unlink()


def assert_same_as_an_untroubled_run(arena):
    drop_dawdler(arena, DAWDLER.replace("0.01", "0"))
    again = arena.run("gomoku", bots=["dawdler", "random"], options=SMALL, matches=24, seed=5)
    assert arena.sql(MOVES, 1) == arena.sql(MOVES, again.id) != []
    assert arena.sql("PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill-9"])
def test_a_run_cut_short_leaves_no_bot_and_resumes_exactly(arena, tmp_path, blow, jobs):
    with held_midway(arena, jobs=jobs) as (process, _):
        family = descendants(process.pid)
        os.killpg(process.pid, blow) if blow is signal.SIGINT else process.kill()
        _, stderr = process.communicate()

    assert family
    eventually(lambda: are_gone(family) and not list((tmp_path / "temporary").iterdir()))
    assert "Traceback" not in stderr
    assert ("compete run --resume" in stderr) == (blow is signal.SIGINT)
    before = arena.sql("SELECT * FROM matches")
    assert len(before) < 24

    arena.drop("dawdler.py", "raise SystemExit('edited meanwhile')")
    assert len(arena.json("run", "--resume", "--jobs", 3 - jobs)["matches"]) == 24
    assert arena.sql("SELECT * FROM matches")[: len(before)] == before
    assert_same_as_an_untroubled_run(arena)


def test_a_full_disk_leaves_whole_matches_and_the_run_resumes(arena):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    failed = arena.cli(*RUN, "--jobs", 1, status=1, preexec_fn=small_disk)

    assert "Cannot write to compete.db" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert 0 < arena.json("verify")["verified"] < 24
    arena.cli("run", "--resume")
    assert_same_as_an_untroubled_run(arena)


@pytest.mark.parametrize("victim", ["worker", "template"])
def test_a_process_of_ours_that_dies_costs_no_match_and_blames_no_bot(arena, victim):
    with held_midway(arena, jobs=2) as (process, bot):
        family = descendants(process.pid)
        template, worker = bot.parents()[:2]
        (worker if victim == "worker" else template).kill()
        eventually(lambda: are_gone([bot.pid]))
    _, stderr = process.communicate()

    assert process.returncode == 0, stderr
    assert victim == "template" or "A worker died" in stderr
    eventually(lambda: are_gone(family))
    assert arena.sql("SELECT fault FROM seats WHERE fault IS NOT NULL") == []
    assert_same_as_an_untroubled_run(arena)


def test_two_runs_share_a_database_while_a_third_process_reads_it(arena):
    with arena.start(*RUN) as one, arena.start(*RUN) as other:
        eventually(lambda: stored(arena))
        assert arena.json("verify")["problems"] == []
        errors = [process.communicate()[1] for process in (one, other)]

    assert (one.returncode, other.returncode) == (0, 0), errors
    assert arena.sql(MOVES, 1) == arena.sql(MOVES, 2)
    assert stored(arena) == 48


def test_a_live_run_cannot_be_resumed_and_ignores_edits_to_its_bots(arena):
    with arena.tournament(
        "gomoku", bots=["dawdler", "random"], options=SMALL, jobs=2
    ) as tournament:
        arena.drop("dawdler.py", "raise SystemExit")
        assert "still being played" in arena.cli("run", "--resume", status=2).stderr
        tournament.play()

    assert arena.sql("SELECT fault FROM seats") == [(None,)] * 4


def test_a_restored_backup_returns_to_wal_mode(arena):
    arena.run("gomoku", bots=["random"] * 2, options=SMALL)
    arena.sql("VACUUM INTO ?", str(backup := arena.folder / "backup.db"))
    arena.db = backup
    assert arena.sql("PRAGMA journal_mode") == [("delete",)]
    arena.run("gomoku", bots=["random"] * 2, options=SMALL)
    assert arena.sql("PRAGMA journal_mode") == [("wal",)]


def has_only_its_last_two_dead(template):
    forks = children(template)
    return len(forks) <= 2 and are_gone(forks)


def test_matches_leak_no_descriptors_processes_or_folders(arena, tmp_path, monkeypatch):
    arena.drop_samples("crash/segfaults")
    bots, before = ["segfaults", "random", "random"], set(children(os.getpid()))
    counts = []
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with arena.tournament("gomoku", bots=bots, options=SMALL, matches=20) as tournament:
        [workspace] = tmp_path.glob("compete-*")
        templates = set(children(os.getpid())) - before
        assert templates

        def count(match):
            eventually(lambda: all(map(has_only_its_last_two_dead, templates)))
            folders = [f"/proc/{pid}/fd" for pid in (os.getpid(), *templates)] + [workspace]
            counts.append([len(os.listdir(folder)) for folder in folders])

        tournament.play(count)

    assert len(counts) == 60
    assert counts[0] == counts[-1]
    assert are_gone(templates)
    assert not os.path.exists(workspace)
