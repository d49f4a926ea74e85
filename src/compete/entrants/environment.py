"""What this machine offers for playing: the plugins, the drop folder and the sandbox."""

import errno
import logging
import os
import tempfile
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from compete.entrants.build import Builder
from compete.entrants.catalogue import Catalogue
from compete.entrants.collected import was_collected, was_uploaded
from compete.entrants.handins.finding import ProgramPatterns
from compete.entrants.runnable import read_bot, read_installed
from compete.entrants.snapshot import check_same_class, unpack
from compete.entrants.versions import find_installed
from compete.platform.errors import CompeteError, InputError, SandboxError
from compete.platform.game import Game
from compete.platform.records import Entrant, base_name, name_with_version, name_without_version
from compete.platform.text.words import as_typed
from compete.platform.trust import is_trusted, project_of
from compete.referee.launcher import (
    Launcher,
    LoadError,
    Runnable,
    proven_launcher,
    unconfined_launcher,
)
from compete.referee.protocols.program import Program
from compete.settings import Settings

log = logging.getLogger(__name__)


class Environment(AbstractContextManager["Environment"]):
    """For one thread at a time. Closing it ends its bots and removes their unpacked files.

    With no `db`, results are kept in memory. Bots cannot read `bots`, the folder of `db`, or the
    folders in `private`.
    """

    def __init__(
        self,
        settings: Settings = Settings(),  # noqa: B008 (it never changes)
        *,
        bots: Path | None = None,
        db: Path | None = None,
        unconfined: bool = False,
        private: Iterable[Path] = (),
    ) -> None:
        self.settings, self.bots, self.db, self.unconfined = settings, bots, db, unconfined
        self.registry = settings.registry()
        self.catalogue = Catalogue(self.registry, bots)
        self.builder = Builder(settings, db=db)
        self.snapshots: dict[str, bytes] = {}
        """The archive of each dropped bot that has been admitted, by its hash."""
        self.from_files: set[str] = set()
        """The hashes of the snapshots that were taken here, of files that the user trusts."""
        self.notes: dict[Path, list[str]] = {}
        """For each dropped archive or notebook, what was chosen in it or left out of it."""
        self._private = list(private)
        self._launcher: Launcher | None = None
        self._sandbox_problem = ""

    @classmethod
    def of(cls, settings: Settings, *, drops: bool = True, stores: bool = True) -> Self:
        """Make one with the settings' folder of bots if `drops`, and their database if `stores`."""
        bots, db = settings.bots_dir if drops else None, settings.db if stores else None
        return cls(settings, bots=bots, db=db, unconfined=settings.unconfined)

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._launcher:
            self._launcher.close()
            self._launcher = None

    @property
    def launcher(self) -> Launcher:
        return self.start_sandbox()

    @property
    def sandbox_problem(self) -> str:
        """Why this system has no sandbox. Empty if it has one, or none was asked for."""
        self.start_sandbox()
        return self._sandbox_problem

    @property
    def programs(self) -> ProgramPatterns:
        """How to recognise a hand-in that is a program."""
        patterns = [
            each.executables for each in self.registry.dialects.values() if each.executables
        ]
        submission = self.settings.submission
        words = [*submission.build, *submission.command] if submission else []
        return ProgramPatterns(executables=patterns, words=words)

    def start_sandbox(self, game: Game | None = None) -> Launcher:
        """Prove the sandbox, once. With `game`, its matches reuse the proof's template."""
        if self._launcher is None and self.settings.libraries:
            from compete.referee.libraries import find_listed  # Slow to import.

            find_listed(self.settings.libraries)  # One that is missing is not a bot's fault.
        if self._launcher is None and not self.unconfined:
            private = [self.db.absolute().parent, self.db.resolve().parent] if self.db else []
            private += filter(None, [self.bots, *self._private])
            try:
                self._launcher = proven_launcher(self.registry, private=private, game=game)
            except SandboxError as error:
                self._sandbox_problem = str(error)
                level = logging.INFO if is_trusted(self.bots or Path.cwd()) else logging.WARNING
                log.log(level, "There is no sandbox on this system: %s.", error)
        if self._launcher is None:
            self._launcher = unconfined_launcher(self.registry)
        if game:
            self._launcher.require_loadable(game)
        return self._launcher

    def require_confinement(self, *, needed_by: str, game: Game | None = None) -> None:
        """For work on strangers' code: raise CompeteError unless bots are really confined."""
        if not self.start_sandbox(game).sandbox.confined:
            cause = self._sandbox_problem or "it was turned off"
            raise CompeteError(f"{needed_by} needs the sandbox, and this system has none: {cause}.")

    def mark_if_barred(self, entrant: Entrant, *, path: Path | None = None) -> Entrant:
        """Mark whether a bot is barred from the installed bots, and from which libraries.

        A stored one has no `path`.
        """
        if not entrant.source:
            return entrant
        entrant = replace(entrant, libraries=self.settings.libraries)
        if self.settings.barred != "entries":
            return replace(entrant, bars_installed_bots=self.settings.barred == "all")
        name = base_name(entrant.alias_of or entrant.name, entrant.version)
        bots = path.parent if path else self.bots
        is_entry = entrant.bars_installed_bots or bool(bots and was_collected(name, bots=bots))
        if not (is_entry or path):
            is_entry = was_uploaded(name, db=self.db)
        return replace(entrant, bars_installed_bots=is_entry)

    def install(self, entrant: Entrant, game: Game | None = None) -> Runnable:
        """Give an entrant to the launcher. Raises LoadError if its files make no bot."""
        bots = self.launcher.bots
        if entrant.version not in bots:
            find = self._unpack if entrant.source else self._find_installed
            bots[entrant.version] = find(entrant)
        return self.launcher.runnable(entrant, game)

    def restore(self, entrant: Entrant) -> None:
        """Install an entrant that was admitted earlier or elsewhere. Raises CompeteError."""
        try:
            self.install(entrant)
        except LoadError as error:
            raise CompeteError(f"This machine cannot start {entrant.name}: {error}.") from None

    def require_trust(self, folder: Path) -> None:
        """Raise InputError unless bots from this folder are confined, or have the user's word."""
        if self.sandbox_problem and not is_trusted(folder):
            raise InputError(
                "Dropped bots need a sandbox, and this system has none. Name only built-in bots "
                "with --bot, or pass --unconfined if you trust every dropped file. "
                f"To say so once and for all: compete trust {as_typed(project_of(folder))}"
            )

    def _unpack(self, entrant: Entrant) -> Runnable:
        if entrant.source not in self.from_files:
            self.require_trust(self.db.absolute().parent if self.db else Path.cwd())
        check_same_class(self.snapshots[entrant.source])
        workspace = Path(self.launcher.sandbox.workspace)
        try:
            path = unpack(self.snapshots[entrant.source], Path(tempfile.mkdtemp(dir=workspace)))
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise CompeteError(
                    f"The disk of the temporary folder {workspace.parent} is full. "
                    "Make room, or set TMPDIR to another folder."
                ) from None
            raise LoadError(f"its files cannot be unpacked: {error.strerror}") from None
        bot = read_bot(path, self.registry)
        if isinstance(bot.code, Program) and not os.access(bot.code.command[0], os.X_OK):
            raise LoadError(
                f"the temporary folder {workspace.parent} is mounted noexec, so no program can run "
                "from it. Set TMPDIR to another folder"
            )
        return bot

    def _find_installed(self, entrant: Entrant) -> Runnable:
        if (entry := find_installed(entrant, self.registry)) is None:
            name = name_without_version(entrant.name, entrant.version)
            raise InputError(
                f"{name_with_version(name, entrant.version)} is not the version of {name} that is "
                "installed here. Install the package that had it, or start a new run."
            )
        return read_installed(entry)
