"""Finding the one bot among a hand-in's files, and the folder that belongs to it."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from compete.entrants.handins.contents import Contents, folder_of, say_several
from compete.entrants.handins.sources import (
    files_run_directly,
    files_with_bots,
    is_bot_py,
    read_source,
    shared_folder,
)
from compete.platform.text.words import listed
from compete.referee.launcher import LoadError

_DEEPEST_ARCHIVE = 5
BUILD_FILES = ("makefile", "gnumakefile", "cmakelists.txt", "cargo.toml", "go.mod")


@dataclass(frozen=True, kw_only=True)
class ProgramPatterns:
    """How to recognise a bot that is a program and has no bot.toml."""

    executables: Sequence[str] = ()
    """Patterns such as `pbrain-*`, for the names that say what a program speaks."""
    words: Sequence[str] = ()
    """The words of the build and the command in the organiser's `[submission]`, if there is one."""


@dataclass(frozen=True, kw_only=True)
class Found:
    root: str
    """The folder that becomes the bot's. Empty, or ending in `/`."""
    script: str = ""


def find_bot(handin: Contents, programs: ProgramPatterns) -> Found:
    """Find the bot, or raise LoadError. Inner archives are opened only while there is none."""
    for _ in range(_DEEPEST_ARCHIVE):
        opened = handin.open_archives()
        if found := _manifest(handin) or _python_bot(handin, programs):
            if closed := [each.path for each in handin.archives()]:
                handin.notes.append(f"the bot was found without opening {listed(closed)}")
            return found
        if not opened:
            break
    else:
        raise LoadError(f"it has archives within archives, {_DEEPEST_ARCHIVE} deep")
    if found := _program(handin, programs) or _misnamed_bot(handin) or _function_bot(handin):
        return found
    raise LoadError(_why_no_bot(handin))


def _manifest(handin: Contents) -> Found | None:
    paths = [path for path, file in handin.files.items() if file.name.lower() == "bot.toml"]
    if not paths:
        return None
    bots = [path for path in files_with_bots(handin.sources) if is_bot_py(path)]
    chosen = _only(handin, [*paths, *bots], preferred=[*paths, *bots], settles=paths)
    return Found(root=folder_of(chosen)) if chosen in paths else None


def _python_bot(handin: Contents, programs: ProgramPatterns) -> Found | None:
    for notebook in handin.named(["*.ipynb"]):
        handin.convert(handin.files[notebook])
    has_build_file = bool(handin.named(BUILD_FILES))
    return _script_among(handin, python_bots(handin, programs, has_build_file=has_build_file))


def python_bots(handin: Contents, programs: ProgramPatterns, *, has_build_file: bool) -> list[str]:
    """List the files with a Python bot. A program's own class `Bot` is not one."""
    is_program = has_build_file and programs.words
    if is_program and not any("compete" in each.modules for each in handin.sources.values()):
        return []
    return files_with_bots(handin.sources)


def _misnamed_bot(handin: Contents) -> Found | None:
    """Find a script saved as bot.py.txt or with no ending, since Windows hides endings."""
    for file in list(handin.files.values()):
        if PurePosixPath(file.name).suffix.lower() in ("", ".txt") and file.size < 1 << 18:
            source = read_source(handin.text(file))
            if files_with_bots({file.path: source}):
                handin.sources[file.path] = source
    return _script_among(handin, files_with_bots(handin.sources))


def _function_bot(handin: Contents) -> Found | None:
    if handin.named(BUILD_FILES) and not any(map(is_bot_py, handin.sources)):
        return None
    return _script_among(handin, files_run_directly(handin.sources))


def _script_among(handin: Contents, paths: list[str]) -> Found | None:
    if not paths:
        return None
    script = _only(handin, paths, preferred=[path for path in paths if is_bot_py(path)])
    others = [path for path in paths if not handin.same(handin.files[path], handin.files[script])]
    if others:
        handin.notes.append(f"{script} plays, and not {listed(others)}")
    return Found(root=_root_of(handin, script), script=script)


def _only(
    handin: Contents, paths: Sequence[str], *, preferred: Sequence[str], settles: Sequence[str] = ()
) -> str:
    """Choose the one bot, or raise LoadError.

    Copies count as one. A `preferred` path, such as a bot.py, also hides the paths in its
    folder and below. Of paths at one depth, one in `settles` comes first.
    """
    first = min(paths, key=lambda p: (p.count("/"), p not in settles, p not in preferred, len(p)))
    for path in paths:
        is_below = path.startswith(folder_of(first)) and first in preferred
        if is_below and handin.origins[path] == handin.origins[first]:
            continue
        if path != first and not handin.is_copy(path, first):
            raise LoadError(say_several(paths, can_rename=not preferred))
    return first


def _root_of(handin: Contents, script: str) -> str:
    """Give the script's folder, or a higher one if the code imports or names a file there."""
    root = folder_of(script)
    while True:
        inside = [path for path in handin.files if path.startswith(root)]
        sources = [handin.sources[path] for path in inside if path in handin.sources]
        own = {word for path in inside for word in _words(path.removeprefix(root))}
        files = {name for source in sources for name in source.files} - own
        modules = {name for source in sources for name in source.modules} - own
        modules -= {"compete", *sys.stdlib_module_names}
        needed = [path for path, file in handin.files.items() if file.name in files]
        needed += [
            path[: match.start()]
            for path in handin.sources
            for match in re.finditer(r"(?<![^/])\w+(?=/|\.py$)", path)
            if match[0] in modules
        ]
        if not needed:
            return root
        root = shared_folder([root, *needed])
        if not root or all(path.startswith(root) for path in handin.files):
            return root


def _program(handin: Contents, programs: ProgramPatterns) -> Found | None:
    words = programs.words
    if not words:
        paths = handin.named(programs.executables)
        folders = {folder_of(path): path for path in paths}
        paths = list(folders.values())
        return Found(root=folder_of(_only(handin, paths, preferred=paths))) if paths else None
    if paths := handin.named(BUILD_FILES):
        # A report may have a Makefile too.
        target = [PurePosixPath(word).name for word in words if word.startswith("./")]
        making = [p for p in paths if any(w in handin.text(handin.files[p]) for w in target)]
        above = [p for p in paths if any(m.startswith(folder_of(p)) for m in making)]
        paths = above or paths
        return Found(root=folder_of(_only(handin, paths, preferred=paths)))
    endings = [f"/{word.removeprefix('./')}" for word in words]
    roots = {
        path.removesuffix(ending[1:]): path
        for path in handin.files
        for ending in endings
        if f"/{path}".endswith(ending)
    }
    if paths := list(roots.values()):
        chosen = _only(handin, paths, preferred=paths)
        return Found(root=next(root for root, path in roots.items() if path == chosen))
    if handin.sources or len(handin.files) <= sum(map(_is_page, handin.files)):
        return None
    return Found(root=shared_folder(list(handin.files)))


def _why_no_bot(handin: Contents) -> str:
    names = sorted({*(file.name for file in handin.files.values()), *handin.documents})
    if not names:
        return "it is empty"
    if handin.named([*BUILD_FILES, "*.c", "*.cpp", "*.cc", "*.java", "*.rs", "*.go", "*.js"]):
        return (
            "it has no Python bot, and no bot.toml to say how to build and start its program. "
            "The organiser can say that for everyone, under [submission] in compete.toml"
        )
    return f"it has no bot, only {listed(names)}. Hand in the source code"


def _words(path: str) -> list[str]:
    """List the names by which code could import or open a file, or a folder on the way to it."""
    return [*path.split("/"), PurePosixPath(path).stem]


def _is_page(path: str) -> bool:
    return path.lower().endswith((".html", ".htm", ".txt", ".md"))
