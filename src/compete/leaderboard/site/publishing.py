"""Writing the static site, and choosing which matches it lists and replays."""

import logging
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import blake2b
from itertools import accumulate
from pathlib import Path
from typing import Any

from compete.leaderboard.site import links
from compete.leaderboard.site.folder import SiteFolder, refreshing
from compete.leaderboard.site.pages import (
    PoolPages,
    assets,
    code_digest,
    game_names,
    site_templates,
)
from compete.leaderboard.site.replays import Pictures, draw, pictures_in, replay_context, rules_of
from compete.leaderboard.site.summary import PoolSummary, SiteOptions
from compete.platform.errors import CompeteError, InputError
from compete.platform.records import Match, Pool
from compete.platform.registry import Registry
from compete.platform.store import MatchFilter, PoolReader, Reader, Store

log = logging.getLogger(__name__)

MOST_LISTED = 2000
"""A pool with more matches lists a selection of about this many."""
REPLAYS, REPLAYED_PLIES = 30, 1500
"""Unless a number is asked for, replays are added to each bot's latest loss up to these limits."""

_LATEST_LISTED = 300
_FAULTS_LISTED = 3
_CURRENT = "current versions alone"


def write_site(store: Store, registry: Registry, out: Path, **options: Any) -> Path:
    """Bring the site in `out` up to date, and give the path of its front page.

    `options` are those of `SiteOptions`. Unless `current` is given, it stays as it last was.
    """
    chosen = SiteOptions(**options)
    if chosen.replays is not None and chosen.replays < 0:
        raise InputError(f"The number of replays must be 0 or more, not {chosen.replays}.")
    with refreshing(out) as folder, store.read_transaction():
        if "current" not in options and folder.keep(_CURRENT, ""):
            chosen = SiteOptions(**options, current=True)
        if chosen.current:
            folder.remember(_CURRENT, "", [])
        _Site(store, registry, folder, chosen).write()
    return out / "index.html"


@dataclass
class _Site:
    store: Store
    registry: Registry
    folder: SiteFolder
    options: SiteOptions

    def __post_init__(self) -> None:
        self._templates = site_templates()
        self._pools = Reader(self.store).pools(rated_first=True)
        self._published: list[int] = []
        for path in (self.folder.path / "replays").glob("*.html"):
            with suppress(InputError):
                if re.fullmatch(r"[1-9][0-9]{0,17}", path.stem):
                    self.folder.refuse_foreign(links.replay_link(int(path.stem)))
                    self._published.append(int(path.stem))

    def write(self) -> None:
        folder = self.folder
        folder.refuse_foreign("index.html")
        for name, text in assets().items():
            folder.write(f"static/{name}", text)
        for pool in self._pools:
            part, stamp = links.pool_link(pool.id), self._stamp(pool)
            if not folder.keep(part, stamp):
                folder.remember(part, stamp, self._write_pool(pool))
        for game, pool in {pool.game: pool for pool in reversed(self._pools)}.items():
            folder.copy(links.pool_link(pool.id), links.game_link(game))
        if self._pools:
            folder.copy(links.pool_link(self._pools[0].id), "index.html")
        else:
            folder.write("index.html", self._templates.get_template("empty.html").render())

    def _write_pool(self, pool: Pool) -> list[str]:
        summary = PoolSummary(self.store, pool, self.options, self.registry)
        listed = _listed(summary)
        replayed, problem = self._write_replays(summary, among=summary.listings(listed))
        ids = {match.id for match in replayed}
        matches = summary.listings(sorted(listed | ids, reverse=True))
        pages = PoolPages(
            self._templates,
            summary,
            pools=self._pools,
            has_replay=lambda match: match.id in ids,
            with_output=self.options.with_output,
        )
        files = [links.replay_link(id_) for id_ in sorted(ids)]

        def write(name: str, text: str) -> None:
            self.folder.write(name, text)
            files.append(name)

        for bot, page in zip(summary.ratings, pages.bots(summary.ratings.values()), strict=True):
            write(links.bot_link(pool.id, bot), page)
        write(links.matches_link(pool.id), pages.render("matches.html", matches=matches))
        write(links.pool_link(pool.id), pages.standings(replayed or matches, problem=problem))
        return files

    def _write_replays(
        self, summary: PoolSummary, *, among: Sequence[Match]
    ) -> tuple[Sequence[Match], str]:
        """The matches that now have a replay, and what kept any other from having one."""
        written: list[Match] = []
        problem = ""
        if summary.pool.version == 0:  # Imported results have no moves.
            return written, problem
        chosen = _replayed(summary, self.options.replays, among=among)
        # People link to replays, so one that was published stays.
        earlier = Reader(self.store).ids(MatchFilter(ids=self._published, pool=summary.pool.id))
        for match in summary.listings(dict.fromkeys([*(each.id for each in chosen), *earlier])):
            self.folder.refuse_foreign(links.replay_link(match.id))
            try:
                self._write_replay(match, summary)
                written.append(match)
            except CompeteError as error:
                problem = problem or f"Replays are missing. {error}"
        if problem:
            log.warning("%s", problem)
        return written, problem

    def _write_replay(self, match: Match, summary: PoolSummary) -> None:
        name = links.replay_link(match.id)
        rated = [seat.label for seat in match.seats if seat.label in summary.ratings]
        stamp = _digest(match, rated, self.options.with_output, self._code_of(match.pool))
        if not self.folder.keep(name, stamp):
            whole = self.options.published(Reader(self.store).match(match.id))
            context = replay_context(whole, self._pictures(whole), linked=rated)
            page = self._templates.get_template("replay.html")
            self.folder.write(name, page.render(context))
            self.folder.remember(name, stamp, [name])

    def _pictures(self, match: Match) -> Pictures:
        """Draw a match, or if its game no longer can, keep the pictures that were published."""
        try:
            return draw(match, rules_of(match.pool, self.registry))
        except CompeteError:
            if kept := pictures_in(self.folder.read(links.replay_link(match.id)), match):
                return kept
            raise

    def _stamp(self, pool: Pool) -> str:
        """Digest all that a pool's pages are made from: its results, other pools and the code."""
        return _digest(
            Reader(self.store).revision(pool),
            PoolReader(self.store, pool.id).not_loaded(),
            game_names(self._pools),
            sorted(repr(each) for each in self._pools if each.game == pool.game),
            self.options,
            self._code_of(pool),
        )

    def _code_of(self, pool: Pool) -> object:
        """When a game's source last changed: its author wants to see the new picture."""
        kind = self.registry.kind_of(pool)
        if kind is None or pool.rules_hash:
            return kind and pool.rules_hash
        file = getattr(sys.modules.get(kind.__module__), "__file__", None)
        sources = Path(file).parent.glob("*.py") if file else ()
        return kind.version, max((path.lstat().st_mtime for path in sources), default=0)


def _digest(*parts: object) -> str:
    """Make a stamp from what a page shows, and from the code that makes pages."""
    return blake2b(repr([parts, code_digest()]).encode(), digest_size=8).hexdigest()


def _listed(summary: PoolSummary) -> set[int]:
    """The matches to list: all, or if there are too many, some for each cell of each table."""
    if summary.counts.total() <= MOST_LISTED:
        return set(summary.stored.latest(MOST_LISTED))
    bots = [id_ for rating in summary.in_crosstable for id_ in rating.ids]
    pairs = max(1, len(bots) * (len(bots) - 1) // 2)
    return {
        *summary.stored.latest(_LATEST_LISTED),
        *summary.stored.latest_of_each_pair(bots, max(2, MOST_LISTED // pairs)),
        *summary.stored.latest_of_each_fault(_FAULTS_LISTED),
    }


def _replayed(summary: PoolSummary, most: int | None, *, among: Sequence[Match]) -> list[Match]:
    """The matches to replay: the latest, each bot's latest loss, each pairing's latest, others."""
    count = REPLAYS if most is None else min(most, summary.counts.total())
    losses = [id_ for row in summary.standings.rows if row.latest for id_ in summary.losses(row, 1)]
    first = dict.fromkeys([*summary.stored.latest(1), *losses])
    ids = [*dict.fromkeys([*first, *_by_table(summary, among), *summary.stored.latest(count)])]
    if most is None:
        lengths = accumulate(match.plies for match in summary.listings(ids[:count]))
        count = max(len(first), sum(plies <= REPLAYED_PLIES for plies in lengths))
    return summary.listings(ids[:count])


def _by_table(summary: PoolSummary, matches: Sequence[Match]) -> list[int]:
    """The latest match between each set of bots, from the top of the standings down."""
    places = {bot: place for place, bot in enumerate(summary.ratings)}
    latest: dict[tuple[int, ...], int] = {}
    for match in matches:
        table = sorted(places.get(seat.label, len(places)) for seat in match.seats)
        key = tuple(reversed(table))
        latest[key] = max(latest.get(key, 0), match.id)
    return [id_ for _, id_ in sorted(latest.items())]
