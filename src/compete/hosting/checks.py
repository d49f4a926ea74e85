"""Checking uploads: each is unpacked, admitted and tried from every seat, and gets its verdict.

A check is a helper process of its own. So it never waits for the ladder, and whatever an upload
costs to read is not the server's memory or time.
"""

import logging
import threading
from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

import msgspec

from compete.authoring.check import CheckedMatch, check_bot
from compete.entrants.admit import Refusal, RefusalKind, admit
from compete.entrants.catalogue import BUILTIN
from compete.entrants.environment import Environment
from compete.entrants.handins.handin import unpack_handin
from compete.hosting.contest import Contest
from compete.hosting.participants import find_participant
from compete.hosting.submissions import Account, QuotaError
from compete.leaderboard import wording
from compete.platform.helper import Helper, HelperError
from compete.platform.records import Entrant
from compete.platform.store.contest import ContestStore, Status, Submission
from compete.platform.text import words
from compete.referee.launcher import LoadError
from compete.settings import Settings

log = logging.getLogger(__name__)

ATTEMPTS = 6
"""At a check that the machine spoils. The waits between them double, and come to ten minutes."""
_FIRST_WAIT = 20
_SLOW = 15
"""Seconds after which a check stops holding up other checks and the ladder."""
_MOST_WITH_SLOW = 4
_POLL_SECONDS = 0.1
_SECONDS_AFTER_ERROR = 5


@dataclass(frozen=True)
class _Running:
    submission: Submission
    helper: Helper
    started: float


class Checker:
    """Keeps up to `max_checks` checks going beside any slow ones, but one for each participant."""

    def __init__(self, contest: Contest, *, max_checks: int) -> None:
        self.running: dict[str, _Running] = {}
        """By participant."""
        self.problem = ""
        """Why the latest check failed, if that was not the upload's fault."""
        self._contest, self._max_checks = contest, max_checks
        self._last_served: dict[str, float] = {}
        self._failures: Counter[int] = Counter()
        self._not_before: dict[int, float] = {}

    @property
    def fresh_checks(self) -> int:
        return sum(monotonic() - each.started < _SLOW for each in list(self.running.values()))

    def run(self, stopping: threading.Event) -> None:
        with ContestStore.open(self._contest.db) as store:
            while not stopping.wait(_POLL_SECONDS):
                try:
                    self._reap(store)
                    self._start(store)
                except Exception as error:  # Such as a full disk, which may pass.
                    self._report(str(error))
                    stopping.wait(_SECONDS_AFTER_ERROR)
        for each in self.running.values():
            each.helper.reap()

    def _start(self, store: ContestStore) -> None:
        """Start the checks that have room. Whoever was served longest ago goes first."""
        waiting = store.unchecked()
        for each in sorted(waiting, key=lambda each: self._last_served.get(each.participant, 0)):
            if max(self.fresh_checks, len(self.running) // _MOST_WITH_SLOW) >= self._max_checks:
                return
            is_due = monotonic() >= self._not_before.get(each.id, 0)
            if is_due and each.participant not in self.running:
                self._last_served[each.participant] = monotonic()
                work = partial(_check_if_waiting, self._contest.settings, each.id)
                helper = Helper(work, name=f"check {each.id}")
                self.running[each.participant] = _Running(each, helper, monotonic())

    def _reap(self, store: ContestStore) -> None:
        for name, each in list(self.running.items()):
            if each.helper.is_alive():
                continue
            del self.running[name]
            try:
                each.helper.receive()
                self.problem = ""
            except HelperError as error:
                self._retry(store, each.submission.id, str(error) or "Its process died.")
            finally:
                each.helper.reap()

    def _retry(self, store: ContestStore, submission: int, cause: str) -> None:
        self._report(f"Upload {submission} could not be checked. {cause}")
        self._not_before[submission] = monotonic() + _FIRST_WAIT * 2 ** self._failures[submission]
        self._failures[submission] += 1
        if self._failures[submission] >= ATTEMPTS:
            problem = "The server could not check it. It is kept: ask the organiser to check again."
            store.reject(submission, problem=problem, server_failed=True)
            del self._failures[submission], self._not_before[submission]

    def _report(self, problem: str) -> None:
        self.problem = problem
        log.warning("%s", problem)


def _check_if_waiting(settings: Settings, upload: int, _: object) -> Generator[None, None, None]:
    """Do the work of a check's process, which takes no requests. It answers once it is done."""
    contest = Contest(settings)
    with ContestStore.open(contest.db) as store:
        submission = store.submission(upload)
        if submission and submission.status is Status.CHECKING:
            check(contest, store, submission)
    yield


def check(contest: Contest, store: ContestStore, submission: Submission) -> None:
    """Give an upload its verdict. Raises CompeteError or OSError if this machine is at fault."""
    report: list[str] = []
    # With no `db`, so that neither its trial matches nor a rejected build are stored.
    hidden = [contest.bots, contest.db.absolute().parent]
    with Environment(contest.settings, private=hidden) as environment:
        environment.require_confinement(needed_by="A check", game=contest.settings.rules)
        try:
            entrant = _admit(contest, store, submission, environment, report=report)
            trials = check_bot(
                entrant, environment, contest.settings.replace(), against=f"{BUILTIN}random"
            )
            report += map(_describe, trials)
            _require_no_fault(trials)
            size = len(environment.snapshots[entrant.source])
            with store.transaction():
                _require_room(contest, store, submission, version=entrant.version, size=size)
                store.accept(
                    submission.id, entrant, environment.snapshots, report="\n".join(report)
                )
        except (LoadError, QuotaError) as error:
            first, newline, rest = str(error).encode(errors="replace").decode().partition("\n")
            problem = wording.sentence(first) + newline + rest
            store.reject(submission.id, problem=problem, report="\n".join(report))


def _admit(
    contest: Contest,
    store: ContestStore,
    submission: Submission,
    environment: Environment,
    *,
    report: list[str],
) -> Entrant:
    settings = contest.settings
    with TemporaryDirectory(prefix="compete-") as temporary:
        upload = Path(temporary, "upload", submission.filename)
        upload.parent.mkdir()
        with upload.open("wb") as file:
            store.copy_upload(submission.id, file)
        # The folder's name is part of the version, so no two participants share one.
        folder = Path(temporary, "bot", submission.participant)
        folder.parent.mkdir()
        notes = unpack_handin(upload, folder, programs=environment.programs)
        report += map(wording.sentence, notes)
        verdict = admit(
            folder,
            environment,
            game=settings.rules,
            limits=settings.limits,
            seats=settings.pool.seats,
        )
    if isinstance(verdict, Refusal):
        is_other_game = verdict.kind is RefusalKind.OTHER_GAME
        raise LoadError(f"it {verdict.reason}" if is_other_game else verdict.reason)
    return msgspec.structs.replace(verdict.entrant, name=submission.participant)


def _require_room(
    contest: Contest, store: ContestStore, submission: Submission, *, version: str, size: int
) -> None:
    """Check the quota again: a built or repacked version can be far larger than its upload."""
    who = find_participant(store, submission.participant)
    assert who
    growth = size - (submission.size or 0)
    if growth > 0 and all(e.version != version for e in store.submissions_of(who.id)):
        Account(contest, store, who).require_room(growth)


def _describe(trial: CheckedMatch) -> str:
    slowest = words.show_seconds(trial.result.slowest)
    return f"From seat {trial.seat}: {wording.verdict(trial.match)}. Its slowest move: {slowest}."


def _require_no_fault(trials: list[CheckedMatch]) -> None:
    for trial in trials:
        if (seat := trial.result).fault:
            where = f"From seat {trial.seat}, at ply {seat.forfeit_ply}"
            raise LoadError(f"{where}, it {seat.detail}\n{seat.output}".strip())
