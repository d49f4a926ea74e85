"""What `marks` and `feedback` share: working out the marks, and saying what they wait for."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import TYPE_CHECKING, Any

from compete.entrants.environment import Environment
from compete.platform.store import Reader, Store
from compete.platform.text.words import as_typed
from compete.settings import CONDITIONS, Settings
from compete.tournament.run import resumable

if TYPE_CHECKING:
    from compete.classroom.marks import ClassMarks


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
