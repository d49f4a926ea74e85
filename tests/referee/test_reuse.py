"""`--reuse` keeps a program's process between matches."""

import os
from contextlib import suppress

import psutil
import pytest
from processes import are_gone, eventually

import compete
from compete import Fault, InputError

COUNTER = """
import json, sys, time

matches = 0
for line in sys.stdin:
    request = json.loads(line)
    if request["type"] == "start":
        matches, info = matches + 1, request["info"]
        acts = matches == info.get("at")
        if acts and info["how"] == "exit":
            sys.exit()
        print("match", matches, file=sys.stderr, flush=True)
        answer = {"protocol": 1}
    else:
        hoard = b"x" * (100 << 20) if acts and info["how"] == "spend" else b""
        until = time.process_time() + (0.3 if hoard else 0)
        while time.process_time() < until:
            pass
        del hoard
        answers = {"illegal": {"move": 99}, "resign": {"resign": True}}
        answer = answers.get(acts and info["how"], {"move": 1})
        answer["note"] = {"count": matches, "bank": request["bank"]}
    print(json.dumps(answer), flush=True)
"""


def play(arena, *bots, **settings):
    arena.drop("counter/bot.toml", 'command = ["python3", "main.py"]')
    arena.drop("counter/main.py", COUNTER)
    settings = {"matches": 4, "reuse": True, "options": {"rounds": 1}} | settings
    return arena.play("rpsls", bots=bots, **settings)


def printed(matches, bot="a"):
    return [match.seat_of(bot).output.strip() for match in matches]


def test_a_process_is_fresh_for_each_match_unless_it_is_to_be_reused(arena):
    fresh = play(arena, "a=counter", "random", matches=2, reuse=None)
    assert printed(fresh) == ["match 1", "match 1"]
    kept = play(arena, "a=counter", "b=counter")
    assert printed(kept) == printed(kept, "b") == ["match 1", "match 2", "match 3", "match 4"]
    assert arena.sql("SELECT plan ->> '$.limits.reuse' FROM runs") == [(0,), (1,)]


def test_no_kept_process_outlives_its_run(arena, backend):
    before = set(psutil.Process().children(recursive=True))
    arena.drop("counter/bot.toml", 'command = ["python3", "main.py"]')
    arena.drop("counter/main.py", COUNTER + "time.sleep(600)")
    seen, counts = set(), []

    def look(match):
        seen.update(psutil.Process(os.getpid()).children(recursive=True))
        counts.extend(notes[1]["count"] for notes in match.notes.values())

    terms = {"bots": ["counter", "random"], "matches": 3, "options": {"rounds": 1}}
    with arena.tournament("rpsls", reuse=True, **terms) as tournament:
        tournament.play(look)
    assert counts == [1, 2, 3]
    assert seen - before
    eventually(lambda: are_gone(each.pid for each in seen - before), patience=10)


@pytest.mark.parametrize(
    ("how", "counts", "faults"),
    [
        ("illegal", [1, 2, 1, 2], [None, Fault.ILLEGAL_MOVE] * 2),
        ("resign", [1, 2, 3, 4], [None] * 4),
        ("exit", [1, 1, 1, 1], [None] * 4),
    ],
)
def test_a_fault_ends_a_process_and_one_that_cannot_go_on_is_replaced_without_blame(
    arena, how, counts, faults
):
    matches = play(arena, f"a=counter:how={how},at=2", "random")
    assert printed(matches) == [f"match {count}" for count in counts]
    assert [match.seat_of("a").fault for match in matches] == faults


def test_time_and_memory_are_counted_for_each_match_apart(arena):
    first, second = play(arena, "a=counter:how=spend,at=1", "random", matches=2, time_control=5)
    assert first.seat_of("a").seconds > 0.3 > 0.1 > second.seat_of("a").seconds
    assert first.seat_of("a").peak_memory > 100 << 20 > second.seat_of("a").peak_memory
    assert second.notes[1][1] == {"count": 2, "bank": 5}


@pytest.mark.parametrize(
    ("answer", "greetings"), [("OK", ["START", "RESTART"]), ("UNKNOWN", ["START"] * 2)]
)
def test_a_brain_is_restarted_if_it_knows_how(arena, answer, greetings):
    script = f"""#!/bin/sh
        while read -r word rest; do case $word in
        START) echo $word >&2; x=0; echo OK;;
        RESTART) echo $word >&2; x=0; echo {answer};;
        BEGIN|TURN|DONE) echo $x,14; x=$((x + 1));;
        esac; done
        """
    arena.drop("pbrain-row", script).chmod(0o755)
    matches = arena.play("gomoku", bots=["a=pbrain-row", "random"], reuse=True, seed=1)
    assert printed(matches) == greetings
    assert [match.winner for match in matches] == ["a", "a"]


def test_a_kept_process_does_not_run_between_its_matches(arena, backend):
    arena.drop("counter/bot.toml", 'command = ["python3", "main.py"]')
    arena.drop("counter/main.py", COUNTER)
    faults = []

    def look(match):
        children = psutil.Process().children(recursive=True)
        eventually(lambda: psutil.STATUS_STOPPED in map(status, children), patience=10)
        faults.append(match.seat_of("counter").fault)

    def status(process):
        with suppress(psutil.NoSuchProcess):
            return process.status()

    terms = {"bots": ["counter", "random"], "matches": 2, "options": {"rounds": 1}}
    with arena.tournament("rpsls", reuse=True, **terms) as tournament:
        tournament.play(look)
    assert faults == [None, None]


def test_a_hosted_contest_refuses_it(arena):
    (arena.folder / "compete.toml").write_text('game = "gomoku"\nreuse = true')
    assert "cannot have `reuse`" in arena.cli_here("host", "--port", "0", status=2).stderr


@pytest.mark.parametrize("known_by", ["its file", "its participants"])
def test_no_run_in_a_hosted_contests_folder_may_have_it(arena, known_by):
    with arena.tournament("rpsls", bots=["random", "nash"], reuse=True):
        pass
    (toml := arena.folder / "compete.toml").write_text('game = "rpsls"\n[contest]\ntitle = "T"')
    if known_by == "its participants":
        arena.cli_here("invite", "ada")
        toml.write_text('game = "rpsls"')
    with pytest.raises(InputError, match="cannot have `reuse`"):
        compete.run("rpsls", reuse=True, bots_dir=arena.bots, db=arena.db)
    for command in ("run --reuse", "run --resume", "compare random nash --reuse"):
        assert "cannot have `reuse`" in arena.cli_here(*command.split(), status=2).stderr
    assert arena.sql("SELECT count(*) FROM matches") == [(0,)]
