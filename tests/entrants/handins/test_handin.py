import gzip
import io
import stat
import tarfile
import zipfile
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from handins import BOT, bot, files_in, notebook, tarred, write, zipped
from hypothesis import given, settings
from hypothesis import strategies as st

from compete.entrants.handins.finding import ProgramPatterns
from compete.entrants.handins.handin import unpack_handin
from compete.entrants.snapshot import take_snapshot
from compete.referee.launcher import LoadError

MAKE = ProgramPatterns(executables=["pbrain-*"], words=["make", "./pbrain-gomoku-ai"])
OTHER = bot("Other", pick="moves[-1]")
HELPED = bot(before="from scoring import best", pick="best(moves)")
HELPER = "def best(moves):\n    return moves[0]\n"
WEIGHED = bot(before="open('weights.json').close()")

# Each of these must play. They are tried together, by one command.
SOUND = {
    "any-name": {"My Bot (1).py": BOT, "report.pdf": "%PDF"},
    "hidden-ending": {"bot.py.txt": BOT},
    "capitals": {"BOT.PY": BOT},
    "notebook-in-capitals": {"FINAL.IPYNB": notebook(BOT)},
    "utf-16": {"agent.py": BOT.encode("utf-16")},
    "nested": {"a.zip": zipped({"a/b.tar.gz": tarred({"./b/c.zip": zipped({"c/x.py": BOT})})})},
    "xz": {"work.tar.xz": tarred({"work/bot.py": BOT}, "xz")},
    "tar-named-zip": {"work.zip": tarred({"bot.py": BOT}, "")},
    "backslashes": {"a.zip": zipped({"a\\agent.py": HELPED, "a\\scoring.py": HELPER})},
    "loose-and-zipped": {"bot.py": BOT, "work.zip": zipped({"work/bot.py": BOT})},
    "helper-zipped": {"bot.py": HELPED, "rest.zip": zipped({"scoring.py": HELPER})},
    "weights-loose": {"work.zip": zipped({"bot.py": WEIGHED}), "weights.json": "{}"},
    "zip-as-data": {
        "bot.py": bot(before="import zipfile; zipfile.ZipFile('book.zip')"),
        "book.zip": zipped({"book.txt": ""}),
    },
    "helper-downloaded-twice": {"bot (2).py": HELPED, "Scoring (1).py": HELPER},
    "package": {
        "p/src/mine/agent.py": bot(before="from mine.scoring import best", pick="best(moves)"),
        "p/src/mine/scoring.py": HELPER,
        "p/tests/test_agent.py": OTHER,
    },
    "weights-above": {
        "p/src/agent.py": bot(before="open('models/w.npy').close()"),
        "p/models/w.npy": "",
    },
    "bot-py-is-a-helper": {"bot.py": HELPER, "main.py": HELPED.replace("scoring", "bot")},
    "bot-py-chooses": {"bot.py": "from a import Entry", "a.py": BOT, "b.py": OTHER},
    "bot-py-beside-rivals": {"bot.py": BOT, "sparring.py": OTHER, "old/bot.py": OTHER},
    "base-class": {
        "base.py": "from compete import Bot\nclass Base(Bot):\n    pass",
        "mine.py": BOT.replace("compete import Bot", "base import Base").replace("(Bot)", "(Base)"),
        "test_mine.py": OTHER,
    },
    "private-sparring-partner": {"mine.py": BOT, "sparring.py": bot("_Other", pick="None")},
    "bot-py-imports-its-bot": {
        "bot.py": bot("_Dummy", pick="None", before="from agent import Entry"),
        "agent.py": BOT,
    },
    "robot-beside-a-class": {
        "bot.py": "def get_robot_move(A, B, i):\n    return 1",
        "sparring.py": bot(pick="None"),
    },
    "example-in-docstring": {"agent.py": HELPED, "scoring.py": f'"""{OTHER}"""\n{HELPER}'},
    "environments": {
        "work.zip": zipped(
            {"agent.py": BOT, "e/pyvenv.cfg": "", "e/lib/x.py": OTHER, ".git/y.py": OTHER}
            | {"conda/conda-meta/history": "", "conda/z.py": OTHER, "__MACOSX/._agent.py": "\0"}
            | {".ipynb_checkpoints/agent-checkpoint.py": OTHER}
        )
    },
    "logs": {
        "bot.py": bot(
            before="import os\nfor name in 'bot.log', 'out/moves.txt', 'big.log':\n"
            "    open(name, 'a').write('more')\n"
            "open(os.path.join(os.path.dirname(__file__), 'bot.log'), 'w')"
        ),
        "bot.log": "earlier",
        "out/moves.txt": "earlier",
        "big.log": "earlier\n" * 500_000,
    },
    "log-as-data": {
        "bot.py": bot(before="assert open('games.log').read()"),
        "games.log": "earlier\n" * 10_000,
    },
    "notebook-in-utf-16": {"a.ipynb": notebook(BOT).encode("utf-16")},
    "notebook": {
        "Untitled3.ipynb": notebook(
            "!pip install compete\n%matplotlib inline",
            "from google.colab import drive\ndrive.mount('/content')",
            "this cell never ran (",
            "%%bash\nls",
            "%%time\nfrom __future__ import annotations\n" + bot(pick="best(moves)"),
            "FIRST = 0",
            "def best(moves):\n    return (moves[FIRST\n % len(moves)])",
            "raise SystemExit('an experiment')",
        )
    },
    "notebook-writes-files": {
        "n.ipynb": notebook(f"%%writefile scoring.py\n{HELPER}", f"%%writefile bot.py\n{HELPED}")
    },
    "notebook-from-a-browser": {"a.ipynb.json": notebook(BOT)},
    "inside-our-checkout": {
        "c/bots/mine.py": BOT,
        "c/Makefile": "",
        "c/src/compete/platform/bot.py": "",
        "c/src/compete/bots/theirs.py": OTHER,
        "c/examples/c-bot/bot.toml": "command = ['./bot']",
    },
    "with-a-web-app": {
        "a.zip": zipped({"a.py": BOT} | {f"ui/node_modules/{n}": "" for n in range(2001)})
    },
    "notebook-and-its-export": {"a.ipynb": notebook(BOT), "a.py": f"# In[1]:\n{BOT}"},
    "notebook-and-bot-py": {"bot.ipynb": notebook(OTHER), "bot.py": BOT},
}


def test_bots_play_however_they_were_wrapped(arena):
    for name, files in SOUND.items():
        write(arena.folder / "class" / name, files)
    collected = arena.json("collect", "class", "--game", "rpsls")["submissions"]
    assert {each["bot"]: each["problem"] for each in collected} == dict.fromkeys(SOUND, "")
    run = arena.run("rpsls", bots=list(SOUND), against=["random"], matches=1, options={"rounds": 1})
    assert len(run.matches) == len(SOUND)
    assert [seat for match in run.matches for seat in match.seats if seat.fault] == []
    assert list(files_in(arena.bots / "environments")) == ["bot.py"]
    assert list(files_in(arena.bots / "any-name")) == ["bot.py"]
    for name in ("bot-py-beside-rivals", "notebook-and-bot-py"):
        assert (arena.bots / name / "bot.py").read_text() == BOT


def test_an_archive_or_a_notebook_that_is_dropped_into_bots_plays(arena):
    arena.drop("ada.zip", zipped({"work/agent.py": HELPED, "work/scoring.py": HELPER}))
    arena.drop("bob.tar.gz", tarred({"bot.py": BOT}))
    arena.drop("cy.ipynb", notebook(BOT))
    arena.drop("dee.zip", b"PK\3\4")
    run = arena.run("rpsls", bots=["ada", "bob", "cy", "dee"], options={"rounds": 1})
    assert {seat.bot for match in run.matches for seat in match.seats} == {"ada", "bob", "cy"}
    assert [(each.bot, "damaged" in each.reason) for each in run.skipped] == [("dee", True)]


def link(kind):
    entry = tarfile.TarInfo()
    entry.type, entry.linkname = kind, "../elsewhere"
    return entry


def zip_with_link():
    entry = zipfile.ZipInfo("weights")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zipped({"bot.py": BOT, entry: "../elsewhere"})


def patched(archive, *, at, value):
    """Change the first entry of a zip's index."""
    start = archive.index(b"PK\1\2") + at
    return archive[:start] + value + archive[start + len(value) :]


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth else {"bot.py": BOT})


def huge_header():
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz", pax_headers={"a": "1" * 1_000_000}) as out:
        out.addfile(tarfile.TarInfo("bot.py"))
    return archive.getvalue()


def claiming(megabytes):
    return patched(
        zipped({"w.bin": "", "bot.py": BOT}), at=24, value=(megabytes << 20).to_bytes(4, "little")
    )


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({"a.py": BOT, "b.py": OTHER}, "more than one bot: a.py and b.py"),
        (
            {"trainee.py": BOT, "testudo.py": BOT + "#", "b.py": OTHER},
            "b.py, testudo.py and trainee",
        ),
        (
            {"ash.py": BOT, "old.py": "from ash import *\nclass Old(Entry): pass"},
            "ash.py and old.py",
        ),
        ({"a.py": BOT, "b.py": "def agent(obs): return 0"}, "a.py and b.py"),
        ({"a.py": BOT, "a.ipynb": notebook(OTHER)}, "a.py and a.ipynb"),
        ({"a.py": BOT, "b.ipynb": notebook(OTHER)[:50]}, "b.ipynb is not a whole notebook"),
        (
            {"bot.py": HELPED, "scoring (1).py": HELPER, "scoring (2).py": ""},
            "could each be scoring.py",
        ),
        ({"v1/bot.py": BOT, "v2/bot.py": OTHER}, "more than one bot"),
        ({"bot.py": BOT, "final.zip": zipped({"bot.py": OTHER})}, "more than one bot"),
        ({"bot.py": BOT, "final.zip": zipped({"f/bot.py": OTHER})}, "more than one bot"),
        ({"a.py": BOT, "b.ipynb": notebook(OTHER)}, "more than one bot"),
        (
            {"a/bot.py": HELPED, "a/scoring.py": HELPER, "b/bot.py": HELPED, "b/scoring.py": ""},
            "more than one bot",
        ),
        ({"a/bot.toml": "command=['a']", "b/bot.toml": "command=['b']"}, "more than one bot"),
        ({"report.pdf": "", "onlinetext.html": ""}, "only onlinetext.html and report.pdf"),
        ({"main.c": "", "Makefile": "", "plot.py": ""}, r"\[submission\]"),
        ({"a.zip": zipped({})}, "empty"),
        ({"a.zip": b""}, "a.zip is damaged"),
        ({"a.zip": zipped({"bot.py": BOT})[:60]}, "a.zip is damaged"),
        ({"a.zip": patched(zipped({"bot.py": BOT}), at=16, value=b"!")}, "bot.py is damaged"),
        ({"a.tgz": tarred({"bot.py": BOT})[:-30]}, "a.tgz is damaged"),
        ({"a.ipynb": notebook(BOT)[:50]}, "not a whole notebook"),
        ({"a.zip": patched(zipped({"bot.py": BOT}), at=8, value=b"\1")}, "encrypted"),
        ({"a.zip": zipped({"bot.py": BOT}, zipfile.ZIP_BZIP2)}, "default method"),
        ({"a.rar": b"Rar!\x1a\7"}, "RAR archive"),
        ({"a.zip": b"7z\xbc\xaf"}, "7-Zip archive"),
        ({"a.zip": zipped({"bot.py": BOT, "../x": ""})}, "outside its folder"),
        ({"a.zip": zipped({"bot.py": BOT, "a\\..\\..\\x": ""})}, "outside its folder"),
        ({"a.zip": zipped({"bot.py": BOT, "C:\\x": ""})}, "outside its folder"),
        ({"a.tar": tarred({"bot.py": BOT, "/x": ""})}, "outside its folder"),
        ({"a.zip": zipped({"bot.py": BOT, "x" * 300: ""})}, "too long"),
        ({"a.zip": zipped({"bot.py": BOT, "x": "", "x/y": ""})}, "both a file and a folder"),
        ({"a.zip": zip_with_link()}, "weights is a link"),
        ({"a.tar": tarred({"bot.py": BOT, "w": link(tarfile.SYMTYPE)})}, "w is a link"),
        ({"a.tar": tarred({"bot.py": BOT, "w": link(tarfile.LNKTYPE)})}, "w is a link"),
        ({"a.tar": tarred({"bot.py": BOT, "w": link(tarfile.FIFOTYPE)})}, "not an ordinary file"),
        ({"a.zip": claiming(200)}, "too large when unpacked: the limit is 128M, and w.bin"),
        ({"a.zip": zipped({"bot.py": BOT} | {f"{n}": "" for n in range(2000)})}, "too many files"),
        ({"a.tgz": huge_header()}, "list of files is too large"),
        ({"a.zip": nested(6)}, "archives within archives"),
    ],
)
def test_a_hand_in_is_refused_with_its_cause_and_writes_nothing_elsewhere(tmp_path, files, problem):
    source = write(tmp_path / "in", files)
    (tmp_path / "a/b").mkdir(parents=True)
    with pytest.raises(LoadError, match=problem):
        unpack_handin(source, tmp_path / "a/b/bot", programs=ProgramPatterns())
    assert all(path.startswith(("in/", "a/b/bot/")) for path in files_in(tmp_path))


def test_an_archive_that_expands_without_end_is_refused(tmp_path):
    source = write(tmp_path / "in", {"a.tgz": gzip.compress(bytes(1 << 20)) * 600})
    with pytest.raises(LoadError, match="too large when unpacked: the limit is 512M"):
        unpack_handin(source, tmp_path / "bot", programs=ProgramPatterns())


def test_links_in_what_is_left_out_do_no_harm(tmp_path):
    files = {"bot.py": BOT, "env/pyvenv.cfg": "", "env/bin/python": link(tarfile.SYMTYPE)}
    unpack_handin(write(tmp_path / "in", {"a.tgz": tarred(files)}), tmp_path / "bot", programs=MAKE)
    assert list(files_in(tmp_path / "bot")) == ["bot.py"]


def test_a_repository_is_found_by_the_makefile_that_makes_the_organisers_program(tmp_path):
    files = {
        "g-main/report/Makefile": "all:\n\tlatex report",
        "g-main/code/Makefile": "NAME = pbrain-gomoku-ai",
        "g-main/code/lib/Makefile": "all:",
        "g-main/code/tools/plot.py": "class Bot: pass\nclass Mine(Bot): pass",
        "g-main/code/configure": "#!/bin/sh",
    }
    unpack_handin(write(tmp_path / "in", {"g.zip": zipped(files)}), tmp_path / "b", programs=MAKE)
    assert list(files_in(tmp_path / "b")) == [
        "Makefile",
        "configure",
        "lib/Makefile",
        "tools/plot.py",
    ]
    assert (tmp_path / "b/configure").stat().st_mode & stat.S_IXUSR


def test_a_toolchains_settings_are_kept_and_other_hidden_files_are_not(tmp_path):
    kept = {".cargo/config.toml": "", ".mvn/maven.config": "", "bot.toml": "command = ['a']"}
    hidden = {".cargo/credentials.toml": "", ".cargo/.DS_Store": "", ".env": "", ".git/HEAD": ""}
    source = write(tmp_path / "in", kept | hidden)
    unpack_handin(source, tmp_path / "bot", programs=MAKE)
    assert list(files_in(tmp_path / "bot")) == list(kept)
    archive = zipfile.ZipFile(io.BytesIO(take_snapshot(source).archive))
    assert archive.namelist() == [f"in/{name}" for name in kept]


def unpacks_or_is_refused(name, data):
    with TemporaryDirectory() as temporary:
        source = write(Path(temporary), {name: data}) / name
        for programs in (ProgramPatterns(), MAKE):
            with suppress(LoadError):
                unpack_handin(
                    source, Path(temporary, f"bot{len(programs.words)}"), programs=programs
                )
        assert all(path.startswith((name, "bot")) for path in files_in(Path(temporary)))


PROJECT = {"p/agent.py": HELPED, "p/scoring.py": HELPER, "p/n.ipynb": notebook("x = 1")}
SAMPLES = [
    ("a.zip", zipped(PROJECT, zipfile.ZIP_STORED)),
    ("a.zip", zipped(PROJECT)),
    ("a.tar", tarred(PROJECT, "")[:3600]),
    ("a.tgz", tarred(PROJECT)),
    ("a.ipynb", notebook("%%writefile a.py\nx", "!ls", BOT).encode()),
]


@settings(max_examples=200)
@given(st.sampled_from(SAMPLES), st.lists(st.tuples(st.integers(0, 4000), st.binary(max_size=4))))
def test_no_damage_gives_anything_but_a_refusal(sample, changes):
    name, data = sample[0], bytearray(sample[1])
    for at, new in changes[:4]:
        data[at % len(data) : at % len(data) + len(new)] = new
    unpacks_or_is_refused(name, bytes(data))


WORDS = [
    "..",
    ".",
    "",
    "a",
    "src",
    "bot.py",
    "a.py",
    "bot.toml",
    "Makefile",
    "a.zip",
    "n.ipynb",
    "é",
]
TEXTS = [BOT, OTHER, HELPED, "import src, a", "'a.py'", notebook(BOT), zipped({"bot.py": BOT}), ""]
TEXTS += [notebook("%%writefile ..\nx"), notebook("%%writefile ''\nx", "%%writefile a.py")]


@settings(max_examples=200)
@given(
    st.dictionaries(
        st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map("/".join).filter(bool),
        st.sampled_from(TEXTS),
        max_size=5,
    )
)
def test_no_arrangement_of_files_gives_anything_but_a_bot_or_a_refusal(files):
    unpacks_or_is_refused("a.zip", zipped(files))
