"""What a participant may ask of a hosted contest, within its deadline and quotas."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import IO

from compete.hosting.contest import Contest
from compete.platform.errors import InputError, unknown
from compete.platform.store.contest import (
    ContestStore,
    Participant,
    RequestTable,
    Status,
    Submission,
)
from compete.platform.text.words import counted, moment, show_bytes

_DAY = timedelta(days=1)


class ClosedError(InputError):
    """The contest has not started, the deadline has passed, or the participant is withdrawn."""


class QuotaError(InputError):
    """The participant has used up a quota."""


class TooLargeError(InputError):
    def __init__(self, most: int) -> None:
        super().__init__(f"The upload is too large: the limit is {show_bytes(most)}.")


@dataclass(frozen=True)
class Account:
    """One participant's dealings with a contest. Each refusal is an InputError."""

    contest: Contest
    store: ContestStore
    who: Participant

    def times_today(self, table: RequestTable) -> list[str]:
        """List the times of the last 24 hours' uploads or challenges, the oldest first."""
        since = (datetime.now(UTC) - _DAY).isoformat(timespec="seconds")
        return self.store.request_times(table, self.who.id, since=since)

    def storage_left(self) -> int:
        """Count free bytes. Uploads that the server failed to check add up to one more quota."""
        quota, used = self.contest.terms.storage, self.store.stored(self.who.id)
        return max(0, quota + self.who.extra_storage + min(quota, used.server_failed) - used.total)

    def require_may_upload(self) -> None:
        self._require_open()
        most = self.contest.terms.submissions_per_day
        _require_quota(self.times_today("submissions"), most, noun="upload")

    def require_room(self, size: int) -> None:
        if size > (left := self.storage_left()):
            rejected = self.store.stored(self.who.id).rejected
            kept = f"Your rejected uploads are kept, and take {show_bytes(rejected)}. "
            raise QuotaError(
                f"It needs {show_bytes(size)} more, and you have {show_bytes(left)} of storage "
                f"left. {kept * bool(rejected)}Make it smaller, or ask the organiser for more room."
            )

    def receive(self, filename: str, file: IO[bytes]) -> int:
        """Store an upload to be checked, and give its id once it is safely on the disk."""
        if (size := file.seek(0, os.SEEK_END)) > self.contest.terms.upload_size:
            raise TooLargeError(self.contest.terms.upload_size)
        file.seek(0)
        with self.store.durable_transaction():
            self.require_may_upload()
            self.require_room(size)
            return self.store.add_submission(
                self.who.id, filename=_safe_name(filename), file=file, size=size
            )

    def put_back(self, submission: Submission) -> None:
        """Make an earlier version the one that plays. It keeps the matches that it has played."""
        with self.store.durable_transaction():
            self._require_open()
            if submission.status is not Status.ACCEPTED:
                raise InputError("Only a version that was accepted can play.")
            self.store.make_current(submission)

    def challenge(self, opponent: str, *, bots: Collection[str]) -> int:
        """Ask for an unrated match against one of `bots`."""
        with self.store.transaction():
            self._require_not_withdrawn()
            if self.who.submission_id is None:
                raise InputError("You have no accepted version yet. Upload one first.")
            if opponent not in bots:
                raise unknown("bot", opponent[:80], bots)
            most = self.contest.terms.challenges_per_day
            _require_quota(self.times_today("challenges"), most, noun="challenge")
            return self.store.add_challenge(self.who.id, opponent)

    def _require_open(self) -> None:
        if not self.contest.has_started:
            raise ClosedError(self.contest.until_start)
        if self.contest.is_closed(self.store, self.who):
            when = moment(str(self.contest.deadline(self.store, self.who)))
            raise ClosedError(f"The deadline was {when} UTC, and versions are frozen.")
        self._require_not_withdrawn()

    def _require_not_withdrawn(self) -> None:
        if (reason := self.store.reader.withdrawn().get(self.who.name)) is not None:
            raise ClosedError(f"The organiser has withdrawn {self.who.name}. {reason}".strip())


def check_again(store: ContestStore, number: int, *, give_up: bool = False) -> None:
    """Queue a rejected upload once more. It came in time, so the deadline does not matter."""
    with store.durable_transaction():
        if number < 1 or (submission := store.submission(number)) is None:
            raise InputError(f"There is no upload {number}.")
        if submission.status is not Status.REJECTED:
            raise InputError(f"Upload {number} is not rejected: its status is {submission.status}.")
        if submission.size is None:
            raise InputError(f"Upload {number} was rejected before uploads were kept.")
        if give_up:
            store.give_up_check(number)
        else:
            store.check_again(number)


def _require_quota(times: Sequence[str], most: int, *, noun: str) -> None:
    """Raise QuotaError if the `times` of the last 24 hours, oldest first, number `most`."""
    if len(times) >= most:
        problem = f"You may have {counted(most, noun)} in 24 hours."
        if most:
            free = datetime.fromisoformat(times[-most]) + _DAY + timedelta(minutes=1)
            problem += f" Try again at {moment(free.isoformat())} UTC."
        raise QuotaError(problem)


def _safe_name(filename: str) -> str:
    """Make the last part of a name that a stranger chose fit to be a file's name here."""
    name = re.sub(r"[^\w.+() -]", "_", re.split(r"[/\\]", filename)[-1])
    return name[-60:].lstrip(". ") or "upload"
