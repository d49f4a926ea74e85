"""A run: a stored plan, played round by round until the database holds every match."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from compete.platform.errors import CompeteError
from compete.platform.records import Cause, Match, Pool, Skipped
from compete.platform.store import Store, Writer
from compete.tournament.dispatch import Dispatcher
from compete.tournament.executors import Executor
from compete.tournament.plan import Fixtures, Plan
from compete.tournament.schedule import Schedule

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Contest:
    """Made by `new_contest` or `resumed_contest`, which also close what it holds."""

    store: Store
    run: int
    plan: Plan
    skipped: Sequence[Skipped]
    notes: Sequence[str] = ()
    schedule: Schedule
    fixtures: Fixtures
    executor: Executor
    settled: frozenset[int] = frozenset()
    """The numbers of the matches that were played before the run was resumed."""

    @property
    def pool(self) -> Pool:
        return self.plan.pool

    def play(self, on_match: Callable[[Match], None] = lambda match: None) -> None:
        """Play what is missing. `on_match` gets each match, whole, once it is stored."""
        writer, dispatcher = Writer(self.store), Dispatcher(self.executor)
        spoiled: set[int] = set()
        try:
            for tables in self.schedule.rounds:
                due = (each for each in self.fixtures.of(tables) if each.number not in self.settled)
                for played in dispatcher.play(due):
                    for match in writer.add_matches(self.run, played):
                        spoiled.discard(match.number)
                        if match.cause is Cause.MACHINE:
                            spoiled.add(match.number)
                        if match.status == "void":
                            log.warning("Match %d is void. %s", match.id, match.reason)
                        on_match(match)
        except KeyboardInterrupt:
            writer.add_matches(self.run, dispatcher.stranded())
            raise
        finally:
            self.executor.close()
        if spoiled:
            raise CompeteError(
                f"This machine could not play {len(spoiled)} of the matches. "
                "Try them again with: compete run --resume"
            )
        writer.finish_run(self.run)
