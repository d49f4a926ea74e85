"""These assert what the clock charges, which the machine's load must not change."""

import os
import subprocess
import sys

import pytest

from compete import Fault
from compete.platform.text.words import show_seconds
from compete.referee import clock
from compete.referee.poller import Poller

THINKER = """
import threading, time
from compete import Bot

def spin(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass

class Thinker(Bot):
    def __init__(self, how="spin", seconds=0.0, loading=0.0):
        self.how, self.seconds = how, seconds
        spin(loading)

    def choose(self, state):
        if self.how == "spin":
            spin(self.seconds)
        elif self.how == "sleep":
            time.sleep(self.seconds)
        elif self.how == "budget":
            while self.time_left() > self.seconds:
                time.sleep(0.002) if len(state.history(0)) % 2 else spin(0.002)
        else:
            thread = threading.Thread(target=spin, args=[self.seconds])
            thread.start()
            if self.how == "thread":
                thread.join()
        return 1
"""


def duel(arena, *bots, rounds=3, **limits):
    arena.drop("thinker.py", THINKER)
    specs = [f"thinker:{bot}" if "=" in bot else bot for bot in bots]
    settings = {"move_time": "100ms", "bank": 0, "matches": 1} | limits
    return arena.play("rpsls", bots=specs, options={"rounds": rounds}, **settings)


@pytest.fixture
def one_crowded_core():
    """This process and the bots that it starts share a core with three busy loops."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    spin = [sys.executable, "-Sc", "while True: pass"]
    # In sessions of their own, as bots are, for kernels that share a core between sessions.
    loops = [subprocess.Popen(spin, start_new_session=True) for _ in range(3)]
    yield
    os.sched_setaffinity(0, cores)
    for loop in loops:
        loop.kill()
        loop.wait()


def test_half_the_allowance_never_forfeits_on_a_machine_that_fails_the_wall_clock(
    arena, one_crowded_core
):
    bots = ["how=spin,seconds=0.05", "how=thread,seconds=0.05", "how=sleep,seconds=0.05"]
    fair = duel(arena, *bots)
    (wall,) = duel(arena, *bots[:2], clock="wall")

    assert [seat.detail for match in fair for seat in match.seats if seat.fault] == []
    assert Fault.TIMEOUT in [seat.fault for seat in wall.seats]


@pytest.mark.parametrize("how", ["spin", "sleep", "thread"])
def test_a_late_bot_is_ended_within_one_and_a_half_allowances(arena, how):
    (match,) = duel(arena, f"how={how},seconds=60", "random", move_time="200ms")

    assert match.seats[0].fault is Fault.TIMEOUT
    assert 0.2 <= match.seats[0].slowest <= 0.3


def test_a_timeout_says_how_the_bot_ended_and_what_made_up_its_limit(arena, monkeypatch):
    limit = "its limit of 150ms (100ms a move, plus 50ms left in its bank)"
    (stopped,) = duel(arena, "how=spin,seconds=60", "random", bank="50ms")
    assert stopped.seats[0].detail == f"was stopped for passing {limit}"

    monkeypatch.setattr(Poller, "_check_limits", lambda _: None)  # It answers between two checks.
    (late,) = duel(arena, "how=spin,seconds=0.2", "random", bank="50ms")
    seat = late.seats[0]
    assert seat.detail == f"answered {show_seconds(seat.slowest - 0.15)} past {limit}"


@pytest.mark.usefixtures("backend")
def test_cpu_used_off_turn_is_charged(arena):
    (match,) = duel(arena, "how=background,seconds=60", "how=sleep,seconds=0.05", rounds=500)

    assert [seat.fault for seat in match.seats] == [Fault.TIMEOUT, None]


def test_the_bank_pays_for_slow_moves_until_it_is_empty(arena):
    limits = {"move_time": "20ms", "bank": "250ms", "rounds": 5}
    (match,) = duel(arena, "how=spin,seconds=0.12", "random", **limits)

    assert (match.seats[0].fault, match.seats[0].forfeit_ply) == (Fault.TIMEOUT, 3)
    assert all(0.11 < played.seconds < 0.15 for played in match.log if played.seat == 0)


@pytest.mark.usefixtures("backend")
def test_loading_has_a_budget_of_its_own(arena):
    (match,) = duel(arena, "loading=0.2", "random")

    assert match.seats[0].fault is None
    assert match.seats[0].slowest < 0.1


def test_time_left_runs_on_the_clock_that_is_charged(arena):
    (match,) = duel(arena, "how=budget,seconds=0.06", "random", move_time="150ms", rounds=4)

    assert match.seats[0].fault is None
    assert all(played.seconds > 0.08 for played in match.log if played.seat == 0)


def test_a_thread_may_read_the_clock_while_it_is_not_the_bots_turn(arena, one_crowded_core):
    arena.drop(
        "ponderer.py",
        """
        import threading
        from compete import Bot
        class Ponderer(Bot):
            def __init__(self):
                threading.Thread(target=self.ponder).start()
            def ponder(self):
                while True:
                    self.time_left()
            def choose(self, state):
                return 1
        """,
    )
    (match,) = duel(arena, "ponderer", "random", move_time="2s", rounds=60)

    assert (match.seats[0].fault, match.seats[0].output) == (None, "")


def test_a_starved_bot_is_not_blamed_and_the_match_is_played_again(arena, monkeypatch):
    used = clock.FairClock.used

    def starve_the_first_move(self, *, on_turn):
        if on_turn and self.allowance == 5:
            self._asked_at -= 3600
            monkeypatch.setattr(clock.FairClock, "used", used)
        return used(self, on_turn=on_turn)

    monkeypatch.setattr(clock.FairClock, "used", starve_the_first_move)
    monkeypatch.setattr(clock, "share_of_a_core", lambda: 0.001)
    void, again = duel(arena, "how=spin,seconds=0.1", "random", move_time="5s")

    assert (void.status, again.status) == ("void", "finished")
    assert "processor time" in void.reason
    assert [(seat.fault, seat.rank) for seat in void.seats] == [(None, None)] * 2
    assert (void.seed, void.number) == (again.seed, again.number)


def test_a_bot_that_starves_itself_forfeits(arena, one_crowded_core, monkeypatch):
    monkeypatch.setattr(clock, "BACKSTOP_SECONDS", 2.0)
    source = "import os\ndef get_robot_move(A, B, i):\n    while True: os.sched_yield()"
    arena.drop("yields.py", source)
    (match,) = duel(arena, "yields", "random", move_time="20ms")

    assert (match.status, match.seats[0].fault) == ("finished", Fault.TIMEOUT)


def test_a_crowded_core_shows_in_the_share_that_the_referee_gets(one_crowded_core):
    assert 0 < clock.share_of_a_core() < 0.5
