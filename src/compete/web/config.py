"""What the person who starts the server decides."""

from collections.abc import Sequence
from dataclasses import dataclass

from compete.entrants.environment import Environment
from compete.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Config:
    settings: Settings
    drops: bool = True
    """Whether a page may start dropped bots, beside the installed ones."""
    current: bool = False
    with_output: bool = False
    rated: bool = False
    most_matches: int = 4
    """At once."""
    server_names: Sequence[str] = ()
    """Names that the server answers to, besides `localhost` and addresses."""
    files: Sequence[str] = ()
    """Files that a page may name in an option."""

    def environment(self) -> Environment:
        """A new one each time, so that a bot which was just dropped is found."""
        return Environment.of(self.settings, drops=self.drops)
