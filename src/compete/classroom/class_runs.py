"""What a run does for a class, where compete.toml has a scheme for marks.

Every run imports this module, so the rest of the package is imported only for a class.
"""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext

from compete.entrants.admit import admit, require
from compete.entrants.environment import Environment
from compete.platform.records import Entrant
from compete.platform.store import Reader, Store, Writer
from compete.settings import Scheme, Settings
from compete.tournament.executors import Executor
from compete.tournament.plan import PlannedRun, label_of


def late_bots(settings: Settings) -> list[str] | None:
    """Name the class's bots that came late. None if this is no run of a class."""
    if settings.marks_in(settings.game) is None:
        return None
    from compete.classroom.register import read_register

    return [each.bot for each in read_register(settings.bots_dir).enrolments.values() if each.late]


def admit_opponents(planned: PlannedRun, environment: Environment) -> dict[str, Entrant]:
    """Admit the bots under `beats`, so that a mistake in them shows before any match."""
    plan = planned.plan
    if (scheme := environment.settings.marks_in(plan.pool.game)) is None or not scheme.beats:
        return {}
    from compete.classroom.beats import sample_size

    sample_size(scheme, plan.pool)
    entered = {each.name: each for each in plan.entrants}
    return {
        spec: entered.get(label_of(spec))
        or require(
            admit(spec, environment, game=planned.game, limits=plan.limits, seats=plan.pool.seats)
        )
        for spec in scheme.beats
    }


def play_beats(
    planned: PlannedRun,
    opponents: Mapping[str, Entrant],
    environment: Environment,
    executor: Executor,
    *,
    progress: Callable[[int, int], AbstractContextManager[Callable[[], None]]] | None = None,
) -> None:
    """Play the tests that are missing, for each student whose current version has played.

    `progress` gets the numbers of tests and of samples, and gives a function to count a sample.
    """
    from compete.classroom.authors import find_authors
    from compete.classroom.beats_runs import BeatsRuns, samples_left

    plan, scheme = planned.plan, environment.settings.marks or Scheme()
    with Store(environment.db) as store:
        pool, withdrawn = Reader(store).with_id(plan.pool), Reader(store).withdrawn()
        names = [each.name for each in opponents.values()]
        authors = find_authors(store, pool, environment, opponents=names)
        students = [
            each.entrant
            for each in authors
            if each.entrant and not (each.bot in withdrawn or each.is_participant)
        ]
        Writer(store).add_entrants(opponents.values(), environment.snapshots)
        runs = BeatsRuns(store, pool, scheme)
        if not (tests := runs.begin(students, opponents, seed=plan.seed)):
            return
        shown = progress(len(tests), samples_left(tests)) if progress else nullcontext(lambda: None)
        with shown as advance:
            runs.play(tests, planned, environment, executor, advance=advance)
