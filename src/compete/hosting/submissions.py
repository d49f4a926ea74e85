"""What a participant may ask of a hosted contest, and the deadline and quotas that bound it."""

import os
import re
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta
from typing import IO

from compete.hosting.contest import Contest
from compete.platform.errors import InputError, unknown
from compete.platform.store import Reader
from compete.platform.store.contest import ContestStore, Participant, Status, Submission
from compete.platform.text.words import counted, moment, show_bytes

_DAY = timedelta(days=1)


class ClosedError(InputError):
    """The deadline has passed, or the participant is withdrawn."""


class QuotaError(InputError):
    """The participant has used up a quota."""


class TooLargeError(InputError):
    def __init__(self, most: int) -> None:
        super().__init__(f"The upload is too large: the limit is {show_bytes(most)}.")


def day_ago() -> str:
    return (datetime.now(UTC) - _DAY).isoformat(timespec="seconds")


def require_quota(times: Sequence[str], *, most: int, noun: str) -> None:
    """`times` are those of the last 24 hours, oldest first."""
    if len(times) >= most:
        problem = f"You may have {counted(most, noun)} in 24 hours."
        if most:
            free = datetime.fromisoformat(times[-most]) + _DAY + timedelta(minutes=1)
            problem += f" Try again at {moment(free.isoformat())} UTC."
        raise QuotaError(problem)


def require_may_upload(contest: Contest, records: ContestStore, who: Participant) -> None:
    _require_open(contest, records, who)
    times = records.submission_times(who.id, since=day_ago())
    require_quota(times, most=contest.terms.submissions_per_day, noun="upload")


def storage_left(contest: Contest, records: ContestStore, who: Participant) -> int:
    """Count the bytes that they may still store.

    Uploads that the server failed to check are free, up to one more `storage`.
    """
    quota, stored = contest.terms.storage, records.stored(who.id)
    return max(0, quota + who.extra_storage + min(quota, stored.server_failed) - stored.total)


def require_room(contest: Contest, records: ContestStore, who: Participant, size: int) -> None:
    if size > (left := storage_left(contest, records, who)):
        rejected = records.stored(who.id).rejected
        raise QuotaError(
            f"It needs {show_bytes(size)} more, and you have {show_bytes(left)} of storage left. "
            + (
                f"Your rejected uploads are kept, and take {show_bytes(rejected)}. "
                * bool(rejected)
            )
            + "Make it smaller, or ask the organiser for more room."
        )


def receive(
    contest: Contest, records: ContestStore, who: Participant, *, filename: str, file: IO[bytes]
) -> int:
    """Store an upload to be checked, and give its id once it is safely on the disk."""
    if (size := file.seek(0, os.SEEK_END)) > contest.terms.upload_size:
        raise TooLargeError(contest.terms.upload_size)
    file.seek(0)
    with records.durable_transaction():
        require_may_upload(contest, records, who)
        require_room(contest, records, who, size)
        return records.add_submission(who.id, filename=_plain(filename), file=file, size=size)


def put_back(
    contest: Contest, records: ContestStore, who: Participant, submission: Submission
) -> None:
    """Make an earlier version the one that plays. It keeps the matches that it has played."""
    with records.durable_transaction():
        _require_open(contest, records, who)
        if submission.status is not Status.ACCEPTED:
            raise InputError("Only a version that was accepted can play.")
        records.make_current(submission)


def check_again(records: ContestStore, number: int, *, give_up: bool = False) -> None:
    """Queue a rejected upload once more. It came in time, so the deadline does not matter."""
    with records.durable_transaction():
        if number < 1 or (submission := records.submission(number)) is None:
            raise InputError(f"There is no upload {number}.")
        if submission.status is not Status.REJECTED:
            raise InputError(f"Upload {number} is not rejected: its status is {submission.status}.")
        if submission.size is None:
            raise InputError(f"Upload {number} was rejected before uploads were kept.")
        if give_up:
            records.set_server_failed(number, False)
        else:
            records.check_again(number)


def challenge(
    contest: Contest,
    records: ContestStore,
    who: Participant,
    opponent: str,
    *,
    bots: Collection[str],
) -> int:
    """Ask for an unrated match against one of `bots`."""
    with records.store.transaction():
        _require_not_withdrawn(records, who)
        if who.submission_id is None:
            raise InputError("You have no accepted version yet. Upload one first.")
        if opponent not in bots:
            raise unknown("bot", opponent[:80], bots)
        times = records.challenge_times(who.id, since=day_ago())
        require_quota(times, most=contest.terms.challenges_per_day, noun="challenge")
        return records.add_challenge(who.id, opponent)


def _require_open(contest: Contest, records: ContestStore, who: Participant) -> None:
    if contest.is_closed(records, who):
        deadline = moment(str(contest.deadline(records, who)))
        raise ClosedError(f"The deadline was {deadline} UTC, and versions are frozen.")
    _require_not_withdrawn(records, who)


def _require_not_withdrawn(records: ContestStore, who: Participant) -> None:
    if (reason := Reader(records.store).withdrawn().get(who.name)) is not None:
        raise ClosedError(f"The organiser has withdrawn {who.name}. {reason}".strip())


def _plain(filename: str) -> str:
    """The last part of a name that a stranger chose, fit to be a file's name here."""
    name = re.sub(r"[^\w.+() -]", "_", re.split(r"[/\\]", filename)[-1])
    return name[-60:].lstrip(". ") or "upload"
