"""`libraries` says what entries may import, whatever else this machine has."""

import json

import pytest
from handins import bot, write
from hosting import configure, hosted, invite

REASON = "that an entry may import"
GAME = 'game = "rpsls"\noptions = { rounds = 1 }\n'
# Hypothesis needs sortedcontainers. Both are installed for the tests, as pytest is.
LISTED = f'{GAME}libraries = ["Hypothesis", "json"]\n'
LATE = bot(pick="__import__('pytest') and 1")
OPTIONAL = """
from importlib.util import find_spec
assert find_spec("pytest") is None
try:
    import pytest
except ImportError:
    pass
else:
    raise SystemExit("it could import pytest")
"""
PROGRAM = (
    "import {}\ninput()\nprint('{{\"protocol\": 1}}')\nwhile input(): print('{{\"move\": 1}}')"
)
RUN_IT = 'command = ["python3", "-u", "a.py"]'
BOTS = {
    "listed.py": bot(before="import hypothesis, sortedcontainers, numpy, sysconfig, yaml"),
    "optional.py": bot(before=OPTIONAL),
    "own/bot.py": bot(before="import pytest\nassert pytest.MINE"),
    "own/pytest.py": "MINE = True",
    "honest/bot.toml": RUN_IT,
    "honest/a.py": PROGRAM.format("sortedcontainers, helper"),
    "honest/helper.py": "",
    "early.py": bot(before="import pytest"),
    "warmed.py": bot(before="import torch"),
    "other_game.py": bot(before="import pyspiel"),
    "late.py": LATE,
    "program/bot.toml": RUN_IT,
    "program/a.py": PROGRAM.format("pytest"),
}
REFUSED = {"early", "warmed", "other_game", "late", "program"}


def test_check_and_collect_agree_on_what_may_be_imported(arena):
    write(arena.folder / "class", BOTS)
    write(arena.folder, {"compete.toml": LISTED})

    collected = json.loads(arena.cli_here("collect", "class", "--json").stdout)["submissions"]

    problems = {each["bot"]: each["problem"] for each in collected if each["problem"]}
    # Collecting plays no match. A late import forfeits those that it is made in, as it does here.
    assert problems.keys() == REFUSED - {"late"}, problems
    for path in (arena.folder / "class").iterdir():
        is_refused = path.stem in REFUSED
        assert (
            REASON in arena.cli_here("check", path, status=int(is_refused)).stdout
        ) == is_refused


def test_with_no_key_anything_goes_and_with_an_empty_list_only_what_the_game_needs(arena):
    arena.drop("ada.py", LATE)
    write(arena.folder, {"compete.toml": f"{GAME}[marks]"})
    arena.cli_here("check", "ada")
    write(arena.folder, {"compete.toml": f"libraries = []\n{GAME}"})
    arena.cli_here("check", "ada", status=1)
    arena.drop(
        "spiel.py",
        "import pyspiel\nfrom compete import Bot\nclass A(Bot):\n"
        "    def choose(self, state): return state.legal_moves(self.seat)[0]",
    )
    arena.cli_here("check", "spiel", "--game", "openspiel/tic_tac_toe")


@pytest.mark.parametrize("key", ["", "libraries = []"])
def test_collect_says_to_list_a_missing_library_only_if_there_is_a_list(arena, key):
    write(arena.folder, {"compete.toml": GAME + key, "class/bo.py": bot(before="import no_such")})
    said = arena.cli_here("collect", "class").stdout
    assert "no_such (1)" in said
    assert ("add them to `libraries`" in said) == bool(key)


def test_a_library_may_go_by_the_name_that_imports_it(arena):
    arena.drop("ada.py", bot(before="import pyspiel"))
    for name in ("pyspiel", "Open-Spiel"):
        write(arena.folder, {"compete.toml": f'{GAME}libraries = ["{name}"]'})
        arena.cli_here("check", "ada")


@pytest.mark.parametrize("command", ["run", "kit", "collect class", "host --port 0", "check ada"])
def test_the_organiser_is_told_at_once_of_a_library_that_is_missing(arena, command):
    write(arena.folder, {"compete.toml": f'{GAME}libraries = ["no-such"]', "class/bo.py": bot()})
    arena.drop("ada.py", bot())
    said = arena.cli_here(*command.split(), status=2).stderr
    assert "no-such, which is not installed" in said
    assert [path.name for path in arena.bots.iterdir()] == ["ada.py"]


def test_the_rule_holds_on_workers_and_for_a_bot_that_was_stored_before_it(arena):
    arena.drop("late.py", LATE)
    with arena.tournament("rpsls", bots=["late", "nash"], matches=4, options={"rounds": 1}):
        pass
    write(arena.folder, {"compete.toml": "libraries = []"})
    arena.cli("run", "--resume", "--jobs", 2)
    faults = arena.sql("SELECT fault, detail FROM seats WHERE fault IS NOT NULL")
    assert [(fault, REASON in detail) for fault, detail in faults] == [("crash", True)] * 4


def test_an_upload_is_held_to_it(arena):
    configure(arena, top=LISTED)
    [token] = invite(arena, "ada")
    with hosted(arena) as visitor:
        ada = visitor.holding(token)
        refused = ada.upload(BOTS["early.py"]).json["id"]
        assert REASON in ada.verdict(refused)["problem"]
        assert not ada.verdict(ada.upload(BOTS["listed.py"]).json["id"])["problem"]
