import hashlib
import io
import zipfile

import pytest
from handins import bot, write, zipped

from compete.entrants.snapshot import named_game, take_snapshot

ONE_ROUND = {"against": ["random"], "options": {"rounds": 1}, "matches": 1}


def throws(sign, name, base="Bot"):
    return bot(name, pick=sign).replace("(Bot)", f"({base})")


ASH = throws(1, "Ash")
CEDAR = {"agent.py": ASH, "bot.py": "from agent import Ash" + throws(2, "_Dummy")}


def test_the_only_public_class_plays_or_else_the_one_that_is_named(arena):
    abstract = "from abc import ABC, abstractmethod" + throws(2, "Base", "Bot, ABC")
    files = {
        "private_subclass.py": ASH + throws(2, "_Model", "Ash"),
        "private_base.py": throws(2, "_Base") + throws(1, "Ash", "_Base"),
        "only_private.py": throws(1, "_Ash"),
        "abstract.py": f"{abstract}    @abstractmethod\n    def pick(self): ...\n"
        + throws(1, "Ash", "Base")
        + "    pick = None",
        "alias.py": ASH + "Other = Ash",
        "named.py": ASH + throws(2, "Old", "Ash") + "BOT = Ash",
        "named_private.py": throws(1, "_Ash") + throws(2, "Old") + "BOT = _Ash",
        "constant.py": ASH + "BOT, RIVAL = 1, 2",
        "imported_base/base.py": throws(2, "Base"),
        "imported_base/bot.py": "from base import Base" + throws(1, "Ash", "Base"),
    } | {f"cedar/{name}": text for name, text in CEDAR.items()}
    write(arena.bots, files)
    names = {name.replace("/", ".").partition(".")[0] for name in files}
    matches = arena.play("rpsls", bots=names, **ONE_ROUND)
    assert {m.seats[0].bot: m.log[0].move for m in matches} == dict.fromkeys(names, 1)


def test_two_public_classes_are_refused_by_name(arena):
    files = {
        "subclass.py": ASH + throws(2, "Old", "Ash"),
        "used.py": ASH + throws("isinstance(self, Ash)", "Old"),
        "imported/agent.py": ASH,
        "imported/bot.py": "from agent import Ash" + throws(2, "Old"),
        "misspelt.py": ASH.replace("choose", "chose") + throws(2, "_Dummy"),
        "wrong.py": ASH + "BOT = int",
        "called.py": ASH + throws(2, "_New") + "BOT = _New()",
        "quoted.py": ASH + throws(2, "_New") + "BOT = '_New'",
    }
    write(arena.bots, files)
    reasons = {each.bot: each.reason for each in arena.run("rpsls", **ONE_ROUND).skipped}
    for name in ("subclass", "used", "imported"):
        assert "Ash and Old. Say which plays with a last line such as BOT = Ash" in reasons[name]
    assert "no subclass of compete.Bot with a method choose" in reasons["misspelt"]
    assert "its BOT, int, is no subclass" in reasons["wrong"]
    for name in ("called", "quoted"):
        assert "its BOT must be the class itself. Write BOT = _New" in reasons[name]


def as_released(files):
    """Give the hash and the archive that 0.2.0 stored for a folder `ada`."""
    files = {f"ada/{name}": text for name, text in files.items()}
    whole = "".join(f"{name}\0False\0{len(text)}\0{text}" for name, text in files.items())
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as out:
        for name, text in files.items():
            out.writestr(name, text)
    return hashlib.sha256(whole.encode()).hexdigest(), archive.getvalue()


def test_a_version_is_kept_unless_another_of_its_classes_now_plays(tmp_path):
    for number, files in enumerate([CEDAR, {"bot.py": ASH + throws(2, "_Dummy")}]):
        snapshot = take_snapshot(write(tmp_path / str(number) / "ada", files))
        assert (snapshot.hash == as_released(files)[0]) == (files is not CEDAR)


@pytest.mark.parametrize(
    ("files", "cause"),
    [(CEDAR, "played its private class"), ({"bot.py": ASH + throws(2, "Old")}, "Ash and Old")],
)
def test_a_stored_bot_never_plays_on_as_another_class(arena, files, cause):
    arena.drop("ada/bot.py", ASH)
    with arena.tournament("rpsls", bots=["ada"], **ONE_ROUND):
        pass
    [(source,)] = arena.sql("SELECT hash FROM sources")
    arena.sql("UPDATE sources SET snapshot = ?", as_released(files)[1])

    resumed = arena.cli("run", "--resume", status=2)
    again = arena.cli("compare", f"ada@{source[:8]}", "random", "--game", "rpsls", status=2)

    assert cause in " ".join(resumed.stderr.split())
    assert cause in " ".join(again.stderr.split())
    assert arena.sql("SELECT count(*) FROM matches") == [(0,)]


@pytest.mark.parametrize("line", ["game = 'RPSLS'", 'game: str = "Rpsls"'])
def test_a_bots_game_is_read_in_any_case_and_encoding(line):
    assert named_game(zipped({"ADA.PY": f"class A:\n    {line}".encode("utf-16")})) == "rpsls"
