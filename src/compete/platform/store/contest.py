"""What a hosted contest stores beside its matches: people, their uploads and their requests."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from shutil import copyfileobj
from typing import IO, Literal, NamedTuple

from msgspec import Struct, convert

from compete.platform.records import Entrant
from compete.platform.store.connection import Store
from compete.platform.store.reading import Reader
from compete.platform.store.writing import Writer, now
from compete.platform.values import Json, decode, json_text

RequestTable = Literal["submissions", "challenges"]

_PARTICIPANTS = """
SELECT id, name, organiser, joined_at, submission_id, deadline, extra_storage FROM participants
"""
_SUBMISSIONS = """
SELECT s.*, p.name participant, coalesce(version, '') version, coalesce(source, '') source,
    (SELECT length(content) FROM uploads WHERE submission_id = s.id) size
FROM submissions s JOIN participants p ON p.id = participant_id LEFT JOIN bots ON bots.id = bot_id
"""
_STORED = """
SELECT total(size), total(size * is_rejected), total(size * server_failed) FROM (
    SELECT status = 'rejected' is_rejected, server_failed, max(
        total((SELECT length(content) FROM uploads WHERE submission_id = s.id)),
        coalesce((
            SELECT length(snapshot) FROM bots JOIN sources ON hash = source WHERE bots.id = bot_id
        ), 0)
    ) size
    FROM submissions s WHERE participant_id = ? GROUP BY coalesce(bot_id, -id)
)
"""
# The first verdict stands: a check may outlive the server that started it.
_SETTLE = """
UPDATE submissions SET status = ?, problem = ?, report = ?, server_failed = ?
WHERE id = ? AND status = 'checking'
"""
_CHALLENGES = """
SELECT c.id, name participant, opponent, asked_at, match_id
FROM challenges c JOIN participants p ON p.id = participant_id
"""


class Participant(Struct, frozen=True, kw_only=True):
    id: int
    name: str
    organiser: bool
    joined_at: str
    submission_id: int | None
    """The accepted submission that plays."""
    deadline: datetime | None
    """Their own, if the organiser gave them one."""
    extra_storage: int
    """Bytes that the organiser has added to their quota."""


class Status(StrEnum):
    CHECKING = "checking"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


class Submission(Struct, frozen=True, kw_only=True):
    id: int
    participant: str
    filename: str
    submitted_at: str
    status: Status
    problem: str
    """Why it was rejected: one line, then any traceback or compiler's errors."""
    report: str
    """What its check chose and saw, a line for each thing."""
    version: str
    source: str
    """The hash of its snapshot. Like `version`, it is empty unless it was accepted."""
    size: int | None
    """The upload's bytes. None if compete 0.2.0 checked the upload, and so deleted it."""
    server_failed: bool
    """Whether it was rejected only because the server could not check it."""


class Stored(NamedTuple):
    """The bytes of one participant's uploads. A version counts as built, if that is larger."""

    total: int
    rejected: int
    server_failed: int


class Challenge(Struct, frozen=True, kw_only=True):
    """An unrated match that a participant asked for."""

    id: int
    participant: str
    opponent: str
    asked_at: str
    match_id: int | None


class Announcement(Struct, frozen=True, kw_only=True):
    id: int
    text: str
    at: str


class Entry(NamedTuple):
    """A bot that plays in the contest."""

    entrant: Entrant
    versions: int = 0
    """How many versions its participant has had accepted. 0 for the organiser's own bots."""


class ContestStore:
    """Each method that writes is one transaction, or part of the one around it."""

    def __init__(self, store: Store) -> None:
        self.database, self._sql = store, store.db.conn
        self.reader, self.transaction = Reader(store), store.transaction
        self._read, self._write = store.read, store.write

    @classmethod
    @contextmanager
    def open(cls, path: Path, *, create: bool = False) -> Iterator["ContestStore"]:
        with Store(path, create=create) as database:
            yield cls(database)

    @contextmanager
    def durable_transaction(self) -> Iterator[None]:
        """Make a transaction that is on the disk when it ends, so that it outlasts a power cut."""
        self._sql.execute("PRAGMA synchronous = FULL")
        try:
            with self.transaction():
                yield
        finally:
            self._sql.execute("PRAGMA synchronous = NORMAL")

    def get(self, key: str) -> Json:
        """Read a value that `put` stored, or give None."""
        return decode(self.database.value("SELECT value FROM contest WHERE key = ?", key) or "null")

    def put(self, key: str, value: Json) -> None:
        self._write("REPLACE INTO contest VALUES (?, ?)", key, json_text(value))

    def announcements(self) -> tuple[Announcement, ...]:
        """List what the organiser has announced, the oldest first."""
        return convert(self.get("announcements") or (), tuple[Announcement, ...])

    def announce(self, text: str) -> Announcement:
        with self.durable_transaction():
            earlier = self.announcements()
            new = Announcement(id=len(earlier) + 1, text=text, at=now())
            self.put("announcements", [*earlier, new])
        return new

    # Participants. The column `likeness` holds the `name_key`, which look-alike names share.

    def participants(self) -> list[Participant]:
        return self._read(Participant, f"{_PARTICIPANTS} ORDER BY name COLLATE NOCASE")

    def participant(
        self, column: Literal["likeness", "token_hash", "cookie_hash"], value: str
    ) -> Participant | None:
        found = self._read(Participant, f"{_PARTICIPANTS} WHERE {column} = ?", value)
        return found[0] if found else None

    def add_participant(
        self, name: str, *, name_key: str, token_hash: str, cookie_hash: str, organiser: bool
    ) -> None:
        """Add a participant, or give an existing one the new hashes. An organiser stays one."""
        self._write(
            "INSERT INTO participants"
            " (name, likeness, token_hash, cookie_hash, organiser, joined_at)"
            " VALUES (?, ?, ?, ?, ?, ?)"
            " ON CONFLICT (likeness) DO UPDATE SET token_hash = excluded.token_hash,"
            " cookie_hash = excluded.cookie_hash, organiser = organiser OR excluded.organiser",
            *(name, name_key, token_hash, cookie_hash, organiser, now()),
        )

    def set_deadline(self, name: str, deadline: datetime) -> None:
        statement = "UPDATE participants SET deadline = ? WHERE name = ?"
        self._write(statement, deadline.isoformat(), name)

    def add_storage(self, participant: int, size: int) -> None:
        statement = "UPDATE participants SET extra_storage = extra_storage + ? WHERE id = ?"
        self._write(statement, size, participant)

    def entries(self) -> list[Entry]:
        """List each participant's current version."""
        rows = self._sql.execute(
            "SELECT p.name, version, source,"
            " (SELECT count(DISTINCT bot_id) FROM submissions WHERE participant_id = p.id)"
            " FROM participants p JOIN submissions s ON s.id = submission_id"
            " JOIN bots ON bots.id = bot_id ORDER BY p.id"
        )
        return [
            Entry(Entrant(name=name, version=version, source=source), versions)
            for name, version, source, versions in rows
        ]

    # Submissions. An upload is never deleted, whatever its verdict.

    def add_submission(self, participant: int, *, filename: str, file: IO[bytes], size: int) -> int:
        with self.transaction():
            submission = self._write(
                "INSERT INTO submissions VALUES (NULL, ?, ?, ?, ?, '', '', NULL, 0)",
                *(participant, filename, now(), Status.CHECKING),
            )
            self._write("INSERT INTO uploads VALUES (?, zeroblob(?))", submission, size)
            with self._sql.blobopen("uploads", "content", submission) as blob:
                copyfileobj(file, blob)
        return submission

    def copy_upload(self, submission: int, file: IO[bytes]) -> None:
        with self._sql.blobopen("uploads", "content", submission, readonly=True) as blob:
            copyfileobj(blob, file)

    def submission(self, submission: int) -> Submission | None:
        query = f"{_SUBMISSIONS} WHERE s.id = ?"
        found = self._read(Submission, query, submission) if submission < 2**63 else []
        return found[0] if found else None

    def submissions_of(self, participant: int) -> list[Submission]:
        """List a participant's uploads, the latest first."""
        query = f"{_SUBMISSIONS} WHERE participant_id = ? ORDER BY s.id DESC"
        return self._read(Submission, query, participant)

    def latest_submissions(self) -> dict[str, Submission]:
        """Give each participant's latest upload, by their name."""
        latest = "SELECT max(id) FROM submissions GROUP BY participant_id"
        found = self._read(Submission, f"{_SUBMISSIONS} WHERE s.id IN ({latest})")
        return {each.participant: each for each in found}

    def unchecked(self) -> list[Submission]:
        """List the uploads that have no verdict yet, the oldest first."""
        return self._read(Submission, f"{_SUBMISSIONS} WHERE status = 'checking' ORDER BY s.id")

    def failed_checks(self) -> list[Submission]:
        """List the uploads that the server could not check, and that would play if accepted."""
        query = f"{_SUBMISSIONS} WHERE server_failed AND s.id > chosen_after ORDER BY s.id"
        return self._read(Submission, query)

    def awaiting_checks(self) -> set[str]:
        """Name the participants whose version may change when an upload is checked."""
        return {each.participant for each in (*self.unchecked(), *self.failed_checks())}

    def request_times(self, table: RequestTable, participant: int, *, since: str) -> list[str]:
        """List when a participant uploaded, or asked for a match, the oldest first."""
        column = "submitted_at" if table == "submissions" else "asked_at"
        query = f"SELECT {column} FROM {table} WHERE participant_id = ? AND {column} > ? ORDER BY 1"
        return [time for (time,) in self._sql.execute(query, [participant, since])]

    def stored(self, participant: int) -> Stored:
        return Stored(*map(int, self._sql.execute(_STORED, [participant]).fetchone()))

    def accept(
        self, submission: int, entrant: Entrant, snapshots: Mapping[str, bytes], *, report: str
    ) -> None:
        """Accept an upload. It plays, unless its owner has chosen a version since it came."""
        with self.transaction():
            if self._sql.execute(_SETTLE, [Status.ACCEPTED, "", report, 0, submission]).rowcount:
                Writer(self.database).add_entrants([entrant], snapshots)
                self._write(
                    "UPDATE submissions SET bot_id ="
                    " (SELECT id FROM bots WHERE name = ? AND version = ?) WHERE id = ?",
                    *(entrant.name, entrant.version, submission),
                )
                self._write(
                    "UPDATE participants SET submission_id = ?1, chosen_after = ?1"
                    " WHERE name = ?2 AND chosen_after < ?1",
                    *(submission, entrant.name),
                )

    def reject(
        self, submission: int, *, problem: str, report: str = "", server_failed: bool = False
    ) -> None:
        self._write(_SETTLE, Status.REJECTED, problem, report, server_failed, submission)

    def give_up_check(self, submission: int) -> None:
        self._write("UPDATE submissions SET server_failed = 0 WHERE id = ?", submission)

    def check_again(self, submission: int) -> None:
        self._write(
            "UPDATE submissions SET status = 'checking', problem = '', report = '',"
            " server_failed = 0 WHERE id = ?",
            submission,
        )

    def make_current(self, submission: Submission) -> None:
        """Put a version back. An upload that is still being checked may yet replace it."""
        self._write(
            "UPDATE participants SET submission_id = ?, chosen_after = (SELECT max(id)"
            " FROM submissions WHERE participant_id = participants.id AND status != 'checking')"
            " WHERE name = ?",
            *(submission.id, submission.participant),
        )

    # Challenges.

    def add_challenge(self, participant: int, opponent: str) -> int:
        statement = "INSERT INTO challenges VALUES (NULL, ?, ?, ?, NULL)"
        return self._write(statement, participant, opponent, now())

    def challenges_of(self, participant: int, *, most: int) -> list[Challenge]:
        query = f"{_CHALLENGES} WHERE participant_id = ? ORDER BY c.id DESC LIMIT ?"
        return self._read(Challenge, query, participant, most)

    def waiting_challenges(self) -> list[Challenge]:
        """List the unplayed challenges, with everybody's first before anybody's second."""
        turn = "row_number() OVER (PARTITION BY participant_id ORDER BY c.id)"
        return self._read(Challenge, f"{_CHALLENGES} WHERE match_id IS NULL ORDER BY {turn}, c.id")

    def finish_challenge(self, challenge: int, *, match: int) -> None:
        self._write("UPDATE challenges SET match_id = ? WHERE id = ?", match, challenge)

    def latest_output(self, name: str, *, among: Sequence[int]) -> tuple[int, str] | None:
        """Find the last of these matches in which a bot printed something, and what it printed."""
        found: tuple[int, str] | None = self._sql.execute(
            "SELECT match_id, output FROM outputs CROSS JOIN seats USING (match_id, seat)"
            " CROSS JOIN bots ON bots.id = bot_id"
            " WHERE match_id IN (SELECT value FROM json_each(?)) AND name = ? ORDER BY 1 DESC",
            [json_text(among), name],
        ).fetchone()
        return found

    # Finals are runs of the kind `final`.

    def abandon_final(self) -> None:
        self._write("UPDATE runs SET kind = 'abandoned final' WHERE id = ?", self.open_final())

    def open_final(self) -> int | None:
        """Give the run of the final that is being played, if there is one."""
        return next((run for run, is_finished in self.finals() if not is_finished), None)

    def finals(self) -> list[tuple[int, bool]]:
        """List each final's run and whether it has finished, the latest first."""
        query = "SELECT id, finished_at FROM runs WHERE kind = 'final' ORDER BY id DESC"
        return [(run, bool(finished_at)) for run, finished_at in self._sql.execute(query)]
