"""UCI engines, fake and real, from a path on the command line to PGN."""

import io
import re
import zipfile

import chess.pgn
import pytest
from engines import fake_engine, real_engine

import compete
from compete.platform.errors import InputError
from compete.platform.records import Fault

START = chess.STARTING_FEN
INFO = """
    echo "info depth 7 multipv 1 score cp 400 nodes 9 pv a1a8 h8h7"
    echo "info depth 7 multipv 2 score mate -3 pv a1a2"
    echo "info depth 8 score cp 900 lowerbound pv a1a8"
    echo "info depth 8 score cp -900 upperbound pv a1a8"
    echo "info string score cp 1"
    echo "bestmove  a1a8 ponder h8h7"
"""


def play(arena, spec, *, fen="7k/8/6K1/8/8/8/8/R7 w - - 0 1", **settings):
    (book := arena.folder / "book.epd").write_text(fen)
    settings = {"options": {"openings": str(book)}, "matches": 1} | settings
    return arena.play("chess", bots=[str(spec), "random"], **settings)[0]


def commands(match):
    return re.findall(r"got (.*)", match.seats[0].output)


def test_an_engine_gets_its_options_and_the_position_and_its_score_is_noted(arena):
    engine = fake_engine(arena.folder / "fake", INFO)
    match = play(arena, f"e={engine}:nodes=50,skill level=3,Style=very risky")
    assert commands(match) == [
        "uci",
        "setoption name Skill Level value 3",
        "setoption name Style value Very Risky",
        "ucinewgame",
        "isready",
        "position fen 7k/8/6K1/8/8/8/8/R7 w - - 0 1",
        "go nodes 50",
        "quit",
    ]
    assert match.notes[0][1] == {"value": 0.9091, "score": "+4.00", "depth": 7, "pv": "a1a8 h8h7"}
    assert (match.winner, list(match.public_notes)) == ("e", [0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("Hsah=1", "no option 'Hsah'. It has: nodes, depth, Hash, Skill Level, Style, EvalFile"),
        ("Skill Level=21", "Skill Level must be a whole number from 0 to 20, not '21'"),
        ("Style=Wild", "Style must be Solid or Very Risky"),
        ("nodes=many", "nodes must be a whole number from 1, not 'many'"),
        ("Hash=1024", "does not fit in its 512M of memory. Raise that, as with --memory 1536M"),
        ("EvalFile=./", "names the folder ./, which the engine cannot see"),
        ("EvalFile=lost.nnue", "EvalFile names lost.nnue, which is neither here nor beside fake"),
    ],
)
def test_a_bad_option_is_refused_before_any_match(arena, options, message):
    with pytest.raises(InputError, match=message):
        play(arena, f"{fake_engine(arena.folder / 'fake')}:{options}")


def test_an_engine_with_no_chess960_is_refused_for_it(arena):
    with pytest.raises(InputError, match="declares no option UCI_Chess960"):
        play(arena, fake_engine(arena.folder / "fake"), options={"chess960": True})


@pytest.mark.parametrize(
    ("go", "fault", "detail"),
    [
        ("read -r never", Fault.TIMEOUT, "was stopped"),
        ("exec yes last words", Fault.PROTOCOL, "more than 200,000 lines where bestmove was due"),
        ("exec cat /dev/zero", Fault.PROTOCOL, "line"),
        ("echo bestmove a1b2", Fault.ILLEGAL_MOVE, "played 'a1b2'"),
        ("echo 'bestmove (none)'", Fault.ILLEGAL_MOVE, "played '(none)' though it had a legal"),
        ("echo bestmove Ra8", Fault.ILLEGAL_MOVE, "played 'Ra8': a move is text such as"),
        ("exit 3", Fault.CRASH, "exited with status 3"),
    ],
)
def test_a_bad_engine_gets_its_fault_and_keeps_its_last_lines(arena, go, fault, detail):
    engine = fake_engine(arena.folder / "fake", f"echo last words; {go}")
    seat = play(arena, engine, move_time=0.2, bank=0).seats[0]
    assert (seat.fault, seat.rank) == (fault, 1 if fault is Fault.TIMEOUT else 2)
    assert detail in seat.detail
    assert "last words" in seat.output
    assert "chess.Move" not in seat.detail


def test_an_engine_that_ignores_its_node_limit_is_told_the_cause(arena):
    seat = play(
        arena, f"{real_engine('toga2')}:nodes=500", fen=START, move_time=0.05, bank=0
    ).seats[0]
    assert seat.fault is Fault.TIMEOUT
    assert "told only `go nodes 500`. It may ignore that limit" in seat.detail


def test_pgn_names_the_side_that_wins_by_adjudication(arena):
    bots = [f"--bot={name}={real_engine('stockfish')}:depth=2" for name in "ab"]
    (arena.folder / "book.epd").write_text(START.replace("RNBQKBNR", "4K3").replace("KQkq", "-"))
    flags = ["--option", "openings=book.epd", "--adjudicate", "--matches", 1, "--jobs", 1]
    arena.cli_here("run", "--game", "chess", *bots, *flags)
    assert "{Black wins by adjudication}" in arena.cli_here("export", 1, "--format", "pgn").stdout


def test_an_engine_takes_its_own_files_and_no_others_and_changes_version_with_them(arena):
    folder = arena.folder / "engines"
    start = "read -r a < own.nnue; read -r b < chosen.dat; echo $a $b >&2"
    engine = fake_engine(folder / "fake", INFO, start=start)
    fake_engine(folder / "rival")
    for name in ("own.nnue", "chosen.dat", "other.nnue"):
        (folder / name).write_text(f"{name}\n")
    first = play(arena, spec := f"{engine}:EvalFile={folder}/chosen.dat")
    assert "own.nnue chosen.dat" in first.seats[0].output
    assert "setoption name EvalFile value chosen.dat" in commands(first)
    ((archive,),) = arena.sql("SELECT snapshot FROM sources")
    names = [name.partition("/")[2] for name in zipfile.ZipFile(io.BytesIO(archive)).namelist()]
    assert names == ["bot.toml", "chosen.dat", "fake", "own.nnue"]
    versions = [first.seats[0].version]
    for changed in ("other.nnue", "own.nnue", "fake"):
        with (folder / changed).open("a") as file:
            file.write("# More.\n")
        versions.append(play(arena, spec).seats[0].version)
    assert versions[0] == versions[1]
    assert len(set(versions)) == 3


def test_an_engine_in_the_drop_folder_plays_chess_and_sits_out_other_games(arena):
    arena.bots.mkdir()
    (arena.bots / "linked").symlink_to(fake_engine(arena.folder / "fake", INFO))
    fake_engine(arena.bots / "folder" / "engine", INFO)
    games = {bot["name"]: bot["game"] for bot in arena.json("bots")["bots"] if bot["path"]}
    assert games == {"linked": "chess", "folder": "chess"}
    assert play(arena, "linked").winner == "linked"
    handed_in = play(arena, "folder")
    assert (list(handed_in.notes), list(handed_in.public_notes)) == ([0], [])
    with pytest.raises(InputError, match="plays chess, not gomoku"):
        arena.run("gomoku", bots=["linked", "random"])


def read_games(text):
    file = io.StringIO(text)
    games = list(iter(lambda: chess.pgn.read_game(file), None))
    assert not any(game.errors for game in games)
    return games


def test_real_engines_play_whole_matches_that_python_chess_reads_back(arena):
    (arena.folder / "book.pgn").write_text("1. e4 e5 *")
    bots = [f"--bot={name}={real_engine(name)}:depth=2" for name in ("toga2", "glaurung")]
    bots += [f"--against=ethereal={real_engine('ethereal-chess')}:depth=3,Threads=2"]
    flags = ["--option", "openings=book.pgn", "--matches", 2, "--jobs", 1]
    arena.cli_here("run", "--game", "chess", *bots, *flags)
    games = read_games(arena.cli_here("export", "--run", 1, "--format", "pgn").stdout)
    assert len(games) == 4
    for game in games:
        assert game.headers["Termination"] == "normal"
        assert game.headers["Result"] == game.end().board().result(claim_draw=True)
        comments = re.findall(r"\{ (.*?) \}", str(game))
        assert comments[:2] == ["book", "book"]
        assert re.fullmatch(r"[-+]\d+\.\d\d/[23] \d\.\d{3}s", comments[2])


def test_stockfish_plays_chess960_with_threads_and_reviews_a_match(arena):
    bot = f"sf={real_engine('stockfish')}:nodes=500,Threads=2,Hash=64"
    flags = ["--option", "chess960=true", "--matches", 1, "--jobs", 1]
    arena.cli_here("run", "--game", "chess", "--bot", bot, "--bot", "random", *flags)
    (game,) = read_games(arena.cli_here("export", 1, "--format", "pgn").stdout)
    assert (game.board().chess960, game.end().board().is_checkmate()) == (True, True)
    review = arena.json_here("review", 1, "--bot", "stockfish:depth=4")
    assert review["moves"][-1]["note"] | {"pv": ""} == {
        "value": 1,
        "score": "+M1",
        "depth": 4,
        "pv": "",
    }


def test_pgn_names_a_forfeit_and_keeps_a_name_within_its_tag(arena):
    engine = fake_engine(arena.folder / "fake", "read -r never")
    play(arena, f'a"]\\={engine}', move_time=0.02, bank=0)
    text = arena.cli_here("export", 1, "--format", "pgn").stdout
    (game,) = read_games(text)
    tags = [game.headers[name] for name in ("White", "Result", "Termination")]
    assert tags == ["a']/", "1/2-1/2", "time forfeit"]
    assert "{White runs out of time, but cannot be mated}" in text
    assert (
        "holds one match"
        in arena.cli_here("export", "--run", 1, "--format", "psq", status=2).stderr
    )


def test_a_kept_engine_is_told_of_each_new_game_and_of_both_clocks(arena):
    engine = fake_engine(arena.folder / "fake", INFO, start="echo started >&2")
    (arena.folder / "book.epd").write_text("7k/8/6K1/8/8/8/8/R7 w - - 0 1")
    flags = ["--option", "openings=book.epd", "--time-control", "10+0.1", "--reuse", "--jobs", 1]
    bots = ["--bot", f"a={engine}", "--bot", f"b={engine}"]
    arena.cli_here("run", "--game", "chess", *bots, *flags, "--matches", 2)
    match = compete.replay(2, db=arena.db)
    assert "started" not in match.seats[0].output
    *greeting, _, go = commands(match)
    assert greeting == ["ucinewgame", "isready"]
    assert re.fullmatch(r"go wtime 10\d{3} btime 10\d{3} winc 100 binc 100", go)
    assert '[TimeControl "10+0.1"]' in arena.cli_here("export", 2, "--format", "pgn").stdout


def test_an_engine_takes_no_rivals_file_by_naming_it(arena):
    for folder in (arena.folder / "engines", arena.bots):
        engine = fake_engine(folder / "eve", INFO, start="echo * >&2 # ada.tar.gz")
        (folder / "ada.tar.gz").write_text("A hand-in.")
        assert "bot.toml eve" in play(arena, engine).seats[0].output.splitlines()
    fake_engine(arena.bots / "eve", INFO, start="# ada.nnue")
    (arena.bots / "ada.nnue").write_text("A network.")
    with pytest.raises(InputError, match=r"names ada\.nnue, which may be another bot's"):
        play(arena, "eve")
    assert play(arena, "eve:EvalFile=ada.nnue").winner == "eve:EvalFile=ada.nnue"


def test_a_run_with_a_large_hash_resumes(arena):
    engine = fake_engine(arena.folder / "fake")
    with arena.tournament("chess", bots=[f"{engine}:Hash=1024", "random"], memory="2G", matches=2):
        pass
    arena.cli_here("run", "--resume", "--jobs", 1)
    assert arena.sql("SELECT count(*) FROM matches") == [(2,)]


def test_an_imported_result_is_refused_as_pgn(arena):
    (arena.folder / "in.pgn").write_text('[White "a"]\n[Black "b"]\n[Result "1-0"]\n\n1. e4 1-0')
    arena.cli_here("import", "in.pgn", "--game", "chess")
    refusal = arena.cli_here("export", 1, "--format", "pgn", status=2)
    assert "no position or moves" in refusal.stderr
