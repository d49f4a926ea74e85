"""A working folder in which tests drop bots and run `compete` as a user would."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import textwrap
from contextlib import chdir, closing, contextmanager
from pathlib import Path

from click.testing import CliRunner

import compete
from compete.cli import main
from compete.entrants.environment import Environment
from compete.settings import Settings
from compete.tournament.plan import plan_run
from compete.tournament.run import Tournament

TESTS = Path(__file__).parents[1]


class Arena:
    def __init__(self, folder):
        self.folder = folder
        self.bots = folder / "bots"
        self.db = folder / "compete.db"
        self.environment = dict(os.environ)

    def drop(self, name, source):
        """Write a file under bots/, such as `ada.py` or `ada/bot.py`."""
        path = self.bots / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(source if isinstance(source, bytes) else textwrap.dedent(source).encode())
        return path

    def drop_samples(self, *paths):
        """Copy bots from tests/sample_bots."""
        self.bots.mkdir(exist_ok=True)
        for path in paths:
            shutil.copy(TESTS / "sample_bots" / f"{path}.py", self.bots)

    def run(self, game, **settings):
        """Play a run in this process, on one job unless told otherwise, and give its result."""
        return compete.run(game, **{"jobs": 1, "bots_dir": self.bots, "db": self.db} | settings)

    def play(self, game, **settings):
        """The matches of a run, whole."""
        return [
            compete.replay(match.id, db=self.db) for match in self.run(game, **settings).matches
        ]

    @contextmanager
    def tournament(self, game, *, jobs=1, plugins=(), **settings):
        """A run that is stored and ready to `play`, for games that are not installed too."""
        places = {"bots_dir": self.bots, "db": self.db}
        chosen = Settings(game=game, jobs=jobs, plugins=plugins, **places, **settings)
        with (
            Environment.of(chosen) as environment,
            Tournament(plan_run(chosen, environment), environment) as tournament,
        ):
            yield tournament

    def start(self, *arguments, **popen):
        """Start the command line, in a process of its own."""
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.PIPE}
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "compete", *map(str, arguments)],
            **{"cwd": self.folder, "env": self.environment, "text": True, **streams, **popen},
        )

    def cli(self, *arguments, status=0, input=None, **popen):
        """Run the command line to its end, and check its exit status."""
        with self.start(*arguments, **popen) as process:
            try:
                stdout, stderr = process.communicate(input, timeout=300)
            finally:
                process.kill()
        assert process.returncode == status, stderr
        return subprocess.CompletedProcess(arguments, status, stdout, stderr)

    def json(self, *arguments, **checks):
        return json.loads(self.cli(*arguments, "--json", **checks).stdout)

    def cli_here(self, *arguments, status=0):
        """As `cli`, but in this process, which saves starting Python and importing compete."""
        group = type(main)()  # Without the callback of `main`, which sets up a whole process.
        with chdir(self.folder):
            result = CliRunner().invoke(group, [*map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.stderr
        return result

    def json_here(self, *arguments):
        """The same in this process, which is quicker for a command that is run many times."""
        words = [*map(str, arguments), "--json", "--db", str(self.db)]
        result = CliRunner().invoke(
            main.get_command(None, words[0]), words[1:], catch_exceptions=False
        )
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    def sql(self, query, *values):
        with closing(sqlite3.connect(self.db, timeout=60)) as connection, connection:
            return connection.execute(query, values).fetchall()
