"""Where and how matches are played, as opposed to which."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from compete.platform.errors import InputError
from compete.platform.game import Game
from compete.platform.registry import Registry
from compete.referee import cores
from compete.referee.errands import proven_launcher
from compete.referee.launcher import Guards, Launcher
from compete.referee.sandbox.kernel import SandboxError

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Venue:
    bots: Path | None = None
    db: Path | None = None
    """With none, results are kept in memory."""
    unconfined: bool = False
    jobs: int | None = None
    """With none, one for each core that this process may use."""
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and not 1 <= self.jobs <= 1024:
            raise InputError(f"--jobs must be from 1 to 1024, not {self.jobs}.")

    def workers(self) -> int:
        if self.jobs is not None:
            return self.jobs
        return len(cores.allowed())

    def launcher(
        self, registry: Registry, *, snapshots: Callable[[str], bytes], game: Game | None = None
    ) -> Launcher:
        """A proven sandbox if the system has one. See `admit_dropped_bots` for when it has not."""
        if not self.unconfined:
            folders = (self.bots, self.db.absolute().parent if self.db else None)
            private = [folder for folder in folders if folder is not None]
            try:
                return proven_launcher(registry, snapshots=snapshots, private=private, game=game)
            except SandboxError as error:
                log.warning("There is no sandbox on this system: %s.", error)
        return Launcher(registry, Guards(confined=False), snapshots=snapshots)

    def admit_dropped_bots(self, launcher: Launcher) -> None:
        """Installed bots are trusted. Dropped ones never run unconfined unless the user says so."""
        if not (launcher.guards.confined or self.unconfined):
            raise InputError(
                "Dropped bots need a sandbox, and this system has none. Name only built-in bots "
                "with --bot, or pass --unconfined if you trust every dropped file."
            )
