"""Tiny UCI engines in shell, and the real ones where they are installed."""

import os
from pathlib import Path

import pytest

SCRIPT = """\
#!/bin/sh
{start}
while read -r line; do
    echo "got $line" >&2
    case $line in
    uci)
        echo "id name Fake"
        echo "option name Hash type spin default 16 min 1 max 4096"
        echo "option name Skill Level type spin default 20 min 0 max 20"
        echo "option name Style type combo default Solid var Solid var Very Risky"
        echo "option name EvalFile type string default"
        echo uciok;;
    isready) echo readyok;;
    go*) {go};;
    quit) exit;;
    esac
done
"""


def fake_engine(path, go="echo bestmove 0000", *, start=""):
    """Write an engine that runs `go` for each move, and repeats each command on stderr."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(SCRIPT.format(go=go, start=start))
    path.chmod(0o755)
    return path


def real_engine(name):
    if not (path := Path("/usr/games", name)).exists() and not os.environ.get("CI"):
        pytest.skip(f"{name} is not installed")
    return path
