"""A hosted contest's final: an ordinary run among the frozen versions, on a seed of its own."""

from collections.abc import Collection, Sequence

from msgspec import Struct, field

from compete.hosting.contest import Contest
from compete.leaderboard.rows import Standings
from compete.platform.errors import InputError
from compete.platform.records import Entrant
from compete.platform.store import Writer
from compete.platform.store.contest import ContestStore
from compete.platform.text.words import moment
from compete.settings.sections import MOST_MATCHES
from compete.tournament.plan import PlannedRun, seeded
from compete.tournament.run import Tournament


class FinalOrder(Struct, frozen=True, forbid_unknown_fields=True):
    """The flags of `compete run`, for a final. None means the default."""

    format: str = "round-robin"
    matches: int | None = field(default=None, name="matches_each")
    """An input named `matches` would hide its form's method of that name from scripts."""
    rounds: int | None = None
    budget: int | None = None
    top: int | None = None
    """Only this many take part, from the top of the ladder."""
    go_ahead: bool = False
    """Whether to start although somebody is `awaited`, or has no rating to be seeded by."""


def awaited(contest: Contest, store: ContestStore) -> list[str]:
    """Say who may yet have another version although the deadline has passed, and why."""
    reasons = {
        each.participant: f"the server could not check upload {each.id} of {each.participant}"
        for each in store.failed_checks()
    }
    for each in store.participants():
        if each.deadline and not contest.is_closed(store, each):
            until = moment(str(contest.deadline(store, each)))
            reasons[each.name] = f"{each.name} has until {until} UTC"
    return [reason for name, reason in reasons.items() if name not in store.reader.withdrawn()]


def _unrated(entrants: Sequence[Entrant], standings: Standings) -> str:
    """Name those who would be seeded last, or left out, only for want of matches."""
    rated = {(row.name, row.version) for row in standings.rows if row.group == 1}
    return ", ".join(each.name for each in entrants if (each.name, each.version) not in rated)


def start_final(
    contest: Contest,
    store: ContestStore,
    order: FinalOrder,
    *,
    standings: Standings,
    opposition: Sequence[Entrant],
    unplayable: Collection[str],
) -> int:
    """Store the final's run, which the runner then plays. In a gauntlet all meet `opposition`."""
    settings, environment = contest.settings, contest.environment()
    for name in ("matches", "rounds", "budget", "top"):
        if (count := getattr(order, name)) is not None and not 1 <= count <= MOST_MATCHES:
            raise InputError(f"The final's {name} must be from 1 to {MOST_MATCHES:,}, not {count}.")
    with store.durable_transaction():
        withdrawn = store.reader.withdrawn()
        if not contest.is_closed(store):
            raise InputError("Versions are not frozen yet. Wait for the deadline, or move it.")
        if store.open_final():
            raise InputError("A final is being played already.")
        if any(each.participant not in withdrawn for each in store.unchecked()):
            raise InputError("Uploads from before the deadline are still being checked.")
        able = [each.entrant for each in store.entries() if each.entrant.name not in withdrawn]
        reasons = awaited(contest, store)
        needs_seeds = order.format == "knockout" or (order.top or len(able)) < len(able)
        if needs_seeds and contest.terms.ladder_matches and (names := _unrated(able, standings)):
            reasons.append(f"the ladder has yet to rate {names} for the seeding")
        if reasons and not order.go_ahead:
            raise InputError(
                f"The final waits: {'; '.join(reasons)}. "
                "Start it later, or go ahead with the versions that play now."
            )
        finalists = seeded(able, standings)[: order.top]
        against = opposition if order.format == "gauntlet" else ()
        if names := ", ".join(each.name for each in finalists if each.name in unplayable):
            raise InputError(f"The server cannot start {names}. Take a new upload, or withdraw it.")
        if len(finalists) < (least := 1 if against else settings.pool.seats):
            raise InputError(f"The final needs {least} bots, and would have {len(finalists)}.")
        plan = contest.plan(
            [environment.mark_if_barred(each) for each in (*finalists, *against)],
            against=tuple(range(len(finalists), len(finalists) + len(against))),
            matches=order.matches or settings.matches,
            format=order.format,
            rounds=order.rounds,
            budget=order.budget,
        )
        planned = PlannedRun(plan=plan, game=settings.rules)
        total = Tournament(planned, environment).schedule.total  # This checks the format.
        run = Writer(store.database).start_run(
            plan.pool, kind="final", plan=plan, against=[each.name for each in against]
        )
        store.put(f"matches of run {run}", total)
        return run
