"""Count the games of OpenSpiel that play, verify and replay, and say why each other does not.

Each game plays two sandboxed matches between `random` bots, which are stored and read back. Give
names, such as `chess go`, to try only those.
"""

import sys
import tempfile
import time
from pathlib import Path

import pyspiel

import compete
from compete.entrants.environment import Environment
from compete.leaderboard.site import replay_page
from compete.referee.verify import disagreement
from compete.settings import Settings
from compete.tournament.plan import plan_run
from compete.tournament.run import Tournament


def try_game(name: str, environment: Environment) -> None:
    game, played = environment.registry.game(f"openspiel/{name}"), []
    settings = Settings(game=game.name, bots=["random"] * game.default_seats, matches=2)
    with Tournament(plan_run(settings, environment), environment) as run:
        run.play(played.append)
    assert len(played) == 2, f"{len(played)} matches were played"
    for match in (compete.replay(each.id, db=environment.db) for each in played):
        assert match.status == "finished", match.reason
        assert not any(seat.fault for seat in match.seats), [seat.detail for seat in match.seats]
        assert (problem := disagreement(game, match)) is None, problem
        replay_page(match, game)


def main(names: list[str]) -> None:
    passed = 0
    with (
        tempfile.TemporaryDirectory() as folder,
        Environment(Settings(jobs=1), db=Path(folder, "compete.db")) as environment,
    ):
        for name in names:
            began, verdict = time.monotonic(), "plays and verifies"
            try:
                try_game(name, environment)
                passed += 1
            except (compete.CompeteError, AssertionError) as error:
                verdict = str(error)
            print(f"{name:30} {time.monotonic() - began:5.1f} s  {verdict}", flush=True)
    print(f"{passed} of {len(names)} games of OpenSpiel {pyspiel.__version__} play and verify.")


if __name__ == "__main__":
    main(sys.argv[1:] or pyspiel.registered_names())
