"""What `run`, `marks` and `feedback` do for a class, where compete.toml has a scheme for marks."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import chain
from typing import TYPE_CHECKING, Any

from compete.cli.output import progress_bar, say
from compete.entrants.admit import admit, require
from compete.entrants.environment import Environment
from compete.platform.errors import CompeteError
from compete.platform.records import Entrant
from compete.platform.store import Reader, Store, Writer
from compete.platform.text.words import as_typed, counted
from compete.settings import CONDITIONS, Scheme, Settings
from compete.tournament.executors import make_executor
from compete.tournament.plan import PlannedRun, label_of
from compete.tournament.run import resumable

if TYPE_CHECKING:
    from compete.classroom.marks import ClassMarks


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
    planned: PlannedRun, opponents: Mapping[str, Entrant], environment: Environment
) -> None:
    """Play the tests that are missing, for each student whose current version has played."""
    from compete.classroom.authors import find_authors
    from compete.classroom.beats_runs import BeatsRuns, samples_left

    plan, settings = planned.plan, environment.settings
    scheme = settings.marks or Scheme()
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
        most = counted(scheme.beats_matches, "match")
        say(f"\n{counted(len(tests), 'test')} for `beats` to play, of up to {most}.", err=True)
        executor = make_executor(environment)
        try:
            with closing(executor), progress_bar("beats", total=samples_left(tests)) as advance:
                runs.play(tests, planned, environment, executor, advance=advance)
        except KeyboardInterrupt:
            raise CompeteError(
                "Interrupted. Every finished match is stored. Go on with: compete run --resume"
            ) from None


@contextmanager
def class_marks(settings: Settings, *, pool: int | None) -> Iterator[tuple["ClassMarks", Store]]:
    """Work out the marks, and keep the database open as it was then."""
    from compete.classroom.marks import ClassMarks
    from compete.hosting.contest import Contest
    from compete.platform.store.contest import ContestStore

    with (
        Environment.of(settings) as environment,
        Store(settings.db) as store,
        store.read_transaction(),
    ):
        unfrozen = Contest(settings).unfrozen(ContestStore(store))
        yield ClassMarks(store, environment, pool=pool, unfrozen=unfrozen), store


def how_to_play(marked: "ClassMarks", reader: Reader, settings: Settings) -> str:
    """Say what to type to play the matches that some marks are waiting for."""
    runs = resumable(reader)
    own = next((run for run in runs if run.pool_id == marked.pool.id), None)
    words: list[Any]
    if is_hosted := marked.marks[0].author.is_participant:
        words = ["host"]
    elif own and (own.is_open or not marked.lacks_matches):
        words = ["run", "--resume", *[own.id] * (own is not runs[0])]
    else:
        # Those conditions of the last run that compete.toml does not give.
        names = ["game", "matches", *CONDITIONS, "luck", "against"]
        then = Settings(**own.plan["settings"] if own else {}).as_flags(names)
        usual = [*Settings(settings.file).as_flags(names)]
        words = ["run", "--top-up", *chain(*(each for each in then if each not in usual))]
    words += chain(
        *settings.as_flags(name for name in ("bots_dir", "db") if name in settings.typed)
    )
    play = "After the deadline, play" if is_hosted else "Play"
    return f"{play} the matches that they lack with: compete {as_typed(*words)}"
