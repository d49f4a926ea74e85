"""Storing matches that were played elsewhere, each of them once."""

import logging
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from hashlib import sha256
from operator import itemgetter

from compete.leaderboard.imports.results_file import ResultRow
from compete.leaderboard.rows import MOST_BOTS
from compete.platform.errors import InputError
from compete.platform.records import Match, Pool
from compete.platform.store import Reader, Store, Writer
from compete.platform.values import Json, encode

log = logging.getLogger(__name__)


def import_results(
    store: Store, rows: Sequence[ResultRow], *, label: str, source: str, again: bool = False
) -> int | None:
    """Store the rows that are new as a run, and give its id. None if no row is new.

    A file is known by its results, in any order, so saving it another way does not disguise it.
    If a file of this name was imported before and has only grown, the rows added are new.
    """
    rows = _with_one_spelling(rows)
    digest = _digest_of_rows(label, rows)
    with store.transaction():
        known = 0 if again else _known_rows(store, rows, label=label, source=source, digest=digest)
        if known == len(rows):
            return None
        pool, writer = Pool(game=label, version=0, seats=2), Writer(store)
        if not (known or again):
            _warn_of_earlier_copy(store, Reader(store).with_id(pool), source=source)
        plan = {"file": source, "rows": len(rows)}
        run = writer.start_run(pool, kind="import", plan=plan, digest=None if again else digest)
        writer.add_results(run, pool, _named_as_before(store, rows[known:], label=label))
        writer.finish_run(run)
    return run


def import_match(store: Store, match: Match, *, source: str, again: bool = False) -> int | None:
    """Store a match that was read from a game's own type of file. None if it is there already."""
    seats = [(seat.bot, seat.rank) for seat in match.seats]
    digest = _digest([match.pool, seats, match.setup, match.log])
    with store.transaction():
        if not again and any(run.digest == digest for run in Reader(store).runs()):
            return None
        writer = Writer(store)
        run = writer.start_run(
            match.pool, kind="import", plan={"file": source}, digest=None if again else digest
        )
        writer.add_matches(run, [match])
        writer.finish_run(run)
    return run


def _digest(content: Json) -> str:
    return sha256(encode(content)).hexdigest()


def _digest_of_rows(label: str, rows: Sequence[ResultRow]) -> str:
    by_first = defaultdict(list)  # Sorting each bot's rows apart is four times as fast.
    for row in rows:
        by_first[row[0]].append(row)
    return _digest([label, [row for name in sorted(by_first) for row in sorted(by_first[name])]])


def _known_rows(
    store: Store, rows: Sequence[ResultRow], *, label: str, source: str, digest: str
) -> int:
    imports = {run.digest: run.plan for run in Reader(store).runs() if run.kind == "import"}
    if digest in imports:
        return len(rows)
    sizes = {plan.get("rows", 0) for plan in imports.values() if plan["file"] == source}
    shorter = sorted((size for size in sizes if size < len(rows)), reverse=True)
    return next((size for size in shorter if _digest_of_rows(label, rows[:size]) in imports), 0)


def _warn_of_earlier_copy(store: Store, pool: Pool, *, source: str) -> None:
    runs = Reader(store).runs(pool.id) if pool.id else []
    if run := next((run.id for run in runs if run.plan["file"] == source), None):
        log.warning(
            "Note: %s was imported before with other results, and both now count. If this one "
            "corrects it, run: compete void --run %d --reason corrected",
            source,
            run,
        )


def _named_as_before(store: Store, rows: Sequence[ResultRow], *, label: str) -> Sequence[ResultRow]:
    """Spell each bot as earlier imports under this label did. Refuse too many bots."""
    earlier = Reader(store).imported_names(label)
    rows = _with_one_spelling(rows, known=earlier) if earlier else rows
    bots = len(earlier.union(map(itemgetter(0), rows), map(itemgetter(1), rows)))
    if bots > MOST_BOTS:
        raise InputError(
            f"{label} would have {bots:,} bots, and {MOST_BOTS:,} can be rated together. "
            "Nothing was imported."
        )
    return rows


def _with_one_spelling(
    rows: Sequence[ResultRow], *, known: Collection[str] = ()
) -> Sequence[ResultRow]:
    """Give a bot that was typed in several ways, such as `Ada` and `ADA`, one name.

    A `known` spelling is preferred, then the commonest. Two that played each other stay apart.
    """
    counts = Counter(map(itemgetter(0), rows)) + Counter(map(itemgetter(1), rows))
    alike = defaultdict(list)
    for name in sorted(
        {*counts, *known}, key=lambda name: (name not in known, -counts[name], name)
    ):
        alike[" ".join(unicodedata.normalize("NFKC", name).casefold().split())].append(name)
    chosen = {name: names[0] for names in alike.values() if len(names) > 1 for name in names}
    if not chosen:
        return rows
    rivals = {chosen[a] for a, b, _ in rows if a in chosen and chosen[a] == chosen.get(b)}
    renamed = {
        name: spelling
        for name, spelling in chosen.items()
        if name != spelling and name not in known and spelling not in rivals
    }
    for name, spelling in renamed.items():
        log.warning("Note: %r is taken to be %r.", name, spelling)
    return [(renamed.get(a, a), renamed.get(b, b), score) for a, b, score in rows]
