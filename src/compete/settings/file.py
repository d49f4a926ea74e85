"""Reading `compete.toml`."""

from pathlib import Path

from compete.platform.errors import InputError
from compete.platform.text.toml import read_toml
from compete.settings.declaring import Scope
from compete.settings.settings import Settings


def read_settings(folder: Path = Path(), *, scope: Scope = Scope.RUN) -> Settings:
    """Read a folder's `compete.toml`, if it has one. Its paths start from that folder.

    The whole file is checked, so that any command finds a mistake, but only `scope` is kept.
    """
    path = folder / "compete.toml"
    try:
        given = Settings.from_table(read_toml(path) if path.exists() else {}).given
        for name in given:
            if Settings.declared[name].scope is Scope.FLAG:
                raise InputError(f"{name!r} can be given only as a flag.")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return Settings(
        {
            name: folder / value if isinstance(value, Path) else value
            for name, value in given.items()
            if Settings.declared[name].scope <= scope
        }
    )
