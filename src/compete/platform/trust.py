"""What the user has agreed to run with no sandbox: rules, and on some systems a folder's bots.

The lists are in the user's own configuration, so nothing that is downloaded can add to them.
"""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from compete.platform.errors import InputError
from compete.platform.text.files import read_text

_RULES = "trusted-rules.txt"
"""Each line has a hash, and the path that those rules came from."""


def trust_file(name: str = "trusted-folders.txt") -> Path:
    config = os.environ.get("XDG_CONFIG_HOME", "")
    folder = config if os.path.isabs(config) else os.path.expanduser("~/.config")
    return Path(folder, "compete", name)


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


def has_rules(hash: str) -> bool:
    return any(hash == each for each, _ in _trusted_rules())


def has_rules_from(origin: Path) -> bool:
    return any(origin.resolve().as_uri() == each for _, each in _trusted_rules())


def add_rules(hashes: Iterable[str], *, origin: Path) -> None:
    new = {(each, origin.resolve().as_uri()) for each in hashes} - _trusted_rules()
    if new and (path := trust_file(_RULES)).is_absolute():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="ascii") as file:
            file.writelines(f"{hash} {uri}\n" for hash, uri in new)


def remove_rules(hashes: Collection[str], *, folder: Path) -> None:
    """Forget these, and all that came from inside a folder."""
    inside, known = f"{folder.resolve().as_uri()}/", _trusted_rules()
    kept = [(h, uri) for h, uri in known if h not in hashes and not f"{uri}/".startswith(inside)]
    if len(kept) < len(known):
        trust_file(_RULES).write_text("".join(f"{hash} {uri}\n" for hash, uri in kept))


def _trusted_rules() -> set[tuple[str, str]]:
    file = trust_file(_RULES)
    text = file.read_text("ascii", "replace") if file.is_absolute() and os.path.exists(file) else ""
    return {line.partition(" ")[::2] for line in text.splitlines()}
