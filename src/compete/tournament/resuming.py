"""Taking up a run that was cut short, from its stored plan."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager

import msgspec
from msgspec.structs import replace

from compete.platform.errors import InputError
from compete.platform.registry import Registry
from compete.platform.store import Reader, Run, Store, Writer
from compete.platform.values import Json, same
from compete.tournament import ownership
from compete.tournament.contest import Contest
from compete.tournament.environment import Environment
from compete.tournament.executors import make_executor
from compete.tournament.formats import schedule_for
from compete.tournament.history import History
from compete.tournament.plan import Fixtures, Plan
from compete.tournament.venue import Venue
from compete.tournament.versions import require_same_code


@contextmanager
def resumed_contest(
    venue: Venue, *, registry: Registry | None = None, repeated: Mapping[str, Json] = {}
) -> Iterator[Contest]:
    """The latest run that was cut short, or else the latest run, with nothing left to play.

    `repeated` holds settings that the user gave again. They must be the run's own.
    """
    registry = registry or Registry()
    with ExitStack() as stack:
        store = stack.enter_context(Store(venue.db))
        reader = Reader(store)
        with store.transaction():
            run = _to_resume(reader.runs())
            stack.enter_context(ownership.holding(Writer(store), run.id))
        plan = msgspec.convert(run.plan, Plan)
        for name, value in repeated.items():
            if not same(value, plan.settings.get(name)):
                raise InputError(
                    f"Run {run.id} began with another setting for {name.replace('_', ' ')}. "
                    "--resume needs no settings, and keeps the run's own."
                )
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
        schedule = schedule_for(plan.format, history.field(fixtures))
        settled = frozenset(history.settled())
        environment = Environment(
            bots=venue.bots, db=venue.db, unconfined=venue.unconfined, registry=registry
        ).adopt(launcher, snapshots)
        jobs = min(venue.workers(), schedule.total - len(settled))
        executor = make_executor(environment, jobs=jobs, scheduler=venue.scheduler)
        stack.enter_context(closing(executor))
        executor.prepare(plan.pool, plan.entrants)
        yield Contest(
            store=store,
            run=run.id,
            plan=replace(plan, pool=Reader(store).with_id(plan.pool)),
            skipped=reader.skipped(run.id),
            schedule=schedule,
            fixtures=fixtures,
            executor=executor,
            settled=settled,
        )


def _to_resume(runs: Sequence[Run]) -> Run:
    runs = [run for run in runs if run.kind == "run"]
    if not runs:
        raise InputError("There is no run to resume. Start one with: compete run --game NAME")
    unfinished = [run for run in runs if run.finished_at is None] or runs[:1]
    for run in unfinished:
        if not ownership.is_alive(run.owner):
            return run
    raise InputError(f"Run {unfinished[0].id} is still being played by another process.")
