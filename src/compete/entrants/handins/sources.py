"""Telling which Python file of a hand-in is its bot, from the text alone.

The text is searched and not parsed whole: a file with a syntax error is still the one that its
author meant, and parsing a stranger's file has no small bound on memory.
"""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from compete.platform.imports import read_imports

_COMMENT_OR_DOCSTRING = re.compile(r"(?s)#[^\n]*|\"\"\".*?(?:\"\"\"|$)|'''.*?(?:'''|$)")
_CLASS = re.compile(r"(?m)^[ \t]{0,4}class +(\w+) *\(([\w\s.,=\[\]]{1,300})")
_TEXT = re.compile(r"""["']([^"'\n]{1,200})(?=["'])""")
_TEST = re.compile(r"(?i)(^|/)(tests?/|(tests?(_[^/]*)?|conftest)\.py$)|_test\.py$")
_TOOL = re.compile(r"(?i)(^|/)(train[^/]*|setup\.py|__init__\.py)$")
_SURE_FUNCTION_BOT = re.compile(r"(?m)^def +(get_robot_move\b|agent\b|\w*[aA]gent *\(\s*obs)")
FUNCTION_BOT = re.compile(r"(?m)^def +(\w*[aA]gent\b|get_robot_move\b|\w+(?= *\(\s*obs))")
"""Finds the name of a function that may be an agent for Kaggle or a robot for FERIT's contest."""


@dataclass(frozen=True, kw_only=True)
class Source:
    """What one Python file seems to hold."""

    classes: Mapping[str, set[str]]
    """Each class, with the last word of each of its bases."""
    chooses: bool
    """Whether it defines a method `choose`."""
    has_function_bot: bool
    modules: set[str]
    """The first word of each module that it imports by an absolute name."""
    imported: set[str]
    """Every word of its imports."""
    aliases: set[str]
    """Other names that it gives to `Bot`."""
    installed: set[str]
    """The names that it imports from the built-in bots."""
    files: set[str]
    """The last part of each quoted text, any of which may name a file."""


def read_source(text: str) -> Source:
    imports, text = read_imports(text), _COMMENT_OR_DOCSTRING.sub("", text)
    ours = [each for each in imports if each.top == "compete" and each.name]
    return Source(
        classes={name: set(re.findall(r"\w+", bases)) for name, bases in _CLASS.findall(text)},
        chooses=bool(re.search(r"\bdef +choose\b", text)),
        has_function_bot=bool(_SURE_FUNCTION_BOT.search(text)),
        modules={each.top for each in imports} - {""},
        imported={word for each in imports for word in each.words},
        aliases={each.alias for each in ours if each.name == "Bot" and each.alias},
        installed={e.alias or e.name for e in ours if e.module.startswith("compete.bots")},
        files={re.split(r"[/\\]", each)[-1] for each in _TEXT.findall(text)},
    )


def files_with_bots(sources: Mapping[str, Source]) -> list[str]:
    """List the files, other than tests, that could be the one that plays."""
    bots = bot_classes(sources)
    choosers = {name for each in sources.values() if each.chooses for name in each.classes}
    choosers = (choosers & bots).union(*(each.installed for each in sources.values()))
    # With no `choose` anywhere, loading the file will say what is wrong with it.
    playable = bots & (choosers | _descendants(choosers, sources)) or bots
    playable = {name for name in playable if not name.startswith("_")} or playable
    paths = _unless(_TEST, [p for p, each in sources.items() if playable & each.classes.keys()])
    imported = {word for path in paths for word in sources[path].imported}
    if paths:  # A function that nothing imports is then a second bot.
        direct = files_run_directly(sources)
        paths += [path for path in direct if sources[path].has_function_bot and path not in paths]
    # A bot.py may only import its bot, and so choose among several.
    return paths + [
        path
        for path, source in sources.items()
        if is_bot_py(path) and path not in paths and playable & source.imported
        if "bot" not in imported
    ]


def files_run_directly(sources: Mapping[str, Source]) -> list[str]:
    """List the files that no other imports, for a game that takes a plain function as a bot."""
    paths = _unless(_TEST, list(sources))
    entries = _unless(_TOOL, paths)
    paths = [path for path in paths if path in entries or sources[path].has_function_bot]
    imported = {word for path in paths for word in sources[path].imported}
    return [p for p in paths if is_bot_py(p) or PurePosixPath(p).stem not in imported] or paths


def is_bot_py(path: str) -> bool:
    return PurePosixPath(path).name.lower() == "bot.py"


def shared_folder(paths: Sequence[str]) -> str:
    """Give the deepest folder that holds all these paths. Empty, or ending in `/`."""
    start = os.path.commonprefix(paths)  # noqa: RUF071 (it is cut back to a folder below)
    return start[: start.rfind("/") + 1]


def bot_classes(sources: Mapping[str, Source]) -> set[str]:
    """Name the classes that descend from `Bot`."""
    roots = {"Bot"}.union(*(each.aliases | each.installed for each in sources.values()))
    return _descendants(roots, sources)


def _descendants(roots: set[str], sources: Mapping[str, Source]) -> set[str]:
    children: dict[str, set[str]] = {}
    for source in sources.values():
        for name, bases in source.classes.items():
            for base in bases:
                children.setdefault(base, set()).add(name)
    waiting, found = set(roots), set[str]()
    while waiting:
        new = children.pop(waiting.pop(), set())
        found |= new
        waiting |= new
    return found


def _unless(pattern: re.Pattern[str], paths: list[str]) -> list[str]:
    """Leave out the paths that match, unless all do."""
    # Paths are taken from the folder that they share, which may itself be called "test".
    shared = len(shared_folder(paths))
    return [path for path in paths if not pattern.search(path[shared:])] or paths
