"""Drop a bot in, run, and read what was stored, all through the command line."""

import json
import re
import shutil
from itertools import chain

import pytest
from arena import Arena

from compete.cli import main

CORNER = """
from compete import Bot

class Corner(Bot):
    game = "gomoku"                 # leave out to play any game

    def choose(self, state):
        return self.rng.choice(state.legal_moves(self.seat))
"""
SHOUTER = """
from compete import Bot

class Shouter(Bot):
    def choose(self, state):
        print("\\x1b[2J\\x1b]0;title\\x07[bold]\\x9b")
        raise ValueError("\\x1b[31mred")
"""


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    arena = Arena(tmp_path_factory.mktemp("first"))
    arena.drop("corner.py", CORNER)
    arena.drop("shouter.py", SHOUTER)
    arena.drop("broken.py", "import nothing_at_all")
    arena.drop("handed_in.c", "")
    return arena, arena.cli("run", "--game", "gomoku", "--json", "--seed", 1)


@pytest.fixture
def played(first_run, arena):
    shutil.copy(first_run[0].db, arena.db)
    return arena


def test_a_dropped_bot_meets_the_built_ins_with_no_registration(first_run):
    arena, result = first_run
    document = json.loads(result.stdout)

    bots = {seat["bot"] for match in document["matches"] for seat in match["seats"]}
    assert bots == {"corner", "shouter", "random", "greedy", "alphabeta"}
    assert (document["run"], len(document["matches"])) == (1, 20)
    assert [each["bot"] for each in document["skipped"]] == ["broken"]
    assert result.stderr.count("broken did not load") == 1
    assert "handed_in.c" in result.stderr
    assert "site/index.html" in result.stderr
    assert "alphabeta" in (arena.folder / "site/index.html").read_text()


def test_with_no_bots_folder_the_built_ins_play(arena):
    result = arena.cli("run", "--game", "rpsls", "--option", "rounds=10")

    assert "nash" in result.stdout
    assert "Leaderboard: site/index.html" in result.stdout


def test_the_json_keeps_the_public_contract(first_run, played):
    listed = played.json("matches", "--game", "gomoku")["matches"]
    assert listed == json.loads(first_run[1].stdout)["matches"]
    match = next(each for each in listed if not any(seat["fault"] for seat in each["seats"]))
    assert match.keys() >= {"id", "game", "status", "moves", "seats"}
    assert match["seats"][0].keys() >= {"bot", "rank", "points", "fault"}

    replay = played.json("replay", match["id"])
    assert "setup" in replay
    assert len(replay["log"]) == match["moves"] > 0
    rows = played.sql("SELECT ply, seat, move, seconds FROM moves WHERE match_id = ?", match["id"])
    assert replay["log"] == [
        {"ply": ply, "seat": seat, "move": json.loads(move), "seconds": seconds}
        for ply, seat, move, seconds in rows
    ]
    assert json.loads(played.cli("export", match["id"], "--format", "json").stdout) == replay


def test_a_bots_words_cannot_drive_the_terminal(first_run, played):
    match = played.json("matches", "--with", "shouter", "--faults", "--last", 1)["matches"][0]
    shown = played.cli("replay", match["id"]).stdout

    assert r"| \x1b[2J\x1b]0;title\x07[bold]\x9b" in shown
    assert r"shouter raised ValueError: \x1b[31mred" in shown
    assert not {"\x1b", "\x07", "\x9b"} & set(shown + first_run[1].stderr)


@pytest.mark.parametrize(
    "tampering",
    [
        "UPDATE moves SET move = '[18,18]' WHERE match_id = {id} AND ply = 2",
        "UPDATE moves SET move = 'not JSON' WHERE match_id = {id} AND ply = 2",
        "UPDATE moves SET seat = 1 - seat WHERE match_id = {id} AND ply = 2",
        "DELETE FROM moves WHERE match_id = {id} AND ply = 3",
        "UPDATE seats SET rank = 3 - rank WHERE match_id = {id}",
        "UPDATE seats SET fault = 'crash' WHERE match_id = {id} AND rank = 2",
        "UPDATE events SET events = x'00' WHERE match_id = {id}",
        "DELETE FROM seats WHERE match_id = {id}",
    ],
)
def test_verify_names_a_match_that_was_changed(played, tampering):
    ((match,),) = played.sql("SELECT min(match_id) FROM seats WHERE rank = 2 AND fault IS NULL")
    played.sql(tampering.format(id=match))

    lines = played.cli("verify", status=1).stdout.splitlines()

    assert lines[0].startswith(f"Match {match}: ")
    assert lines[1].endswith("19 of 20.")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run --game gomuku", "Did you mean 'gomoku'?"),
        ("run --game gomoku --bot random --bot alfabeta", "Did you mean 'alphabeta'?"),
        ("run --game gomoku --option szie=9", "Did you mean 'size'?"),
        ("run --game gomoku --option size=99", "from 3 to 26"),
        ("run --game gomoku --option size", "KEY=VALUE"),
        ("run --game gomoku --move-time fast", "such as 100ms"),
        ("run --game gomoku --memory 12", "such as 512M"),
        ("run --game gomoku --bot random", "Too few bots"),
        ("run --game gomoku --seats 3", "only with 2"),
        ("run --game gomoku --matches 0", "--matches"),
        ("run --game gomoku --jobs 0", "--jobs"),
        ("run --game gomoku --bots nowhere", "no folder of bots at nowhere"),
        ("run --game rpsls --format swis", "Did you mean 'swiss'?"),
        ("run --resume", "no run to resume"),
        ("run", "--game"),
        ("runn", "Did you mean 'run'?"),
        ("replay 7", "no match 7"),
        ("matches --game gomuku", "Did you mean 'gomoku'?"),
        ("export 1 --format psk", "Did you mean 'psq'?"),
    ],
)
def test_bad_input_gets_one_line_and_nothing_is_written(arena, command, message):
    result = arena.cli(*command.split(), status=2)

    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert (result.stdout, list(arena.folder.iterdir())) == ("", [])


@pytest.mark.parametrize("command", ["--help", "games"])
def test_quick_commands_import_nothing_heavy(arena, command):
    arena.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    result = arena.cli(command)

    imported = {line.split()[-1] for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numba", "torch", "xgboost", "numpy"}
    assert "risk" in result.stdout


def test_the_help_lists_every_command_once_under_who_uses_it(arena):
    sections = arena.cli("--help").stdout.partition("\nFor ")[2].split("\n\n")
    listed = [re.findall(r"^  (\w+)", section, re.MULTILINE) for section in sections]

    assert sorted(chain(*listed)) == main.list_commands(None)
    assert ["kit", "collect", "marks", "feedback", "similar"] in listed


def test_resume_takes_the_runs_own_settings_again_and_no_others(played):
    assert len(played.json("run", "--game", "gomoku", "--seed", 1, "--resume")["matches"]) == 20
    refused = played.cli("run", "--resume", "--move-time", "5s", status=2)
    assert "another setting for move time" in refused.stderr


def test_bots_lists_options_and_problems(first_run):
    bots = {bot["name"]: bot for bot in first_run[0].json("bots", "--game", "gomoku")["bots"]}

    assert bots["alphabeta"]["options"]["depth"] == "3"
    assert bots["corner"]["game"] == "gomoku"
    assert "nothing_at_all" in bots["broken"]["problem"]
    assert "nash" not in bots


def test_a_run_says_what_it_waits_for_before_it_loads_a_compiled_bot(arena):
    with arena.start("run", "--game", "gomoku", "--bot", "greedy", "--bot", "random") as run:
        first = run.stderr.readline()
        run.kill()

    assert first == "Loading greedy. Its first use waits for a compiler.\n"


def test_replay_says_that_a_file_or_json_has_the_whole_match_whatever_the_ply(played):
    whole = played.cli_here("replay", 1, "--json")
    asked = played.cli_here("replay", 1, "--json", "--ply", 1)
    assert (asked.stdout, whole.stderr) == (whole.stdout, "")
    assert "only in the terminal" in asked.stderr
    assert "only in the terminal" in played.cli_here("replay", 1, "--html", "--steps").stderr
