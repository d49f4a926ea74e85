"""An entry may not use a built-in or a plugin's bot."""

import json

import pytest
from handins import BOT, bot, write
from hosting import configure, enter, hosted, invite
from processes import eventually

from compete import InputError

REASON = "used a built-in or a plugin's bot"
CLASS = 'game = "rpsls"\noptions = { rounds = 2 }\n[marks]\nsound = 100\n'
MODULE = "compete.bots.rpsls.baselines"
FILE = "__import__('compete').__path__[0] + '/bots/rpsls/baselines.py'"
BORROWER = f"from {MODULE} import Nash\nclass Mine(Nash): pass"
LATE = bot(pick=f"__import__('{MODULE}') and 1")
ROUTES = {
    "statement": "from compete.bots.gomoku.classic.bots import Greedy",
    "its_search": "import compete.bots.gomoku.classic.search",
    "caught": f"try:\n    import {MODULE}\nexcept BaseException:\n    pass",
    "by_importlib": f"import importlib\nimportlib.import_module({MODULE[::-1]!r}[::-1])",
    "by_runpy": f"import runpy\nrunpy.run_module('{MODULE}')",
    "by_path": f"import runpy\nrunpy.run_path({FILE})",
    "by_exec": f"exec(open({FILE}).read())",
    "by_pathlib": f"import pathlib\npathlib.Path({FILE}).read_text()",
    "by_os": f"import os\nos.open(path={FILE}, flags=os.O_RDONLY)",
    "by_raw_file": f"import io\nio.FileIO({FILE})",
    "by_linecache": f"import linecache\nlinecache.getlines({FILE})",
    "renamed": f"import sys, os\nsys.path.append(os.path.dirname({FILE}))\nimport baselines",
    "weights": "import pkgutil as p\np.get_data('compete', 'bots/gomoku/threats/trained/caro.npz')",
    "entry_point": "import pkgutil, importlib.metadata as m\n"
    "pkgutil.resolve_name(m.entry_points(group='compete')['rpsls-bots'].load()"
    ".compete_bots()[0].target)",
    "registry": "import pkgutil\nfrom compete.platform.registry import Registry\n"
    "pkgutil.resolve_name(Registry().installed_bots('rpsls')['nash'].target)",
}
HONEST = """
import sys, numpy
from compete import Bot, BotEntry, hookimpl
from compete.platform.registry import Registry
from compete.plugins.attrition import Attrition, survivors
from compete.plugins.gomoku import Board
from compete.plugins.risk import Phase, Risk, conquest_odds, moves
if False:
    from compete.bots.gomoku.classic.bots import Greedy
assert not Bot.__subclasses__() and "compete.bots.gomoku.classic.bots" not in sys.modules
assert not Registry().problems
import io, tempfile
class Files:
    opener = open
with tempfile.NamedTemporaryFile() as file:
    numpy.save(file, [7])
    file.flush()
    assert numpy.load(file.name) == 7 and Files().opener(file=file.name, mode="rb").read()
    assert io.FileIO(file.fileno(), closefd=False).readable()
"""


def skipped(arena, *flags):
    arena.cli_here("run", "--against", "nash", "--matches", 1, "--jobs", 1, *flags)
    return dict(arena.sql("SELECT bot, reason FROM skipped"))


def test_in_a_class_every_route_to_a_built_in_bot_is_refused(arena):
    write(arena.bots, {f"{name}.py": bot(before=line) for name, line in ROUTES.items()})
    write(arena.bots / "helped", {"bot.py": "from helper import Mine", "helper.py": BORROWER})
    write(arena.bots / "program", {"bot.toml": 'command = ["python3", "a.py"]', "a.py": BORROWER})
    arena.drop("honest.py", bot(before=HONEST))
    write(arena.folder, {"compete.toml": CLASS})

    reasons = skipped(arena)

    assert {name for name in reasons if REASON in reasons[name]} == {*ROUTES, "helped", "program"}
    assert "honest" not in reasons
    assert 'File "helper.py", line 1' in reasons["helped"]
    assert arena.sql("SELECT DISTINCT fault FROM seats") == [(None,)]


@pytest.mark.parametrize("backend", ["", "portable"])
def test_check_refuses_it_in_a_class_or_a_contest_unless_that_is_allowed(
    arena, monkeypatch, backend
):
    if backend:
        monkeypatch.setenv("COMPETE_BACKEND", backend)
    flags = ["--game", "rpsls", *["--unconfined"] * bool(backend)]
    arena.drop("ada.py", BORROWER)
    for config, is_refused in {
        "": False,
        "[marks]": True,
        "[contest]": True,
        "allow_installed_bots = true\n[marks]": False,
        "allow_installed_bots = false": True,
    }.items():
        write(arena.folder, {"compete.toml": f"options = {{ rounds = 1 }}\n{config}"})
        said = arena.cli_here("check", "ada", *flags, status=int(is_refused)).stdout
        assert (REASON in said) == is_refused


def test_a_collected_bot_is_an_entry_in_any_folder_and_the_organisers_own_is_not(arena):
    write(arena.folder / "class", {"ash.py": BORROWER, "birch.py": BOT})
    arena.drop("staff.py", BORROWER)
    collected = json.loads(arena.cli_here("collect", "class", "--game", "rpsls", "--json").stdout)
    assert [REASON in each["problem"] for each in collected["submissions"]] == [True, False]
    assert list(skipped(arena, "--game", "rpsls", "--option", "rounds=1")) == ["ash"]


def test_a_late_import_is_a_fault_on_workers_and_after_a_resume(arena):
    arena.drop("late.py", LATE)
    with arena.tournament("rpsls", bots=["late", "nash"], matches=4, options={"rounds": 1}):
        pass
    write(arena.folder, {"compete.toml": "[marks]"})
    arena.cli("run", "--resume", "--jobs", 2)
    arena.run("rpsls", bots=["late", "nash"], matches=2, options={"rounds": 1})

    faults = arena.sql("SELECT fault, detail FROM seats WHERE fault IS NOT NULL")
    assert [(fault, REASON in detail) for fault, detail in faults] == [("crash", True)] * 6


def test_a_stored_version_is_an_entry_too(arena):
    arena.drop("ada.py", BORROWER)
    [match] = arena.play("rpsls", bots=["ada", "nash"], matches=1, options={"rounds": 1})
    write(arena.folder, {"compete.toml": "[contest]"})
    with pytest.raises(InputError, match=REASON):
        arena.run("rpsls", bots=[f"ada@{match.seat_of('ada').version[:8]}", "nash"])


def test_an_upload_is_rejected_and_a_late_import_forfeits_on_the_ladder(arena):
    contest = configure(arena, top='game = "rpsls"\nbot = ["nash"]\noptions = { rounds = 1 }')
    enter(arena, contest, late=LATE)
    [token] = invite(arena, "ada")
    with hosted(arena) as visitor:
        ada = visitor.holding(token)
        assert REASON in ada.verdict(ada.upload(BORROWER).json["id"])["problem"]
        faults = eventually(lambda: arena.sql("SELECT detail FROM seats WHERE fault IS NOT NULL"))
    assert REASON in faults[0][0]


PLUGIN = """
from compete import Bot, BotEntry, hookimpl
from compete.plugins.rpsls.rules import Rpsls

class Hands(Rpsls):
    name = "hands"

class Perfect(Bot):
    def choose(self, state):
        return 1

@hookimpl
def compete_games():
    return [Hands]

@hookimpl
def compete_bots():
    return [BotEntry(name="perfect", target="hands:Perfect", game="hands")]
"""


def test_a_plugins_game_may_be_imported_but_not_the_bot_in_its_module(arena):
    plugin = {
        "hands.py": PLUGIN,
        "hands-1.dist-info/METADATA": "Name: hands\nVersion: 1",
        "hands-1.dist-info/entry_points.txt": "[compete]\nhands = hands",
    }
    arena.environment["PYTHONPATH"] = str(write(arena.folder / "plugin", plugin))
    refused = {
        "subclass": "from hands import Perfect\nclass Mine(Perfect): pass",
        "named": "from hands import Perfect as BOT",
        "found": bot(before="import compete\ncompete.Bot.__subclasses__()[0]()"),
        "method": bot(before="import sys\nsys.modules['hands'].Perfect.choose(None, None)"),
        "again": bot(before="import hands, importlib\nimportlib.reload(hands)"),
    }
    traces = "from hands import *\nimport linecache, hands\nlinecache.getline(hands.__file__, 1)"
    write(arena.bots, {f"{n}.py": text for n, text in refused.items()})
    arena.drop("honest.py", bot(before=traces))
    write(arena.folder, {"compete.toml": CLASS.replace("rpsls", "hands")})

    arena.cli("run", "--against", "perfect", "--jobs", 1)

    reasons = arena.sql("SELECT bot, reason FROM skipped")
    assert {name: REASON in reason for name, reason in reasons} == dict.fromkeys(refused, True)
    assert arena.sql("SELECT DISTINCT fault FROM seats") == [(None,)]
