import json
import re
import shutil

from handins import BOT, bot, files_in, moodle, write, zipped
from systems import without_syscalls

OTHER = bot(pick="moves[-1]")


def collect(arena, handins, *flags):
    write(arena.folder, {"download.zip": moodle(handins)})
    printed = arena.cli_here("collect", "download.zip", *flags, "--json").stdout
    return {row["id"]: row for row in json.loads(printed)["submissions"]}


def test_each_failure_is_its_students_alone_and_nothing_runs_unconfined(arena):
    escape = f"import pathlib; pathlib.Path({str(arena.folder / 'escaped')!r}).touch()"
    handins = {
        ("Ada King", 1): {"a.py": BOT},
        ("Ada King", 2): {"b.py": OTHER},
        ("random", 3): {"bot.py": BOT},
        ("Bob \x1b[31m", 4): {"bot.py": bot(before="import absent_library")},
        ("Cy", 5): {"bot.py": bot(before="from absent_library.part import x")},
        ("Dee", 6): {"bot.py": bot(before=escape), "setup.py": escape},
        ("Eve", 7): {"bot.py": BOT, "../../outside.py": ""},
        ("Flo", 8): {"w.zip": zipped({"bot.py": BOT})[:60]},
    }
    write(arena.folder, {"download.zip": moodle(handins)})
    printed = arena.cli("collect", "download.zip").stdout
    assert "3 ready, 5 failed, 0 late" in printed
    assert "absent_library (2)" in printed
    assert "w.zip is damaged" in printed
    assert "leads outside its folder" in printed
    assert "may not start a process, use the network or reach other files" in printed
    assert "\x1b" not in printed
    assert {"Ada-King-1", "Ada-King-2", "random-3"} < {path.name for path in arena.bots.iterdir()}
    made = {path.name for path in arena.folder.iterdir()}
    assert made == {"download.zip", "bots", "bots.students.json"}


def test_collecting_again_changes_only_what_changed_and_keeps_the_organisers_files(arena):
    arena.drop("Dee.py", OTHER)
    handins = {
        (name, n): {"bot.py": BOT} for n, name in enumerate(["Ada", "Bob", "Cy", "Dee", "Eve"])
    }
    handins["Bob", 1]["old.txt"] = ""
    collect(arena, handins)
    untouched = (arena.bots / "Ada/bot.py").stat()
    arena.drop("Cy/bot.py", "# mended\n" + BOT)

    handins["Bob", 1] = handins["Cy", 2] = handins["Ada", 9] = {"new.py": OTHER}
    handins["Eve", 4] = {"report.pdf": ""}
    rows = collect(arena, handins)
    assert {row["bot"]: (row["change"], row["status"]) for row in rows.values()} == {
        "Ada": ("unchanged", "ready"),
        "Ada-9": ("new", "ready"),
        "Bob": ("updated", "ready"),
        "Cy": ("kept", "ready"),
        "Dee-3": ("unchanged", "ready"),
        "Eve": ("updated", "failed"),
    }
    assert {name: text.decode() for name, text in files_in(arena.bots).items()} == {
        "Ada/bot.py": BOT,
        "Ada-9/bot.py": OTHER,
        "Bob/bot.py": OTHER,
        "Cy/bot.py": "# mended\n" + BOT,
        "Dee-3/bot.py": BOT,
        "Dee.py": OTHER,
    }
    assert (arena.bots / "Ada/bot.py").stat().st_mtime_ns == untouched.st_mtime_ns


def test_what_is_new_or_changed_with_late_stays_late_until_it_changes(arena):
    on_time = {("Ada", 1): {"bot.py": BOT}, ("Bob", 2): {"bot.py": BOT}}
    later = on_time | {("Bob", 2): {"bot.py": OTHER}, ("Cy", 3): {"report.pdf": ""}}

    def late(*args):
        return [row["bot"] for row in collect(arena, *args).values() if row["late"]]

    assert late(on_time) == []
    shutil.rmtree(arena.bots)
    assert late(later, "--late") == late(later) == ["Bob", "Cy"]
    assert late(later, "--on-time", "Cy") == late(later) == ["Bob"]
    refusal = arena.cli_here("collect", "download.zip", "--on-time", "Bo", status=2).stderr
    assert "Bob" in refusal
    assert late(on_time) == []
    assert late(later, "--late") and late(later, "--on-time", "*") == []


def test_a_register_from_before_late_could_be_given_is_read_whole(arena):
    student = {"system": "canvas", "id": "7", "name": "kingada", "accounts": []}
    record = {"bot": "ada", "student": student, "late": True, "problem": "", "written": "1f"}
    old = {"anonymous": False, "records": {"canvas:7": record | {"written_at": "2027-01-01"}}}
    write(arena.folder, {"bots.students.json": json.dumps(old)})
    collect(arena, {("Bob", 2): {"bot.py": BOT}})
    records = json.loads((arena.folder / "bots.students.json").read_text())["records"]
    assert records["canvas:7"] == old["records"]["canvas:7"] | {
        "collected_late": False,
        "check": None,
    }


def test_identical_files_are_reported_across_downloads(arena):
    collect(arena, {("Ada", 1): {"mine.py": BOT}, ("Dee", 4): {"a.pdf": ""}})
    handins = {("Bob", 2): {"b.py": BOT}, ("Cy", 3): {"c.py": OTHER}, ("Eve", 5): {"a.pdf": ""}}
    assert [row["same_as"] for row in collect(arena, handins).values()] == [["Ada"], [], []]
    assert re.search(r"Bob .* unchanged +Ada", arena.cli_here("collect", "download.zip").stdout)


def test_pseudonyms_are_stable_and_real_names_reach_only_the_marks(arena):
    scheme = 'game = "rpsls"\noptions = { rounds = 1 }\nmove_time = "20s"\n[marks]\nsound = 10'
    write(arena.folder, {"compete.toml": scheme})
    handins = {
        ("Ada Lovelace", 1): {"Lovelace_bot.py": BOT},
        ("Bob Babbage", 2): {"Babbage.pdf": ""},
        ("Cy Turing", 3): {"turing/x.py": bot(pick="1 / 0")},
    }
    first = collect(arena, handins, "--anonymous")
    shutil.rmtree(arena.bots)
    again = collect(arena, dict(reversed(handins.items())))
    assert {n: row["bot"] for n, row in first.items()} == {
        n: row["bot"] for n, row in again.items()
    }
    field = [f"--bot={first[number]['bot']}" for number in "13"]
    ran = arena.cli_here("run", *field, "--against", "random", "--jobs", 1).output
    arena.cli_here("feedback")
    seen = str([first, ran, list(files_in(arena.folder))]).encode() + arena.db.read_bytes()
    seen += b"".join(b"".join(files_in(arena.folder / f).values()) for f in ("site", "feedback"))
    assert [name for name in (b"lovelace", b"babbage", b"cy turing") if name in seen.lower()] == []
    marks = {row["name"]: row["mark"] for row in arena.json("marks")["marks"]}
    assert marks == {"Ada Lovelace": 10, "Bob Babbage": 0, "Cy Turing": 0}


def test_collecting_needs_the_sandbox(arena):
    write(arena.folder, {"download.zip": moodle({("Ada", 1): {"bot.py": BOT}})})
    no_landlock = without_syscalls("landlock_create_ruleset")
    with arena.start("collect", "download.zip", preexec_fn=no_landlock) as process:
        assert "sandbox" in process.communicate()[1]
    assert process.returncode
    assert not arena.bots.exists()
