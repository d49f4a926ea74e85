"""The folders whose bots the user has agreed to run where there is no sandbox.

The list is in the user's own configuration, so nothing that is downloaded can add to it.
"""

import os
from pathlib import Path

from compete.platform.errors import InputError
from compete.platform.text.files import read_text


def trust_file() -> Path:
    config = os.environ.get("XDG_CONFIG_HOME", "")
    folder = config if os.path.isabs(config) else os.path.expanduser("~/.config")
    return Path(folder, "compete", "trusted-folders.txt")


def trusted_folders() -> list[Path]:
    file = trust_file()
    lines = read_text(file).split("\n") if file.is_absolute() and os.path.exists(file) else []
    return [Path(line.strip()) for line in lines if os.path.isabs(line.strip())]


def project_of(folder: Path) -> Path:
    """The folder whose trust covers the files in this one: itself, unless it is `bots`."""
    folder = folder.resolve()
    return folder.parent if folder.name == "bots" else folder


def is_trusted(folder: Path) -> bool:
    return project_of(folder) in trusted_folders()


def set_trust(folder: Path, *, trusted: bool) -> Path:
    """Add a folder to the list or take it off, and give it as it is listed."""
    project = project_of(folder)
    if trusted and not project.is_dir():
        raise InputError(f"Cannot trust {folder}: it is not a folder.")
    if trusted and (not str(project).isprintable() or str(project).endswith(" ")):
        # The list would then name another folder.
        raise InputError(f"Cannot trust {folder}: its name is not printable, or ends in a space.")
    folders = [each for each in trusted_folders() if each != project] + [project] * trusted
    trust_file().parent.mkdir(parents=True, exist_ok=True)
    trust_file().write_text("".join(f"{each}\n" for each in folders), encoding="utf-8")
    return project
