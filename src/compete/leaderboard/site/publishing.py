"""Writing the static site."""

import logging
import sys
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path

from compete.leaderboard.records import DEFAULT_PRIOR
from compete.leaderboard.site import links, selection
from compete.leaderboard.site.folder import Folder, refreshing
from compete.leaderboard.site.ledger import Ledger, one_moment, played_pools
from compete.leaderboard.site.pages import PoolPages, game_names
from compete.leaderboard.site.rendering import assets, edition, environment
from compete.leaderboard.site.replays import replay_context, rules_of
from compete.platform.errors import CompeteError, InputError
from compete.platform.records import Match, Pool
from compete.platform.registry import Registry
from compete.platform.store import MatchFilter, Reader, Store

log = logging.getLogger(__name__)


def write_site(
    store: Store,
    registry: Registry,
    out: Path,
    *,
    prior: float = DEFAULT_PRIOR,
    replays: int | None = None,
    with_output: bool = False,
) -> Path:
    """Bring the site in `out` up to date, and give the path of its front page.

    Each pool gets `replays` replays: by default 30, or fewer where its matches are long.
    """
    if replays is not None and replays < 0:
        raise InputError(f"The number of replays must be 0 or more, not {replays}.")
    with refreshing(out) as folder, one_moment(store):
        site = _Site(store, registry, folder, prior=prior, replays=replays, output=with_output)
        site.write()
    return out / "index.html"


class _Site:
    def __init__(
        self,
        store: Store,
        registry: Registry,
        folder: Folder,
        *,
        prior: float,
        replays: int | None,
        output: bool,
    ) -> None:
        self._store, self._registry, self._folder = store, registry, folder
        self._prior, self._replays, self._output = prior, replays, output
        self._templates = environment()
        self._pools = played_pools(store)

    def write(self) -> None:
        folder = self._folder
        folder.claim("index.html")
        for name, text in assets().items():
            folder.write(f"static/{name}", text)
        for pool in self._pools:
            part, stamp = links.pool_link(pool.id), self._stamp(pool)
            if not folder.keep(part, stamp):
                folder.note(part, stamp, self._write_pool(pool))
        for game, pool in {pool.game: pool for pool in reversed(self._pools)}.items():
            folder.copy(links.pool_link(pool.id), links.game_link(game))
        if self._pools:
            folder.copy(links.pool_link(self._pools[0].id), "index.html")
        else:
            folder.write("index.html", self._templates.get_template("empty.html").render())

    def _write_pool(self, pool: Pool) -> list[str]:
        ledger = Ledger(self._store, pool, prior=self._prior, registry=self._registry)
        listed = selection.listed(ledger)
        replayed, problem = self._write_replays(ledger, among=ledger.listings(listed))
        ids = {match.id for match in replayed}
        matches = ledger.listings(sorted(listed | ids, reverse=True))
        pages = PoolPages(
            self._templates,
            ledger,
            pools=self._pools,
            has_replay=lambda match: match.id in ids,
            with_output=self._output,
        )
        files = [links.replay_link(id_) for id_ in sorted(ids)]

        def write(name: str, text: str) -> None:
            self._folder.write(name, text)
            files.append(name)

        for rating in ledger.ratings.values():
            write(links.bot_link(pool.id, rating.bot), pages.bot(rating))
        write(links.matches_link(pool.id), pages.matches(matches))
        write(links.pool_link(pool.id), pages.standings(replayed or matches, problem=problem))
        return files

    def _write_replays(
        self, ledger: Ledger, *, among: Sequence[Match]
    ) -> tuple[Sequence[Match], str]:
        """The matches that now have a replay, and what kept any other from having one."""
        written, problem = [], ""
        most = self._replays if ledger.pool.version else 0  # Imported results have no moves.
        for match in selection.replayed(ledger, most, among=among):
            self._folder.claim(links.replay_link(match.id))
            try:
                self._write_replay(match, ledger)
                written.append(match)
            except CompeteError as error:
                problem = problem or f"Replays are missing. {error}"
        if problem:
            log.warning("%s", problem)
        return written, problem

    def _write_replay(self, match: Match, ledger: Ledger) -> None:
        name = links.replay_link(match.id)
        rated = [seat.bot for seat in match.seats if seat.bot in ledger.ratings]
        stamp = _digest(match, rated, self._output, self._code_of(match.game), edition())
        if not self._folder.keep(name, stamp):
            game = rules_of(match.pool, self._registry)
            context = replay_context(Reader(self._store).match(match.id), game, linked=rated)
            page = self._templates.get_template("replay.html")
            self._folder.write(name, page.render(context, with_output=self._output))
            self._folder.note(name, stamp, [name])

    def _stamp(self, pool: Pool) -> str:
        """Differs whenever the pool's pages would, even in another database with the same ids."""
        reader, where = Reader(self._store), MatchFilter(pool=pool.id)
        runs = self._store.db.execute("SELECT * FROM runs WHERE pool_id = ?", [pool.id])
        return _digest(
            reader.count(where),
            list(reader.matches(where, newest_first=True, limit=1)),
            runs.fetchall(),
            game_names(self._pools),
            sorted(repr(each) for each in self._pools if each.game == pool.game),
            (self._prior, self._replays, self._output),
            (self._code_of(pool.game), edition()),
        )

    def _code_of(self, game: str) -> object:
        """When a game's source last changed: its author wants to see the new picture."""
        kind = self._registry.games.get(game)
        if kind is None:
            return None
        file = getattr(sys.modules.get(kind.__module__), "__file__", None)
        sources = Path(file).parent.glob("*.py") if file else ()
        return kind.version, max((path.lstat().st_mtime for path in sources), default=0)


def _digest(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest()
