"""Opening a new run. Everything is checked before anything is written."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

from msgspec.structs import replace

from compete.platform.errors import InputError
from compete.platform.records import Entrant, Skipped
from compete.platform.registry import Registry
from compete.platform.store import Reader, Store, Writer
from compete.tournament import ownership
from compete.tournament.contest import Contest
from compete.tournament.environment import Environment
from compete.tournament.executors import make_executor
from compete.tournament.formats import schedule_for
from compete.tournament.history import History
from compete.tournament.plan import Fixtures, Plan
from compete.tournament.roster import Roster, told_apart
from compete.tournament.schedule import Field, Schedule
from compete.tournament.settings import Conditions, Settings, read_conditions
from compete.tournament.venue import Venue


@contextmanager
def new_contest(
    settings: Settings,
    venue: Venue,
    *,
    registry: Registry | None = None,
    kind: str = "run",
    scheduler: Callable[[Field], Schedule] | None = None,
) -> Iterator[Contest]:
    """`scheduler` stands in for a named format. Only the kind `run` can be resumed."""
    registry = registry or Registry(bots=venue.bots)
    conditions = read_conditions(settings, registry)
    game = conditions.game
    with ExitStack() as stack:
        # The roster waits for its sandbox to start, about as long as a store takes to import.
        with ThreadPoolExecutor(1) as thread:
            opened = thread.submit(Store, venue.db)
            try:
                roster = Roster(registry, venue, game=game, limits=conditions.limits)
                stack.enter_context(roster)
            finally:
                before = stack.enter_context(opened.result())
        plan = _plan(settings, conditions, roster, before)
        fixtures, history = Fixtures(plan, game), History(before, plan)
        field = history.field(fixtures)
        schedule = scheduler(field) if scheduler else schedule_for(plan.format, field)
        environment = Environment(
            bots=venue.bots, db=venue.db, unconfined=venue.unconfined, registry=registry
        ).adopt(roster.launcher, roster.snapshots)
        jobs = min(venue.workers(), schedule.total)
        executor = make_executor(environment, jobs=jobs, scheduler=venue.scheduler)
        stack.enter_context(closing(executor))
        executor.prepare(plan.pool, plan.entrants)

        store = history.store = stack.enter_context(Store(venue.db, create=True))
        writer = Writer(store)
        with store.transaction():
            writer.add_entrants(plan.entrants, roster.snapshots)
            run = history.run = writer.start_run(
                plan.pool,
                kind=kind,
                plan=plan,
                unconfined=not roster.launcher.guards.confined,
                against=[plan.entrants[index].name for index in plan.against],
                skipped=roster.skipped,
            )
            stack.enter_context(ownership.holding(writer, run))
        yield Contest(
            store=store,
            run=run,
            plan=replace(plan, pool=Reader(store).with_id(plan.pool)),
            skipped=roster.skipped,
            notes=roster.notes,
            schedule=schedule,
            fixtures=fixtures,
            executor=executor,
        )


def _plan(settings: Settings, conditions: Conditions, roster: Roster, store: Store) -> Plan:
    seats = conditions.pool.seats
    against = roster.named(settings.against)
    if settings.bots:
        others = roster.named(settings.bots)
    else:
        opponents = {each.version for each in against}
        others = [each for each in roster.everyone() if each.version not in opponents]
    _require_enough(settings, seats=seats, others=others, against=against, skipped=roster.skipped)
    return Plan(
        pool=Reader(store).with_id(conditions.pool),
        entrants=told_apart([*others, *against]),
        against=tuple(range(len(others), len(others) + len(against))),
        limits=conditions.limits,
        seed=conditions.seed,
        matches=settings.matches or seats,
        format=settings.format or "round-robin",
        rounds=settings.rounds,
        budget=settings.budget,
        top_up=settings.top_up,
        settings=vars(settings),
        last_match=Reader(store).last_match_id(),
    )


def _require_enough(
    settings: Settings,
    *,
    seats: int,
    others: Sequence[Entrant],
    against: Sequence[Entrant],
    skipped: Sequence[Skipped],
) -> None:
    if settings.against and not (others and against):
        problem = f"No bot is left to {'play them' if against else 'play against'}."
    elif not settings.against and len(others) < seats:
        problem = f"Too few bots: {settings.game} needs {seats} here, and has {len(others)}."
    else:
        return
    raise InputError("".join([problem, *(f"\n{each.explain()}" for each in skipped)]))
