"""The files that `compete new` writes."""

import os
import re
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any
from unicodedata import normalize

from jinja2 import Environment, PackageLoader, StrictUndefined

from compete.entrants.catalogue import dropped_entry
from compete.platform.errors import InputError
from compete.platform.game import HiddenState, ranked_by, start_at_random, usual_seats
from compete.platform.game_files import GameFile
from compete.platform.game_modules import folder_of
from compete.platform.options import REQUIRED, options_of
from compete.platform.registry import Registry
from compete.platform.values import Json, brief, encode
from compete.referee.sandbox.system import is_reserved
from compete.settings.manifest import Manifest

LANGUAGES = ("python", "javascript", "cpp", "java", "rust")
_STARTERS = Path(__file__).parent / "templates" / "starters"


def write_bot(
    name: str, *, game: str | None, folder: Path, registry: Registry, language: str = "python"
) -> Path:
    """Write a starter bot, and give the path of its file or its folder."""
    name = normalize("NFC", name).removesuffix(".py")
    if not re.fullmatch(r"[^\W_][\w-]{0,59}", name):
        raise InputError(
            f"A bot cannot be named {name!r}. Use up to 60 letters, digits, - and _, "
            "starting with a letter or a digit."
        )
    game = None if game is None else registry.game_name(game)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"Cannot put a bot in {folder}: it is not a folder.")
    for path in folder.iterdir() if folder.exists() else ():
        if dropped_entry(path).name == name:
            raise _taken(path)
    for file, text in starter_files(name, language, game=game, registry=registry).items():
        _create(folder / file, text)
    return folder / (f"{name}.py" if language == "python" else name)


def starter_files(
    name: str, language: str, *, game: str | None, registry: Registry, options: Json = None
) -> dict[str, str]:
    """Give a starter bot's text, by each file's path in the folder of bots."""
    hints = _hints(registry, game, options or {}) if game else None
    if language == "python":
        kind = _class_name(name, "Bot")
        return {f"{name}.py": render("bot.py", kind=kind, game=game, hints=hints)}
    folder = _STARTERS / language
    files = {
        f"{name}/{path.relative_to(folder).as_posix()}": path.read_text(encoding="utf-8")
        for path in sorted(folder.rglob("*.*"))
    }
    if game:
        files[f"{name}/bot.toml"] += Manifest(game=game).as_toml().decode()
    if hints:
        view = hints["view"]
        parts = view.items() if isinstance(view, dict) else []
        examples = {f'view["{key}"]': each for key, each in parts} or {"view": view}
        examples["a move"] = hints["move"]
        lines = [f"//   {key}: {_start_of(each)}" for key, each in examples.items()]
        [edited] = filter(re.compile(r"(?i)/bot\.(?!toml)\w+$").search, files)
        files[edited] += "\n".join(["", "// In this game, for example:", *lines, "", ""])
    return files


def _start_of(value: Json) -> str:
    text = encode(value).decode()
    # Cut at a comma: half of a \u escape would stop javac, even in a comment.
    return text if len(text) <= 70 else f"{text[:67].rpartition(',')[0]},..."


def _hints(registry: Registry, name: str, options: Json) -> dict[str, Any] | None:
    """What the starter bot is told of a game, if it can start with these options."""
    known = options_of(registry.games[name]).values()
    if any(each.default is REQUIRED and each.name not in options for each in known):
        return None
    game, rng = registry.game(name, options), Random(0)
    state = start_at_random(game, seats=usual_seats(game), rng=rng)
    seat = state.to_move()[0]
    module, kind = type(state).__module__, type(state).__qualname__
    manual = f"python -m pydoc {module}.{kind}"
    if folder_of(type(state)):  # Only compete can import a game's file by that name.
        manual = f"read {kind} in the rules, and use: from {module.partition('.')[2]} import {kind}"
    return {
        "manual": manual,
        "is_hidden": isinstance(state, HiddenState),
        "view": state.view(seat),
        "move": state.random_move(seat, rng),
        "by_points": ranked_by(game, seats=usual_seats(game)) == "points",
    }


def write_game(given: str) -> Path:
    """Write the file `NAME.py`, or a package to the folder `NAME`. Give the path of the rules."""
    is_file = given.endswith(".py")
    name = Path(given).stem if is_file else given
    if not re.fullmatch(r"(?=.{1,40}\Z)[a-z][a-z0-9]*([-_][a-z0-9]+)*", name):
        raise InputError(
            f"A game cannot be named {name!r}. Use up to 40 small letters and digits, "
            "with - or _ between words, such as connect-four."
        )
    folder, stem = Path(given), name.replace("-", "_")
    if folder.is_symlink() or folder.exists():
        raise _taken(folder)
    if name in Registry().games:
        raise InputError(f"A game named {name} is already installed. Choose another name.")
    if is_file:
        _create(folder, render("game.py", name=name, kind=_class_name(name, "Game")))
        with suppress(OSError):
            GameFile(folder, bots=Path(os.devnull)).remember()
        return folder
    module = f"compete_{stem}"
    files = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        "rules.py": f"{module}/__init__.py",
        "test.py": f"tests/test_{stem}.py",
    }
    for template, path in files.items():
        text = render(f"game/{template}", name=name, module=module, kind=_class_name(name, "Game"))
        _create(folder / path, text)
    return folder / files["rules.py"]


def _class_name(name: str, suffix: str) -> str:
    # The suffix keeps it clear of keywords, and of the names that the file imports.
    kind = "".join(word.capitalize() for word in re.split("[-_]", name)) + suffix
    return kind if kind.isidentifier() else f"My{suffix}"


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    environment.filters["brief"] = brief
    return environment.get_template(f"{template}.jinja").render(values)


def _create(path: Path, text: str) -> None:
    if reserved := next(filter(is_reserved, path.parts), None):
        raise InputError(f"This system keeps the name {reserved} for itself. Choose another.")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise _taken(path) from None


def _taken(path: Path) -> InputError:
    return InputError(f"{path} already exists. Choose another name, or move it away.")
