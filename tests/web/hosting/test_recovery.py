"""Nothing that a hosted contest has acknowledged is lost, and no match is played twice."""

import ctypes
import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from hosting import ANY_CELL, FIRST_CELL, configure, enter, hosted, invite
from processes import are_gone, descendants, eventually

SLOW = ANY_CELL.replace("print(", "__import__('time').sleep(0.02); print(")


def kill(server):
    family = descendants(server.process.pid)
    server.process.kill()
    eventually(lambda: are_gone(family))


def test_after_kill_9_uploads_challenges_and_the_final_are_each_finished_once(arena):
    contest = configure(arena, ladder_matches=4)
    tokens = enter(arena, contest, ada=SLOW, bob=SLOW)
    [cy], [chair] = invite(arena, "cy"), invite(arena, "chair", organiser=True)

    with hosted(arena) as server:
        server.holding(chair).do("pause", paused=True)
        assert (
            server.holding(tokens["ada"]).post("/api/challenges", {"opponent": "bob"}).status == 202
        )
        submission = server.holding(cy).upload(FIRST_CELL).json["id"]
        kill(server)
    assert arena.sql("SELECT status FROM submissions WHERE id = ?", submission) == [("checking",)]

    with hosted(arena) as server:
        organiser = server.holding(chair)
        organiser.do("deadline")
        assert server.holding(cy).upload(FIRST_CELL).status == 403
        assert server.holding(cy).verdict(submission)["status"] == "accepted"
        organiser.do("pause", paused=False)
        eventually(lambda: "cy" in server.ratings())
        run = organiser.do("final", format="round-robin", matches_each=4)["run"]
        eventually(lambda: arena.sql("SELECT 1 FROM matches WHERE run_id = ?", run))
        with closing(sqlite3.connect(arena.db)) as live:
            live.execute("VACUUM INTO ?", [str(arena.folder / "backup.db")])
        kill(server)

    for path in arena.folder.glob("compete.db*"):  # Go on from the backup alone.
        path.unlink()
    shutil.copy(arena.folder / "backup.db", arena.db)
    with hosted(arena) as server:
        page = eventually(lambda: "Finished" in (text := server.get("/final").text) and text)
        assert "3 bots, 12 rated matches" in page
        assert "Watch match" in server.holding(tokens["ada"]).get("/me").text
    numbers = arena.sql("SELECT number FROM matches WHERE run_id = ? ORDER BY 1", run)
    assert numbers == [(number,) for number in range(12)]
    assert arena.sql("SELECT count(*) FROM matches WHERE NOT rated") == [(1,)]
    assert arena.json_here("verify")["verified"] > 12


@pytest.fixture
def small_disk(arena):
    libc = ctypes.CDLL(None)
    if libc.mount(b"small", bytes(arena.folder), b"tmpfs", 0, b"size=4m") != 0:
        pytest.skip("it needs the right to mount a file system")
    yield
    libc.umount2(bytes(arena.folder), 2)


def test_a_full_disk_refuses_uploads_clearly_and_takes_them_once_there_is_room(arena, small_disk):
    configure(arena, ladder_matches=2)
    [token] = invite(arena, "ada")
    with hosted(arena) as server:
        ada, filler = server.holding(token), arena.folder / "filler"
        filler.write_bytes(bytes(shutil.disk_usage(arena.folder).free - 200_000))
        refused = ada.upload(FIRST_CELL + "#" + os.urandom(300_000).hex())
        assert refused.status == 507 and "disk is full" in refused.json["error"]
        assert ada.get("/me").status == ada.get("/standings").status == 200

        filler.unlink()
        assert ada.verdict(ada.upload(FIRST_CELL).json["id"])["status"] == "accepted"
    assert arena.sql("SELECT count(*) FROM submissions") == [(1,)]
