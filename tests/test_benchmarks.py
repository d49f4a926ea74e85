"""The wide benchmark has a row for everything that a user can wait for."""

import inspect
import re
import runpy
import subprocess
import sys
from pathlib import Path

import click
import pytest
from hosting import configure

import compete
from compete.web.config import Config
from compete.web.hosting.server import HostServer
from compete.web.server import Server

ROOT = Path(__file__).parents[1]
ROWS = runpy.run_path(str(ROOT / "benchmarks" / "wide" / "rows.py"))
REQUESTS = {server: lines for (server, _), lines in ROWS["REQUESTS"].items()}


def joined(*tables):
    return "".join(f"{row} \n" for table in tables for rows in table.values() for row in rows)


def test_every_command_is_timed():
    timed = joined(ROWS["COMMANDS"], REQUESTS) + "".join(f"compete {name} " for name in REQUESTS)
    contexts = runpy.run_path(str(ROOT / "docs" / "generate_commands.py"))["every_command"]()
    commands = [each.command_path for each in contexts if not isinstance(each.command, click.Group)]
    assert "compete risk odds" in commands
    assert [command for command in commands if f"{command} " not in timed] == []


def test_every_call_is_timed():
    calls = [name for name in compete.__all__ if inspect.isfunction(getattr(compete, name))]
    assert "positions" in calls
    assert [name for name in calls if f"compete.{name}(" not in joined(ROWS["CALLS"])] == []


@pytest.mark.parametrize("command", ["serve", "host"])
def test_every_route_is_timed(arena, command):
    contest = configure(arena)
    kind, given = {
        "serve": (Server, Config(settings=contest.settings)),
        "host": (HostServer, contest),
    }[command]
    server = kind(given, address="127.0.0.1", port=0)
    server.should_exit = True
    server.serve_forever()
    asked = [re.sub(r"\$\w+", "1", line).replace("?", " ").split() for line in REQUESTS[command]]
    untimed = [
        route.path
        for route in server.config.app.routes
        if not any(verb in route.methods and route.path_regex.match(to) for verb, to, *_ in asked)
    ]
    assert untimed == []


def test_what_it_borrows_from_other_benchmarks_is_still_there():
    modules = "benchmarks.wide.__main__, benchmarks.wide.inputs"
    subprocess.run([sys.executable, "-c", f"import {modules}"], cwd=ROOT, check=True)
