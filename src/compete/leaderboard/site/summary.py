"""What the pages say of one pool, beyond its ratings."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from compete.leaderboard.bracket import Bracket, read_bracket
from compete.leaderboard.rows import Standing, Standings
from compete.leaderboard.standings import standings
from compete.platform.errors import CompeteError, InputError
from compete.platform.records import DEFAULT_PRIOR, Match, Pool, Skipped
from compete.platform.redaction import redacted
from compete.platform.registry import Registry
from compete.platform.store import MatchFilter, PoolReader, Reader, Store
from compete.platform.store.pools import Usage, total_usage

MOST_IN_CROSSTABLE = 40
"""Bots in the head-to-head table."""


@dataclass(frozen=True, kw_only=True)
class SiteOptions:
    """What the organiser chooses of a site, static or served."""

    prior: float = DEFAULT_PRIOR
    current: bool = False
    """List each bot's latest version alone."""
    with_output: bool = False
    """Publish what the bots wrote."""
    replays: int | None = None
    """For each pool of a static site: by default 30, or fewer where its matches are long."""

    def published(self, match: Match) -> Match:
        """A match as this site may show it."""
        return match if self.with_output else redacted(match)


class PoolSummary:
    """A pool's standings, and all else that its pages say of it. Each part is read once."""

    def __init__(
        self,
        store: Store,
        pool: Pool,
        options: SiteOptions,
        registry: Registry,
        *,
        run: int | None = None,
    ) -> None:
        self.pool = pool
        self.stored = PoolReader(store, pool.id, run=run)
        self._store, self._reader, self._options = store, Reader(store), options
        self._listings: dict[int, Match] = {}
        self.problem, prior = "", options.prior
        try:
            self.standings = standings(
                store, pool, prior=prior, registry=registry, current=options.current, run=run
            )
        except InputError:
            raise
        except CompeteError as error:  # One pool that cannot be rated must not hide the others.
            self.standings, self.problem = Standings(pool=pool, prior=prior), str(error)
        self.ratings = {rating.bot: rating for rating in self.standings.rows}
        versions = [*self.ratings.values(), *self.standings.unlisted]
        self._by_id = {id_: version.bot for version in versions for id_ in version.ids}
        self.first_seen = {row.id: row.first_seen for row in self._reader.versions()}
        self.runs = [each for each in self._reader.runs(pool.id) if run in (None, each.id)]

    def versions(self, name: str) -> list[Standing]:
        """The newest first."""
        found = [rating for rating in self.ratings.values() if rating.name == name]
        return sorted(found, key=lambda rating: (rating.latest, rating.ids), reverse=True)

    @cached_property
    def in_crosstable(self) -> list[Standing]:
        """The bots of the head-to-head table. Where room is short, old versions give way."""
        ratings = self.standings.rows
        kept = {
            each.bot for each in sorted(ratings, key=lambda r: not r.latest)[:MOST_IN_CROSSTABLE]
        }
        return [rating for rating in ratings if rating.bot in kept]

    @cached_property
    def usage(self) -> dict[str, Usage]:
        # Imported results have no times or faults to add up.
        by_id = self.stored.usage().items() if self.pool.version else ()
        return total_usage((self._by_id.get(id_, ""), usage) for id_, usage in by_id)

    @cached_property
    def bracket(self) -> Bracket | None:
        """Of the latest knockout."""
        runs = (run for run in self.runs if run.kind in ("run", "final"))
        return next(filter(None, (read_bracket(self._store, run) for run in runs)), None)

    @cached_property
    def counts(self) -> Counter[str]:
        """Matches that are `rated`, `unrated` and `void`."""
        return self.stored.counts()

    @cached_property
    def skipped(self) -> list[Skipped]:
        return self.stored.not_loaded()

    @property
    def unconfined(self) -> bool:
        return any(run.unconfined and run.kind != "play" for run in self.runs)

    def losses(self, row: Standing, most: int) -> list[int]:
        """A bot's latest losses or, by points, its worst matches."""
        find = self.stored.lowest_scoring if self.standings.scores else self.stored.latest_losses
        return find(row.ids, most)

    def listings(self, ids: Iterable[int]) -> list[Match]:
        wanted = list(ids)
        if missing := set(wanted).difference(self._listings):
            found = self._reader.matches(MatchFilter(ids=missing))
            self._listings.update((match.id, self._options.published(match)) for match in found)
        return [self._listings[id_] for id_ in wanted]
