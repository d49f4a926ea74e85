"""What the person who starts the server decides."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from compete.entrants.build import BuildSettings
from compete.entrants.environment import Environment
from compete.leaderboard.rows import DEFAULT_PRIOR


@dataclass(frozen=True, kw_only=True)
class Config:
    db: Path | None = None
    bots: Path | None = None
    unconfined: bool = False
    prior: float = DEFAULT_PRIOR
    current: bool = False
    with_output: bool = False
    limits: Mapping[str, Any] = field(default_factory=dict)
    """For the bots, as `Settings` takes them."""
    rated: bool = False
    most_matches: int = 4
    """At once."""
    hosts: Sequence[str] = ()
    """Names that the server answers to, besides `localhost` and addresses."""
    files: Sequence[str] = ()
    """Files that a page may name in an option."""
    plugins: Sequence[object] = ()
    builds: BuildSettings = field(default_factory=BuildSettings)
    allow_installed_bots: bool | None = None

    def environment(self) -> Environment:
        """A new one each time, so that a bot which was just dropped is found."""
        return Environment(
            bots=self.bots,
            db=self.db,
            unconfined=self.unconfined,
            plugins=self.plugins,
            builds=self.builds,
            allow_installed_bots=self.allow_installed_bots,
        )
