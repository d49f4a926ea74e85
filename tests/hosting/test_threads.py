"""The threads that check uploads and play matches, by themselves."""

import sys
from contextlib import contextmanager
from io import BytesIO
from threading import Event, Thread

from hosting import ANY_CELL, FIRST_CELL, configure, enter, invite, records_of
from processes import eventually

from compete.hosting import checks, runner
from compete.leaderboard.rows import Standings


@contextmanager
def running(work):
    stopping = Event()
    (thread := Thread(target=work, args=[stopping])).start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


def test_checks_take_turns_and_one_that_keeps_dying_is_rejected_in_the_end(arena, monkeypatch):
    contest = configure(arena)
    invite(arena, "eager", "patient")
    with records_of(arena) as records:
        for participant in (1, 1, 1, 2):
            records.add_submission(participant, filename="bot.py", file=BytesIO(), size=0)
    dying = arena.folder / "dying"  # It stands in for Python, and notes each job.
    dying.write_text(f'#!/bin/sh\necho "${{5#check }}" >> {arena.folder}/jobs\nexit 1')
    dying.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(dying))
    monkeypatch.setattr(checks, "ATTEMPTS", 2)
    monkeypatch.setattr(checks, "_FIRST_WAIT", 0)

    with running((checker := checks.Checker(contest, max_checks=1)).run):
        eventually(lambda: not arena.sql("SELECT 1 FROM submissions WHERE status = 'checking'"))

    assert (arena.folder / "jobs").read_text().replace("\n", "") == "14142233"
    assert "could not be checked" in checker.problem
    assert arena.sql("SELECT DISTINCT status FROM submissions") == [("rejected",)]
    with records_of(arena) as records:
        assert [each.size for each in records.failed_checks()] == [0] * 4


def test_workers_start_afresh_once_they_hold_too_many_earlier_versions(arena, monkeypatch):
    monkeypatch.setattr(runner, "_MOST_RETIRED", 0)
    contest = configure(arena, ladder_matches=2)
    enter(arena, contest, ada=FIRST_CELL, bob=FIRST_CELL)
    blank = Standings(pool=contest.settings.pool, prior=2)
    matches = runner.Runner(
        contest,
        own_bots=[],
        must_meet={},
        standings=lambda: blank,
        is_held_back=lambda: False,
    )
    query = "SELECT DISTINCT run_id, bot_id FROM matches JOIN seats ON match_id = id ORDER BY 1, 2"
    with running(matches.run):
        eventually(lambda: matches.activity is runner.Activity.RESTING)
        enter(arena, contest, ada=ANY_CELL)
        eventually(lambda: len(arena.sql(query)) == 4)
    assert arena.sql(query) == [(1, 1), (1, 2), (2, 2), (2, 3)]
