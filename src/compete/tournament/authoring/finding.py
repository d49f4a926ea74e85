"""From what an author types to the bot that they mean."""

import os
from pathlib import Path

from compete.platform.dropped import dropped_entry
from compete.platform.errors import InputError
from compete.platform.hooks import BotEntry
from compete.platform.registry import Registry
from compete.tournament.specs import Spec, read_spec


def find_bot(text: str, registry: Registry, *, drop_folder: Path) -> tuple[BotEntry, Spec]:
    """A path or a dropped bot's name, with any options: `bots/ada.py`, `ada:depth=3`."""
    dropped = dropped_paths(registry)
    spec = Spec(text) if os.path.exists(text) else read_spec(text, names=dropped)
    if os.path.exists(spec.name):
        path = _whole_bot(Path(os.path.abspath(spec.name)), drop_folder=drop_folder)
    elif spec.name in dropped:
        path = dropped[spec.name]
    else:
        raise InputError(
            f"There is no file or folder {spec.name}, and no such bot in {drop_folder}."
        )
    if path.resolve() == drop_folder.resolve():
        raise InputError(f"{spec.name} holds all the bots. Name one, or list them: compete bots")
    globs = [each.executables for each in registry.dialects.values() if each.executables]
    if not (path.is_dir() or path.suffix.lower() == ".py" or any(map(path.match, globs))):
        raise InputError(
            f"{spec.name} is not a bot. Name a .py file, or a folder with a bot.py or a bot.toml."
        )
    return dropped_entry(path.absolute()), spec


def dropped_paths(registry: Registry) -> dict[str, Path]:
    return {entry.name: entry.path for entry in registry.bots if entry.path}


def short_path(path: Path) -> str:
    """As one would type it here."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _whole_bot(path: Path, *, drop_folder: Path) -> Path:
    """`ada/bot.py` stands for `ada`, but a bot.py among the user's other files is just a file."""
    folder = path.parent
    is_shared = folder.resolve() == drop_folder.resolve() or Path.cwd().is_relative_to(folder)
    name = path.name.lower()
    return folder if name == "bot.toml" or (name == "bot.py" and not is_shared) else path
