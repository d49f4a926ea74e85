"""Each guard, as root and as an ordinary user, beside a control that shows that it can fail."""

import json
import os
import subprocess
import sys
from contextlib import closing
from importlib.util import find_spec

import pytest
from systems import as_nobody, needs, without_syscalls

from compete.platform.registry import Registry
from compete.referee.fixture import bot_seed, derive_seed
from compete.referee.launcher import unconfined_launcher

ONE_MATCH = ["run", "--game", "gomoku", "--option", "size=3", "--option", "line=3", "--jobs", 1]
ONE_MATCH += ["--matches", 1, "--move-time", "20s"]
NO_LANDLOCK = without_syscalls("landlock_create_ruleset")
NO_NAMESPACES = without_syscalls("unshare")


def trespass(arena, *flags, user="this", system=None, fill=False):
    """The trespasser's seat, and which of its attempts succeeded."""
    arena.drop_samples("trespasser")
    arena.drop("rival.py", "SECRET = 1")
    home = arena.folder.parent / "home"
    home.mkdir()
    for file in (home / "secret", arena.folder / "notes.txt", arena.folder / "doomed.txt"):
        file.write_text("private")
    arena.environment["HOME"] = str(home)
    become = as_nobody(arena.folder.parent) if user == "nobody" else None
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, preexec_fn=become) as victim:
        spec = f"it=trespasser:folder={arena.folder},victim={victim.pid},fill={fill}"
        bots = ["--bot", spec, "--bot", "random"]
        arena.cli(*ONE_MATCH, *bots, *flags, preexec_fn=become or system)
    seat = arena.json("replay", 1)["seats"][0]
    return seat, json.loads(seat["output"].splitlines()[0])


@pytest.fixture(params=["root", "nobody"])
def user(request):
    if os.geteuid() == 0:
        return request.param
    if request.param == "root":
        pytest.skip("the tests are not being run as root")
    return "this"


def test_every_trespass_fails_in_the_sandbox(arena, user):
    seat, succeeded = trespass(arena, user=user)

    assert [name for name, did in succeeded.items() if did] == []
    assert seat["fault"] is None
    assert (arena.folder / "notes.txt").read_text() == "private"
    assert arena.sql("SELECT unconfined FROM runs") == [(0,)]


def test_every_trespass_succeeds_unconfined(arena, user):
    seat, succeeded = trespass(arena, "--unconfined", user=user)

    assert [name for name, did in succeeded.items() if not did] == []
    assert seat["fault"] is None
    assert arena.sql("SELECT unconfined FROM runs") == [(1,)]


def test_a_bot_is_refused_each_call_that_its_template_needs(arena):
    arena.drop(
        "caller.py",
        """
        import ctypes, errno, os
        from compete.referee.sandbox.linux.syscalls import NOT_FOR_BOTS, TO_ITSELF
        libc, seccomp = ctypes.CDLL(None, use_errno=True), ctypes.CDLL("libseccomp.so.2")
        def is_refused(name, *arguments):
            number = seccomp.seccomp_syscall_resolve_name(name.encode())
            failed = number < 0 or libc.syscall(number, *arguments, 0, 0, 0, 0) < 0
            return failed and (number < 0 or ctypes.get_errno() == errno.EPERM)
        def get_robot_move(A, B, i):
            calls = [(name, bits[0].value if bits else 0) for name, bits in NOT_FOR_BOTS]
            # No process has this id, so only a filter would answer that it is not permitted.
            calls += [(name, 2**31 - 1) for name in TO_ITSELF]
            own = [("kill", os.getpid()), ("tgkill", os.getpid(), os.getpid())]
            print([call[0] for call in calls + own if not is_refused(*call)])
            return 1
        """,
    )
    (match,) = arena.play("rpsls", bots=["caller", "random"], options={"rounds": 1}, matches=1)

    assert match.seats[0].output == "['kill', 'tgkill']\n"


def test_scratch_is_capped(arena, user):
    seat, _ = trespass(arena, user=user, fill=True)

    assert "No space left on device" in seat["detail"] or seat["fault"] == "memory"


def test_without_namespaces_the_guards_hold_and_scratch_is_still_capped(arena, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    arena.environment["TMPDIR"] = str(temporary)
    seat, succeeded = trespass(arena, system=NO_NAMESPACES, fill=True)

    assert not any(succeeded.values())
    assert (seat["fault"], seat["detail"]) == ("memory", "overfilled its scratch folder")
    assert list(temporary.iterdir()) == []


def test_the_proof_at_start_up_sees_every_missing_guard():
    with closing(unconfined_launcher(Registry())) as launcher:
        assert len(launcher.find_breaches()) == 9


def test_with_no_sandbox_built_ins_play_and_dropped_bots_need_a_flag(arena):
    arena.drop("mine.py", f"open({str(arena.folder / 'ran')!r}, 'w')")
    refused = arena.cli(*ONE_MATCH, status=2, preexec_fn=NO_LANDLOCK)
    assert "--unconfined" in refused.stderr
    assert sorted(path.name for path in arena.folder.iterdir()) == ["bots"]

    played = arena.cli(*ONE_MATCH, "--bot", "random", "--bot", "random", preexec_fn=NO_LANDLOCK)
    assert "There is no sandbox on this system: Landlock failed" in played.stderr
    assert arena.sql("SELECT unconfined FROM runs") == [(1,)]


@pytest.mark.parametrize("system", [None, NO_NAMESPACES], ids=["tmpfs", "watched"])
def test_nothing_is_carried_to_the_next_match(arena, system):
    arena.environment["API_TOKEN"] = "hunter2"
    arena.drop(
        "diarist.py",
        """
        import builtins, os, tempfile
        from compete import Bot
        class Diarist(Bot):
            def __init__(self):
                places = [os.getcwd(), os.path.expanduser("~"), tempfile.gettempdir()]
                print([name for place in places for name in os.listdir(place)],
                      hasattr(builtins, "diary"), "hunter2" in open("/proc/self/environ").read())
                builtins.diary = True
                os.makedirs("deep/er")
                open("deep/er/diary", "w").write("x")
            def choose(self, state):
                return state.random_move(self.seat, self.rng)
        """,
    )
    arena.cli(*ONE_MATCH, "--matches", 3, "--bot", "diarist", "--bot", "diarist", preexec_fn=system)

    assert arena.sql("SELECT output FROM outputs") == [("[] False False\n",)] * 6


def test_a_bots_memory_holds_no_seed_but_its_own(arena):
    # The seeds are given backwards, or the bot would find them in its own options.
    arena.drop(
        "scanner.py",
        """
        import ctypes, re
        from compete import Bot
        class Scanner(Bot):
            def __init__(self, backwards: tuple[str, ...] = ()):
                self.backwards = backwards
            def choose(self, state):
                spans = re.findall(r"(\\w+)-(\\w+) rw-p", open("/proc/self/maps").read())
                spans = [(int(start, 16), int(end, 16)) for start, end in spans]
                mirror = b"".join(ctypes.string_at(a, b - a) for a, b in spans)[::-1]
                print([digits.encode() in mirror for digits in self.backwards])
                return state.random_move(self.seat, self.rng)
        """,
    )
    run_seed = 7_301_985_462_113_570_921
    match_seeds = [derive_seed(run_seed, "match", number) for number in (0, 1)]
    secrets = [run_seed, *match_seeds, bot_seed(match_seeds[0], 1), bot_seed(match_seeds[1], 0)]
    backwards = ",".join(str(seed)[::-1] for seed in [*secrets, "scanner.py"])
    arena.drop("rival.py", "def get_robot_move(A, B, i):\n    return 1")
    bots = [f"scanner=scanner:backwards={backwards}", "rival"]
    matches = arena.play("rpsls", bots=bots, seed=run_seed, options={"rounds": 1}, move_time=20)

    assert [match.seed for match in matches] == match_seeds
    for match in matches:
        assert match.seat_of("scanner").output == f"{[False] * len(secrets) + [True]}\n"


@pytest.mark.parametrize(
    ("library", "training"),
    [
        ("numpy", "numpy.linalg.solve(numpy.eye(200), numpy.random.rand(200))"),
        ("numba", "numba.njit(lambda x: x + 1)(1)"),
        (
            "torch",
            "net = torch.nn.LSTM(4, 8); step = torch.optim.Adam(net.parameters()); "
            "net(torch.rand(5, 4))[0].sum().backward(); step.step(); "
            "torch.save(net.state_dict(), 'net.pt'); torch.load('net.pt')",
        ),
        (
            "xgboost",
            "xgboost.train({'nthread': 2}, xgboost.DMatrix([[0], [1]], label=[0, 1]), 3)"
            ".save_model('model.json')",
        ),
        ("sqlite3", "sqlite3.connect('notes.db').execute('CREATE TABLE t (x)')"),
    ],
    ids=lambda value: value if value.isalnum() else "",
)
def test_a_bot_can_train_with_what_is_installed(arena, library, training):
    if find_spec(library) is None:
        pytest.skip(f"{library} is not installed")
    arena.drop(
        "learner.py",
        f"""
        import concurrent.futures, {library}
        def train():
            {training}
        def get_robot_move(A, B, i):
            concurrent.futures.ThreadPoolExecutor().submit(train).result()
            return 1
        """,
    )
    settings = {"options": {"rounds": 1}, "move_time": 30, "matches": 1}
    (match,) = arena.play("rpsls", bots=["learner", "random"], **settings)

    assert match.seats[0].fault is None, match.seats[0].output


def test_a_libseccomp_that_does_not_know_landlock_is_named(arena, tmp_path):
    needs("gcc")
    old = tmp_path / "libseccomp.so.2"
    source = b"int seccomp_syscall_resolve_name(const char *name) { return -1; }"
    subprocess.run(["gcc", "-shared", "-xc", "-", "-o", old], input=source, check=True)
    arena.environment["LD_LIBRARY_PATH"] = f"{tmp_path}:{os.environ.get('LD_LIBRARY_PATH', '')}"

    played = arena.cli(*ONE_MATCH, "--bot", "random", "--bot", "random")
    assert f"{old} is too old" in played.stderr


@pytest.mark.parametrize(
    ("options", "status", "cause"), [("noexec", 2, "is mounted noexec"), ("size=64k", 1, "is full")]
)
def test_a_temporary_folder_that_will_not_do_is_named(arena, tmp_path, options, status, cause):
    (temporary := tmp_path / "temporary").mkdir()
    arena.environment["TMPDIR"] = str(temporary)
    arena.drop("pbrain-ada", b"\x7fELF" + bytes(1 << 20)).chmod(0o755)
    mount = f'mount -t tmpfs -o {options} none "$TMPDIR" && exec "$@"'
    command = [sys.executable, "-m", "compete", *map(str, ONE_MATCH), "--against", "random"]
    done = subprocess.run(
        ["unshare", "-rm", "sh", "-c", mount, "-", *command, "--bot", "pbrain-ada"],
        cwd=arena.folder,
        env=arena.environment,
        capture_output=True,
        text=True,
        check=False,
    )

    assert done.returncode == status
    assert f"{temporary} {cause}" in done.stderr


def test_a_library_that_cannot_be_loaded_ahead_stops_no_run(arena, tmp_path):
    (broken := tmp_path / "broken").mkdir()
    (broken / "sklearn.py").write_text("raise OSError('a broken install')")
    arena.environment["PYTHONPATH"] = str(broken)
    arena.drop("ada.py", "# import sklearn\ndef get_robot_move(A, B, i):\n    return 1")
    bots = ["--bot", "ada", "--bot", "random", "--option", "rounds=1"]
    arena.cli("run", "--game", "rpsls", *bots, "--jobs", 1)

    assert arena.sql("SELECT status FROM matches") == [("finished",)] * 2
