"""Opening a run, new or resumed. Everything is checked before anything is written."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress

import msgspec
from msgspec.structs import replace

from compete.platform.errors import CompeteError, InputError
from compete.platform.game import Game
from compete.platform.records import Entrant, Pool, Skipped
from compete.platform.registry import Registry
from compete.platform.store import Reader, Run, Store, Writer
from compete.referee.launcher import Launcher
from compete.tournament import ownership
from compete.tournament.contest import Contest
from compete.tournament.crew import Crew, Solo
from compete.tournament.formats import schedule_for
from compete.tournament.history import History
from compete.tournament.plan import Fixtures, Plan
from compete.tournament.roster import Roster, told_apart
from compete.tournament.schedule import Field, Schedule
from compete.tournament.settings import Conditions, Settings, read_conditions
from compete.tournament.venue import Venue
from compete.tournament.versions import require_same_code

_PRIOR_MATCHES = "SELECT coalesce(max(id), 0) FROM matches"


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
        before = stack.enter_context(Store(venue.db))
        roster = stack.enter_context(Roster(registry, venue, game=game, limits=conditions.limits))
        plan = _plan(settings, conditions, roster, before)
        fixtures, history = Fixtures(plan, game), History(before, plan)
        field = _field(plan, history, fixtures)
        schedule = scheduler(field) if scheduler else schedule_for(plan.format, field)
        crew = _crew(venue, plan, game, roster.launcher, most=schedule.total)
        stack.enter_context(closing(crew))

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
            stack.enter_context(_owned(writer, run))
        yield Contest(
            store=store,
            run=run,
            plan=replace(plan, pool=_stored(plan.pool, store)),
            skipped=roster.skipped,
            notes=roster.notes,
            schedule=schedule,
            fixtures=fixtures,
            crew=crew,
        )


@contextmanager
def resumed_contest(venue: Venue, *, registry: Registry | None = None) -> Iterator[Contest]:
    """The latest run that was cut short, or else the latest run, with nothing left to play."""
    registry = registry or Registry()
    with ExitStack() as stack:
        store = stack.enter_context(Store(venue.db))
        reader = Reader(store)
        with store.transaction():
            run = _to_resume(reader.runs())
            stack.enter_context(_owned(Writer(store), run.id))
        plan = msgspec.convert(run.plan, Plan)
        game = registry.game_of(plan.pool)
        if game.fingerprint() != plan.pool.fingerprint:
            raise InputError(f"A file that run {run.id}'s options name has changed since it began.")
        for entrant in plan.entrants:
            require_same_code(entrant)
        snapshots = {
            each.source: reader.snapshot(each.source) for each in plan.entrants if each.source
        }
        if run.unconfined and snapshots and not venue.unconfined:
            raise InputError(f"Run {run.id} is unconfined. Pass --unconfined again to resume it.")
        launcher = venue.launcher(registry, snapshots=snapshots.__getitem__, game=game)
        stack.enter_context(launcher)
        if snapshots:
            venue.admit_dropped_bots(launcher)
        if not launcher.guards.confined:
            Writer(store).mark_unconfined(run.id)
        fixtures, history = Fixtures(plan, game), History(store, plan, run=run.id)
        schedule = schedule_for(plan.format, _field(plan, history, fixtures))
        settled = frozenset(history.settled())
        crew = _crew(venue, plan, game, launcher, most=schedule.total - len(settled))
        yield Contest(
            store=store,
            run=run.id,
            plan=replace(plan, pool=_stored(plan.pool, store)),
            skipped=reader.skipped(run.id),
            schedule=schedule,
            fixtures=fixtures,
            crew=stack.enter_context(closing(crew)),
            settled=settled,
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
        pool=_stored(conditions.pool, store),
        entrants=told_apart([*others, *against]),
        against=tuple(range(len(others), len(others) + len(against))),
        limits=conditions.limits,
        seed=conditions.seed,
        matches=settings.matches or seats,
        format=settings.format or "round-robin",
        rounds=settings.rounds,
        budget=settings.budget,
        top_up=settings.top_up,
        last_match=store.db.execute(_PRIOR_MATCHES).fetchone()[0],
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


def _stored(pool: Pool, store: Store) -> Pool:
    """The pool with its id, if it has one yet."""
    known = Reader(store).pools(pool.game)
    return next((each for each in known if replace(pool, id=each.id) == each), pool)


def _field(plan: Plan, history: History, fixtures: Fixtures) -> Field:
    return Field(
        size=len(plan.entrants),
        seats=plan.pool.seats,
        matches=plan.matches,
        seed=plan.seed,
        against=plan.against,
        rounds=plan.rounds,
        budget=plan.budget,
        top_up=plan.top_up,
        earlier=history.earlier,
        results=lambda: history.results(before=fixtures.count),
    )


def _crew(venue: Venue, plan: Plan, game: Game, launcher: Launcher, *, most: int) -> Crew:
    if venue.scheduler is not None:
        from compete.tournament.cluster import Cluster

        return Cluster(venue.scheduler, plan=plan, launcher=launcher, unconfined=venue.unconfined)
    jobs = min(venue.workers(), most)
    if jobs <= 1:
        return Solo(game, launcher)
    from compete.tournament.workers import Workers

    launcher.close()  # A worker must not inherit its templates.
    return Workers(jobs, game=game, launcher=launcher.another)


def _to_resume(runs: Sequence[Run]) -> Run:
    runs = [run for run in runs if run.kind == "run"]
    if not runs:
        raise InputError("There is no run to resume. Start one with: compete run --game NAME")
    unfinished = [run for run in runs if run.finished_at is None] or runs[:1]
    for run in unfinished:
        if not ownership.is_alive(run.owner):
            return run
    raise InputError(f"Run {unfinished[0].id} is still being played by another process.")


@contextmanager
def _owned(writer: Writer, run: int) -> Iterator[None]:
    writer.set_owner(run, ownership.this_process())
    try:
        yield
    finally:
        with suppress(CompeteError):  # On a full disk, the owner's exit frees the run.
            writer.set_owner(run, None)
