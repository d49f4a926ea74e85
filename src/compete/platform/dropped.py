"""The drop folder as a plugin. It only lists names: dropped code runs nowhere but in a sandbox."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from unicodedata import normalize

from compete.platform.errors import InputError
from compete.platform.hooks import BotEntry, hookimpl
from compete.platform.terminal import harmless


class DropFolder:
    def __init__(self, folder: Path, *, executables: Sequence[str] = ()) -> None:
        self._folder = folder
        self._executables = executables
        self.strays: list[str] = []
        """Files that are no bots, but may have been handed in as one."""

    @hookimpl
    def compete_bots(self) -> Iterator[BotEntry]:
        try:
            paths = sorted(self._folder.iterdir())
        except FileNotFoundError:
            return
        except OSError as error:
            raise InputError(f"Cannot read bots from {self._folder}: {error.strerror}.") from None
        for path in paths:
            if path.name.startswith((".", "__")):
                continue
            is_program = any(path.match(glob) for glob in self._executables)
            if path.is_dir() or path.suffix.lower() == ".py" or is_program:
                yield dropped_entry(path)
            elif not path.name.lower().startswith(("readme", "license")):
                self.strays.append(path.name)


def dropped_entry(path: Path) -> BotEntry:
    """The bot at a path, named for its file or its folder."""
    is_script = path.suffix.lower() == ".py" and not path.is_dir()
    # macOS stores accents decomposed; keyboards type them composed.
    name = normalize("NFC", path.stem if is_script else path.name)
    return BotEntry(name=harmless(name).replace("\n", "\\n"), path=path)
