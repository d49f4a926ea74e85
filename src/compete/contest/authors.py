"""Who is to be marked, and for which version of their bot."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import msgspec

from compete.contest.downloads import Student, System
from compete.contest.register import Record, read_register
from compete.entrants.dropped import snapshot_source
from compete.entrants.environment import Environment
from compete.platform.records import Pool, base_name
from compete.platform.store import PoolReader, Reader, Store
from compete.platform.store.contest import ContestStore
from compete.referee.launcher import LoadError
from compete.tournament.plan import Plan


@dataclass(frozen=True, kw_only=True)
class Author:
    """Somebody who handed something in."""

    bot: str
    student: Student
    late: bool = False
    version: str = ""
    """Their current one. Empty if only the matches can tell."""
    problem: str = ""
    """Why that version was refused, if it was: one line, then any traceback."""
    has_bot: bool = True
    """False if their hand-in gave no bot at all, so that no earlier version may stand in for it."""


def find_authors(
    store: Store, pool: Pool, environment: Environment, *, opponents: Collection[str]
) -> list[Author]:
    """A hosted contest's participants, or else the students that were collected.

    With neither, they are the authors of all dropped bots but `opponents`.
    """
    if hosted := _participants(ContestStore(store)):
        return hosted
    assert environment.bots is not None
    reader = Reader(store)
    records = list(read_register(environment.bots).records.values())
    skipped = _refusals(reader, pool, since={each.bot: each.written_at for each in records})
    if not records:
        played = {id_ for id_, *_ in PoolReader(store, pool.id).usage()}
        entrants = [each.entrant for each in reader.versions() if each.id in played]
        names = {
            each.name
            for each in entrants
            if each.source and each.name == base_name(each.name, each.version)
        }
        names = (names | skipped.keys()) - {*opponents}
        records = [Record(bot=name, student=named(name)) for name in sorted(names)]
    return [_author(each, environment, skipped=skipped.get(each.bot, "")) for each in records]


def _refusals(reader: Reader, pool: Pool, *, since: Mapping[str, str]) -> dict[str, str]:
    """Why runs skipped bots, by name. A later admission or hand-in wipes out a refusal."""
    reasons: dict[str, str] = {}
    for run in reversed(reader.runs(pool.id)):
        if run.kind != "run":
            continue
        if reasons:
            for entrant in msgspec.convert(run.plan, Plan).entrants:
                reasons.pop(entrant.name, None)
        for each in reader.skipped(run.id):
            if run.started_at >= since.get(each.bot, ""):
                reasons[each.bot] = each.reason
    return reasons


def _participants(records: ContestStore) -> list[Author]:
    """Those who have uploaded something. A rejection counts only if no version was accepted."""
    versions = {entry.entrant.name: entry.entrant.version for entry in records.entries()}
    latest = records.latest_submissions()
    return [
        Author(
            bot=each.name,
            student=named(each.name),
            version=versions.get(each.name, ""),
            problem="" if each.name in versions else latest[each.name].problem,
            has_bot=each.name in versions,
        )
        for each in records.participants()
        if each.name in latest and not each.organiser
    ]


def named(name: str) -> Student:
    return Student(system=System.PLAIN, id=name, name=name)


def _author(record: Record, environment: Environment, *, skipped: str) -> Author:
    author = Author(bot=record.bot, student=record.student, late=record.late)
    entry, problem = environment.catalogue.dropped.get(record.bot), record.problem or skipped
    if entry is None or entry.path is None:
        return replace(author, problem=problem, has_bot=not problem)
    try:
        version = snapshot_source(entry.path, environment).hash
    except LoadError as error:
        return replace(author, problem=str(error), has_bot=False)
    return replace(author, version=version, problem=problem)
