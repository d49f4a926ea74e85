"""Who plays, where they sit, and what one seed fixes."""

import os
import re
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

import compete
from compete import InputError
from compete.entrants.catalogue import Spec, read_spec

ANY_MOVE = """
import random
from compete import Bot
class Mine(Bot):
    def __init__(self, depth: int = 1, name="x", greedy=False, weights: tuple[float, ...] = ()):
        if depth < 0:
            raise ValueError("depth cannot be negative")
        print(repr((depth, name, greedy, weights)))
    def choose(self, state):
        return random.choice(state.legal_moves(self.seat))
"""
QUICK = {"options": {"rounds": 5}}


@pytest.fixture
def two_cores():
    cores = os.sched_getaffinity(0)
    if len(cores) < 2:
        pytest.skip("it needs two cores")
    os.sched_setaffinity(0, sorted(cores)[:2])
    yield os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)


def names(match):
    return [seat.bot for seat in match.seats]


def test_one_seed_stores_the_same_moves_under_the_same_ids_on_any_number_of_jobs(arena):
    arena.drop("mine.py", ANY_MOVE)
    stored = []
    for jobs, seed in [(1, 7), (3, 7), (1, 8)]:
        arena.db = arena.folder / f"{jobs}-{seed}.db"
        bots = ["mine", "random", "aggressor"]
        arena.run("risk", bots=bots, matches=6, options={"max_rounds": 2}, seed=seed, jobs=jobs)
        stored.append(arena.sql("SELECT match_id, ply, seat, move FROM moves"))

    assert stored[0] == stored[1] != stored[2]


def test_a_job_for_each_core_keeps_to_it_and_its_bots_may_use_them_all(arena, two_cores):
    arena.drop(
        "counter.py",
        """
        import os
        def get_robot_move(A, B, i):
            print(os.sched_getaffinity(0), os.sched_getaffinity(os.getppid()))
            return 1
        """,
    )
    # Enough matches for the second worker to start before the first has played them all.
    settings = {"options": {"rounds": 1}, "matches": 300, "jobs": None}
    matches = arena.play("rpsls", bots=["counter", "random"], **settings)

    seen = {match.seat_of("counter").output for match in matches}
    assert seen == {f"{two_cores} { {core} }\n" for core in two_cores}
    assert os.sched_getaffinity(0) == two_cores


SEES_CORES = """
import os, threading, time
def get_robot_move(A, B, i):
    if i == 2000:
        {change}
    if i in (1, 1999, 2001):
        threads = [each.native_id for each in threading.enumerate()] + [{referee}]
        print(*[len(os.sched_getaffinity(each)) for each in threads], end=";")
    return 1
"""
THINK = "end = time.process_time() + 0.1\n        while time.process_time() < end: pass"
THREAD = "threading.Thread(target=time.sleep, args=[99], daemon=True).start(); time.sleep(0.1)"


@pytest.mark.parametrize(
    ("change", "clock", "seen"),
    [
        ("pass", "fair", "2 2;1 1;1 1;"),
        (THINK, "fair", "2 2;1 1;2 1;"),
        (THREAD, "fair", "2 2;1 1;2 2 1;"),
        ("pass", "wall", "2 2;2 2;2 2;"),
    ],
    ids=["quick", "thinks", "threads", "wall"],
)
def test_only_quick_bots_share_the_referees_core(arena, two_cores, change, clock, seen):
    arena.drop("counter.py", SEES_CORES.format(change=change, referee=threading.get_native_id()))
    settings = {"options": {"rounds": 2002}, "clock": clock, "jobs": 1}
    matches = arena.play("rpsls", bots=["counter", "random"], **settings)

    assert seen in [match.seat_of("counter").output for match in matches]
    assert os.sched_getaffinity(0) == two_cores


def test_seats_rotate_and_a_rotation_shares_its_setup(arena):
    matches = arena.play("gomoku", bots=["a=random", "b=random"], matches=5, seed=1)

    assert ["".join(names(match)) for match in matches] == ["ab", "ba", "ab", "ba", "ab"]
    assert matches[0].setup == matches[1].setup != matches[2].setup == matches[3].setup


def test_a_dropped_file_takes_a_built_ins_name_and_the_built_in_still_plays(arena):
    arena.drop("random.py", ANY_MOVE)
    arena.drop("elsewhere.py", ANY_MOVE.replace("(Bot):", "(Bot):\n    game = 'risk'"))
    result = arena.run("rpsls", matches=1, **QUICK)

    played = {name for match in result.matches for name in names(match)}
    assert {"random", "builtin/random", "nash"} <= played
    assert "elsewhere" not in played
    assert not result.skipped
    with pytest.raises(InputError, match="elsewhere plays risk, not rpsls"):
        arena.run("rpsls", bots=["elsewhere", "nash"])


def test_options_reach_a_bot_with_their_types(arena):
    arena.drop("mine.py", ANY_MOVE)
    spec = "deep=mine:depth=4,weights=1,2.5,greedy=yes,name=007"
    (match,) = arena.play("rpsls", bots=[spec, "mine:depth=2"], matches=1, **QUICK)

    assert names(match) == ["deep", "mine:depth=2"]
    assert match.seats[0].output == "(4, '007', True, (1.0, 2.5))\n"
    assert match.seats[0].version != match.seats[1].version


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("mine:dept=2", "Did you mean 'depth'?"),
        ("mine:depth=deep", "depth must be a whole number, not 'deep'"),
        ("mine:depth=-1", "depth cannot be negative"),
        ("mine:depth", "Write key=value"),
        ("mine@abcdef12", "Unknown stored version"),
    ],
)
def test_a_bad_spec_is_the_users_mistake_and_nothing_is_written(arena, spec, message):
    arena.drop("mine.py", ANY_MOVE)
    with pytest.raises(InputError, match=re.escape(message)):
        arena.run("rpsls", bots=[spec, "random"])
    assert not arena.db.exists()


def test_an_old_version_plays_again_from_the_database(arena):
    arena.drop("ada.py", "def get_robot_move(A, B, i):\n    return 1")
    old = arena.run("rpsls", bots=["ada", "nash"], **QUICK).matches[0].seat_of("ada").version
    arena.drop("ada.py", "def get_robot_move(A, B, i):\n    return 2")
    match, _ = arena.play("rpsls", bots=["ada", f"ada@{old[:6]}"], **QUICK)

    assert names(match) == ["ada", f"ada@{old[:8]}"]
    assert [played.move for played in match.log] == [2, 1] * 5
    assert arena.sql("SELECT count(*) FROM sources") == [(2,)]
    ratings = {each.bot: each.matches for each in compete.ratings("rpsls", db=arena.db)}
    assert ratings == {"ada": 2, f"ada@{old[:8]}": 4, "nash": 2}


def test_a_new_bot_tops_up_only_the_matches_that_it_needs(arena):
    arena.run("rpsls", bots=["random", "nash", "robot"], **QUICK)
    arena.drop("mine.py", ANY_MOVE)
    result = arena.run("rpsls", bots=["random", "nash", "robot", "mine"], top_up=True, **QUICK)

    assert ["mine" in names(match) for match in result.matches] == [True] * 6


def test_workers_logs_arrive_whole(arena):
    bots = ["--bot", "random", "--bot", "nash", "--option", "rounds=1"]
    result = arena.cli("-v", "run", "--game", "rpsls", *bots, "--matches", 40, "--jobs", 3)

    numbers = re.findall(r"^Fixture (\d+) is finished: \w+ \d, \w+ \d$", result.stderr, re.M)
    assert sorted(map(int, numbers)) == list(range(1, 41))


@given(st.text("ab=:,@0123 \n\x1bé"))
def test_any_text_is_a_spec_or_a_clear_error(text):
    try:
        spec = read_spec(text)
    except InputError as error:
        assert "Write" in str(error) or "twice" in str(error)
    else:
        assert isinstance(spec, Spec)
        assert spec.name
        assert spec.label(spec.name).isprintable()
