"""What `compete run` does beside its tournament, where compete.toml has a scheme for marks."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from compete.cli.output import progress_bar, say
from compete.entrants.admit import admit, require
from compete.entrants.environment import Environment
from compete.platform.cores import allowed_cores
from compete.platform.errors import CompeteError
from compete.platform.options import show_value
from compete.platform.records import Entrant
from compete.platform.store import Reader, Store, Writer
from compete.platform.text.words import as_typed, counted
from compete.tournament.config import Scheme, Settings, read_config
from compete.tournament.executors import make_executor
from compete.tournament.plan import PlannedRun, label_of

if TYPE_CHECKING:
    from compete.classroom.marks import ClassMarks

_REPEATED = (
    "game",
    "seats",
    "matches",
    "move_time",
    "bank",
    "memory",
    "load_time",
    "clock",
    "luck",
)


def _scheme(game: str) -> Scheme | None:
    """Give the scheme for marks, if this is the contest's game."""
    config = read_config()
    return config.scheme if (config.game or game).lower() == game.lower() else None


def with_class(settings: Settings, *, bots: Path) -> Settings:
    """Add whom the class must meet, and who is late."""
    if (scheme := _scheme(settings.game)) is None:
        return settings
    from compete.classroom.register import read_register

    late = [each.bot for each in read_register(bots).records.values() if each.late]
    return replace(settings, required=list(scheme.beats), late=late)


def admit_opponents(planned: PlannedRun, environment: Environment) -> dict[str, Entrant]:
    """Admit the bots under `beats`, so that a mistake in them shows before any match."""
    plan = planned.plan
    if (scheme := _scheme(plan.pool.game)) is None or not scheme.beats:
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
    *,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Play the tests that are missing, for each student whose current version has played."""
    from compete.classroom.authors import find_authors
    from compete.classroom.beats_runs import BeatsRuns, samples_left

    plan, scheme = planned.plan, read_config().scheme or Scheme()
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
        if not (tests := runs.begin(students, opponents, like=plan)):
            return
        most = counted(scheme.beats_matches, "match")
        say(f"\n{counted(len(tests), 'test')} for `beats` to play, of up to {most}.", err=True)
        executor = make_executor(
            environment, jobs=jobs or len(allowed_cores()), scheduler=scheduler
        )
        try:
            with closing(executor), progress_bar("beats", total=samples_left(tests)) as advance:
                runs.play(
                    tests,
                    like=plan,
                    game=planned.game,
                    environment=environment,
                    executor=executor,
                    advance=advance,
                )
        except KeyboardInterrupt:
            raise CompeteError(
                "Interrupted. Every finished match is stored. Go on with: compete run --resume"
            ) from None


def how_to_play(marked: "ClassMarks", reader: Reader) -> str:
    """Say what to type to play the matches that some marks are waiting for."""
    runs = [run for run in reader.runs() if run.kind == "run"]
    runs = [run for run in runs if run.is_open] + [run for run in runs if run.finished_at]
    own = next((run for run in runs if run.pool_id == marked.pool.id), None)
    words: list[Any]
    if is_hosted := marked.marks[0].author.is_participant:
        words = ["host"]
    elif own and (own.is_open or not marked.lacks_matches):
        words = ["run", "--resume", *[own.id] * (own is not runs[0])]
    else:
        words = ["run", "--top-up", *_flags_of(own.plan.get("settings", {}) if own else {})]
    context = click.get_current_context()
    for name, flag in (("bots_dir", "--bots"), ("db", "--db")):
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            words += flag, context.params[name]
    play = "After the deadline, play" if is_hosted else "Play"
    return f"{play} the matches that they lack with: compete {as_typed(*words)}"


def _flags_of(settings: Mapping[str, Any]) -> Iterator[str]:
    """Repeat those conditions of a run that compete.toml does not give."""
    config = read_config()
    for key in _REPEATED:
        value, usual = show_value(settings.get(key)), show_value(getattr(config, key))
        if settings.get(key) is not None and value != usual:
            yield from (f"--{key.replace('_', '-')}", value)
    for key, value in settings.get("options", {}).items():
        if show_value(value) != show_value((config.options or {}).get(key)):
            yield from ("--option", f"{key}={show_value(value)}")
    if settings.get("against", []) != (config.against or []):
        for spec in settings.get("against", []):
            yield from ("--against", spec)
