"""Count the games of OpenSpiel that play, verify and replay, and say why each other does not.

Each game plays two sandboxed matches between `random` bots, in a process of its own. Run it with
names, such as `chess go`, to try only those.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import compete
from compete.leaderboard.site import replay_page
from compete.platform.registry import Registry
from compete.referee.verify import disagreement

MATCHES = 2


def try_game(name: str) -> None:
    registry = Registry()
    game = registry.game(f"openspiel/{name}")
    with tempfile.TemporaryDirectory() as folder:
        db, bots = Path(folder, "compete.db"), ["random"] * max(2, game.default_seats)
        run = compete.run(game.name, bots=bots, matches=MATCHES, bots_dir=None, db=db, jobs=1)
        assert len(run.matches) >= MATCHES, "too few matches were played"
        for listed in run.matches:
            match = compete.replay(listed.id, db=db)
            assert match.status == "finished", match.reason
            assert not any(seat.fault for seat in match.seats), [s.detail for s in match.seats]
            assert (problem := disagreement(game, match)) is None, problem
            replay_page(match, game)


def main(names: list[str]) -> None:
    import pyspiel

    played = 0
    for name in names or pyspiel.registered_names():
        began = time.monotonic()
        done = subprocess.run([sys.executable, __file__, "--one", name], capture_output=True)
        why = done.stderr.decode().strip().rpartition("\n")[2] or f"exit status {done.returncode}"
        verdict = why.rpartition("InputError: ")[2] if done.returncode else "plays and verifies"
        print(f"{name:30} {time.monotonic() - began:5.1f} s  {verdict}", flush=True)
        played += not done.returncode
    print(f"{played} games of OpenSpiel {pyspiel.__version__} play and verify.")


if __name__ == "__main__":
    try_game(sys.argv[2]) if sys.argv[1:2] == ["--one"] else main(sys.argv[1:])
