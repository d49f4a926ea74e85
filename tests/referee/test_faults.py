"""Every fault is the right bot's, by the right name. Each sample's folder is what it must get."""

import pytest
from arena import TESTS

from compete import Fault

SMALL = {"options": {"size": 5, "line": 5, "openings": "none"}, "memory": "64M", "bank": 0}

EVIDENCE = {
    "spinner": "was stopped for passing its move time of 200ms, with no time in its bank",
    "raises": "raised ZeroDivisionError: division by zero",
    "calls_exit": "SystemExit",
    "calls_hard_exit": "exited with status 0",
    "segfaults": "Segmentation fault",
    "asks_for_input": "EOFError",
    "closes_descriptors": "closed its connection",
    "one_huge_allocation": "ran out of memory",
    "page_tables": "used more than its 64M",
    "socket_pairs": "used more than its 64M",
    "swallows_the_error": "used more than its 64M",
    "returns_none": "played None",
    "returns_nan": "nan",
    "plays_off_the_board": "played (99, 3): x must be 0 to 4",
    "returns_something_huge": "more than 65,536 bytes",
    "returns_something_nested": "nested more than 32 deep",
    "writes_raw_nesting": "nested more than 32 deep",
    "writes_raw_bytes": "not a line of JSON",
}

# A spawned process is slow to start, so the portable back end meets one bot for each way in which
# a process can fail. The other faults take the same code on both back ends.
FOR_PORTABLE = {
    *("spinner", "sleeper", "prints_for_ever", "never_reads"),
    *("calls_hard_exit", "segfaults", "asks_for_input", "closes_descriptors"),
    *("swallows_the_error", "slow_growth", "returns_none", "writes_without_end"),
    *("prints_a_move", "scribbles", "leaves_a_thread_running"),
}


def samples(kind):
    return sorted(path.stem for path in (TESTS / "sample_bots" / kind).glob("*.py"))


def meet_random(arena, kind, *, backend, **settings):
    """Each sample of a kind plays `random`, and on Linux from both seats."""
    names = [name for name in samples(kind) if backend == "linux" or name in FOR_PORTABLE]
    settings["matches"] = 2 if backend == "linux" else 1
    arena.drop_samples(*(f"{kind}/{name}" for name in names))
    matches = arena.play("gomoku", bots=names, against=["random"], seed=1, **SMALL | settings)
    assert len(matches) == settings["matches"] * len(names) > 0
    return [(seat, match) for match in matches for seat in match.seats if seat.bot != "random"]


@pytest.mark.parametrize("fault", Fault)
def test_each_misbehaving_bot_forfeits_by_the_right_name_and_the_run_goes_on(arena, fault, backend):
    seats = meet_random(
        arena, fault, backend=backend, move_time="200ms" if fault is Fault.TIMEOUT else "10s"
    )

    assert {seat.bot: seat.fault for seat, _ in seats if seat.fault is not fault} == {}
    for seat, match in seats:
        assert (match.status, match.winner) == ("finished", "random")
        assert match.seat_of("random").fault is None
        assert EVIDENCE.get(seat.bot, "") in seat.detail
    arena.cli("verify")


def test_harmless_bots_play_on(arena, backend):
    seats = meet_random(arena, "harmless", backend=backend, move_time="10s", memory="256M")

    assert {seat.bot: seat.detail for seat, _ in seats if seat.fault} == {}
    assert all(seat.moves >= 4 for seat, _ in seats)


@pytest.mark.usefixtures("backend")
def test_a_crash_keeps_its_traceback_from_the_bots_own_file_on(arena):
    arena.drop_samples("crash/raises")
    match, _ = arena.play("gomoku", bots=["raises", "random"])

    lines = match.seat_of("raises").output.splitlines()
    assert lines[1].startswith('  File "raises.py", line 6, in choose')
    assert lines[-1] == "ZeroDivisionError: division by zero"


@pytest.mark.usefixtures("backend")
def test_output_keeps_its_head_and_its_tail(arena):
    arena.drop_samples("harmless/prints_megabytes")
    (match,) = arena.play("gomoku", bots=["prints_megabytes", "random"], matches=1, **SMALL)

    output = match.seat_of("prints_megabytes").output
    assert output.startswith("first words\n")
    assert output.endswith("last words\n")
    assert "bytes left out" in output
    assert len(output) < 17_000


def test_a_match_that_both_seats_forfeit_has_no_ranks(arena):
    arena.drop_samples("crash/raises", "timeout/sleeper")
    matches = arena.play("rpsls", bots=["raises", "sleeper"], move_time="50ms", bank=0)

    for match in matches:
        assert [seat.rank for seat in match.seats] == [None, None]
        assert {seat.fault for seat in match.seats} == {Fault.CRASH, Fault.TIMEOUT}


def test_a_forfeit_ranks_last_whatever_the_score(arena):
    arena.drop(
        "quitter.py",
        """
        from compete import Bot
        class Quitter(Bot):
            def choose(self, state):
                return 5 if len(state.history(0)) < 9 else None
        """,
    )
    arena.drop("ones.py", "def get_robot_move(A, B, i):\n    return 1")
    (match,) = arena.play("rpsls", bots=["quitter", "ones"], matches=1, options={"rounds": 10})

    assert [(seat.points, seat.rank) for seat in match.seats] == [(9, 2), (0, 1)]


def test_at_a_table_the_later_forfeit_ranks_higher_and_the_rest_play_on(arena):
    arena.drop_samples("crash/raises", "crash/raises_in_init")
    bots = ["raises_in_init", "raises", "random", "random"]
    (match,) = arena.play("risk", bots=bots, seats=4, matches=1, options={"max_rounds": 2})

    assert [seat.rank for seat in match.seats[:2]] == [4, 3]
    assert all(seat.moves > 10 and seat.fault is None for seat in match.seats[2:])
    arena.cli("verify")


def test_a_bot_that_cannot_load_is_reported_once_and_left_out(arena):
    arena.drop_samples(*(f"unloadable/{name}" for name in samples("unloadable")))
    arena.drop("bad_syntax.py", "def choose(:\n")
    arena.drop("empty/notes.txt", "")
    result = arena.run("attrition", load_time="500ms", matches=1, options={"armies": "5"})

    reasons = {each.bot: each.reason for each in result.skipped}
    assert len(reasons) == len(result.skipped) == len(samples("unloadable")) + 2
    assert 'File "bad_syntax.py", line 1' in reasons["bad_syntax"]
    assert 'File "missing_import.py", line' in reasons["missing_import"]
    assert "No module named 'no_such_library'" in reasons["missing_import"]
    assert "was stopped for passing its limit of 500ms for loading" in reasons["hangs_at_import"]
    assert "TwoBots and Another" in reasons["two_bots"]
    assert "no subclass of compete.Bot" in reasons["no_bot"]
    assert "Did you mean 'gomoku'" in reasons["misspells_its_game"]
    assert "no bot.py" in reasons["empty"]
    assert result.matches
    assert not reasons.keys() & {name for (name,) in arena.sql("SELECT name FROM bots")}
