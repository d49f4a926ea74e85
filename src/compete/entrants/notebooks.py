"""Turning a Jupyter notebook into the Python files that it stands for, without running it."""

import re
import symtable
import warnings
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

import msgspec

from compete.referee.launcher import LoadError

# Parsing Python takes some hundred times the size of the text in memory.
_LARGEST_CELL, _MOST_CODE = 200_000, 1_000_000

_WRITEFILE = re.compile(r"%%(?:writefile|file) +(-a +)?(\S.*)\n")
_PYTHON_MAGIC = re.compile(r"%%(?:time|timeit|capture|prun)\b.*")
_IPYTHON_LINE = re.compile(
    r"(?m)^([ \t]*)(?:\w+ *= *)?(?:%[a-z]|![^=]|\?|pip install |get_ipython\(\)).*|^[\w.]+\?+$"
)
_BOT = re.compile(r"def +choose\b|class \w+\(.{0,80}Bot")
_FUTURE_IMPORT = re.compile(r"(?m)^from __future__ import [\w, ]+\n")


class _Cell(msgspec.Struct):
    cell_type: str = ""
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


class _Code(NamedTuple):
    """A cell as Python, with the global names that it defines and those that it uses."""

    text: str
    defines: set[str]
    uses: set[str]


def notebook_files(data: bytes, *, name: str) -> dict[str, str]:
    """Python text by file name: the notebook's own code, and what its cells write to files."""
    cells, files = [], dict[str, str]()
    for text in _code_cells(data, name=name):
        if writes := _WRITEFILE.match(text):
            file = PurePosixPath(writes[2].strip("\"' ")).name
            files[file] = (files.get(file, "") if writes[1] else "") + text[writes.end() :]
        elif "google.colab" in text and not _BOT.search(text):
            continue
        elif not text.startswith("%%"):
            cells.append(text)
        elif _PYTHON_MAGIC.match(text):
            cells.append(text.partition("\n")[2])
    return {f"{PurePosixPath(name).stem}.py": _script(cells)} | files


def _code_cells(data: bytes, *, name: str) -> Iterator[str]:
    try:
        notebook = msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf"), type=_Notebook)
    except (ValueError, RecursionError):
        raise LoadError(f"{name} is not a whole notebook. Save it again") from None
    cells = ["".join(cell.source) for cell in notebook.cells if cell.cell_type == "code"]
    if sum(len(cell) + 50 for cell in cells) > _MOST_CODE:
        raise LoadError(f"{name} has more than {_MOST_CODE:,} characters of code")
    for cell in cells:
        if len(cell) > _LARGEST_CELL:
            raise LoadError(f"{name} has a cell of more than {_LARGEST_CELL:,} characters")
        yield cell.replace("\r\n", "\n").lstrip("\n") + "\n"


def _script(texts: list[str]) -> str:
    """The cells up to the last with a bot, and those after it that define what these use.

    The rest try the bot out or draw charts, which would fail or take long in a match.
    """
    cells = []
    for text in texts:
        plain = _IPYTHON_LINE.sub(r"\1pass", text)
        if cell := _parse(text) or _parse(plain):
            cells.append(cell)
        elif _BOT.search(text):  # Other broken cells never ran. This one's error is reported.
            cells.append(_Code(plain, set(), set()))
    end = max((at + 1 for at, cell in enumerate(cells) if _BOT.search(cell.text)), default=None)
    kept = set(range(len(cells))[:end])
    defined = {name for at in kept for name in cells[at].defines}
    wanted = {name for at in kept for name in cells[at].uses} - defined
    definers: dict[str, set[int]] = {}
    for at, cell in enumerate(cells):
        for name in cell.defines:
            definers.setdefault(name, set()).add(at)
    while wanted:
        for at in definers.pop(wanted.pop(), set()) - kept:
            kept.add(at)
            wanted |= cells[at].uses - defined
    script = "\n".join(cells[at].text for at in sorted(kept))
    # Any cell may start with such an import, but in a file it must come first.
    return "".join(_FUTURE_IMPORT.findall(script)) + _FUTURE_IMPORT.sub("", script)


def _parse(text: str) -> _Code | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tables = [symtable.symtable(text, "cell", "exec")]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    defines = {each.get_name() for each in tables[0].get_symbols() if each.is_local()}
    uses = set()
    for table in tables:
        tables += table.get_children()
        uses |= {each.get_name() for each in table.get_symbols() if each.is_global()}
    return _Code(text, defines, uses)
