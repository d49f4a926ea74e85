"""What this machine needs in order to start bots: plugins, snapshots and a launcher."""

import logging
from functools import cached_property
from pathlib import Path
from typing import Self

from compete.platform.errors import CompeteError
from compete.platform.records import Entrant
from compete.platform.registry import Registry
from compete.referee.errands import proven_launcher
from compete.referee.launcher import Guards, Launcher
from compete.referee.sandbox.kernel import SandboxError
from compete.referee.snapshot import UnfitBotError
from compete.tournament.versions import require_same_code

log = logging.getLogger(__name__)


class Environment:
    def __init__(
        self,
        *,
        bots: Path | None = None,
        db: Path | None = None,
        unconfined: bool = False,
        registry: Registry | None = None,
    ) -> None:
        self.bots, self.db, self.unconfined = bots, db, unconfined
        self.registry = registry or Registry()
        self.snapshots: dict[str, bytes] = {}
        self._problem = ""
        self._restored: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if "launcher" in vars(self):
            self.launcher.close()

    def adopt(self, launcher: Launcher, snapshots: dict[str, bytes]) -> Self:
        self.launcher, self.snapshots = launcher, snapshots
        self._problem = "" if launcher.guards.confined or self.unconfined else "it has none"
        return self

    @cached_property
    def launcher(self) -> Launcher:
        snapshots = self.snapshots.__getitem__
        if not self.unconfined:
            private = [each for each in (self.bots, self.db and self.db.absolute().parent) if each]
            try:
                return proven_launcher(self.registry, snapshots=snapshots, private=private)
            except SandboxError as error:
                self._problem = str(error)
                log.warning("There is no sandbox on this system: %s.", error)
        return Launcher(self.registry, Guards(confined=False), snapshots=snapshots)

    @property
    def sandbox_problem(self) -> str:
        return "" if self.launcher.guards.confined else self._problem

    def restore(self, entrant: Entrant) -> None:
        if entrant.version in self._restored:
            return
        require_same_code(entrant)
        for entry in self.registry.bots:
            if entry.target and entry.target == entrant.target:
                entry.require_extra()
        if entrant.source and self.sandbox_problem:
            raise CompeteError(f"It has no sandbox: {self.sandbox_problem}.")
        try:
            self.launcher.code_of(entrant)
        except UnfitBotError as error:
            raise CompeteError(f"It cannot start {entrant.name}: {error}.") from None
        self._restored.add(entrant.version)
