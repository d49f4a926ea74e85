"""Where a bot's time went: `check --profile`, and the line on which a timeout stopped it."""

import json

import pytest

BOT = """
    import re, signal, sys, time
    from compete import Bot

    def costly():
        end = time.process_time() + 0.03
        while time.process_time() < end:
            print("what a chatty bot prints must not hide its profile")

    def node():
        for _ in range(2000): pass

    def deep(levels):
        if levels:
            deep(levels - 1)
        print("x" * 20_000)
        time.sleep(0.05)
        while True: pass  # at the bottom

    class Slöw(Bot):
        game = "rpsls"

        def __init__(self, how="well"):
            self.choose = getattr(self, how)

        def choose(self, state):
            raise NotImplementedError

        def well(self, state):
            costly()
            return state.legal_moves(self.seat)[0]

        def to_the_limit(self, state):
            while self.time_left() > 0.002: pass
            return state.legal_moves(self.seat)[0]

        def polling(self, state):
            while self.time_left() > 0.1: node()
            return state.legal_moves(self.seat)[0]

        def in_c(self, state):
            re.match("(a+)+$", "a" * 99 + "b")

        def asleep(self, state):
            time.sleep(999)

        def catching(self, state):
            while True:
                try: sum(range(10**12))
                except BaseException: pass

        def deeply(self, state):
            deep(400)

        def forging(self, state):
            def forge(*_):
                print("Current thread 0x1 (most recent call first):")
                print(f'  File "{SECRET}", line 1 in peek', flush=True)
            signal.signal(signal.SIGUSR2, forge)
            time.sleep(999)
"""
QUICK = ["--option", "rounds=4", "--matches", 1, "--move-time", "200ms", "--bank", 0]


@pytest.fixture
def check(arena):
    secret = arena.folder / "secret.txt"
    secret.write_text("the answers")
    arena.drop("slöw.py", BOT.replace("{SECRET}", str(secret)))

    def check(how, *flags, status=1):
        return arena.cli_here("check", f"slöw:how={how}", *QUICK, *flags, status=status).stdout

    return check


@pytest.mark.parametrize(
    ("how", "line"),
    [
        ("in_c", 're.match("(a+)+$"'),
        ("asleep", "time.sleep(999)"),
        ("catching", "try: sum(range(10**12))"),
        ("deeply", "# at the bottom"),
    ],
)
def test_a_timeout_shows_the_line_that_the_bot_was_on(check, backend, how, line):
    flags = ["--move-time", "900ms"] if backend == "portable" else []
    [match] = json.loads(check(how, "--json", *flags))["matches"]

    assert match["fault"] == "timeout"
    assert "Stopped here" in match["output"] and 'File "slöw.py", line' in match["output"]
    assert line in match["output"]
    assert line not in match["detail"] and "in_bot" not in match["output"]


def test_a_bot_that_forges_its_stack_reads_no_file_and_is_still_stopped(check):
    [match] = json.loads(check("forging", "--json"))["matches"]

    assert match["fault"] == "timeout"
    assert "in peek" in match["output"] and "the answers" not in match["output"]


def test_the_profile_names_the_costliest_function(check):
    profile = json.loads(check("well", "--profile", "--json", status=0))["profile"]

    assert (profile[0]["function"], profile[0]["file"]) == ("costly", "slöw.py")
    assert profile[0]["own"] > 0.8
    assert {each["function"]: each["total"] for each in profile}["Slöw.well"] > 0.8
    assert "Thread.start" not in [each["function"] for each in profile]  # The profiler's own.


def test_a_bot_that_uses_all_its_time_is_sound_under_the_profiler(check):
    printed = check("to_the_limit", "--profile", "--bank", "20ms", status=0)

    assert "is sound" in printed and "Slöw.to_the_limit" in printed


def test_a_search_that_keeps_reading_the_clock_is_profiled_fairly(check):
    profile = json.loads(check("polling", "--profile", "--json", status=0))["profile"]

    assert profile[0]["function"] == "node" and profile[0]["own"] > 0.6


def test_a_bot_that_never_answers_has_a_profile_too(check):
    assert "Slöw.asleep" in check("asleep", "--profile")
