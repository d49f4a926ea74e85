"""Reading a page of the manual, and following its examples: python tests/manual.py PAGE

A page is followed from top to bottom, in the working folder.

- A block whose first line is a comment that holds only a path, such as `# bots/ada.py`, is written
  to that file.
- Any other `python` block is run. The blocks of a page share their names.
- A `sql` block is run on compete.db, and must give rows.
- In a `sh` block, each line that starts with `compete` is run, with no shell. It must exit with 0,
  or with N if it ends in `# exits with N`.
- A block that is slow, waits for a person or needs another machine has `<!-- not run: REASON -->`
  on the line before it.
"""

import multiprocessing
import os
import re
import shlex
import sqlite3
import sys
import textwrap
from contextlib import closing
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

SHELLS = ("sh", "bash", "shell", "console")
_BLOCK = re.compile(
    r"(?P<skip><!-- not run: .+? -->\s*)?^ *```(?P<language>\w*)\n(?P<code>(?s:.*?))^ *```$",
    re.MULTILINE,
)
_FILE = re.compile(r"(?:#|//) ([\w./-]+\.\w+)\n")


class Block(NamedTuple):
    language: str
    code: str
    line: int
    is_run: bool


def blocks(text):
    return [
        Block(
            language=found["language"],
            code=textwrap.dedent(found["code"]),
            line=text.count("\n", 0, found.start("code")) + 1,
            is_run=not found["skip"],
        )
        for found in _BLOCK.finditer(text)
    ]


def prose(text):
    return _BLOCK.sub("", text)


def command_lines(code):
    lines = (line.strip().removeprefix("$ ") for line in code.replace("\\\n", " ").splitlines())
    return [line for line in lines if line.startswith("compete ")]


def follow(page):
    names = {"__name__": "__main__"}
    for block in blocks(page.read_text(encoding="utf-8")):
        if not block.is_run:
            continue
        if named := _FILE.match(block.code):
            Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(named[1]).write_text(block.code, encoding="utf-8")
        elif block.language == "python":
            exec(compile("\n" * (block.line - 1) + block.code, page, "exec"), names)
        elif block.language == "sql":
            with closing(sqlite3.connect("file:compete.db?mode=rw", uri=True)) as connection:
                assert connection.execute(block.code).fetchall(), f"no rows at line {block.line}"
        elif block.language in SHELLS:
            for line in command_lines(block.code):
                _run(line)


def _run(line):
    # Forked from here, as starting Python and importing would be most of what a command costs.
    from compete.cli import main

    for module in ("compete.cli.commands.run", "rich.table"):
        import_module(module)
    print(f"$ {line}", flush=True)
    _, *arguments = shlex.split(line, comments=True)
    process = multiprocessing.get_context("fork").Process(target=main, args=(arguments, "compete"))
    process.start()
    process.join()
    expected = int(found[1]) if (found := re.search(r"# exits with (\d+)", line)) else 0
    assert process.exitcode == expected, f"exit status {process.exitcode} from: {line}"


if __name__ == "__main__":
    # A run starts a worker for each core, and each would load the built-in bots again.
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {cores[os.getpid() % len(cores)]})
    follow(Path(sys.argv[1]))
