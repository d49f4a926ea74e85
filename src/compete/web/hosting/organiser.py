"""The organiser's page, and what can be done on it."""

from collections.abc import Callable
from datetime import UTC, datetime
from inspect import signature

from msgspec import NODEFAULT, defstruct
from msgspec.structs import asdict
from starlette.responses import Response
from starlette.routing import Route

from compete.hosting import submissions
from compete.hosting.checks import Checker
from compete.hosting.final import FinalOrder, awaited, start_final
from compete.hosting.participants import TakenError, find_participant, invite
from compete.hosting.runner import Runner
from compete.platform.errors import InputError
from compete.platform.store import rulings
from compete.platform.values import Json
from compete.settings import ContestSettings
from compete.tournament.formats import FORMATS
from compete.web.hosting.access import Access, Visit
from compete.web.hosting.api import as_json
from compete.web.hosting.site import HostedSite


class OrganiserPages:
    def __init__(
        self, access: Access, site: HostedSite, *, checker: Checker, runner: Runner
    ) -> None:
        self._access, self._site, self._checker, self._runner = access, site, checker, runner
        self.routes = [
            access.route("/organiser", self.page),
            self._action("invite", self.invite),
            self._action("recheck", _check_again),
            self._action("storage", _add_storage),
            self._action("withdraw", _withdraw),
            self._action("void", _void),
            self._action("pause", _pause),
            self._action("deadline", _move_deadline),
            self._action("final", self.start_final),
            self._action("abandon", lambda visit: visit.store.abandon_final()),
        ]

    def _action(self, name: str, act: Callable[..., Json]) -> Route:
        """Make a route whose JSON is checked against the parameters of `act` after the visit."""
        _, *parameters = signature(act).parameters.values()
        fields = [
            (each.name, each.annotation, NODEFAULT if each.default is each.empty else each.default)
            for each in parameters
        ]
        asked = defstruct(name, fields, forbid_unknown_fields=True)

        def answer(visit: Visit) -> Response:
            visit.require_organiser()
            outcome = act(visit, **asdict(visit.read(asked)) if fields else {})
            if isinstance(outcome, Response):
                return outcome
            self._site.refresh()
            return as_json(outcome or {})

        return self._access.route(f"/api/organiser/{name}", answer, method="POST")

    def page(self, visit: Visit) -> Response:
        visit.require_organiser()
        contest, store, summary = visit.contest, visit.store, self._site.latest
        return self._site.page(
            "organiser.html",
            runner=self._runner,
            problems=[each for each in (self._runner.problem, self._checker.problem) if each],
            is_paused=bool(store.get("paused")),
            deadline=contest.deadline(store),
            is_closed=contest.is_closed(store),
            final=next(iter(store.finals()), None),
            usual_matches=contest.settings.matches,
            formats=list(FORMATS),
            awaited=awaited(contest, store),
            unchecked=store.unchecked(),
            failed_checks=store.failed_checks(),
            account=visit.account,
            checking={each.submission.id for each in list(self._checker.running.values())},
            challenges=store.waiting_challenges(),
            participants=store.participants(),
            latest=store.latest_submissions(),
            points=summary.ratings,
            summary=summary,
            withdrawn=store.reader.withdrawn(),
            pool=summary.pool,
        )

    def invite(self, visit: Visit, *, names: str, replace: bool = False) -> Response:
        if not (lines := [line for line in names.splitlines() if line.strip()]):
            raise InputError("Give a name on each line.")
        bots = self._access.reserved
        try:
            with visit.store.durable_transaction():
                invited = invite(visit.store, lines, bots=bots, replace=replace)
        except TakenError as error:
            raise InputError(f"{error} To do that, use Replace beside the name.") from None
        url = self._access.url(visit.request)
        response = as_json({"participants": [each.as_json(url) for each in invited]})
        for each in invited:
            if each.name == visit.who.name:  # Their old cookie has ended with their old link.
                self._access.with_cookie(response, each.token, request=visit.request)
        return response

    def start_final(self, visit: Visit) -> Json:
        self._site.refresh()  # The seeding is by all the matches so far.
        own_bots, must_meet = self._runner.own_bots, self._runner.must_meet.values()
        run = start_final(
            visit.contest,
            visit.store,
            visit.read(FinalOrder),
            standings=self._site.latest.standings,
            opposition=[each for each in own_bots if each in must_meet] or own_bots,
            unplayable=self._runner.unplayable,
        )
        return {"run": run}


def _check_again(visit: Visit, *, submission: int, give_up: bool = False) -> None:
    """With `give_up` the rejection stands, so that neither the final nor the marks wait for it."""
    submissions.check_again(visit.store, submission, give_up=give_up)


def _add_storage(visit: Visit, *, name: str) -> None:
    """Let one participant store as much again as `storage`."""
    if (who := find_participant(visit.store, name)) is None:
        raise InputError("There is no such participant.")
    visit.store.add_storage(who.id, visit.contest.terms.storage)


def _withdraw(visit: Visit, *, bot: str, reason: str = "", undo: bool = False) -> None:
    if undo:
        rulings.reinstate(visit.store.database, bot)
    else:
        names = [each.name for each in visit.store.participants()]
        rulings.withdraw(visit.store.database, bot, reason=reason, unplayed=names)


def _void(
    visit: Visit,
    *,
    match: int | None = None,
    run: int | None = None,
    reason: str = "",
    undo: bool = False,
) -> Json:
    if not all(0 < (number or 1) < 2**63 for number in (match, run)):
        raise InputError("There is no such match or run.")
    if undo:
        return {"matches": rulings.restore(visit.store.database, match=match, run=run)}
    return {"matches": rulings.void(visit.store.database, match=match, run=run, reason=reason)}


def _pause(visit: Visit, *, paused: bool) -> None:
    visit.store.put("paused", paused)


def _move_deadline(visit: Visit, *, deadline: datetime | None = None) -> None:
    """Move the deadline, by default to now. A time with no zone is in UTC."""
    asked = deadline or datetime.now(UTC)
    checked = ContestSettings(deadline=asked.replace(tzinfo=asked.tzinfo or UTC)).deadline
    visit.contest.move_deadline(visit.store, checked or asked)
