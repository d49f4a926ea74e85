"""Importing a game's frozen files, in the referee and in a bot's process.

Their folder's name holds their hash, and is the name of their package. So several versions can be
loaded at once, and another process that is given the folder finds a class by the same name.
"""

import builtins
import os
import sys
import traceback
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from compete.platform.text.files import decode_text

PREFIX = "compete_game_"
MAIN = "game.py"


def import_rules(folder: Path) -> ModuleType:
    """Run the rules in a folder, once, and give their main module."""
    _mount(folder)
    return import_module(f"{folder.name}.game")


def _mount(folder: Path) -> None:
    if folder.name not in sys.modules:
        sys.modules[folder.name] = module_from_spec(ModuleSpec(folder.name, None, is_package=True))
        sys.modules[folder.name].__path__.append(str(folder))
        sys.meta_path.insert(0, _Package(folder))


def share_rules(folder: Path) -> None:
    """Let a bot write `from game import Board`. Its own modules come first."""
    _mount(folder)
    sys.meta_path.append(_Aliases(folder))


def folder_of(kind: type) -> str:
    """Give the folder of the frozen files that a class came from. Empty if it is installed."""
    package = kind.__module__.partition(".")[0]
    return sys.modules[package].__path__[0] if package.startswith(PREFIX) else ""


def place(file: str, line: int | None) -> str:
    """Name a line as the game's author would: `tron.py, line 12`. Empty for any other file."""
    _, is_frozen, rest = file.partition(PREFIX)
    return f"{rest.partition(os.sep)[2]}, line {line}" if is_frozen else ""


def raised_at(error: BaseException) -> str:
    """Name the last line of a game's frozen files that an error passed through, if it did."""
    lines = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        lines.append((error.filename or "", error.lineno or 1))
    return next(filter(None, (place(*each) for each in reversed(lines))), "")


def describe_error(error: BaseException) -> str:
    """Say in one line what was raised and, if it was in a game's frozen files, where."""
    where = raised_at(error)
    text = error.msg if isinstance(error, SyntaxError) else str(error).partition("\n")[0]
    if isinstance(error, FileNotFoundError | PermissionError) and where and error.filename:
        name = os.path.basename(str(error.filename))
        text = (
            f"{name} is not among the game's files. A map must be in a folder with {MAIN}, "
            "and be found from Path(__file__).parent"
        )
    return f"{type(error).__name__}: {text}" + f" ({where})" * bool(where)


def compile_source(source: bytes, path: str) -> CodeType:
    try:
        return compile(source, path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        pass
    # Python reads only UTF-8 or what a file declares, but editors on Windows save other things.
    return compile(decode_text(source), path, "exec", dont_inherit=True)


def _modules_in(folder: Path) -> set[str]:
    return {file.relative_to(folder).parts[0].removesuffix(".py") for file in folder.rglob("*.py")}


class _Loader(SourceFileLoader):
    """Loads a module in which `import helper` means the helper of this very version."""

    def get_code(self, fullname: str) -> CodeType:
        return compile_source(self.get_data(self.path), self.path)

    def exec_module(self, module: ModuleType) -> None:
        package = module.__name__.partition(".")[0]
        folder = Path(sys.modules[package].__path__[0])
        own = _modules_in(folder) if (folder / MAIN).exists() else set()

        def import_(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> ModuleType:
            if level == 0 and name.partition(".")[0] in own:
                globals, level = {"__package__": package}, 1
            return builtins.__import__(name, globals, locals, fromlist, level)

        vars(module)["__builtins__"] = vars(builtins) | {"__import__": import_}
        super().exec_module(module)


class _Package:
    """Finds the modules of one version of the rules."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        package, *parts = name.split(".")
        if package != self._folder.name:
            return None
        stem = self._folder.joinpath(*parts)
        files = [stem / "__init__.py", stem.with_suffix(".py")]
        if parts == ["game"]:  # A lone file is the main module, whatever its name.
            files = [self._folder / MAIN, *self._folder.iterdir()]
        if (file := next(filter(Path.is_file, files), None)) is None:
            return None
        return spec_from_file_location(name, file, loader=_Loader(name, str(file)))


class _Aliases:
    """Finds the modules of the rules by their plain names."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._names = folder, {"game", *_modules_in(folder)}

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self._names else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        rules = import_rules(self._folder)
        if (self._folder / MAIN).exists():
            rules = import_module(f"{self._folder.name}.{module.__name__}")
        sys.modules[module.__name__] = rules
