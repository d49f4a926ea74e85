import logging
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from msgspec.structs import replace
from processes import eventually

from compete.entrants.environment import Environment
from compete.entrants.snapshot import take_snapshot
from compete.platform.errors import CompeteError, InputError
from compete.platform.records import Cause, Entrant, Limits
from compete.platform.registry import Registry, pool_of
from compete.referee.fixture import Fixture
from compete.settings import Settings
from compete.tournament.dispatch import Dispatcher
from compete.tournament.executors import make_executor
from compete.tournament.executors.local import LocalExecutor
from compete.tournament.executors.worker import BatchPlayer

GOMOKU = Registry().game("gomoku", {"size": 5})
RPSLS = Registry().game("rpsls", {"rounds": 3})
RANDOM = """
    from compete import Bot

    class Ada(Bot):
        def choose(self, state):
            return state.random_move(self.seat, self.rng)
"""


@pytest.fixture
def environment():
    with Environment() as environment:
        yield environment


def entrant_of(path, environment):
    source, environment.snapshots[source] = take_snapshot(path)
    return Entrant(name="ada", version=source, source=source)


def fixtures(game, entrant, count):
    shared = {
        "pool": pool_of(game, 2),
        "entrants": [entrant] * 2,
        "setup": game.setup(2, Random(0)),
    }
    limits = Limits(move_time=10, bank=0)
    return [Fixture(**shared, seed=n, limits=limits, number=n) for n in range(count)]


def play_two_games(executor, arena, environment):
    """Each with a bot that is new to the executor, and each after a run that it refuses."""
    for game in (GOMOKU, RPSLS):
        with pytest.raises(CompeteError):
            executor.prepare(replace(pool_of(game, 2), game="quoits"), [])
        ada = entrant_of(arena.drop("ada.py", f"{RANDOM}    # {game.name}"), environment)
        executor.prepare(pool_of(game, 2), [ada])
        played = Dispatcher(executor).play(fixtures(game, ada, 4))
        matches = [match for ready in played for match in ready]
        assert [(m.pool.game, m.status) for m in matches] == [(game.name, "finished")] * 4
        assert not [seat.fault for match in matches for seat in match.seats if seat.fault]


@pytest.mark.parametrize("jobs", [1, 2])
def test_one_executor_plays_runs_of_different_games(arena, jobs):
    with Environment(Settings(jobs=jobs)) as here, closing(make_executor(here)) as executor:
        play_two_games(executor, arena, here)


def test_a_workers_records_arrive_in_the_middle_of_a_batch(arena, environment, caplog):
    caplog.set_level(logging.INFO, logger="compete")
    quick = entrant_of(arena.drop("ada.py", RANDOM), environment)
    sleeps = RANDOM.replace("return", "import time; time.sleep(3000); return")
    stuck = entrant_of(arena.drop("bo.py", sleeps), environment)
    batch = [*fixtures(GOMOKU, quick, 1), *fixtures(GOMOKU, stuck, 1)]
    batch = [replace(each, limits=Limits(move_time=3000, bank=0)) for each in batch]
    with closing(PatientExecutor(environment, 2)) as executor:
        future = executor.submit(batch)
        eventually(lambda: "Fixture 1 is finished" in caplog.text)
        assert not future.done()


class PatientExecutor(LocalExecutor):
    batch_seconds = 3000


UNGUARDED = """
import pathlib, pickle, compete
print("ran")
run = compete.run
pathlib.Path("random.py").write_text("open('imported', 'w')")
pathlib.Path("pickle.py").write_text("open('imported', 'w')")
print(len(run("gomoku", bots=["random"] * 2, options={"size": 5}, jobs=2).matches))
"""


@pytest.mark.parametrize(
    "how", [["script.py"], ["-m", "script"], ["-c", UNGUARDED], ["-"]], ids=range(4)
)
def test_workers_neither_run_a_users_script_nor_import_from_its_folder(arena, how):
    (arena.folder / "script.py").write_text(UNGUARDED)
    command = [sys.executable, *how]
    ran = subprocess.run(command, input=UNGUARDED, cwd=arena.folder, capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("ran\n2\n", "")
    assert not (arena.folder / "imported").exists()


def test_what_a_machine_cannot_play_is_refused_and_is_never_a_forfeit(arena, environment):
    target = Registry().installed_bots("gomoku")["random"].target
    old = Entrant(name="random", version="0123456789", target=target)
    cobol = entrant_of(arena.drop("ada/bot.toml", 'command = ["cobol9"]').parent, environment)
    pool = pool_of(GOMOKU, 2)
    with closing(LocalExecutor(environment, 2)) as executor:
        with pytest.raises(CompeteError, match="'quoits' is not installed"):
            executor.prepare(replace(pool, game="quoits"), [])
        for entrant, reason in [(old, "random@01234567 is not the version"), (cobol, "'cobol9'")]:
            with pytest.raises(CompeteError, match=reason):
                executor.prepare(pool, [entrant])
            (match,) = executor.submit(fixtures(GOMOKU, entrant, 1)).result().matches
            assert (match.status, match.cause) == ("void", Cause.MACHINE)
            assert reason in match.reason


def test_a_worker_refuses_a_program_for_another_processor_but_not_a_bot_that_crashes(
    arena, environment
):
    player, pool = BatchPlayer(environment), pool_of(GOMOKU, 2)
    player.check(pool, [entrant_of(arena.drop("bo.py", "1 / 0"), environment)])

    binary = bytearray(Path("/bin/true").read_bytes())
    binary[18:20] = b"\x04\x00"  # Its header now names the Motorola 68000.
    arena.drop("ada/run", bytes(binary)).chmod(0o755)
    foreign = entrant_of(arena.drop("ada/bot.toml", 'command = ["./run"]').parent, environment)
    with pytest.raises(CompeteError, match="cannot load ada: Exec format error"):
        player.check(pool, [foreign])


@pytest.mark.parametrize("address", ["", "127.0.0.1", "127.0.0.1:99999", "http://127.0.0.1:1"])
def test_what_is_not_an_address_is_bad_input(arena, address):
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match="--scheduler takes an address such as"):
        arena.run("gomoku", bots=["random"] * 2, scheduler=address)
