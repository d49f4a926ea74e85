import socket
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest

pytest.importorskip("distributed")

from arena import Arena
from dask_cluster import DaskCluster, is_alive, wait_until
from systems import without_syscalls

# It reads a file of its own, so it plays only where its whole folder has arrived.
GAMBLER = """
    import time
    from pathlib import Path
    from compete import Bot

    class Gambler(Bot):
        def __init__(self):
            time.sleep(float(Path("pause.txt").read_text()))

        def choose(self, state):
            return state.random_move(self.seat, self.rng)
"""
RISK = {"bots": ["ada", "bo"], "seats": 2, "matches": 6, "seed": 7}
RISK |= {"options": {"setup": "random", "max_rounds": 3}}
GOMOKU = ["--game", "gomoku", "--option", "size=5"]
MOVES = """
    SELECT number, ply, seat, move FROM moves JOIN matches ON matches.id = match_id
    ORDER BY match_id, ply, seat
"""


@pytest.fixture
def cluster(tmp_path):
    with closing(DaskCluster(tmp_path / "cluster")) as cluster:
        yield cluster


def drop_gamblers(arena, *, pause=0):
    for name in ("ada", "bo"):
        arena.drop(f"{name}/bot.py", GAMBLER)
        arena.drop(f"{name}/pause.txt", str(pause))
    return ["--bot", "ada", "--bot", "bo", "--seed", "7", "--load-time", "1h"]


def stored(arena):
    """The numbers of the finished matches."""
    with suppress(sqlite3.OperationalError):
        if arena.db.exists():
            return [n for (n,) in arena.sql("SELECT number FROM matches WHERE status = 'finished'")]
    return []


def finish(process, *, status=0):
    try:
        _, errors = process.communicate(timeout=300)
    finally:
        process.kill()
    assert process.returncode == status, errors
    assert "Traceback" not in errors
    return errors


def run_with(arena, prelude, *arguments):
    """The command line, after some Python that changes its world."""
    script = f"{prelude}\nfrom compete.cli import main\nmain()"
    return run_python(arena, script, "run", *GOMOKU, *["--bot=random"] * 2, *arguments)


def run_python(arena, script, *arguments):
    """In a process of its own: Dask leaves threads behind, and other tests fork."""
    return subprocess.run(
        [sys.executable, "-P", "-c", script, *arguments],
        cwd=arena.folder,
        capture_output=True,
        text=True,
        timeout=300,
    )


def test_one_job_many_jobs_and_a_cluster_store_the_same_moves(cluster, tmp_path):
    workers = [cluster.add_worker("east", threads=2), cluster.add_worker("west")]
    one, many, arena = (Arena(tmp_path / name) for name in ("one", "many", "arena"))
    for jobs, local in enumerate([one, many], start=1):
        drop_gamblers(local)
        local.run("risk", **RISK, jobs=jobs)
    drop_gamblers(arena)
    script = "import compete, logging; logging.basicConfig(level='INFO')\n"
    script += f"compete.run('risk', **{RISK}, scheduler={cluster.address!r})"
    ran = run_python(arena, script)
    assert ran.returncode == 0, ran.stderr
    assert len(one.sql(MOVES)) > 100
    assert one.sql(MOVES) == many.sql(MOVES) == arena.sql(MOVES), ran.stderr
    assert arena.sql("SELECT count(*) FROM seats WHERE fault IS NOT NULL") == [(0,)]

    sources = sorted(source for (source,) in arena.sql("SELECT DISTINCT source FROM bots"))
    for worker in workers:
        bots = [key.split("-")[2] for key in worker.arrivals() if key.startswith("compete-bot-")]
        assert sorted(bots) == sources, "each bot travels once to each worker, by its hash"
        assert not worker.leftovers()
    assert ran.stderr.count("is finished") == 6, "the workers' logs arrive"


def test_an_entry_may_not_import_a_built_in_bot_on_a_cluster_either(cluster, arena):
    cluster.add_worker("east")
    late = GAMBLER.replace("return state", "import compete.bots.generic.mcts; return state")
    arena.drop("ada/bot.py", late)
    arena.drop("ada/pause.txt", "0")
    (arena.folder / "compete.toml").write_text("[marks]")
    arena.cli("run", *GOMOKU, "--bot=ada", "--bot=random", "--scheduler", cluster.address)
    faults = arena.sql("SELECT detail FROM seats WHERE fault IS NOT NULL")
    assert ["used a built-in" in detail for (detail,) in faults] == [True, True]


def test_a_killed_worker_loses_and_doubles_nothing_and_a_late_one_takes_over(cluster, arena):
    doomed = cluster.add_worker("doomed", threads=2)
    bots = drop_gamblers(arena, pause=0.5)
    with arena.start("run", *GOMOKU, *bots, "--matches", 16, "--scheduler", cluster.address) as run:
        wait_until(lambda: stored(arena) and doomed.bots())
        orphans = doomed.descendants()
        doomed.kill()
        assert len(stored(arena)) < 16
        heir = cluster.add_worker("heir", threads=2)
        errors = finish(run)
    assert "Lost the worker doomed" in errors
    assert arena.sql("SELECT number, status FROM matches") == [(n, "finished") for n in range(16)]
    wait_until(lambda: not any(map(is_alive, orphans)))
    assert not list(doomed.temporary.iterdir())
    assert not heir.leftovers()


def test_a_run_that_loses_its_coordinator_or_scheduler_leaves_no_bot_and_resumes(cluster, arena):
    worker = cluster.add_worker("steady")
    on_cluster = ["--scheduler", cluster.address]
    bots = drop_gamblers(arena, pause=0.3)

    with arena.start("run", *GOMOKU, *bots, "--matches", 12, *on_cluster) as run:
        wait_until(lambda: stored(arena))
        run.kill()
    wait_until(lambda: not worker.leftovers())
    assert len(stored(arena)) < 12

    arena.cli("run", "--resume", *on_cluster)
    assert sorted(stored(arena)) == list(range(12))

    bots = drop_gamblers(arena, pause=0)
    arena.drop("ada/bot.py", GAMBLER.replace("return state", "time.sleep(3000); return state"))
    endless = ["run", *GOMOKU, *bots, "--move-time", "1h", *on_cluster]
    with arena.start(*endless) as run:
        wait_until(lambda: len(worker.bots()) == 2)
        orphans = worker.descendants()
        cluster.scheduler.kill()
        errors = finish(run, status=1)
    assert f"Lost the scheduler at {cluster.address}" in errors
    assert "compete run --resume" in errors
    wait_until(lambda: not any(map(is_alive, orphans)))


def test_unfit_workers_are_refused_by_name_and_play_nothing(cluster, arena, tmp_path):
    site = tmp_path / "site"
    site.mkdir()
    newer = "from compete.plugins.gomoku import Gomoku\nGomoku.version = 99\n"
    (site / "sitecustomize.py").write_text(newer)
    unfit = [
        cluster.add_worker("newer", environment={"PYTHONPATH": str(site)}),
        cluster.add_worker("bare", preexec_fn=without_syscalls("landlock_create_ruleset")),
    ]
    run = ["run", *GOMOKU, *drop_gamblers(arena), "--scheduler", cluster.address]

    refused = arena.cli(*run, status=1).stderr
    assert "Every worker" in refused
    (bare,) = [line for line in refused.splitlines() if "worker bare (tcp://" in line]
    (newer,) = [line for line in refused.splitlines() if "worker newer (tcp://" in line]
    assert "It has no sandbox: Landlock failed" in bare
    assert "It has version 99 of gomoku's rules" in newer
    assert not arena.db.exists()
    assert not [left for worker in unfit for left in worker.leftovers()]

    settings = {"options": {"size": 5}, "bots": ["ada", "bo"], "scheduler": cluster.address}
    run_python(arena, f"import compete; compete.run('gomoku', **{settings}, unconfined=True)")
    assert stored(arena) == [0, 1]
    assert arena.sql("SELECT unconfined FROM runs") == [(1,)]
    assert not [key for key in unfit[0].arrivals() if key.startswith("compete-matches")]


def test_a_worker_that_lacks_a_bots_library_is_refused_and_the_bot_does_not_forfeit(
    cluster, arena, tmp_path_factory
):
    (site := tmp_path_factory.mktemp("site")).joinpath("rare.py").touch()
    arena.environment["PYTHONPATH"] = str(site)
    cluster.add_worker("full", environment={"PYTHONPATH": str(site)})
    cluster.add_worker("bare")
    bots = drop_gamblers(arena)
    arena.drop("ada/bot.py", GAMBLER.replace("import time", "import rare, time"))

    told = arena.cli("run", *GOMOKU, *bots, "--matches", 8, "--scheduler", cluster.address).stderr
    (refusal,) = [line for line in told.splitlines() if "Refused the worker" in line]
    assert "worker bare" in refusal and "cannot load ada: No module named 'rare'." in refusal
    assert arena.sql("SELECT count(*), count(fault) FROM seats") == [(16, 0)]


def test_a_cluster_with_other_versions_is_refused_with_the_difference(cluster, arena):
    """It is the coordinator that claims each other version, which spares starting more clusters."""
    claim = "import distributed.versions as v; real = v.get_package_info\n"
    claim += "v.get_package_info = lambda names: real(names) | {%r: '0.0.1'}"
    for prelude, ours in [
        (claim % "distributed", "Dask 0.0.1"),
        (claim % "compete", "compete 0.0.1"),
        (
            "import distributed.versions as v; v.get_system_info = lambda: {'python': '3.9.1'}",
            "Python 3.9",
        ),
    ]:
        (line,) = run_with(arena, prelude, "--scheduler", cluster.address).stderr.splitlines()
        assert line.startswith(f"Error: The scheduler at {cluster.address} has {ours.split()[0]} ")
        assert f"and this run has {ours}." in line


def test_a_cluster_with_tls_plays_with_its_certificate_and_is_named_without_it(arena, tmp_path):
    pem = str(tmp_path / "key_and_certificate.pem")
    make = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test"]
    subprocess.run([*make, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    keys = ["CA_FILE", "CLIENT__CERT", "SCHEDULER__CERT", "WORKER__CERT"]
    tls = {f"DASK_DISTRIBUTED__COMM__TLS__{key}": pem for key in keys}
    impatient = "import compete.tournament.executors.cluster as f; f.SECONDS_TO_CONNECT = 3"
    with closing(DaskCluster(tmp_path / "tls", "--protocol", "tls", environment=tls)) as cluster:
        cluster.add_worker("east", environment=tls)
        for address in (cluster.address, cluster.address.replace("tls:", "tcp:")):
            (line,) = run_with(arena, impatient, "--scheduler", address).stderr.splitlines()
            assert "certificates in Dask's configuration, under distributed.comm.tls" in line
        arena.environment |= tls
        arena.cli("run", *GOMOKU, *["--bot=random"] * 2, "--scheduler", cluster.address)
    assert stored(arena) == [0, 1]


def test_a_scheduler_with_no_workers_is_waited_on_and_then_reported(cluster, arena):
    impatient = "import compete.tournament.executors.cluster as f; f.SECONDS_WITHOUT_WORKERS = 1"
    ran = run_with(arena, impatient, "--scheduler", cluster.address)
    assert ran.returncode == 1
    assert f"has no workers. Start one with: dask worker {cluster.address}" in ran.stderr
    assert not arena.db.exists()


TWO_RUNS = """
import sys
from contextlib import closing
from pathlib import Path
sys.path[:0] = sys.argv[2:]
from arena import Arena
from test_executors import Environment, Settings, make_executor, play_two_games

with Environment(Settings(scheduler=sys.argv[1])) as here, closing(make_executor(here)) as executor:
    play_two_games(executor, Arena(Path("two")), here)
"""


def test_a_cluster_plays_runs_of_different_games_and_outlives_a_refusal(cluster, arena):
    worker, here = cluster.add_worker("east"), Path(__file__).parent
    ran = run_python(arena, TWO_RUNS, cluster.address, here, here.parents[1] / "support")
    assert ran.returncode == 0, ran.stderr
    assert not worker.leftovers()


def test_an_unreachable_scheduler_is_one_clear_line(arena):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        impatient = "import compete.tournament.executors.cluster as f; f.SECONDS_TO_CONNECT = 2"
        ran = run_with(arena, impatient, "--scheduler", address)
    assert ran.returncode == 1
    (line,) = ran.stderr.splitlines()
    assert line.startswith(f"Error: Cannot reach a Dask scheduler at {address}: ")
    assert not arena.db.exists()


def test_a_missing_dask_is_reported_with_its_install_command(arena):
    without_dask = "import sys; sys.modules['distributed'] = None"
    ran = run_with(arena, without_dask, "--scheduler", "tcp://127.0.0.1:1")
    assert ran.returncode == 2
    assert '-m pip install "compete[dask]"' in ran.stderr
