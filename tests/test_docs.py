"""The manual is true. How its examples are run is in manual.py."""

import re
import runpy
import subprocess
import sys
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import click
import manual
import pytest

import compete
from compete.platform.store import Store

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
GENERATOR = runpy.run_path(str(ROOT / "docs" / "generate_commands.py"))
FLAG = r"--[a-z][\w-]*"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def read(page):
    return page.read_text(encoding="utf-8")


def follow(page, folder):
    return subprocess.run(
        [sys.executable, "-P", manual.__file__, page],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
    )


def anchors(page):
    headings = re.findall(r"^#+ (.+)", manual.prose(read(page)), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


def broken_links(page):
    text = re.sub(r"`[^`]+`", "", manual.prose(read(page)))
    for link in re.findall(r"\]\((?![a-z]+:)([^)\s]+)", text):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


@cache
def commands():
    return {context.command_path: context for context in GENERATOR["every_command"]()}


def flags_of(context):
    parameters = context.command.get_params(context)
    return {flag for each in parameters for flag in (*each.opts, *each.secondary_opts)}


def unknown_words(text):
    """The commands and flags that a page names, and that do not exist."""
    spans = [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", manual.prose(text))]
    lines = [span for span in spans if span.startswith("compete ")]
    for block in manual.blocks(text):
        lines += manual.command_lines(block.code) if block.language in manual.SHELLS else []
    for line in lines:
        context = commands()["compete"]
        for word in re.split(r" [#|>]| &&", line)[0].split()[1:]:
            if flag := re.match(r"\[?(--?[a-z][\w-]*)", word):
                if flag[1] not in flags_of(context):
                    yield f"{context.command_path} {flag[1]}"
            elif isinstance(context.command, click.Group) and word.islower():
                path = f"{context.command_path} {word}"
                if path not in commands():
                    yield path
                    break
                context = commands()[path]
    yield from unknown_lone_flags(text)


def unknown_lone_flags(text):
    """Another program's flag is in one of the page's commands, or follows a word like "Dask's"."""
    shell = [block.code for block in manual.blocks(text) if block.language in manual.SHELLS]
    scripts = map(read, [*ROOT.glob("benchmarks/**/*.py"), *ROOT.glob("tools/*.py")])
    known = set(re.findall(FLAG, " ".join([*shell, *scripts])))
    known.update(*map(flags_of, commands().values()))
    named = re.findall(rf"(?<!'s\s)`({FLAG})", manual.prose(text))
    return [flag for flag in named if flag not in known]


@each_page
def test_the_examples_work(page, tmp_path):
    followed = follow(page, tmp_path)
    assert followed.returncode == 0, followed.stdout[-4000:]


@each_page
def test_the_links_lead_somewhere(page):
    assert list(broken_links(page)) == []


@each_page
def test_the_commands_and_flags_exist(page):
    assert list(unknown_words(read(page))) == []


def test_the_command_reference_is_current():
    # In a new process: click commands keep state from other tests that ran them in this one.
    script = "import runpy, sys; print(runpy.run_path(sys.argv[1])['reference'](), end='')"
    command = [sys.executable, "-c", script, GENERATOR["__file__"]]
    fresh = subprocess.check_output(command, encoding="utf-8")
    assert read(GENERATOR["PAGE"]) == fresh, "Run: python docs/generate_commands.py"


def test_every_table_and_column_is_described():
    rows = dict(re.findall(r"^\| `(\w+)` \|(.+)", read(ROOT / "docs/database.md"), re.MULTILINE))
    with Store(None) as store:
        columns = [(table.name, name) for table in store.db.tables for name in table.columns_dict]
    assert [(table, name) for table, name in columns if f"`{name}`" not in rows[table]] == []


def test_the_files_that_the_architecture_names_exist():
    named = re.findall(r"`([\w/]+(?:/|\.py|\.js))`", read(ROOT / "docs/architecture.md"))
    source = ROOT / "src" / "compete"
    missing = [name for name in named if not ((ROOT / name).exists() or any(source.rglob(name)))]
    assert named and missing == []


def test_every_public_name_is_described():
    text = read(ROOT / "docs/python-api.md")
    assert [name for name in compete.__all__ if not re.search(rf"`{name}[`(]", text)] == []


@pytest.mark.parametrize(
    "example",
    [
        "```python\nassert 1 == 2\n```",
        "```sql\nSELECT 1\n```",
        "1. First:\n\n   ```sh\n   compete games # exits with 2\n   ```",
    ],
)
def test_a_wrong_example_is_noticed(example, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(example)
    assert follow(page, tmp_path).returncode == 1


def test_wrong_links_commands_and_flags_are_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A title\n[a](#a-title) [b](#other) [c](gone.md) `compete fly` `--wings`\n"
        "<!-- not run: slow -->\n```sh\ncompete risk odds 3 2 --game risk\n```\n"
    )
    assert list(broken_links(page)) == ["#other", "gone.md"]
    assert list(unknown_words(read(page))) == ["compete fly", "compete risk odds --game", "--wings"]
