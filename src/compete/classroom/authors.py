"""Finding who is to be marked, and for which version of their bot."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from compete.classroom.downloads import Student, System
from compete.classroom.register import Enrolment, read_register
from compete.entrants.dropped import snapshot_source
from compete.entrants.environment import Environment
from compete.platform.records import Entrant, Pool, base_name, name_without_version
from compete.platform.store import PoolReader, Reader, Run, Store
from compete.platform.store.contest import ContestStore
from compete.referee.launcher import LoadError

VersionKey: TypeAlias = tuple[str, str]
"""A bot's name, with no `@`, and its version."""


def version_key(name: str, version: str) -> VersionKey:
    return name_without_version(name, version), version


@dataclass(frozen=True, kw_only=True)
class Author:
    """Somebody who handed something in."""

    bot: str
    student: Student
    late: bool = False
    version: str = ""
    """The version of their bot that is marked: the current one."""
    entrant: Entrant | None = None
    """That version, if it has played in the pool."""
    problem: str = ""
    """Why that version was refused, if it was: one line, then any traceback."""
    has_bot: bool = True
    """False if their hand-in gave no bot at all, so that no earlier version may stand in for it."""
    is_participant: bool = False

    @property
    def key(self) -> VersionKey:
        return self.bot, self.version


def find_authors(
    store: Store, pool: Pool, environment: Environment, *, opponents: Collection[str]
) -> list[Author]:
    """Find a hosted contest's participants, or else the students that were collected.

    If there are neither, each dropped bot that is not among `opponents` stands for a student.
    """
    reader = Reader(store)
    ids = PoolReader(store, pool.id).usage()
    entrants = [each.entrant for each in reader.versions() if each.id in ids]
    authors = _participants(ContestStore(store)) or _students(
        reader, pool, environment, played=entrants, opponents=opponents
    )
    played = {version_key(each.name, each.version): each for each in reversed(entrants)}
    # Where a bot's files have gone, the version that was last entered stands for them.
    entered = (key for _, keys in _runs_with_entrants(reader, pool) for key in keys)
    latest = dict([*reversed(played), *(key for key in entered if key in played)])
    found = []
    for each in authors:
        version = each.version or (latest.get(each.bot, "") if each.has_bot else "")
        entrant = played.get((each.bot, version)) if each.has_bot else None
        found.append(replace(each, version=version, entrant=entrant))
    return found


def lateness(reader: Reader, pool: Pool, authors: Sequence[Author]) -> dict[VersionKey, bool]:
    """Say of each version, oldest first, whether it came late.

    The register knows only current versions. So each run stores who was late, and the first run to
    enter a version decides: code that was on time stays on time if it is handed in again.
    """
    is_late: dict[VersionKey, bool] = {}
    flagged = {each.key for each in authors if each.late}
    for run, keys in _runs_with_entrants(reader, pool):
        noted = run.plan.get("late")
        for key in keys:
            is_late.setdefault(key, key in flagged if noted is None else key[0] in noted)
    return is_late | {a.key: a.late and is_late.get(a.key, True) for a in authors}


def _runs_with_entrants(reader: Reader, pool: Pool) -> Iterator[tuple[Run, list[VersionKey]]]:
    """Give each run of `compete run`, oldest first, with its entrants."""
    for run in reversed(reader.runs(pool.id)):
        if run.kind == "run" and run.plan:
            yield run, [(each["name"], each["version"]) for each in run.plan["entrants"]]


def _students(
    reader: Reader,
    pool: Pool,
    environment: Environment,
    *,
    played: Sequence[Entrant],
    opponents: Collection[str],
) -> list[Author]:
    assert environment.bots is not None
    enrolments = list(read_register(environment.bots).enrolments.values())
    skipped = _refusals(reader, pool, since={each.bot: each.written_at for each in enrolments})
    if not enrolments:
        names = {e.name for e in played if e.source and e.name == base_name(e.name, e.version)}
        names = (names | skipped.keys()) - {*opponents}
        enrolments = [Enrolment(bot=name, student=_student_called(name)) for name in sorted(names)]
    return [_author(each, environment, skipped=skipped.get(each.bot, "")) for each in enrolments]


def _refusals(reader: Reader, pool: Pool, *, since: Mapping[str, str]) -> dict[str, str]:
    """Say why runs skipped bots, by name. A later admission or hand-in wipes out a refusal."""
    reasons: dict[str, str] = {}
    for run, keys in _runs_with_entrants(reader, pool):
        for name, _ in keys:
            reasons.pop(name, None)
        for each in reader.skipped(run.id):
            if run.started_at >= since.get(each.bot, ""):
                reasons[each.bot] = each.reason
    return reasons


def _participants(contest_store: ContestStore) -> list[Author]:
    """List those who have uploaded. A rejection counts only if no version was accepted."""
    versions = {entry.entrant.name: entry.entrant.version for entry in contest_store.entries()}
    latest = contest_store.latest_submissions()
    return [
        Author(
            bot=each.name,
            student=_student_called(each.name),
            version=versions.get(each.name, ""),
            problem="" if each.name in versions else latest[each.name].problem,
            has_bot=each.name in versions,
            is_participant=True,
        )
        for each in contest_store.participants()
        if each.name in latest and not each.organiser
    ]


def _student_called(name: str) -> Student:
    return Student(system=System.PLAIN, id=name, name=name)


def _author(enrolment: Enrolment, environment: Environment, *, skipped: str) -> Author:
    author = Author(bot=enrolment.bot, student=enrolment.student, late=enrolment.late)
    entry, problem = environment.catalogue.dropped.get(enrolment.bot), enrolment.problem or skipped
    if entry is None or entry.path is None:
        return replace(author, problem=problem, has_bot=not problem)
    try:
        version = snapshot_source(entry.path, environment).hash
    except LoadError as error:
        return replace(author, problem=str(error), has_bot=False)
    return replace(author, version=version, problem=problem)
