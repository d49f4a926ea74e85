"""The organiser's page, and what can be done on it."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

from msgspec import Struct
from starlette.responses import Response
from starlette.routing import Route

from compete.hosting import submissions
from compete.hosting.checks import Checker
from compete.hosting.contest import Contest
from compete.hosting.final import FinalOrder, awaited, start_final
from compete.hosting.participants import TakenError, invite, likeness
from compete.hosting.runner import Runner
from compete.platform.errors import InputError
from compete.platform.store import Reader, rulings
from compete.platform.values import Json
from compete.settings import ContestSettings
from compete.tournament.formats import FORMATS
from compete.web.hosting.access import Access, Visit
from compete.web.hosting.api import as_json
from compete.web.hosting.site import HostedSite


class _Inviting(Struct, forbid_unknown_fields=True):
    names: str
    """One on each line."""
    replace: bool = False


class _Rechecking(Struct, forbid_unknown_fields=True):
    submission: int
    give_up: bool = False
    """Let the rejection stand, so that neither the final nor the marks wait for it."""


class _AddingStorage(Struct, forbid_unknown_fields=True):
    name: str


class _Withdrawing(Struct, forbid_unknown_fields=True):
    bot: str
    reason: str = ""
    undo: bool = False


class _Voiding(Struct, forbid_unknown_fields=True):
    match: int | None = None
    run: int | None = None
    reason: str = ""
    undo: bool = False


class _Pausing(Struct, forbid_unknown_fields=True):
    paused: bool


class _MovingDeadline(Struct, forbid_unknown_fields=True):
    deadline: datetime | None = None
    """In UTC unless it says otherwise. None means now."""


class OrganiserPages:
    def __init__(
        self,
        contest: Contest,
        access: Access,
        site: HostedSite,
        *,
        checker: Checker,
        runner: Runner,
    ) -> None:
        self._contest, self._access, self._site = contest, access, site
        self._checker, self._runner = checker, runner
        self.routes = [
            access.route("/organiser", self.page),
            access.route("/api/organiser/invite", self.invite, method="POST"),
            self._action("recheck", self.check_again),
            self._action("storage", self.add_storage),
            self._action("withdraw", self.withdraw),
            self._action("void", self.void),
            self._action("pause", self.pause),
            self._action("deadline", self.move_deadline),
            self._action("final", self.start_final),
            self._action("abandon", self.abandon_final),
        ]

    def _action(self, name: str, act: Callable[[Visit], Json]) -> Route:
        def answer(visit: Visit) -> Response:
            visit.require_organiser()
            outcome = act(visit)
            self._site.refresh()
            return as_json(outcome or {})

        return self._access.route(f"/api/organiser/{name}", answer, method="POST")

    def page(self, visit: Visit) -> Response:
        visit.require_organiser()
        records, reader, summary = visit.records, Reader(visit.records.store), self._site.latest
        finals = records.finals()
        return self._site.page(
            "organiser.html",
            runner=self._runner,
            problems=[each for each in (self._runner.problem, self._checker.problem) if each],
            is_paused=bool(records.setting("paused")),
            deadline=self._contest.deadline(records),
            is_closed=self._contest.is_closed(records),
            final=finals[0] if finals else None,
            usual_matches=self._contest.settings.matches,
            formats=list(FORMATS),
            awaited=awaited(self._contest, records),
            unchecked=records.unchecked(),
            failed_checks=records.failed_checks(),
            storage_left=partial(submissions.storage_left, self._contest, records),
            checking={each.submission.id for each in list(self._checker.running.values())},
            challenges=records.waiting_challenges(),
            participants=records.participants(),
            latest=records.latest_submissions(),
            points=summary.ratings,
            summary=summary,
            withdrawn=reader.withdrawn(),
            pool=summary.pool,
        )

    def invite(self, visit: Visit) -> Response:
        visit.require_organiser()
        asked, bots = visit.read(_Inviting), self._access.reserved
        names = [line for line in asked.names.splitlines() if line.strip()]
        if not names:
            raise InputError("Give a name on each line.")
        try:
            with visit.records.durable_transaction():
                invited = invite(visit.records, names, bots=bots, replace=asked.replace)
        except TakenError as error:
            raise InputError(f"{error} To do that, use Replace beside the name.") from None
        url = self._access.url(visit.request)
        response = as_json({"participants": [each.as_json(url) for each in invited]})
        for each in invited:
            if each.name == visit.who.name:  # Their old cookie has ended with their old link.
                self._access.with_cookie(response, each.token, request=visit.request)
        return response

    def check_again(self, visit: Visit) -> None:
        asked = visit.read(_Rechecking)
        submissions.check_again(visit.records, asked.submission, give_up=asked.give_up)

    def add_storage(self, visit: Visit) -> None:
        """Let one participant store as much again as `storage`."""
        who = visit.records.participant_like(likeness(visit.read(_AddingStorage).name))
        if who is None:
            raise InputError("There is no such participant.")
        visit.records.add_storage(who.id, self._contest.terms.storage)

    def withdraw(self, visit: Visit) -> None:
        asked = visit.read(_Withdrawing)
        if asked.undo:
            rulings.reinstate(visit.records.store, asked.bot)
        else:
            names = [each.name for each in visit.records.participants()]
            rulings.withdraw(visit.records.store, asked.bot, reason=asked.reason, unplayed=names)

    def void(self, visit: Visit) -> Json:
        asked, store = visit.read(_Voiding), visit.records.store
        if not all(0 < (number or 1) < 2**63 for number in (asked.match, asked.run)):
            raise InputError("There is no such match or run.")
        if asked.undo:
            return {"matches": rulings.restore(store, match=asked.match, run=asked.run)}
        return {
            "matches": rulings.void(store, match=asked.match, run=asked.run, reason=asked.reason)
        }

    def pause(self, visit: Visit) -> None:
        visit.records.set("paused", visit.read(_Pausing).paused)

    def move_deadline(self, visit: Visit) -> None:
        asked = visit.read(_MovingDeadline).deadline or datetime.now(UTC)
        deadline = ContestSettings(deadline=asked.replace(tzinfo=asked.tzinfo or UTC)).deadline
        self._contest.move_deadline(visit.records, deadline or asked)

    def start_final(self, visit: Visit) -> Json:
        self._site.refresh()  # The seeding is by all the matches so far.
        runner = self._runner
        run = start_final(
            self._contest,
            visit.records,
            visit.read(FinalOrder),
            standings=self._site.latest.standings,
            opposition=[each for each in runner.own_bots if each in runner.must_meet.values()]
            or runner.own_bots,
        )
        return {"run": run}

    def abandon_final(self, visit: Visit) -> None:
        for run, is_finished in visit.records.finals():
            if not is_finished:
                visit.records.abandon_final(run)
